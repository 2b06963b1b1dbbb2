// Package jq runs jq programs on untrusted JSON. It adds two things to gojq: limits on what one run may use,
// and an order for the keys of objects, which gojq keeps in plain maps.
package jq

import (
	"errors"
	"fmt"
	"iter"
	"sync"
	"unicode/utf8"

	"github.com/itchyny/gojq"

	"github.com/weir/weir/internal/format/jsonscan"
)

// A Program is a compiled jq program. Any number of goroutines may run it.
type Program struct {
	code *gojq.Code
	runs sync.Pool
}

// run is the state of a program on one input. It is reused, so that a record allocates only its values.
type run struct {
	budget
	decoder
	order keyOrder
}

// UnmarshalText compiles source.
func (p *Program) UnmarshalText(source []byte) error {
	query, err := gojq.Parse(string(source))
	if parse, ok := errors.AsType[*gojq.ParseError](err); ok {
		return fmt.Errorf("%w, at character %d of the jq program", err, parse.Offset-len(parse.Token)+1)
	} else if err != nil {
		return err
	}
	if len(query.Imports) > 0 {
		return errors.New("a jq program cannot import modules or files")
	}
	literals := rewrite(query)
	p.runs.New = func() any { return &run{order: keyOrder{literals: literals}} }
	p.code, err = compile(query)
	return err
}

// A Result is one output of a program. It is valid until the next.
type Result struct {
	value any
	order *keyOrder
}

// Text returns a result that is a string.
func (r Result) Text() (string, bool) {
	text, ok := r.value.(string)
	return text, ok
}

// AppendJSON appends the result as compact JSON. It fails if that is too large or nests too deeply.
func (r Result) AppendJSON(dst []byte) ([]byte, error) { return r.order.appendJSON(dst, r.value, 0) }

// Run yields the results for one JSON document or, if raw, for input as a string. An error is the last that it yields.
func (p *Program) Run(input []byte, raw bool) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		run := p.runs.Get().(*run)
		defer p.runs.Put(run)
		value, err := run.start(input, raw)
		if err != nil {
			yield(Result{}, err)
			return
		}
		results := p.code.RunWithContext(&run.budget, value, &run.order)
		for {
			value, more := results.Next()
			err, failed := value.(error)
			if halt, ok := errors.AsType[*gojq.HaltError](err); !more || ok && halt.ExitCode() == 0 {
				return
			}
			if !yield(Result{value, &run.order}, err) || failed {
				return
			}
		}
	}
}

func (r *run) start(input []byte, raw bool) (any, error) {
	r.budget = newBudget(len(input))
	r.order.forgetInput()
	if raw {
		if !utf8.Valid(input) {
			return nil, errors.New("the payload is not UTF-8 text")
		}
		return string(input), nil
	}
	if err := jsonscan.Validate(input); err != nil {
		return nil, fmt.Errorf("the payload is not JSON (--raw-input=true takes it as text): %w", err)
	}
	return r.decode(input, &r.order), nil
}

package jq

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/itchyny/gojq"
)

// The limits of one run. Steps end a runaway alike on every machine; time ends one whose single steps are long.
const (
	baseSteps    = 5_000_000
	stepsPerByte = 20
	maxTime      = 10 * time.Second
	maxBytes     = 16 << 20 // of a string, and of a value's JSON
	maxElements  = maxBytes / 2
)

var (
	errTooManySteps = fmt.Errorf("the jq program did not end within %d steps plus %d for each byte of input", baseSteps, stepsPerByte)
	errTooSlow      = fmt.Errorf("the jq program did not end within %v", maxTime)
	errTooLarge     = fmt.Errorf("the jq program made a value over the limit of %d MiB", maxBytes>>20)
)

// budget is a context that ends when a run has used too much. It counts on gojq calling Done before each step.
type budget struct {
	context.Context
	steps    int
	deadline time.Time
	err      error
}

func newBudget(inputBytes int) budget {
	return budget{Context: context.Background(), steps: baseSteps + stepsPerByte*inputBytes}
}

func (b *budget) Err() error { return b.err }

func (b *budget) Done() <-chan struct{} {
	const clockEvery = 1024 // steps
	if b.steps--; b.steps%clockEvery != 0 {
		return nil
	}
	switch now := time.Now(); {
	case b.steps <= 0:
		b.err = errTooManySteps
	case b.deadline.IsZero():
		b.deadline = now.Add(maxTime)
	case now.After(b.deadline):
		b.err = errTooSlow
	}
	if b.err == nil {
		return nil
	}
	done := make(chan struct{})
	close(done)
	return done
}

// checkSize passes its input on unless it is too large. After each sum or join, it stops a value that doubles in a loop.
func checkSize(value any, _ []any) any {
	text, _ := value.(string)
	list, _ := value.([]any)
	if len(text) > maxBytes || len(list) > maxElements {
		return errTooLarge
	}
	return value
}

// checkProduct passes its input on unless multiplying its two arguments would give too large a string or integer.
func checkProduct(value any, factors []any) any {
	const maxBits = 1 << 20
	for i, factor := range factors {
		switch factor := factor.(type) {
		case string:
			if times, _ := gojq.ToFloat64(factors[1-i]); float64(len(factor))*times > maxBytes {
				return errTooLarge
			}
		case *big.Int:
			if factor.BitLen() > maxBits {
				return fmt.Errorf("the jq program made an integer over the limit of %d bits", maxBits)
			}
		}
	}
	return value
}

// checkPath passes on a path, or one step of it, unless assigning there would pad an array to too large a size.
func checkPath(path any, _ []any) any {
	steps, isList := path.([]any)
	if !isList {
		steps = []any{path}
	}
	for _, step := range steps {
		if index, _ := gojq.ToInt(step); index > maxElements {
			return errTooLarge
		}
	}
	return path
}

// Package spel compiles and evaluates the Spring Expression Language over records.
//
// An expression compiles to a tree of closures that pass [Value]s in registers. JSON is never decoded into maps: a
// [Scope] collects the paths that its expressions read, one validating pass per record finds them all, and nested
// objects stay as text until something looks inside. What an evaluation builds lives in its [Machine].
//
// Inside the package an evaluation fails by a panic with an *Error, which Machine.run turns into a result.
package spel

import (
	"fmt"
	"iter"
	"sync"

	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/spel/syntax"
)

// Error is a fault in an expression or in its evaluation.
type Error struct {
	Phase   string // "parse" or "eval": when Spring would meet the fault
	Pos     int    // byte offset in the expression, or -1
	Message string
}

const (
	parsePhase = "parse"
	evalPhase  = "eval"
)

func (e *Error) Error() string { return e.Message }

// Headers are the headers of a message. Values are string, int64, float64, bool, []byte, nil, []any or map[string]any.
type Headers interface {
	Header(name string) (any, bool)
	All() iter.Seq2[string, any]
}

// PayloadKind says what Java type a payload acts as.
type PayloadKind uint8

// The kinds of payload.
const (
	Text   PayloadKind = iota // a string, whose fields can be read if it holds a JSON object
	Bytes                     // a byte array
	Parsed                    // JSON that acts as an already parsed map or list
)

// Memo lets a Machine find the fields that it has already scanned in a record. Keep one with each record, zero at first.
type Memo uint32

// Message is the root object of an expression. Headers and Memo may be nil.
type Message struct {
	Payload []byte
	Kind    PayloadKind
	Headers Headers
	Memo    *Memo
}

// Scope holds the expressions that see the same records, so that one pass over a record's JSON serves them all.
// Compile must not run while any of them is being evaluated.
type Scope struct {
	paths jsonscan.Paths
}

// NewScope returns an empty Scope.
func NewScope() *Scope { return &Scope{} }

// Expr is a compiled expression, safe for concurrent use with a Machine for each goroutine.
type Expr struct {
	source    string
	onMessage code
	onRoot    func() code
	fault     *Error
}

// Compile returns an *Error for bad syntax or an unknown type. See [Expr.Lint] for other mistakes.
func (s *Scope) Compile(src string) (*Expr, error) {
	tree, syntaxErr := syntax.Parse(src)
	if syntaxErr != nil {
		return nil, &Error{parsePhase, syntaxErr.Pos, syntaxErr.Message}
	}
	c := compiler{scope: s}
	e := &Expr{source: src, onMessage: c.compile(tree)}
	if c.refusal != nil {
		return nil, c.refusal
	}
	e.fault = c.fault
	e.onRoot = sync.OnceValue(func() code { return new(compiler).compile(tree) })
	return e, nil
}

// Lint returns an *Error for the first part of e that fails whenever it is reached, whatever the message: an unknown
// name, method or function, a wrong number of arguments, or a bad constant such as a regular expression.
func (e *Expr) Lint() error {
	if e.fault == nil {
		return nil
	}
	return e.fault
}

// String returns the source.
func (e *Expr) String() string { return e.source }

// Constant returns the value of an expression that is the same for every message. The value never expires.
func (e *Expr) Constant() (Value, bool) { return e.onMessage.value, e.onMessage.constant }

// Eval evaluates e on msg. The value may refer to msg's bytes, and lasts until m is Reset.
func (e *Expr) Eval(m *Machine, msg *Message) (Value, error) {
	m.message, m.spans, m.spent = *msg, nil, 0
	return m.run(e.onMessage.eval)
}

// Bool evaluates a condition, whose result must be a real boolean.
func (e *Expr) Bool(m *Machine, msg *Message) (bool, error) {
	v, err := e.Eval(m, msg)
	if err == nil && v.kind != kindBool {
		err = &Error{evalPhase, -1, fmt.Sprintf("the result must be true or false, but is %s", v.brief())}
	}
	return err == nil && v.bits != 0, err
}

// EvalRoot evaluates e on a plain Go value of the types that [Headers] lists.
func (e *Expr) EvalRoot(m *Machine, root any) (Value, error) {
	eval := e.onRoot().eval
	m.spent = 0
	return m.run(func(m *Machine) Value {
		m.root = m.fromGo(root)
		m.this = m.root
		return eval(m)
	})
}

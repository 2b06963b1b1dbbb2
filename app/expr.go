package app

import "github.com/weir/weir/internal/spel"

// An Expr is an option that holds an expression over a record's payload and headers.
// Any number of goroutines may evaluate it, each with its own batch.
type Expr struct{ compiled *spel.Expr }

// A Value is an expression's result. It lives as long as the batch that it was evaluated with.
type Value = spel.Value

// A Scope compiles the expressions of one stage, so that one pass over a payload finds the fields of all.
type Scope struct{ scope *spel.Scope }

// NewScope returns an empty scope.
func NewScope() *Scope { return &Scope{spel.NewScope()} }

// Compile refuses an expression that is malformed or could succeed on no record.
func (s *Scope) Compile(source string) (*Expr, error) {
	compiled, err := s.scope.Compile(source)
	if err != nil {
		return nil, err
	}
	return &Expr{compiled}, compiled.Lint()
}

// Eval evaluates e on r, with b as scratch space.
func (e *Expr) Eval(b *Batch, r *Record) (Value, error) {
	return e.compiled.Eval(&b.machine, b.messageOf(r))
}

// Test is Eval for an expression that must give a boolean.
func (e *Expr) Test(b *Batch, r *Record) (bool, error) {
	return e.compiled.Bool(&b.machine, b.messageOf(r))
}

// Constant returns the result of an expression that is the same for every record.
func (e *Expr) Constant() (Value, bool) { return e.compiled.Constant() }

func (e *Expr) String() string { return e.compiled.String() }

func (b *Batch) messageOf(r *Record) *spel.Message {
	b.message = spel.Message{Payload: r.Payload, Headers: r, Memo: &r.memo}
	if !r.Headers.Textual() {
		b.message.Kind = spel.Bytes
	}
	return &b.message
}

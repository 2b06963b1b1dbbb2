// Package syntax parses the Spring Expression Language into a tree.
package syntax

import "fmt"

// Limits on the text of one expression.
const (
	MaxLength = 64 << 10
	MaxDepth  = 100
)

// Op says what a Node is, and so what its Text and Args hold.
type Op uint8

// The kinds of node. Those from Property to Last have their receiver in Args[0].
const (
	Literal  Op = iota // Value is nil, a bool, int32, int64, float32, float64 or string
	Implicit           // the unwritten receiver of a bare name
	Variable           // #Text
	Function           // #Text(Args...)
	Bean               // @Text
	Type               // T(Text)
	New                // new Text(Args...)
	NewArray           // new Text[]{Args...}
	Sized              // new Text[Args[0]]
	List               // {Args...}
	Map                // {Args[0]: Args[1], ...}
	Unary              // Text Args[0]
	Binary             // Args[0] Text Args[1], with word operators spelled as symbols where they have one
	Ternary            // Args[0] ? Args[1] : Args[2]
	Assign             // Text is =, ++ or --
	Property           // .Text
	Call               // .Text(Args[1:]...)
	Index              // [Args[1]]
	Project            // .![Args[1]]
	Select             // .?[Args[1]]
	First              // .^[Args[1]]
	Last               // .$[Args[1]]
)

// Node is one part of an expression.
type Node struct {
	Op    Op
	Pos   int // byte offset in the source
	Text  string
	Value any
	Safe  bool // reached through ?.
	Args  []*Node
}

// BareName returns the word that n consists of, if it is nothing more.
func (n *Node) BareName() (string, bool) {
	return n.Text, n.Op == Property && n.Args[0].Op == Implicit
}

// Error is a fault in the text, at a byte offset.
type Error struct {
	Pos     int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("offset %d: %s", e.Pos, e.Message) }

func errorAt(pos int, format string, args ...any) *Error {
	return &Error{pos, fmt.Sprintf(format, args...)}
}

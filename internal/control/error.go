package control

import "fmt"

// A Kind says what is wrong with a request.
type Kind int

// The kinds of mistake.
const (
	Invalid Kind = iota
	Forbidden
	NotFound
	Conflict
	Unavailable
)

// An Error is a request that was refused, and changed nothing. Any other error is the server's own failure.
type Error struct {
	Kind Kind
	// Name is Data Flow's for this mistake, without its "Exception".
	Name    string
	Message string
}

func (e *Error) Error() string { return e.Message }

func failf(kind Kind, name, format string, args ...any) error {
	return &Error{kind, name, fmt.Sprintf(format, args...)}
}

func invalidf(format string, args ...any) error {
	return failf(Invalid, "InvalidStreamDefinition", format, args...)
}

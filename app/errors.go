package app

import (
	"fmt"
	"time"
)

// An Outage is a failure of the outside world: a refused connection, a 5xx, a full disk.
// The engine calls again, with back-off, for as long as it lasts.
type Outage struct {
	Cause error
	// After is how long the other side asked to be left alone, if it did.
	After time.Duration
	// Done counts the records at the start of the batch that were dealt with. What was emitted,
	// rejected or stored for them stands; nothing may have been for the rest, which come again.
	Done int
	// Answered says that the other side saw the next record and failed on it, so that record may be the cause.
	// If it keeps failing while later ones pass, it becomes a dead letter.
	Answered bool
}

func (o *Outage) Error() string { return o.Cause.Error() }
func (o *Outage) Unwrap() error { return o.Cause }

// Invalid is a mistake in the definition, such as options that conflict or a file that is missing.
type Invalid struct {
	// Option names the option to point at, if there is one.
	Option string
	Cause  error
}

// Invalidf returns an [*Invalid]. Option may be empty.
func Invalidf(option, format string, args ...any) error {
	return &Invalid{Option: option, Cause: fmt.Errorf(format, args...)}
}

func (i *Invalid) Error() string { return i.Cause.Error() }
func (i *Invalid) Unwrap() error { return i.Cause }

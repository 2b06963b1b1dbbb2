package manifest

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/dsl"
)

// Error is a mistake at one place in a file.
type Error struct {
	File         string
	Line, Column int        // From 1; the column counts characters.
	Cause        *dsl.Error // Its Text is the whole file.
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d:%d: %v", e.File, e.Line, e.Column, e.Cause) }

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) hint(format string, args ...any) *Error {
	e.Cause.Hint = fmt.Sprintf(format, args...)
	return e
}

// plain takes the file position off an error in a definition that is in no file.
func plain(err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.File == "" {
		return e.Cause
	}
	return err
}

// place is a byte offset in a source.
type place struct {
	*source
	offset int
}

func (p place) lineAndColumn() (line, column int) {
	before := p.content[:p.offset]
	return 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
}

func (p place) String() string {
	line, column := p.lineAndColumn()
	return fmt.Sprintf("%s:%d:%d", p.path, line, column)
}

func (p place) errorf(format string, args ...any) *Error {
	return p.report(&dsl.Error{Message: fmt.Sprintf(format, args...)})
}

// report returns cause, moved to p.
func (p place) report(cause *dsl.Error) *Error {
	moved := *cause
	moved.Text, moved.Pos = p.content, p.offset
	line, column := p.lineAndColumn()
	return &Error{File: p.path, Line: line, Column: column, Cause: &moved}
}

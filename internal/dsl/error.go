package dsl

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"unicode/utf16"
)

// Data Flow's error codes.
const (
	codeOwn               = 0 // A rule that Data Flow does not have.
	codeLeftOver          = 100
	codeSpaceAfterDashes  = 101
	codeSpaceBeforeEquals = 102
	codeSpaceAfterEquals  = 103
	codeNoValue           = 105
	codeOpenDoubleQuote   = 106
	codeOpenSingleQuote   = 107
	codeLoneDash          = 108
	codeUnexpected        = 111
	codeEndedEarly        = 112
	codeBackslash         = 114
	codeBadCharacter      = 115
	codeNoApp             = 118
	codeOptionTouches     = 119
	codeBadStreamName     = 122
	codeNoDestination     = 133
	codeSpaceInDest       = 139
	codeRepeatedLabel     = 143
	codeSpaceInOptionName = 145
	codeLabelTouches      = 147
	codeOnlyColon         = 148
	codeTwoLabels         = 156
	codeMixedPipes        = 169
	codeListWithDest      = 170
	codeBadDestination    = 171
)

// Error is a mistake at one place in a definition.
type Error struct {
	Code    int // Data Flow's code, or 0 for a rule of weir's own.
	Pos     int // A byte offset into Text.
	Message string
	Hint    string // The cure, if one is known.
	Text    string
}

// Errorf returns an error that points at pos in the stream's text.
func (s *Stream) Errorf(pos int, format string, args ...any) *Error {
	return newError(s.Text, codeOwn, pos, format, args...)
}

func newError(text string, code, pos int, format string, args ...any) *Error {
	return &Error{Code: code, Pos: pos, Message: fmt.Sprintf(format, args...), Text: text}
}

func (e *Error) withHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Error gives the message, the line concerned with a caret under the place, and the hint.
func (e *Error) Error() string {
	report := e.Message
	if e.Text != "" {
		report += "\n" + excerpt(e.Text, e.offset())
	}
	if e.Hint != "" {
		report += "\nhint: " + e.Hint
	}
	return report
}

// MarshalJSON counts the position in UTF-16 units, as Data Flow's clients and browsers do.
func (e *Error) MarshalJSON() ([]byte, error) {
	units := 0
	for _, r := range e.Text[:e.offset()] {
		units += utf16.RuneLen(r)
	}
	return json.Marshal(struct {
		Code    int    `json:"code"`
		Pos     int    `json:"pos"`
		Message string `json:"message"`
		Hint    string `json:"hint"`
	}{e.Code, units, e.Message, e.Hint}, jsontext.AllowInvalidUTF8(true))
}

func (e *Error) offset() int { return min(max(e.Pos, 0), len(e.Text)) }

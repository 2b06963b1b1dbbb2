package jsonscan

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

// SyntaxError says why a document is not JSON.
type SyntaxError struct {
	Offset int // bytes before the fault; the message counts from 1
	Reason string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON at byte %d: %s", e.Offset+1, e.Reason)
}

// A fault is a kind of syntax error, small enough for the scanning functions to pass around freely.
type fault uint8

const (
	none fault = iota
	wantValue
	wantKey
	wantColon
	wantMember
	wantElement
	wantEnd
	wantQuote
	wantEscape
	wantDigit
	badLiteral
	badHex
	badUTF8
	bareControl
	loneSurrogate
	leadingZero
	tooDeep
	tooLong
)

var expectations = map[fault]string{
	wantValue:   "a value",
	wantKey:     "a key in double quotes",
	wantColon:   "':' after the key",
	wantMember:  "',' or '}'",
	wantElement: "',' or ']'",
	wantEnd:     "nothing after the value",
	wantQuote:   "a closing quote",
	wantEscape:  `one of " \ / b f n r t u after the backslash`,
	wantDigit:   "a digit",
}

var reasons = map[fault]string{
	badLiteral:    "a word without quotes must be true, false or null",
	badHex:        `\u needs four hexadecimal digits`,
	badUTF8:       "the text is not UTF-8",
	bareControl:   "a line break, tab or other control character in a string must be escaped",
	loneSurrogate: `a \u escape holds half of a surrogate pair`,
	leadingZero:   "a number must not have a leading zero",
	tooDeep:       "objects and arrays nest more than " + strconv.Itoa(MaxDepth) + " deep",
	tooLong:       "a document must be smaller than 4 GiB",
}

func (f fault) at(doc []byte, i int) error {
	if expected, ok := expectations[f]; ok {
		return &SyntaxError{i, "expected " + expected + ", found " + describe(doc[i:])}
	}
	return &SyntaxError{i, reasons[f]}
}

func describe(rest []byte) string {
	switch r, size := utf8.DecodeRune(rest); {
	case size == 0:
		return "the end of the text"
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("the byte %#x", rest[0])
	case r == '\'':
		return "a single quote"
	default:
		return strconv.QuoteRune(r)
	}
}

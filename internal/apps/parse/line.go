package parse

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/format/jsonscan"
)

// A parser appends the JSON object for a line, which is UTF-8 and not blank. It appends nothing to pass the line over.
type parser func(dst, line []byte) ([]byte, error)

var errNotUTF8 = errors.New("the line is not UTF-8; name its encoding with the source's --charset")

func eachLine(parse parser) app.Stateless {
	return func(_ *app.Batch, r *app.Record, out *app.Emitter) error {
		line := lineOf(r)
		if line == nil {
			return nil
		}
		if !utf8.Valid(line) {
			return errNotUTF8
		}
		object, err := parse(out.Buffer(), line)
		if err != nil || len(object) == 0 {
			return err
		}
		return appkit.Emit(out, *r, object, appkit.JSON)
	}
}

// lineOf returns r's payload without a byte-order mark or a line ending, or nil if it is blank.
func lineOf(r *app.Record) []byte {
	line := bytes.TrimPrefix(r.Payload, []byte("\ufeff"))
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	return bytes.TrimRight(line, "\r\n")
}

// appendText appends text as a JSON string, or null if it is nil.
func appendText(dst, text []byte) []byte {
	if text == nil {
		return append(dst, "null"...)
	}
	return jsonscan.AppendQuoted(dst, text)
}

// closeObject turns the members from start on, each of which opens with a comma, into an object.
func closeObject(dst []byte, start int) []byte {
	dst[start] = '{'
	return append(dst, '}')
}

// expected says what should have come where rest begins in line.
func expected(what string, line, rest []byte) error {
	column := utf8.RuneCount(line[:len(line)-len(rest)]) + 1
	if len(rest) == 0 {
		return fmt.Errorf("column %d: expected %s, but the line ends", column, what)
	}
	return fmt.Errorf("column %d: expected %s, but found %.20q", column, what, rest)
}

// cutQuoted cuts the text in double quotes, in which a backslash escapes the next byte, off the start of rest.
func cutQuoted(rest []byte) (quoted, after []byte, ok bool) {
	if len(rest) == 0 || rest[0] != '"' {
		return nil, rest, false
	}
	for end := 0; ; {
		next := bytes.IndexByte(rest[end+1:], '"')
		if next < 0 {
			return nil, rest, false
		}
		end += next + 1
		backslashes := 0
		for rest[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return rest[:end+1], rest[end+1:], true
		}
	}
}

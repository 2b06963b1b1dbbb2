// Package csv reads tables as people save them, and writes them.
package csv

import (
	"bytes"
	"errors"
	"iter"
)

var (
	errQuote     = errors.New(`a quoted field is not closed, or has a quote in it that is not doubled ("")`)
	errSecondRow = errors.New("a line break outside quotes starts a second row")
)

// Fields yields the fields of one record, without their quotes. A field may point into record.
// A quote has a meaning only at the start of a field. An error is the last thing yielded.
func Fields(record []byte, delimiter byte) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		record := bytes.TrimRight(record, "\r\n")
		for start := 0; ; {
			f := scanField(record, start, delimiter)
			switch {
			case f.broken:
				yield(nil, errQuote)
			case f.end < len(record) && record[f.end] != delimiter:
				yield(nil, errSecondRow)
			case yield(f.value(), nil) && f.end < len(record):
				start = f.end + 1
				continue
			}
			return
		}
	}
}

// A field is one cell as it is written.
type field struct {
	text   []byte // without the enclosing quotes
	end    int    // offset of the delimiter or line end after it, or the length of the data
	quoted bool
	// A broken field takes the rest of the line on which it starts, so one stray quote costs one row.
	broken bool
}

func (f field) value() []byte {
	if f.quoted && bytes.IndexByte(f.text, '"') >= 0 {
		return bytes.ReplaceAll(f.text, []byte(`""`), []byte(`"`))
	}
	return f.text
}

// scanField reads the field that starts at an offset.
func scanField(data []byte, start int, delimiter byte) field {
	open := skipPadding(data, start, delimiter)
	if open == len(data) || data[open] != '"' {
		end := open
		for end < len(data) && !endsField(data[end], delimiter) {
			end++
		}
		return field{text: data[start:end], end: end}
	}
	closing, end := closeQuote(data, open, delimiter)
	if closing < 0 {
		return field{end: lineEnd(data, open), broken: true}
	}
	return field{text: data[open+1 : closing], end: end, quoted: true}
}

// closeQuote returns the offsets of the quote that closes the one at open, or -1, and of what ends the field.
// If end is len(data), more text could change the answer.
func closeQuote(data []byte, open int, delimiter byte) (closing, end int) {
	for closing = open + 1; ; closing += 2 {
		i := bytes.IndexByte(data[closing:], '"')
		if i < 0 {
			return -1, len(data)
		}
		if closing += i; closing+1 == len(data) || data[closing+1] != '"' {
			break
		}
	}
	if end = skipPadding(data, closing+1, delimiter); end < len(data) && !endsField(data[end], delimiter) {
		return -1, end
	}
	return closing, end
}

func skipPadding(data []byte, i int, delimiter byte) int {
	for i < len(data) && data[i] == ' ' && delimiter != ' ' {
		i++
	}
	return i
}

func endsField(c, delimiter byte) bool { return c == delimiter || c == '\n' || c == '\r' }

// scanRow appends the fields of the row that starts at an offset. The last one ends where the row does.
func scanRow(fields []field, data []byte, start int, delimiter byte) []field {
	for {
		f := scanField(data, start, delimiter)
		if fields = append(fields, f); !continues(data, f.end, delimiter) {
			return fields
		}
		start = f.end + 1
	}
}

// continues reports whether another field follows the one that ends at an offset.
func continues(data []byte, end int, delimiter byte) bool {
	return end < len(data) && data[end] == delimiter && delimiter != noDelimiter
}

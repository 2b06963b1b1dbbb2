package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/format/jsonscan"
)

// A Style is how rows are written.
type Style struct {
	Delimiter byte
	CRLF      bool
	// Selects leaves out a field that has no column. Otherwise such a field is an error.
	Selects bool
}

// A Writer turns JSON objects into the rows under one header. It is safe for concurrent use.
//
// Strings lose their JSON quoting, null and missing fields are empty, and any other value keeps its JSON text.
// Text that a spreadsheet would run as a formula gets an apostrophe in front.
type Writer struct {
	style   Style
	columns []string       // as the header spells them
	keys    [][]byte       // the columns as JSON strings, to match a field without decoding its name
	index   map[string]int // by the header's spelling
	special [256]bool      // the bytes that make a cell need quotes
}

// NewWriter returns a Writer for columns, which are the names of fields or the cells of an existing header.
func NewWriter(columns []string, style Style) *Writer {
	w := &Writer{style: style, index: map[string]int{}}
	for i, name := range columns {
		name = disarmed(name)
		w.columns = append(w.columns, name)
		if _, repeated := w.index[name]; repeated {
			w.keys = append(w.keys, nil)
			continue
		}
		w.index[name] = i
		w.keys = append(w.keys, jsonscan.AppendQuoted(nil, []byte(name)))
	}
	for _, c := range []byte{style.Delimiter, '"', '\r', '\n'} {
		w.special[c] = true
	}
	return w
}

// FieldNames returns the columns that a JSON object needs, in its own order.
func FieldNames(object []byte) (names []string, err error) {
	if err := checkObject(object); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for key := range jsonscan.Members(object) {
		if name := string(jsonscan.AppendUnquoted(nil, key)); !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	if names == nil {
		return nil, errors.New("an empty object has no fields to make a CSV header from")
	}
	return names, nil
}

// Columns returns the cells of the header. The caller must not change them.
func (w *Writer) Columns() []string { return w.columns }

// AppendHeader appends the header row.
func (w *Writer) AppendHeader(dst []byte) []byte {
	cells := make([][]byte, len(w.columns))
	for i, name := range w.columns {
		cells[i] = jsonscan.AppendQuoted(nil, []byte(name))
	}
	return w.appendCells(dst, cells)
}

// AppendRow appends the row for a JSON object. With an error, it returns dst as it was.
func (w *Writer) AppendRow(dst, object []byte) ([]byte, error) {
	if err := checkObject(object); err != nil {
		return dst, err
	}
	var room [32][]byte
	cells := slices.Grow(room[:0], len(w.columns))[:len(w.columns)]
	next := 0
	for key, value := range jsonscan.Members(object) {
		if next == len(w.keys) || !bytes.Equal(key, w.keys[next]) {
			name := string(jsonscan.AppendUnquoted(make([]byte, 0, 64), key))
			column, ok := w.index[disarmed(name)]
			if !ok && w.style.Selects {
				continue
			} else if !ok {
				return dst, fmt.Errorf("field %q is not in the CSV header (%.200s); name the columns with --columns",
					strings.Clone(name), strings.Join(w.columns, ", "))
			}
			next = column
		}
		cells[next] = value
		next++
	}
	return w.appendCells(dst, cells), nil
}

func checkObject(text []byte) error {
	if !bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("{")) {
		return errors.New("a CSV row is made from a JSON object, and the payload is not one")
	}
	if err := jsonscan.Validate(text); err != nil {
		return fmt.Errorf("a CSV row is made from a JSON object: %w", err)
	}
	return nil
}

// appendCells appends a row of JSON values, of which nil is a missing one.
func (w *Writer) appendCells(dst []byte, values [][]byte) []byte {
	start := len(dst)
	for i, value := range values {
		if i > 0 {
			dst = append(dst, w.style.Delimiter)
		}
		dst = w.appendCell(dst, value)
	}
	if len(dst) == start {
		dst = append(dst, `""`...) // readers skip a blank line
	}
	if w.style.CRLF {
		dst = append(dst, '\r')
	}
	return append(dst, '\n')
}

func (w *Writer) appendCell(dst, value []byte) []byte {
	start := len(dst)
	switch {
	case value == nil, value[0] == 'n':
		return dst
	case value[0] == '"':
		if dst = jsonscan.AppendUnquoted(dst, value); startsFormula(dst[start:]) {
			dst = slices.Insert(dst, start, '\'')
		}
	case value[0] == '{', value[0] == '[':
		dst = jsonscan.AppendCompact(dst, value)
	default:
		dst = append(dst, value...)
	}
	for _, c := range dst[start:] {
		if w.special[c] {
			return quoteTail(dst, start)
		}
	}
	return dst
}

// quoteTail puts dst[start:] in quotes and doubles those within it.
func quoteTail(dst []byte, start int) []byte {
	end := len(dst)
	dst = append(dst, '"')
	for _, c := range dst[start:end] {
		if dst = append(dst, c); c == '"' {
			dst = append(dst, '"')
		}
	}
	return append(append(dst[:start], dst[end:]...), '"')
}

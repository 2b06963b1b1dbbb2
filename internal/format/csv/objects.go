package csv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/jsonscan"
)

var errEncoding = errors.New("the text is not UTF-8; name its encoding with --charset, such as --charset=windows-1252")

// objects writes the rows of one table as JSON. It never changes, so all cores share it.
type objects struct {
	Layout
	keys [][]byte // what stands before each value, up to its opening quote: {"name":" or ,"name":"
}

func newObjects(layout *Layout) *objects {
	o := &objects{Layout: *layout, keys: make([][]byte, len(layout.Names))}
	var all []byte
	for i, name := range layout.Names {
		start := len(all)
		all = append(jsonscan.AppendQuoted(append(all, "{,"[min(i, 1)]), []byte(name)), `:"`...)
		o.keys[i] = all[start:]
	}
	return o
}

func (o *objects) decode(data []byte, out cut.Output) {
	for start, at := 0, (cut.Place{}); start < len(data); at.Line++ {
		r := o.row(out.Buffer(), data, start)
		text := data[start:r.end:r.end]
		if err := o.check(&r, text); err == nil && r.filled {
			out.Record(at, out.Keep(r.object))
		} else if r.filled {
			out.Reject(at, text, err)
		}
		if r.unusual {
			at.Line += countLines(text)
		}
		start = nextLine(data, r.end)
	}
}

// Converter returns a function that appends the JSON object for one row without its line end, or nothing for an empty row.
// That function is safe for concurrent use.
func (l *Layout) Converter() func(dst, row []byte) ([]byte, error) {
	o := newObjects(l)
	return func(dst, row []byte) ([]byte, error) {
		r := o.row(dst, row, 0)
		if r.end < len(row) && !r.broken {
			return dst, errSecondRow
		}
		if err := o.check(&r, row); err != nil || !r.filled {
			return dst, err
		}
		return r.object, nil
	}
}

type convertedRow struct {
	object     []byte
	end, width int
	filled     bool // some field is not blank
	unusual    bool // some field has more than plain ASCII
	broken     bool
}

func (o *objects) row(dst, data []byte, start int) (r convertedRow) {
	delimiter, required := o.Delimiter, len(o.keys)-o.Unnamed
	for {
		if o.Padded {
			start = skipPadding(data, start, delimiter)
		}
		var text []byte
		end, plain := start, true
		if start < len(data) && data[start] == '"' {
			if closing := skipPlain(data, start+1, '"'); closing < len(data) && data[closing] == '"' {
				text, end = data[start+1:closing], closing+1
			}
		} else {
			end = skipPlain(data, start, delimiter)
			text = data[start:end]
		}
		if end < len(data) && !endsField(data[end], delimiter) { // so far only plain ASCII was tried
			f := scanField(data, start, delimiter)
			text, end = f.text, f.end
			r.broken, r.filled = f.broken, r.filled || f.broken
			if plain = skipPlain(text, 0, '"') == len(text); !plain && r.width < len(o.keys) {
				key := o.keys[r.width]
				dst = appendEscaped(append(dst, key[:len(key)-1]...), f)
			}
			r.unusual = r.unusual || !plain || f.broken
		}
		if plain && (r.width < required || r.width < len(o.keys) && len(text) > 0) {
			dst = append(append(append(dst, o.keys[r.width]...), text...), '"')
		}
		r.filled = r.filled || !isBlank(text)
		if r.width++; !continues(data, end, delimiter) {
			r.object, r.end = append(dst, '}'), end
			return r
		}
		start = end + 1
	}
}

func (o *objects) check(r *convertedRow, text []byte) error {
	switch named := len(o.keys) - o.Unnamed; {
	case r.unusual && !utf8.Valid(text):
		return errEncoding
	case r.broken:
		return errQuote
	case r.filled && (r.width < named || r.width > len(o.keys)):
		return fmt.Errorf("the row has %d fields but the table has %d columns; "+
			"quote values that contain the delimiter, or check --delimiter and which line is the header", r.width, named)
	case len(r.object) > cut.MaxRecord:
		return cut.ErrTooLarge
	}
	return nil
}

// appendEscaped appends a field's value as a JSON string.
func appendEscaped(dst []byte, f field) []byte {
	start := len(dst)
	dst = jsonscan.AppendQuoted(dst, f.text)
	if !f.quoted || bytes.IndexByte(f.text, '"') < 0 {
		return dst
	}
	// Each doubled quote has become \"\", of which one half goes.
	kept := start
	for i := start; i < len(dst); i++ {
		dst[kept] = dst[i]
		if kept++; dst[i] == '\\' {
			i++
			dst[kept] = dst[i]
			if kept++; dst[i] == '"' {
				i += 2
			}
		}
	}
	return dst[:kept]
}

func isBlank(text []byte) bool {
	for _, c := range text {
		if c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// skipPlain returns the offset of the first byte from i on that is the delimiter, or is not ASCII that JSON
// leaves as it is. It tests eight bytes at once; a borrow can only spoil the marks after the first.
func skipPlain(data []byte, i int, delimiter byte) int {
	const ones, marks = 0x0101010101010101, 0x8080808080808080
	for ; i < len(data)-7; i += 8 {
		w := binary.LittleEndian.Uint64(data[i : i+8 : i+8])
		// Flipping bit 1 moves the quote next to the control characters, so one subtraction finds both.
		if w = ((w ^ ones*2 - ones*0x21) | (w ^ ones*'\\' - ones) | (w ^ ones*uint64(delimiter) - ones) | w) & marks; w != 0 {
			return i + bits.TrailingZeros64(w)>>3
		}
	}
	for ; i < len(data); i++ {
		if c := data[i]; c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' || c == delimiter {
			break
		}
	}
	return i
}

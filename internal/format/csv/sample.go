package csv

import (
	"strings"
)

// The first rows of a table, up to these limits, decide its layout.
const (
	sampleRows  = 40
	sampleBytes = 64 << 10
)

// A row is a row of the sample that is not empty.
type row struct {
	cells       []string // without the spaces around them
	filled      int      // cells that are not empty
	line        int
	start, next int
	broken      bool
	padded      bool // a space follows each delimiter
	beforeGap   bool // an empty row follows
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// A table is the first rows of some text, read with one delimiter.
type table struct {
	delimiter byte
	rows      []row
	end       int // offset after the rows
	header    int // index in rows
	width     int // the commonest number of fields, leaving out rows of one
	agreeing  int // rows of that width
	doubt     error
}

func (t *table) body() []row { return t.rows[t.header+1:] }

// sample reads the whole rows from start on; line is the number of the first.
func sample(data []byte, start, line int, delimiter byte, final bool) *table {
	if !final {
		data = data[:start+wholeRows(data[start:], delimiter, false)]
	}
	t := &table{delimiter: delimiter, end: start}
	var fields []field
	for t.end < len(data) && len(t.rows) < sampleRows && (t.end < sampleBytes || len(t.rows) < 3) {
		fields = scanRow(fields[:0], data, t.end, delimiter)
		r := newRow(data, fields)
		r.line, r.start = line, t.end
		if r.filled > 0 || r.broken {
			t.rows = append(t.rows, r)
		} else if len(t.rows) > 0 {
			t.rows[len(t.rows)-1].beforeGap = true
		}
		line, t.end = line+countLines(data[t.end:r.next]), r.next
	}
	counts := map[int]int{}
	for _, r := range t.rows {
		if n := len(r.cells); n > 1 && !r.broken {
			if counts[n]++; counts[n] > t.agreeing {
				t.width, t.agreeing = n, counts[n]
			}
		}
	}
	return t
}

func newRow(data []byte, fields []field) row {
	last := fields[len(fields)-1]
	r := row{cells: make([]string, len(fields)), next: nextLine(data, last.end), broken: last.broken, padded: len(fields) > 1}
	for i, f := range fields {
		if r.cells[i] = strings.TrimSpace(string(f.value())); r.cells[i] != "" {
			r.filled++
		}
		if i > 0 && (r.cells[i] != "" || i == 1) {
			after := fields[i-1].end + 1
			r.padded = r.padded && after < len(data) && data[after] == ' '
		}
	}
	return r
}

// isValue reports whether a cell is a number, date or time, as column names seldom are.
func isValue(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && strings.Trim(cell, "0123456789+-.,:/%$€£ ") == "" ||
		len(cell) > 10 && cell[4] == '-' && cell[10] == 'T' && isValue(cell[:10])
}

func isYear(cell string) bool {
	return len(cell) == 4 && cell >= "1800" && cell < "2200" && strings.Trim(cell, "0123456789") == ""
}

func (r row) values() (n int) {
	for _, cell := range r.cells {
		if isValue(cell) {
			n++
		}
	}
	return n
}

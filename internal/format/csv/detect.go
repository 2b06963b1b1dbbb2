package csv

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// findTable finds the delimiter and the header of the text from start on. The table is never nil.
func (s Settings) findTable(data []byte, start int, final bool) (*table, error) {
	line := 1 + countLines(data[:start])
	if s.SkipLines != nil {
		line += *s.SkipLines
	}
	read := func(delimiter byte) *table {
		t := sample(data, start, line, delimiter, final)
		if s.SkipLines == nil && s.Columns == nil && len(t.rows) > 0 {
			t.findHeader()
		}
		return t
	}
	if s.Delimiter != 0 {
		t := read(s.Delimiter)
		return t, t.doubt
	}
	var best, rival *table
	for _, delimiter := range []byte("\t,;|") {
		if len(s.Columns) == 1 || bytes.IndexByte(data[:min(len(data), 4*sampleBytes)], delimiter) < 0 {
			continue
		}
		switch t := read(delimiter); {
		case !t.plausible():
		case best == nil || s.score(t) > s.score(best):
			best, rival = t, nil
		case s.score(t) == s.score(best) && best.delimiter != '\t': // values seldom hold tabs
			rival = t
		}
	}
	if best == nil {
		best = read(noDelimiter)
	} else if rival != nil {
		return best, fmt.Errorf("the fields could be separated by %q or by %q; say which with --delimiter", best.delimiter, rival.delimiter)
	}
	return best, best.doubt
}

// plausible reports whether the delimiter separates columns, and does not just occur in the values of a single one.
func (t *table) plausible() bool {
	if len(t.rows) == 0 {
		return false
	}
	if head := t.rows[t.header]; t.header == 0 && len(head.cells) > 1 || t.agreeing == 0 {
		return len(head.cells) > 1
	}
	return 2*t.agreeing > len(t.rows)-t.header && (t.agreeing > 1 || t.header > 0 && t.rows[t.header-1].beforeGap)
}

// score ranks delimiters: first by fitting the top of the table, then by the rows that fit it too.
func (s Settings) score(t *table) (score int) {
	width := len(t.rows[t.header].cells)
	if s.Columns != nil {
		width = len(s.Columns)
	}
	for _, r := range t.rows[t.header:] {
		if len(r.cells) == width && !r.broken {
			score++
		}
	}
	if t.doubt == nil {
		score += sampleRows
	}
	if t.header == 0 || t.rows[t.header-1].beforeGap {
		score += sampleRows / 2
	}
	return score
}

// sure reports whether the rows so far are enough to decide by, with the verdict err.
func (t *table) sure(err error) bool {
	if len(t.rows) == 0 {
		return false
	}
	if len(t.rows) == sampleRows || t.end >= sampleBytes {
		return true
	}
	if t.width == 0 {
		return err == nil && len(t.body()) > 2
	}
	head := t.rows[t.header]
	return err == nil && head.filled > 1 && slices.ContainsFunc(t.body(), func(r row) bool { return len(r.cells) == len(head.cells) })
}

// findHeader passes over title rows, and notes any doubt about the row that is left on top.
func (t *table) findHeader() {
	for t.header < len(t.rows)-1 && t.isTitle(t.rows[t.header], t.body()) {
		t.header++
	}
	head, body := t.rows[t.header], t.body()
	doubt := func(what string) {
		t.doubt = fmt.Errorf("line %d %s; give the number of lines above the header with --skip-lines (%d if this is it), "+
			"or name the columns of a file without a header with --columns", head.line, what, head.line-1)
	}
	switch {
	case len(body) == 0:
	case looksLikeData(head, body):
		doubt("looks like data and not like a header")
	case t.header > 0 && head.padded && len(t.rows[t.header-1].cells) == 1 && !t.rows[t.header-1].beforeGap:
		doubt("could be a header below a title, or a value in a single column (then give another --delimiter)")
	case len(body) > 1 && head.cells[0] != "" && head.filled < body[0].filled && len(head.cells) == len(body[0].cells) &&
		body[0].values() == 0 && (body[1].values() > 0 || 2*head.filled <= t.width):
		doubt("could be the header, or group names above it")
	case t.width == 0 && head.beforeGap && len(body) > 1 && !body[0].beforeGap && strings.Contains(head.cells[0], " "),
		strings.HasPrefix(head.cells[0], "```"):
		doubt("could be the header, or a title above it")
	}
}

func (t *table) isTitle(r row, below []row) bool {
	comment := strings.HasPrefix(r.cells[0], "# ") || strings.HasPrefix(r.cells[0], "//")
	if t.width == 0 {
		return comment && len(r.cells) == 1
	}
	next := slices.IndexFunc(below, func(r row) bool { return len(r.cells) == t.width && r.filled > 1 })
	if next < 0 {
		return false
	}
	names := below[next].values() == 0
	switch {
	case len(r.cells) == 1 && !r.broken:
		return true
	case r.filled == 1:
		// The header of an index and one column, or of one column and an unnamed one, has one name too.
		return r.beforeGap || t.width > 2 || r.cells[0] != "" && names && len(below) > next+1 && below[next+1].values() > 0
	case len(r.cells) == t.width && r.filled >= below[next].filled:
		return false
	}
	return comment || names && (r.beforeGap || next > 0 && below[next-1].beforeGap || len(r.cells) < t.width && 2*r.filled <= t.width)
}

// looksLikeData reports whether head has numbers or dates where the rows do, and a name over no column of them.
func looksLikeData(head row, body []row) (found bool) {
	for i, cell := range head.cells {
		below := body[0].cell(i)
		switch {
		case cell == "" || !isValue(below):
		case !isValue(cell):
			return false
		case !isYear(cell) || isYear(below):
			found = true
		}
	}
	return found
}

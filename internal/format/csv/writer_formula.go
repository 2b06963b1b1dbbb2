package csv

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// disarmed returns text as a cell spells it.
func disarmed(text string) string {
	if startsFormula([]byte(text)) {
		return "'" + text
	}
	return text
}

// AppendDisarmed appends rows that are CSV already, with an apostrophe before each cell that a spreadsheet could run.
func AppendDisarmed(dst, rows []byte, delimiter byte) []byte {
	copied := 0
	for start := 0; start < len(rows); {
		from, to, end := cellAt(rows, start, delimiter)
		if text := rows[from:to]; startsFormula(text) || to == end && startsFormula(bytes.TrimLeft(text, `"`)) {
			dst, copied = append(append(dst, rows[copied:from]...), '\''), from
		}
		start = end + 1
	}
	return append(dst, rows[copied:]...)
}

// cellAt returns the bounds of the text of the cell at start, and its end. Unlike [scanField] it ends a broken cell at
// the next delimiter, since its quote may as well close one that an earlier line opened.
func cellAt(rows []byte, start int, delimiter byte) (from, to, end int) {
	if open := skipPadding(rows, start, delimiter); open < len(rows) && rows[open] == '"' {
		if to, end = closeQuote(rows, open, delimiter); to >= 0 {
			return open + 1, to, end
		}
		start = open + 1
	}
	for end = start; end < len(rows) && !endsField(rows[end], delimiter); {
		end++
	}
	return start, end, end
}

// startsFormula reports whether a spreadsheet could run the cell. Some trim spaces first,
// and some take the full-width signs for the usual ones.
func startsFormula(cell []byte) bool {
	if len(cell) == 0 || '0' <= cell[0] && cell[0] <= '9' || 'A' <= cell[0] && cell[0] < utf8.RuneSelf {
		return false
	}
	if cell[0] == '\t' || cell[0] == '\r' {
		return true
	}
	cell = bytes.TrimFunc(cell, unicode.IsSpace)
	switch first, _ := utf8.DecodeRune(cell); first {
	case '=', '@', '＝', '＠', '＋', '－':
		return true
	case '+', '-':
		return !isMagnitude(cell[1:])
	}
	return false
}

// isMagnitude reports whether text is a number without its sign, such as 5, .5, 1,234.50, 2e-3 or 12%.
func isMagnitude(text []byte) bool {
	const digits = "0123456789"
	text = bytes.TrimSuffix(text, []byte("%"))
	rest := bytes.TrimLeft(text, digits+".,")
	if !bytes.ContainsAny(text[:len(text)-len(rest)], digits) {
		return false
	}
	if len(rest) == 0 {
		return true
	}
	exponent := rest[1:]
	if len(exponent) > 0 && (exponent[0] == '+' || exponent[0] == '-') {
		exponent = exponent[1:]
	}
	return (rest[0] == 'e' || rest[0] == 'E') && len(exponent) > 0 && len(bytes.TrimLeft(exponent, digits)) == 0
}

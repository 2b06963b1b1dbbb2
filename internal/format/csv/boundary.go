package csv

import "bytes"

// lineEnd returns the offset of the first CR or LF from i on, or len(data).
func lineEnd(data []byte, i int) int {
	for i < len(data) && data[i] != '\n' && data[i] != '\r' {
		i++
	}
	return i
}

// nextLine returns the offset after the line end at i.
func nextLine(data []byte, i int) int {
	if i+1 < len(data) && data[i] == '\r' && data[i+1] == '\n' {
		return i + 2
	}
	return min(i+1, len(data))
}

// countLines counts line ends, each of which is LF, CRLF or CR.
func countLines(data []byte) int {
	n := bytes.Count(data, []byte{'\n'})
	for {
		i := bytes.IndexByte(data, '\r')
		if i < 0 {
			return n
		}
		if data = data[i+1:]; len(data) == 0 || data[0] != '\n' {
			n++
		}
	}
}

// wholeRows returns the length of the rows at the start of data that have their line end.
// If final, a quote that data does not close is never closed.
func wholeRows(data []byte, delimiter byte, final bool) int {
	size := knownRowEnd(data, delimiter)
	for gap := size; gap < len(data); { // from quote to quote
		quote := len(data)
		if i := bytes.IndexByte(data[gap:], '"'); i >= 0 {
			quote = gap + i
		}
		for i := quote - 1; i >= gap; i-- {
			if data[i] == '\n' || data[i] == '\r' {
				size = i + 1
				break
			}
		}
		if quote == len(data) || !startsField(data, quote, delimiter) {
			gap = quote + 1
			continue
		}
		closing, end := closeQuote(data, quote, delimiter)
		if gap = end; closing < 0 && (end < len(data) || final) {
			gap = lineEnd(data, quote)
		}
	}
	return size
}

// knownRowEnd looks near the end of data for a row's end that is one whatever came before, or returns 0.
// No field is open after a lone quote that ends one, so the next line end counts unless another quote comes first.
func knownRowEnd(data []byte, delimiter byte) int {
	const reach = 4 << 10
	end := 0
	for i := len(data) - 1; i > max(len(data)-reach, 0); i-- {
		switch data[i] {
		case '\n', '\r':
			end = nextLine(data, i)
		case '"':
			if end > 0 && endsField(data[i+1], delimiter) && data[i-1] != '"' && !startsField(data, i, delimiter) {
				return end
			}
			end = 0
		}
	}
	return 0
}

func startsField(data []byte, i int, delimiter byte) bool {
	for i > 0 && data[i-1] == ' ' && delimiter != ' ' {
		i--
	}
	return i == 0 || endsField(data[i-1], delimiter)
}

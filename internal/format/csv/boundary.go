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
	const usualRow = 4 << 10
	if size := lastRowEnd(data, delimiter, final, len(data)-usualRow); size > 0 {
		return size
	}
	return lastRowEnd(data, delimiter, final, 0)
}

// lastRowEnd jumps from quote to quote, and looks for line ends only in the gaps that reach past from.
func lastRowEnd(data []byte, delimiter byte, final bool, from int) (size int) {
	for gap := 0; gap < len(data); {
		quote := len(data)
		if i := bytes.IndexByte(data[gap:], '"'); i >= 0 {
			quote = gap + i
		}
		if quote >= from {
			for i := quote - 1; i >= gap; i-- {
				if data[i] == '\n' || data[i] == '\r' {
					size = i + 1
					break
				}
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

func startsField(data []byte, i int, delimiter byte) bool {
	for i > 0 && data[i-1] == ' ' && delimiter != ' ' {
		i--
	}
	return i == 0 || endsField(data[i-1], delimiter)
}

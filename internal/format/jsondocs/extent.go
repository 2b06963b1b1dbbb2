package jsondocs

import (
	"bytes"
	"slices"
)

// longLine is the length from which a line is cut between the documents on it.
const longLine = 64 << 10

// nesting follows brackets and strings without judging them, so that it also finds the end of what is not JSON.
type nesting struct {
	Depth    int  `json:"depth,omitzero"`
	InString bool `json:"inString,omitzero"`
	Escaped  bool `json:"escaped,omitzero"`
}

var significant = [256]bool{'"': true, '\n': true, '{': true, '}': true, '[': true, ']': true, ',': true}

// advance returns the offset of the next line feed, or of the next comma or closing bracket that leaves no bracket
// open, or len(data). outer tells a closing bracket that had no opening one. No string goes on past its line.
func (n *nesting) advance(data []byte, i int) (at int, outer bool) {
	for ; i < len(data); i++ {
		if n.InString {
			if i = n.closeString(data, i); i == len(data) || data[i] == '\n' {
				break
			}
			continue
		}
		if !significant[data[i]] {
			continue
		}
		switch data[i] {
		case '"':
			n.InString = true
		case '{', '[':
			n.Depth++
		case '}', ']':
			if outer = n.Depth == 0; n.Depth <= 1 {
				n.Depth = 0
				return i, outer
			}
			n.Depth--
		case ',':
			if n.Depth == 0 {
				return i, false
			}
		default:
			return i, false
		}
	}
	return i, false
}

func (n *nesting) closeString(data []byte, i int) int {
	escaped := n.Escaped
	for ; i < len(data); i++ {
		c := data[i]
		if c == '\n' || c == '"' && !escaped {
			n.InString, n.Escaped = false, false
			return i
		}
		escaped = c == '\\' && !escaped
	}
	n.Escaped = escaped
	return i
}

// elementEnd returns the offset of the comma or bracket after an array's element, or -1.
func (n *nesting) elementEnd(data []byte) int {
	for i, outer := 0, false; ; i++ {
		if i, outer = n.advance(data, i); i == len(data) {
			return -1
		} else if data[i] == ',' || outer && data[i] == ']' {
			return i
		}
	}
}

// documentEnd returns the end of the line on which the document at the start of data ends, or -1.
//
// A document that cannot be JSON ends before its first line that could start another, so that a line which was cut
// short does not take its neighbours with it. restart is the end of the line before that one, or -1.
func (n *nesting) documentEnd(data []byte) (end, restart int) {
	restart = -1
	for i := 0; ; i++ {
		if i, _ = n.advance(data, i); i == len(data) {
			return -1, restart
		}
		switch {
		case data[i] != '\n':
			if i >= longLine {
				return i + 1, restart
			}
		case n.Depth == 0:
			return i, restart
		case i+1 < len(data) && startsValue(data[i+1]):
			if restart < 0 {
				restart = i
			}
			if endsValue(data[:i]) {
				return restart, restart
			}
		}
	}
}

// wholeLine is documentEnd for the usual line of JSON lines. In JSON, one object follows another only at the top level.
func wholeLine(data []byte) int {
	end := bytes.IndexByte(data[:min(len(data), longLine)], '\n')
	if end < 0 || end+1 == len(data) || data[end+1] != '{' || !endsValue(data[:end]) {
		return -1
	}
	return end
}

func startsValue(c byte) bool { return !isSpace(c) && c != ',' && c != ':' && c != '}' && c != ']' }

func endsValue(text []byte) bool {
	for _, c := range slices.Backward(text) {
		if !isSpace(c) {
			return c != ',' && c != ':' && c != '{' && c != '['
		}
	}
	return false
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func skipSpace(data []byte, i int) int {
	for i < len(data) && isSpace(data[i]) {
		i++
	}
	return i
}

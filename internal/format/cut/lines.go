package cut

import (
	"bytes"
	"slices"

	"github.com/weir/weir/internal/format/jsonscan"
)

// lookahead is how much text settles what kind of lines a stream has.
const lookahead = 128 << 10

// Lines cuts text into lines, without their line ends.
type Lines struct {
	// End is the byte that ends a line, once known: LF, or CR in text that has no LF.
	End byte `json:"end,omitzero"`
	// JSON marks JSON lines, among which a blank line is no record. If not set, the first line decides.
	JSON bool `json:"json,omitzero"`
	// Skipping is set inside a line that was rejected for its size.
	Skipping bool `json:"skipping,omitzero"`
}

// Cut implements [Cutter].
func (l *Lines) Cut(data []byte, final bool) (Piece, error) {
	if len(data) == 0 || l.End == 0 && !l.learn(data, final) {
		return Piece{}, nil
	}
	if l.Skipping {
		i := bytes.IndexByte(data, l.End)
		if l.Skipping = i < 0; l.Skipping {
			return Piece{Size: len(data)}, nil
		}
		return Piece{Size: i + 1, Lines: 1}, nil
	}
	size, ending := bytes.LastIndexByte(data, l.End)+1, Closed
	switch {
	case size > 0:
	case len(data) >= Window:
		piece := TooLarge(data, Place{})
		piece.Size, l.Skipping = len(data), true
		return piece, nil
	case final:
		size, ending = len(data), Open
	default:
		return Piece{}, nil
	}
	style, text := *l, data[:size]
	decode := func(out Output) { style.decode(text, out) }
	return Piece{Size: size, Lines: bytes.Count(text, []byte{l.End}), Ending: ending, Decode: decode}, nil
}

// learn reports whether data shows enough to tell the kind of lines.
func (l *Lines) learn(data []byte, final bool) bool {
	text, end := bytes.TrimLeft(data, " \t\r\n"), byte('\n')
	if !final && len(data) < lookahead && bytes.IndexByte(text, '\n') < 0 {
		return false
	}
	if bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data[:len(data)-1], '\r') >= 0 {
		end = '\r'
	}
	first, _, _ := bytes.Cut(text, []byte{end})
	l.End = end
	l.JSON = l.JSON || bytes.HasPrefix(first, []byte(`{"`)) ||
		len(first) > 0 && (first[0] == '{' || first[0] == '[') && jsonscan.Validate(first) == nil
	return true
}

func (l Lines) decode(text []byte, out Output) {
	for n := 0; len(text) > 0; n++ {
		end := bytes.IndexByte(text, l.End)
		if end < 0 {
			end = len(text)
		}
		line := text[:end]
		text = text[min(end+1, len(text)):]
		for len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[:len(line)-1]
		}
		switch {
		case len(line) > MaxRecord:
			out.Reject(Place{Line: n}, line, ErrTooLarge)
		case l.JSON && (len(line) == 0 || line[0] <= ' ' && len(bytes.TrimSpace(line)) == 0):
		default:
			out.Record(Place{Line: n}, slices.Clip(line))
		}
	}
}

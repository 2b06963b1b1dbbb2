// Package jsondocs cuts a stream of JSON into records: the elements of an array, or one document after another.
package jsondocs

import (
	"bytes"
	"errors"

	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/jsonscan"
)

var errUnclosed = errors.New("the input ends inside a JSON array; it may have been cut short")

// A Cutter makes one compact, valid record of each document, or of each element of an array at the top level.
// In JSON lines, an array is a record like any other value.
type Cutter struct {
	// Offset counts the bytes cut so far, to tell apart the records on a line.
	Offset uint64 `json:"offset"`
	// Arrays is what becomes of arrays at the top level; the first object or array decides.
	Arrays  arrays `json:"arrays,omitzero"`
	InArray bool   `json:"inArray,omitzero"`
	// Skipping is set inside a record that was rejected for its size.
	Skipping *nesting `json:"skipping,omitzero"`
}

type arrays int

const (
	undecided arrays = iota
	opened
	kept
)

// Cut implements [cut.Cutter].
func (c *Cutter) Cut(data []byte, final bool) (cut.Piece, error) {
	var piece cut.Piece
	if c.Skipping != nil && len(data) > 0 {
		piece.Size = c.skip(data)
	} else if piece = c.cutRecords(data, final); piece.Size == 0 && len(data) >= cut.Window {
		piece, c.Skipping = cut.TooLarge(data, cut.Place{Part: c.Offset + 1}), new(nesting)
		piece.Size = c.skip(data)
	} else if len(data) == 0 && final && c.InArray {
		return piece, errUnclosed
	}
	piece.Lines = bytes.Count(data[:piece.Size], []byte{'\n'})
	c.Offset += uint64(piece.Size)
	return piece, nil
}

func (c *Cutter) cutRecords(data []byte, final bool) cut.Piece {
	found := records{data: data, offset: c.Offset}
	i, ending := skipSpace(data, 0), cut.Closed
	for ; i < len(data); i = skipSpace(data, i) {
		rest := data[i:]
		if c.Arrays == undecided && !c.decide(rest, final) {
			break
		}
		if c.passPunctuation(rest[0]) {
			i++
			continue
		}
		size := c.recordSize(rest, final)
		if size < 0 && final && i == 0 && len(rest) < cut.Window {
			size, ending = len(rest), c.ending(rest)
			found.unclosed, c.InArray = c.InArray, false
		} else if size < 0 {
			break
		}
		found.spans = append(found.spans, span{start: int32(i), end: int32(i + size), element: c.InArray})
		i += size
	}
	if found.spans == nil {
		return cut.Piece{Size: i}
	}
	return cut.Piece{Size: i, Ending: ending, Decode: found.decode}
}

// ending judges a last record whose line has no end.
func (c *Cutter) ending(text []byte) cut.Ending {
	switch {
	case c.InArray || jsonscan.Validate(text) != nil:
		return cut.Broken
	case text[0] == '{' || text[0] == '[':
		return cut.Closed
	}
	return cut.Open
}

// passPunctuation reports whether char belongs to an array that is being opened up, and not to a record.
func (c *Cutter) passPunctuation(char byte) bool {
	switch {
	case c.InArray:
		c.InArray = char != ']'
		return char == ']' || char == ','
	case c.Arrays == opened:
		c.InArray = char == '['
	}
	return c.InArray
}

// decide reports whether there is enough data to go on. An array is one of JSON lines if a value follows its line.
func (c *Cutter) decide(data []byte, final bool) bool {
	const lookahead = 1 << 20
	if data[0] != '[' {
		if data[0] == '{' {
			c.Arrays = kept
		}
		return true
	}
	line, rest, whole := bytes.Cut(data[:min(len(data), lookahead)], []byte{'\n'})
	next := skipSpace(rest, 0)
	switch {
	case next < len(rest) && endsValue(line) && startsValue(rest[next]):
		c.Arrays = kept
	case next < len(rest) || whole && !endsValue(line) || final || len(data) >= lookahead:
		c.Arrays = opened
	}
	return c.Arrays != undecided
}

// recordSize returns the size of the record at the start of data, or -1 if its end is not in sight.
func (c *Cutter) recordSize(data []byte, final bool) int {
	var n nesting
	if c.InArray {
		return n.elementEnd(data)
	}
	if end := wholeLine(data); end >= 0 {
		return end
	}
	end, restart := n.documentEnd(data)
	if end < 0 && n.Depth > 0 && (final || len(data) >= cut.Window) {
		return restart
	}
	return end
}

// skip returns how much of data is still part of a record that is too large.
func (c *Cutter) skip(data []byte) int {
	var end int
	if c.InArray {
		if end = c.Skipping.elementEnd(data); end >= 0 {
			c.passPunctuation(data[end])
			end++
		}
	} else if end, _ = c.Skipping.documentEnd(data); end == 0 {
		end++
	}
	if end < 0 {
		return len(data)
	}
	c.Skipping = nil
	return end
}

package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weir/weir/internal/format/cut"
)

// Settings are what the user says about a table. What they leave out is found from its first rows.
type Settings struct {
	Delimiter byte
	// Columns names the columns of a table that has no header.
	Columns []string
	// SkipLines counts the lines above the header, or above the first row if there are Columns.
	SkipLines *int
}

// A Cutter turns each row of a table into a JSON object of strings.
type Cutter struct {
	Settings `json:"-"`
	// Layout is nil until the header has been read.
	Layout *Layout `json:"layout,omitzero"`
	// Skipped counts the lines of SkipLines that have passed.
	Skipped int `json:"skipped,omitzero"`
	// Skipping is set inside a line that was rejected for its size.
	Skipping bool `json:"skipping,omitzero"`

	objects *objects
}

// Cut implements [cut.Cutter].
func (c *Cutter) Cut(data []byte, final bool) (cut.Piece, error) {
	full := len(data) >= cut.Window
	if !final {
		data = bytes.TrimSuffix(data, []byte{'\r'}) // its LF may be yet to come
	}
	switch {
	case len(data) == 0:
		return cut.Piece{}, nil
	case c.Skipping || c.Layout == nil && c.SkipLines != nil && c.Skipped < *c.SkipLines:
		return c.skipLine(data), nil
	case c.Layout == nil:
		return c.cutHeader(data, final, full)
	}
	size := wholeRows(data, c.Layout.Delimiter, final)
	if size == 0 && full {
		if size = c.unclosedRow(data); size == 0 {
			piece := cut.TooLarge(data, cut.Place{})
			piece.Size, piece.Lines, c.Skipping = len(data), countLines(data), true
			return piece, nil
		}
	}
	ending, last := cut.Open, final && (size == 0 || size == len(data))
	if size > 0 {
		data, ending = data[:size], cut.Closed
	} else if !final {
		return cut.Piece{}, nil
	}
	if c.objects == nil {
		c.objects = newObjects(c.Layout)
	}
	objects := c.objects
	decode := func(out cut.Output) { objects.decode(data, out) }
	piece := cut.Piece{Size: len(data), Lines: countLines(data), Ending: ending, Decode: decode}
	if last && endsInTotal(data, c.Layout.Delimiter) {
		piece.Note = "the last row is read as data but may be a total; a filter can leave it out"
	}
	return piece, nil
}

func endsInTotal(data []byte, delimiter byte) bool {
	data = bytes.TrimRight(data, "\r\n")
	label := scanField(data, bytes.LastIndexAny(data, "\r\n")+1, delimiter).text
	return slices.Contains([]string{"total", "totals", "grand total"}, strings.ToLower(strings.Trim(string(label), " :")))
}

// unclosedRow returns the size of the first row if a quote that stays open for a whole window counts as never closed.
// It is 0 if the row is too large even so.
func (c *Cutter) unclosedRow(data []byte) int {
	for start := 0; ; {
		end := scanField(data, start, c.Layout.Delimiter).end
		if end == len(data) {
			return 0
		} else if !continues(data, end, c.Layout.Delimiter) {
			return nextLine(data, end)
		}
		start = end + 1
	}
}

func (c *Cutter) skipLine(data []byte) cut.Piece {
	end := lineEnd(data, 0)
	if end == len(data) {
		return cut.Piece{Size: end}
	}
	if !c.Skipping {
		c.Skipped++
	}
	c.Skipping = false
	return cut.Piece{Size: nextLine(data, end), Lines: 1}
}

// Package cut is the contract by which a stream of text becomes records, and the cutter for plain lines.
//
// Finding where records end is serial, so it is kept apart from decoding them, which any core may do.
package cut

import (
	"bytes"
	"fmt"
)

// MaxRecord is the size of the largest record.
const MaxRecord = 16 << 20

// Window is the most text that a [Cutter] is shown at once: the largest record and its line end.
const Window = MaxRecord + len("\r\n")

// ErrTooLarge is the cause of rejecting a record over [MaxRecord].
var ErrTooLarge = fmt.Errorf("the record is larger than the limit of %d MiB", MaxRecord>>20)

// A Cutter takes pieces off the front of one stream. Its JSON form is all the state needed to go on from there.
type Cutter interface {
	// Cut takes whole records from the start of data; final says that nothing follows data.
	// A piece of size 0 asks for more, which a cutter may not do when data is final or fills the [Window].
	// A last record that is not [Closed] comes in a piece of its own.
	// An error means that the rest of the stream cannot be read.
	Cut(data []byte, final bool) (Piece, error)
}

// A Piece is a run of whole records.
type Piece struct {
	// Size and Lines count the bytes and the line ends in the piece.
	Size, Lines int
	// Decode hands over the records, which may point into the data. It is nil if there are none.
	Decode func(Output)
	// Ending says how the last record ends.
	Ending Ending
	// Lossy says that some of the text is in no record and no rejection.
	Lossy bool
	// Note tells the user of a decision that the cutter made.
	Note string
}

// An Ending says what to make of text that is appended after what was taken for the end of a stream.
type Ending int

const (
	// Closed records are whole, whatever follows.
	Closed Ending = iota
	// Open is a record that is whole if a line end follows, and is otherwise to be cut again.
	Open
	// Broken is a record that is to be cut again if anything follows.
	Broken
)

// A Place says where a record starts.
type Place struct {
	// Line counts the line ends before it in its piece.
	Line int
	// Part tells apart the records that start on one line.
	Part uint64
}

// An Output takes the records of a piece.
type Output interface {
	// Buffer returns an empty slice to build a payload on, and Keep reserves what was built.
	Buffer() []byte
	Keep(payload []byte) []byte
	Record(at Place, payload []byte)
	Reject(at Place, text []byte, cause error)
}

// TooLarge returns a piece that rejects the record at the start of data, and keeps only its beginning.
func TooLarge(data []byte, at Place) Piece {
	start := bytes.Clone(data[:min(len(data), 1<<10)])
	return Piece{Lossy: true, Decode: func(out Output) { out.Reject(at, start, ErrTooLarge) }}
}

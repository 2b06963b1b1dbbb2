package framing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A Receiver takes frames, which point into the bytes that were cut.
type Receiver interface {
	Add(frame []byte)
	// Reject takes a bad frame, or as much of its start as the limit allows.
	Reject(start []byte, cause error)
}

// A Cutter finds the frames of one stream, however its bytes are split across reads.
// It leaves unused at most the limit and a few bytes, and looks at each byte about once.
type Cutter struct {
	kind       Kind
	limit      int
	terminator []byte

	searched int   // how many bytes of the unfinished frame hold no terminator
	skipping bool  // the rest of an oversized frame, up to its terminator
	skip     int64 // or this many bytes of it
	counted  bool  // this syslog sender has used a length before
}

// NewCutter returns a cutter that rejects frames of more than limit bytes.
func NewCutter(kind Kind, limit int) *Cutter {
	return &Cutter{kind: kind, limit: limit, terminator: kind.terminator()}
}

// Cut hands over the whole frames in data, and returns how many bytes they took.
// The next call's data must start with the bytes that are left.
func (c *Cutter) Cut(data []byte, to Receiver) (used int) {
	for used < len(data) {
		n := c.step(data[used:], to)
		if n == 0 {
			break
		}
		used += n
	}
	return used
}

// End deals with the bytes that Cut left when the stream ended for the given reason.
// After io.EOF, a last line needs no terminator. Any other unfinished frame is rejected.
func (c *Cutter) End(rest []byte, reason error, to Receiver) {
	if len(rest) == 0 || c.skipping {
		return
	}
	header, _ := c.length(rest)
	switch {
	case !errors.Is(reason, io.EOF):
		to.Reject(rest, fmt.Errorf("the frame is unfinished: %w", reason))
	case header > 0 || c.kind.lengthBytes() > 0 || c.kind == STXETX:
		to.Reject(rest, errors.New("the frame is unfinished: the sender closed the connection"))
	default:
		c.deliver(rest, to)
	}
}

// step uses the bytes of one frame, or returns 0 if it needs more.
func (c *Cutter) step(data []byte, to Receiver) int {
	if c.skip > 0 {
		n := min(c.skip, int64(len(data)))
		c.skip -= n
		return int(n)
	}
	if !c.skipping {
		if header, length := c.length(data); header > 0 {
			c.searched, c.counted = 0, true
			return c.stepCounted(data, header, length, to)
		} else if header < 0 {
			return 0
		}
	}
	return c.stepTerminated(data, to)
}

// length reads the length that a frame starts with. The header's size is 0 if there is none, and -1 if it is too soon to tell.
func (c *Cutter) length(data []byte) (header int, length int64) {
	if c.kind == Syslog {
		return c.decimalLength(data)
	}
	width := c.kind.lengthBytes()
	if len(data) < width {
		return -1, 0
	}
	for _, b := range data[:width] {
		length = length<<8 | int64(b)
	}
	return width, length
}

// decimalLength takes a number for a length only if a priority follows, or the sender is known to count.
// So a line such as "404 not found" stays a line.
func (c *Cutter) decimalLength(data []byte) (header int, length int64) {
	const maxDigits = 10
	for i, b := range data {
		switch {
		case '0' <= b && b <= '9' && i < maxDigits:
			length = length*10 + int64(b-'0')
		case b != ' ' || i == 0:
			return 0, 0
		case c.counted:
			return i + 1, length
		case i+1 == len(data):
			return -1, 0
		case data[i+1] == '<':
			return i + 1, length
		default:
			return 0, 0
		}
	}
	return -1, 0
}

func (c *Cutter) stepCounted(data []byte, header int, length int64, to Receiver) int {
	kept := int(min(length, int64(c.limit)))
	if len(data) < header+kept {
		return 0
	}
	if frame := data[header : header+kept]; length > int64(kept) {
		c.skip = length - int64(kept)
		to.Reject(frame, TooLong(c.limit))
	} else if kept > 0 || c.kind != Syslog {
		to.Add(frame)
	}
	return header + kept
}

func (c *Cutter) stepTerminated(data []byte, to Receiver) int {
	if c.terminator != nil {
		if i := bytes.Index(data[c.searched:], c.terminator); i >= 0 {
			end := c.searched + i
			if !c.skipping {
				c.deliver(data[:end], to)
			}
			c.searched, c.skipping = 0, false
			return end + len(c.terminator)
		}
	}
	c.searched = len(data) - max(len(c.terminator)-1, 0) // the terminator may have begun
	const trimmed = 1                                    // deliver may drop an STX or a carriage return
	if !c.skipping && c.searched <= c.limit+trimmed {
		return 0
	}
	n := c.searched
	if !c.skipping {
		c.deliver(data[:n], to)
	}
	c.searched, c.skipping = 0, true
	return n
}

// deliver takes what stood before a terminator.
func (c *Cutter) deliver(frame []byte, to Receiver) {
	switch c.kind {
	case Syslog:
		if frame = bytes.TrimSuffix(frame, []byte("\r")); len(frame) == 0 {
			return
		}
	case STXETX:
		var ok bool
		if frame, ok = bytes.CutPrefix(frame, []byte{stx}); !ok {
			to.Reject(frame[:min(len(frame), c.limit)], errors.New("the frame does not start with STX (0x02)"))
			return
		}
	}
	if len(frame) > c.limit {
		to.Reject(frame[:c.limit], TooLong(c.limit))
	} else {
		to.Add(frame)
	}
}

// TooLong is the cause with which the first limit bytes of a longer frame are rejected.
func TooLong(limit int) error {
	return fmt.Errorf("the frame is longer than --buffer-size, so only its first %d bytes are kept", limit)
}

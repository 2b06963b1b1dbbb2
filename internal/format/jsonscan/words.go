package jsonscan

import (
	"encoding/binary"
	"math/bits"
)

// The functions here look at eight bytes at once. A mark is the top bit of a byte. Only the first mark in a word
// can be trusted, because a borrow or carry may spill into the bytes after it.
const (
	ones  = 0x0101010101010101
	marks = 0x8080808080808080
)

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// wordAt returns the eight bytes at i. Those past the end read as 0, which is valid nowhere in JSON and so stops every loop.
func wordAt(b []byte, i int) (w uint64) {
	if len(b)-i >= 8 {
		return word(b[i:])
	}
	for j := len(b) - 1; j >= i; j-- {
		w = w<<8 | uint64(b[j])
	}
	return w
}

// byteAt returns the byte at i, or 0 past the end.
func byteAt(b []byte, i int) byte {
	if uint(i) < uint(len(b)) {
		return b[i]
	}
	return 0
}

// beforeMark returns how many bytes precede the first mark.
func beforeMark(w uint64) int { return bits.TrailingZeros64(w) >> 3 }

// markSpecial marks quotes, backslashes, control characters and bytes beyond ASCII.
func markSpecial(w uint64) uint64 {
	// Flipping bit 1 moves the quote to 0x20, just above the control characters, so one comparison finds both.
	return ((w ^ ones*0x02 - ones*0x21) | (w ^ ones*'\\' - ones) | w) & marks
}

func markNonDigits(w uint64) uint64 {
	return ((w - ones*'0') | (w + ones*(0x7f-'9'))) & marks
}

// skipPlain returns the offset of the first byte from i on that markSpecial marks, or len(b).
func skipPlain(b []byte, i int) int {
	for {
		if m := markSpecial(wordAt(b, i)); m != 0 {
			return i + beforeMark(m)
		}
		i += 8
	}
}

func skipDigits(b []byte, i int) int {
	for {
		if m := markNonDigits(wordAt(b, i)); m != 0 {
			return i + beforeMark(m)
		}
		i += 8
	}
}

func skipSpace(b []byte, i int) int {
	for uint(i) < uint(len(b)) && isSpace(b[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

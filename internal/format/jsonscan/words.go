package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// The functions here are small enough to be inlined, and the scanner's speed depends on that (go build -gcflags=-m).
//
// They look at a word of eight bytes at once, and mark a byte by its top bit. Only the first mark in a word
// can be trusted, because a borrow or carry may spill into the bytes after it.
const (
	ones  = 0x0101010101010101
	marks = 0x8080808080808080
)

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// byteAt returns the byte at i. Past the end it returns 0, which is valid nowhere in JSON.
func byteAt(b []byte, i int) byte {
	if uint(i) < uint(len(b)) {
		return b[i]
	}
	return 0
}

// plain holds the ASCII characters that stand for themselves in a string.
var plain = func() (set [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		set[c] = c != '"' && c != '\\'
	}
	return set
}()

// markSpecial marks the bytes that are not plain.
func markSpecial(w uint64) uint64 {
	// Flipping bit 1 moves the quote to 0x20, just above the control characters, so one subtraction finds both.
	return ((w ^ ones*2 - ones*0x21) | (w ^ ones*'\\' - ones) | w) & marks
}

// skipPlain returns the offset of the first byte from i on that is not plain, or len(b).
func skipPlain(b []byte, i int) int {
	for ; i < len(b)-7; i += 8 {
		if w := markSpecial(word(b[i : i+8 : i+8])); w != 0 {
			return i + bits.TrailingZeros64(w)>>3
		}
	}
	for i < len(b) && plain[b[i]] {
		i++
	}
	return i
}

func skipDigits(b []byte, i int) int {
	for ; i < len(b)-7; i += 8 {
		w := word(b[i : i+8 : i+8])
		if w = ((w - ones*'0') | (w + ones*(0x7f-'9'))) & marks; w != 0 {
			return i + bits.TrailingZeros64(w)>>3
		}
	}
	for i < len(b) && b[i]-'0' <= 9 {
		i++
	}
	return i
}

func skipSpace(b []byte, i int) int {
	for uint(i) < uint(len(b)) && isSpace(b[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

// bitsBeforeColon has every bit set that is below the first colon's mark, which is all of them if there is no colon.
func bitsBeforeColon(w uint64) uint64 {
	w ^= ones * ':'
	w = (w - ones) &^ w & marks
	return (w - 1) &^ w
}

func hasAt(b []byte, i int, text string) bool {
	return len(b)-i >= len(text) && string(b[i:i+len(text)]) == text
}

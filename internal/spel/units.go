package spel

import (
	"encoding/binary"
	"iter"
	"unicode/utf16"
	"unicode/utf8"
)

// Strings are UTF-8 here, but Java counts, indexes and orders them in UTF-16 units.

func isASCII(s string) bool {
	var seen uint64
	for ; len(s) >= 8; s = s[8:] {
		seen |= binary.LittleEndian.Uint64(bytesOf(s))
	}
	for i := range len(s) {
		seen |= uint64(s[i])
	}
	return seen&0x8080808080808080 == 0
}

func units(s string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for _, r := range s {
			if utf16.RuneLen(r) == 2 {
				var high rune
				if high, r = utf16.EncodeRune(r); !yield(high) {
					return
				}
			}
			if !yield(r) {
				return
			}
		}
	}
}

func unitLength(s string) int {
	if isASCII(s) {
		return len(s)
	}
	n := 0
	for range units(s) {
		n++
	}
	return n
}

// unitOffset returns the byte offset of the character that holds unit i, and whether i is its second half.
// Past the end it returns len(s).
func unitOffset(s string, i int) (offset int, inside bool) {
	if n := min(i, len(s)); isASCII(s[:n]) {
		return n, false
	}
	for offset, r := range s {
		if i < utf16.RuneLen(r) {
			return offset, i == 1
		}
		i -= utf16.RuneLen(r)
	}
	return len(s), false
}

// runeAt returns the character that holds unit i, and whether i is its second half.
func runeAt(s string, i int) (r rune, inside bool) {
	offset, inside := unitOffset(s, max(i, 0))
	if i < 0 || offset == len(s) {
		panic(failure("index %d is outside a String of length %d", i, unitLength(s)))
	}
	r, _ = utf8.DecodeRuneInString(s[offset:])
	return r, inside
}

func unitAt(s string, i int) rune {
	r, inside := runeAt(s, i)
	if utf16.RuneLen(r) == 1 {
		return r
	}
	high, low := utf16.EncodeRune(r)
	if inside {
		return low
	}
	return high
}

// substring returns units from up to to. Half of a surrogate pair at either end becomes "?".
func substring(v Value, from, to int) Value {
	s := v.str()
	if length := unitLength(s); from < 0 || from > to || to > length {
		panic(failure("the range %d to %d is outside a String of length %d", from, to, length))
	} else if length == len(s) || from == to {
		return stringValue(s[from:to]).with(v.form)
	}
	start, cutsFirst := unitOffset(s, from)
	end, cutsLast := unitOffset(s, to)
	if s = s[start:end]; cutsFirst {
		s = "?" + s[utf8.UTFMax:]
	}
	if cutsLast {
		s += "?"
	}
	return stringValue(s).with(v.form)
}

// compareStrings is String.compareTo: the difference of the first units that differ, or else of the lengths.
func compareStrings(a, b string) int {
	for a != "" && b != "" {
		x, m := utf8.DecodeRuneInString(a)
		y, n := utf8.DecodeRuneInString(b)
		if x != y {
			if d := unitAt(a, 0) - unitAt(b, 0); d != 0 {
				return int(d)
			}
			return int(x - y)
		}
		a, b = a[m:], b[n:]
	}
	return unitLength(a) - unitLength(b)
}

package jsonscan

import "unicode/utf8"

// The states of an automaton that accepts UTF-8 text with nothing to escape. Unlike utf8.DecodeRune it does not branch on
// a character's length, which no processor can predict in mixed text. A state is the offset of six bits in transitions.
const (
	stopped = 6 * iota
	between // whole characters
	needs1  // more byte of a character
	needs2
	needs3
	afterE0 // These four first bytes limit the second, which rules out overlong forms, surrogates and values too large.
	afterED
	afterF0
	afterF4

	stateMask = 1<<6 - 1
)

// transitions[c] >> state has the state after byte c in its lowest bits.
var transitions = func() (table [256]uint64) {
	for _, t := range []struct{ from, first, last, to uint64 }{
		{between, ' ', '"' - 1, between},
		{between, '"' + 1, '\\' - 1, between},
		{between, '\\' + 1, 0x7f, between},
		{between, 0xc2, 0xdf, needs1},
		{between, 0xe0, 0xe0, afterE0},
		{between, 0xe1, 0xec, needs2},
		{between, 0xed, 0xed, afterED},
		{between, 0xee, 0xef, needs2},
		{between, 0xf0, 0xf0, afterF0},
		{between, 0xf1, 0xf3, needs3},
		{between, 0xf4, 0xf4, afterF4},
		{afterE0, 0xa0, 0xbf, needs1},
		{afterED, 0x80, 0x9f, needs1},
		{afterF0, 0x90, 0xbf, needs2},
		{afterF4, 0x80, 0x8f, needs2},
		{needs3, 0x80, 0xbf, needs2},
		{needs2, 0x80, 0xbf, needs1},
		{needs1, 0x80, 0xbf, between},
	} {
		for c := t.first; c <= t.last; c++ {
			table[c] |= t.to << t.from
		}
	}
	return table
}()

// skipUnicode is skipPlain for text beyond ASCII: it also passes every valid character there.
func skipUnicode(b []byte, i int) int {
	state := uint64(between)
	for ; uint(i) < uint(len(b)); i++ {
		next := transitions[b[i]] >> (state & stateMask)
		if next&stateMask == stopped {
			break
		}
		state = next
	}
	if state&stateMask != between {
		for i--; !utf8.RuneStart(b[i]); {
			i--
		}
	}
	return i
}

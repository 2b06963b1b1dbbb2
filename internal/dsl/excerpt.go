package dsl

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// An excerpt fits an 80-column terminal, where a wrapped line would part the caret from its place.
const (
	excerptWidth = 72
	minAfter     = 24 // Columns kept for what follows the caret.
	ellipsis     = "..."
)

// excerpt returns the line of text that holds pos and, below it, a caret under pos.
func excerpt(text string, pos int) string {
	before := printable(text[strings.LastIndexByte(text[:pos], '\n')+1 : pos])
	after, _, _ := strings.Cut(text[pos:], "\n")
	after = printable(strings.TrimSuffix(after, "\r"))

	after = keepStart(after, max(excerptWidth-uniseg.StringWidth(before), minAfter))
	before = keepEnd(before, excerptWidth-min(uniseg.StringWidth(after), minAfter))
	return "  " + before + after + "\n  " + strings.Repeat(" ", uniseg.StringWidth(before)) + "^"
}

// printable replaces what a terminal would act on, or give a width of its own choosing.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\r':
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// keepStart cuts s after about width columns.
func keepStart(s string, width int) string {
	for g := uniseg.NewGraphemes(s); g.Next(); {
		if width -= g.Width(); width < 0 {
			start, _ := g.Positions()
			return s[:start] + ellipsis
		}
	}
	return s
}

// keepEnd cuts s before its last width columns.
func keepEnd(s string, width int) string {
	excess := uniseg.StringWidth(s) - width
	if excess <= 0 {
		return s
	}
	g := uniseg.NewGraphemes(s)
	for excess > 0 && g.Next() {
		excess -= g.Width()
	}
	_, end := g.Positions()
	return ellipsis + s[end:]
}

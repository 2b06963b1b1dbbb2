// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

const (
	maxEdits  = 3
	maxLength = 256 // Edit distance is quadratic, and nobody types a longer name.
)

// Nearest returns the name in among that is closest to word, if one is close enough to be a slip: one edit for
// every three characters, and three at most. Case is ignored, and swapping two neighbours is one edit.
// A tie goes to the name that sorts first, so the order of among does not matter.
func Nearest(word string, among []string) (string, bool) {
	if word == "" || len(word) > maxLength {
		return "", false
	}
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	nearest, fewest, found := "", min(max(length/3, 1), maxEdits), false
	for _, name := range among {
		if n := utf8.RuneCountInString(name); max(n-length, length-n) > fewest {
			continue
		}
		edits := edlib.OSADamerauLevenshteinDistance(word, strings.ToLower(name))
		if edits < fewest || edits == fewest && (!found || name < nearest) {
			nearest, fewest, found = name, edits, true
		}
	}
	return nearest, found
}

// Hint returns `; did you mean "x"?` for the end of an error message, or "" if no name is near.
func Hint(word string, among []string) string {
	if name, ok := Nearest(word, among); ok {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

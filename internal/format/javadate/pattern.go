// Package javadate formats and parses times with Java's date patterns, such as "yyyy-MM-dd HH:mm:ss".
// Names of months and days are English, and weeks follow the US rule: they start on Sunday, and week 1 holds 1 January.
package javadate

import (
	"fmt"
	"strings"
)

// Pattern is a compiled date pattern, safe for concurrent use.
type Pattern struct {
	source    string
	items     []item
	formatter bool // DateTimeFormatter's rules rather than SimpleDateFormat's
}

// An item is a run of one pattern letter, literal text (letter 0), or an optional section (letter '[').
type item struct {
	letter  byte
	count   int
	text    string
	section []item
}

// Two SimpleDateFormat letters that mean something else to DateTimeFormatter get codes of their own.
const (
	milliseconds = 1
	isoWeekday   = 2
)

const (
	letters    = "GyuYQqMLwWDdFEecaHkKhmsSAnNVzOXxZ"
	maxNesting = 16
)

// Compile reads a SimpleDateFormat pattern. It also takes the letters that only DateTimeFormatter has, and gives
// "uuuu" (the year) and four or more "S" (a fraction of a second) that class's meaning.
func Compile(pattern string) (*Pattern, error) { return compile(pattern, false) }

// CompileFormatter reads a DateTimeFormatter pattern, in which square brackets enclose optional sections.
func CompileFormatter(pattern string) (*Pattern, error) { return compile(pattern, true) }

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.source }

func compile(pattern string, formatter bool) (*Pattern, error) {
	p := &Pattern{source: pattern, formatter: formatter}
	var err error
	if p.items, _, err = p.readItems(pattern, 0); err != nil {
		return nil, fmt.Errorf("date pattern %q: %w", pattern, err)
	}
	return p, nil
}

func (p *Pattern) readItems(s string, depth int) (items []item, rest string, err error) {
	if depth > maxNesting {
		return nil, "", fmt.Errorf("optional sections nest deeper than %d levels", maxNesting)
	}
	for s != "" && err == nil {
		var it item
		switch c := s[0]; {
		case c == '\'':
			it.text, s, err = readQuoted(s)
		case c == '[' && p.formatter:
			it.letter = c
			it.section, s, err = p.readItems(s[1:], depth+1)
		case c == ']' && p.formatter:
			if depth == 0 {
				return nil, "", fmt.Errorf("%q closes no optional section", c)
			}
			return items, s[1:], nil
		case 'a' <= c|0x20 && c|0x20 <= 'z':
			rest = strings.TrimLeft(s, s[:1])
			it, err = p.field(c, len(s)-len(rest))
			s = rest
		default:
			it.text, s = s[:1], s[1:]
		}
		items = append(items, it)
	}
	return items, "", err
}

func readQuoted(s string) (text, rest string, err error) {
	if strings.HasPrefix(s, "''") {
		return "'", s[2:], nil
	}
	for i := 1; i < len(s); i++ {
		if strings.HasPrefix(s[i:], "''") {
			i++
		} else if s[i] == '\'' {
			return strings.ReplaceAll(s[1:i], "''", "'"), s[i+1:], nil
		}
	}
	return "", "", fmt.Errorf("the quote before %q is not closed", s[1:])
}

func (p *Pattern) field(letter byte, count int) (item, error) {
	switch {
	case strings.IndexByte(letters, letter) < 0:
		return item{}, fmt.Errorf("%q is not a pattern letter; put literal text in single quotes", letter)
	case letter == 'S' && count > 9, (letter == 'X' || letter == 'x') && count > 5:
		return item{}, fmt.Errorf("%q is repeated too often", letter)
	case p.formatter:
	case letter == 'S' && count <= 3:
		letter = milliseconds
	case letter == 'u' && count == 1:
		letter = isoWeekday
	case letter == 'Z':
		count = 1
	case letter == 'M', letter == 'L', letter == 'E':
		count = min(count, 4)
	}
	return item{letter: letter, count: count}, nil
}

func (it item) numeric() bool {
	switch it.letter {
	case 'M', 'L', 'Q', 'q', 'e', 'c':
		return it.count <= 2
	case 0, '[', 'G', 'E', 'a', 'V', 'z', 'O', 'X', 'x', 'Z':
		return false
	}
	return true
}

// Parts is a set of the things that a pattern shows or a text gave.
type Parts uint8

// The parts of a time.
const (
	Date Parts = 1 << iota
	Clock
	Zone
)

// Needs returns the parts that a time must have to be formatted, leaving optional sections aside.
func (p *Pattern) Needs() Parts { return needs(p.items) }

func needs(items []item) (parts Parts) {
	for _, it := range items {
		switch it.letter {
		case 0, '[':
		case 'a', 'H', 'k', 'K', 'h', 'm', 's', 'S', 'A', 'n', 'N', milliseconds:
			parts |= Clock
		case 'V', 'z', 'O', 'X', 'x', 'Z':
			parts |= Zone
		default:
			parts |= Date
		}
	}
	return parts
}

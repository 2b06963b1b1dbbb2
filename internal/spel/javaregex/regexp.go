// Package javaregex runs Java's regular expressions on Go's linear-time engine.
// It refuses what needs backtracking: lookaround, backreferences, atomic groups and possessive quantifiers.
package javaregex

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxLength is the longest pattern, in bytes.
const MaxLength = 4096

// Regexp is a compiled pattern, safe for concurrent use.
type Regexp struct {
	source   string
	literal  string // the only text that matches, if there is just one
	anywhere *regexp.Regexp
	whole    *regexp.Regexp
	second   *regexp.Regexp // matches from a text's second character; nil unless the pattern can match nothing
}

// Compile translates and compiles a pattern.
func Compile(pattern string) (*Regexp, error) {
	if len(pattern) > MaxLength {
		return nil, fmt.Errorf("the regular expression is %d bytes long; the limit is %d", len(pattern), MaxLength)
	}
	re, err := compile(pattern)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		err = errors.New(fault.Code.String()) // its excerpt would show the translation
	}
	if err != nil {
		return nil, fmt.Errorf("regular expression '%s': %w", pattern, err)
	}
	return re, nil
}

func compile(pattern string) (*Regexp, error) {
	translated, err := translate(pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		return nil, err
	}
	re := &Regexp{source: pattern}
	if tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 {
		re.literal = string(tree.Rune)
	}
	if re.anywhere, err = regexp.Compile(translated); err != nil {
		return nil, err
	}
	if re.whole, err = regexp.Compile(`\A(?:` + translated + `)\z`); err == nil && canBeEmpty(tree) {
		re.second, err = regexp.Compile(`\A(?s:.)(?:` + translated + `)`)
	}
	return re, err
}

func canBeEmpty(re *syntax.Regexp) bool {
	switch op := re.Op; {
	case op == syntax.OpLiteral, op == syntax.OpCharClass, op == syntax.OpAnyChar, op == syntax.OpAnyCharNotNL:
		return false
	case op == syntax.OpStar, op == syntax.OpQuest, op == syntax.OpRepeat && re.Min == 0:
		return true
	case op == syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, canBeEmpty)
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
}

// String returns the pattern as it was written.
func (re *Regexp) String() string { return re.source }

// Matches reports whether the whole of s matches.
func (re *Regexp) Matches(s string) bool { return re.whole.MatchString(s) }

// Finds reports whether any part of s matches.
func (re *Regexp) Finds(s string) bool { return re.anywhere.MatchString(s) }

// A match holds the bounds of a match and, unless the pattern is a literal, of its groups.
type match struct {
	start, end int
	groups     []int
}

// all yields the matches that Java's Matcher.find would.
func (re *Regexp) all(s string, yield func(match) bool) {
	if re.literal != "" {
		for at := 0; ; {
			i := strings.Index(s[at:], re.literal)
			if at += i + len(re.literal); i < 0 || !yield(match{start: at - len(re.literal), end: at}) {
				return
			}
		}
	}
	found := re.anywhere.FindAllStringSubmatchIndex(s, -1)
	for i, groups := range found {
		start, end := groups[0], groups[1]
		if !yield(match{start, end, groups}) {
			return
		}
		// Go passes over an empty match that follows another match directly, and Java does not.
		if re.second != nil && start < end && (i+1 == len(found) || found[i+1][0] > end) {
			_, width := utf8.DecodeLastRuneInString(s[:end])
			if re.second.MatchString(s[end-width:]) && !yield(match{start: end, end: end}) {
				return
			}
		}
	}
}

// Split yields the pieces of s between matches, at most limit of them if that is positive.
// Unlike String.split, it leaves trailing empty pieces to the caller.
func (re *Regexp) Split(s string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, pieces, more := 0, 1, true
		re.all(s, func(m match) bool {
			if m.end > 0 && pieces != limit {
				more = yield(s[start:m.start])
				start, pieces = m.end, pieces+1
			}
			return more && pieces != limit
		})
		if more {
			yield(s[start:])
		}
	}
}

// ErrTooLong says that a result would pass the length that its caller allows.
var ErrTooLong = errors.New("the result of replacing is too long")

// AppendReplaced appends s with its first match, or all of them, replaced. In the replacement, $1 and ${name} stand for
// groups and a backslash quotes the next character. It stops with ErrTooLong once dst is longer than most.
func (re *Regexp) AppendReplaced(dst []byte, s, replacement string, all bool, most int) (_ []byte, err error) {
	copied := 0
	re.all(s, func(m match) bool {
		dst, err = re.expand(append(dst, s[copied:m.start]...), replacement, s, m, most)
		copied = m.end
		return all && err == nil
	})
	return append(dst, s[copied:]...), err
}

func (re *Regexp) expand(dst []byte, replacement, s string, m match, most int) ([]byte, error) {
	for rest := replacement; rest != "" && len(dst) <= most; {
		switch {
		case rest == `\`:
			return dst, errors.New("the replacement ends with a backslash")
		case rest[0] == '\\':
			dst, rest = append(dst, rest[1]), rest[2:]
		case rest[0] != '$':
			dst, rest = append(dst, rest[0]), rest[1:]
		default:
			var group int
			if group, rest = re.groupReference(rest[1:]); group < 0 {
				return dst, fmt.Errorf(`the replacement '%s' names a group that '%s' lacks; write \$ for a dollar sign`, replacement, re)
			}
			if group == 0 {
				dst = append(dst, s[m.start:m.end]...)
			} else if m.groups != nil && m.groups[2*group] >= 0 {
				dst = append(dst, s[m.groups[2*group]:m.groups[2*group+1]]...)
			}
		}
	}
	if len(dst) > most {
		return dst, ErrTooLong
	}
	return dst, nil
}

// groupReference reads {name}, or as many digits as still number a group. It returns -1 if there is no such group.
func (re *Regexp) groupReference(s string) (group int, rest string) {
	if name, ok := strings.CutPrefix(s, "{"); ok {
		name, rest, _ = strings.Cut(name, "}")
		return re.anywhere.SubexpIndex(name), rest
	}
	for group = -1; s != "" && s[0]-'0' <= 9; s = s[1:] {
		longer := max(group, 0)*10 + int(s[0]-'0')
		if longer > re.anywhere.NumSubexp() {
			break
		}
		group = longer
	}
	return group, s
}

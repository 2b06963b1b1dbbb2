package manifest

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"
)

// text is a string that knows where each of its bytes was written.
type text struct {
	*source
	value string
	at    func(i int) place // Slow; meant for errors.
}

func (t text) slice(from, to int) text {
	return text{t.source, t.value[from:to], func(i int) place { return t.at(from + i) }}
}

// literal is text that came from the command line, under the given name.
func literal(name, value string) text {
	src := &source{path: name, content: value}
	return text{src, value, func(i int) place { return place{src, min(max(i, 0), len(value))} }}
}

// quoting is how characters are escaped where a value is written.
type quoting int

const (
	unescaped quoting = iota
	doubledQuotes
	backslashes
)

const blanks = " \t\r\n"

var (
	escape      = regexp.MustCompile(`^(?s)\\(u[dD][89abAB]..\\u[dD][c-fC-F]..|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)
	blankEscape = regexp.MustCompile(`^\\([nrt \t\n]|(x|u00|U000000)(20|0[9aAdD]))$`)
)

// written is a value that a file spells from start on. Folding and indentation change only white space, so the
// value's nth visible character is the nth that is written, whatever the style.
func written(value string, start place, q quoting) text {
	return text{start.source, value, func(i int) place {
		i = min(max(i, 0), len(value))
		visibleHere := i < len(value) && !isBlank(rune(value[i]))
		skip, at := countVisible(value[:i]), start
		for from, to := range visible(start, q) {
			if skip == 0 {
				if visibleHere {
					at.offset = from
				}
				break
			}
			at.offset = to
			skip--
		}
		return at
	}}
}

// visible yields the bounds of each character from start on that does not stand for white space.
func visible(start place, q quoting) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for i := start.offset; i < len(start.content); {
			size, blank := firstCharacter(start.content[i:], q)
			if !blank && !yield(i, i+size) {
				return
			}
			i += size
		}
	}
}

func firstCharacter(s string, q quoting) (size int, blank bool) {
	switch {
	case q == doubledQuotes && strings.HasPrefix(s, "''"):
		return 2, false
	case q == backslashes && s[0] == '\\' && len(s) > 1:
		sequence := escape.FindString(s)
		return len(sequence), blankEscape.MatchString(sequence)
	}
	r, size := utf8.DecodeRuneInString(s)
	return size, isBlank(r)
}

func isBlank(r rune) bool { return strings.ContainsRune(blanks, r) }

func countVisible(s string) (n int) {
	for _, r := range s {
		if !isBlank(r) {
			n++
		}
	}
	return n
}

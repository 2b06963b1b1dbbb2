// Package shell reads commands as Data Flow's shell does: from a terminal, with history and completion, or from a file.
package shell

import (
	"encoding/json/v2"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const space = " \t\r\n"

var (
	// flagPrefix matches what stands before the value in --flag=value.
	flagPrefix = lazy(`^--[\w.-]+=`)
	escape     = lazy(`^(?:\\[\\tnrf]|(?:\\u[[:xdigit:]]{4})+)`)
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// A word is one argument, without its quotes.
type word struct {
	text       string
	start, end int
	open       byte // the quote that the line ends in, if any
}

// Split cuts a line into arguments. A quote opens only at the start of a value, and closes only before a space or
// the end of the line. Between them a backslash escapes that quote and itself, and \t, \n, \r, \f and \uXXXX are
// decoded. Any other quote or backslash is text.
func Split(line string) (args []string, err error) {
	for _, w := range scan(line) {
		if w.open != 0 {
			return nil, fmt.Errorf(`the value at column %d lacks its closing %c, which a space or the end of the line must follow`,
				utf8.RuneCountInString(line[:w.start])+1, w.open)
		}
		args = append(args, w.text)
	}
	return args, nil
}

func scan(line string) (words []word) {
	for rest := strings.TrimLeft(line, space); rest != ""; rest = strings.TrimLeft(rest, space) {
		w := word{start: len(line) - len(rest)}
		flag := flagPrefix().FindString(rest)
		if value := rest[len(flag):]; strings.HasPrefix(value, `"`) || strings.HasPrefix(value, `'`) {
			w.text, rest, w.open = unquote(value[1:], value[0])
			w.text = flag + w.text
		} else {
			n := strings.IndexAny(rest, space)
			if n < 0 {
				n = len(rest)
			}
			w.text, rest = rest[:n], rest[n:]
		}
		w.end = len(line) - len(rest)
		words = append(words, w)
	}
	return words
}

// unquote reads what follows an opening quote. It returns that quote as open if it is never closed.
func unquote(s string, quote byte) (text, rest string, open byte) {
	var b []byte
	for s != "" {
		var decoded string
		switch {
		case s[0] == quote && (len(s) == 1 || strings.Contains(space, s[1:2])):
			return string(b), s[1:], 0
		case s[0] == '\\' && len(s) > 1 && s[1] == quote:
			b, s = append(b, quote), s[2:]
		case s[0] == '\\' && escape().MatchString(s):
			sequence := escape().FindString(s)
			if json.Unmarshal([]byte(`"`+sequence+`"`), &decoded) != nil {
				decoded = sequence // half a surrogate pair
			}
			b, s = append(b, decoded...), s[len(sequence):]
		default:
			b, s = append(b, s[0]), s[1:]
		}
	}
	return string(b), "", quote
}

// escaped returns text as it must be typed after an opening quote.
func escaped(text string, quote byte) string {
	return strings.NewReplacer(`\`, `\\`, string(quote), `\`+string(quote), "\t", `\t`, "\n", `\n`, "\r", `\r`).Replace(text)
}

package dsl

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// kind is a token's own text for a symbol, and one of the constants below for the rest.
type kind string

const (
	word   kind = "a name" // An identifier, or an option's value that keeps its quotes.
	quoted kind = "quoted text"
	end    kind = "the end"
)

const (
	quotes      = `'"`
	valueEnders = " \t\r\n|;>"
)

// strayQuotes matches a value whose first quote reaches into a later option. What tells that from quoted text that
// mentions an option is a letter or digit against the outside of a quote, as in o'clock, where no expression has one.
var strayQuotes = regexp.MustCompile(`^[^'"]*(` +
	`[\pL\pN]['"][^'"]*` + laterOption + `['"]|` +
	`'[^']*` + laterOption + `'[\pL\pN]|` +
	`"[^"]*` + laterOption + `"[\pL\pN])`)

const laterOption = `\s--[\w.-]+=[^'"\s]*`

type token struct {
	kind     kind
	value    string // Without the outer quotes.
	pos, end int
}

// dialect is what differs between the languages that share the lexer.
type dialect struct {
	symbols      []kind // A symbol comes before any that is its prefix.
	space        string
	badCharacter int  // The error code.
	closeQuotes  bool // Refuse a value whose quote stays open, or closes only in another value.
}

type lexer struct {
	dialect
	text   string
	pos    int
	tokens []token
}

// lex splits all of text into tokens, the last of which is end. With an error, it returns those before the fault.
func lex(text string, d dialect) ([]token, *Error) {
	l := lexer{dialect: d, text: text}
	for l.pos < len(text) {
		if err := l.scan(); err != nil {
			return l.tokens, err
		}
	}
	l.emit(end, "", len(text))
	return l.tokens, nil
}

func (l *lexer) emit(k kind, value string, until int) {
	l.tokens = append(l.tokens, token{k, value, l.pos, until})
	l.pos = until
}

func (l *lexer) scan() *Error {
	rest := l.text[l.pos:]
	switch c := rest[0]; {
	case oneOf(c, l.space):
		l.pos++
		return nil
	case oneOf(c, quotes):
		return l.scanQuoted()
	case startsIdentifier(c):
		n := identifierLength(rest)
		l.emit(word, rest[:n], l.pos+n)
		return nil
	}
	for _, symbol := range l.symbols {
		if strings.HasPrefix(rest, string(symbol)) {
			l.emit(symbol, string(symbol), l.pos+len(symbol))
			if symbol == "=" {
				return l.scanValue()
			}
			return nil
		}
	}
	return l.strayCharacter()
}

// scanValue reads the value that touches an "=", if there is one.
func (l *lexer) scanValue() *Error {
	rest := l.text[l.pos:]
	n, closings, open := measureValue(rest)
	switch {
	case n == 0:
	case open == 0 && closings == 0:
		return l.unclosed(l.pos)
	case open >= 0 && l.closeQuotes:
		return l.swallowed(l.pos+open, "this quote is never closed, so its value swallows the rest of the definition")
	case l.closeQuotes && strayQuotes.MatchString(rest[:n]):
		return l.swallowed(l.pos+strings.IndexAny(rest, quotes), "this quote is closed only in another option's value, so its value swallows all between them")
	case closings == 1 && oneOf(rest[0], quotes) && rest[0] == rest[n-1]:
		l.emit(quoted, unquote(rest[:n]), l.pos+n)
	default:
		l.emit(word, rest[:n], l.pos+n)
	}
	return nil
}

// measureValue returns the length of the value that s starts with, how often a quote closes in it, and the offset
// of the quote that is left open, or -1. In a value that starts with a quote, only that kind of quote counts.
func measureValue(s string) (length, closings, open int) {
	counted := quotes
	if s != "" && oneOf(s[0], quotes) {
		counted = s[:1]
	}
	open = -1
	for i := 0; i < len(s); i++ {
		switch {
		case open < 0 && oneOf(s[i], valueEnders):
			return i, closings, open
		case i > 0 && counted == "'" && strings.HasPrefix(s[i:], "''"):
			i++
		case !oneOf(s[i], counted):
		case open < 0:
			open = i
		default:
			open = -1
			closings++
		}
	}
	return len(s), closings, open
}

// scanQuoted reads quoted text that does not touch an "=". Here either kind of quote can be doubled.
func (l *lexer) scanQuoted() *Error {
	quote := l.text[l.pos]
	for i := l.pos + 1; i < len(l.text); i++ {
		if l.text[i] != quote {
			continue
		}
		if i++; i == len(l.text) || l.text[i] != quote {
			l.emit(quoted, unquote(l.text[l.pos:i]), i)
			return nil
		}
	}
	return l.unclosed(l.pos)
}

func unquote(s string) string {
	quote := s[:1]
	return strings.ReplaceAll(s[1:len(s)-1], quote+quote, quote)
}

func (l *lexer) unclosed(pos int) *Error {
	code := codeOpenDoubleQuote
	if l.text[pos] == '\'' {
		code = codeOpenSingleQuote
	}
	return newError(l.text, code, pos, "this quote is never closed").
		withHint("end the value with %c; a backslash does not escape a quote, but '' inside '...' gives one '", l.text[pos])
}

func (l *lexer) swallowed(pos int, message string) *Error {
	err := newError(l.text, codeOwn, pos, "%s", message)
	if name, ok := optionBefore(l.tokens); ok {
		value := l.text[l.pos:intendedEnd(l.text, pos+1)]
		return err.withHint("close it or, if the quote is part of the value, write --%s=%s", name, Quote(value))
	}
	return err
}

func (l *lexer) strayCharacter() *Error {
	r, _ := utf8.DecodeRuneInString(l.text[l.pos:])
	switch r {
	case '-':
		return newError(l.text, codeLoneDash, l.pos, `unexpected "-"`).withHint("an option starts with two dashes: --name=value")
	case '\\':
		return newError(l.text, codeBackslash, l.pos, "unexpected backslash").
			withHint("a backslash neither escapes a character nor continues a line")
	}
	err := newError(l.text, l.badCharacter, l.pos, "unexpected character %q", r)
	err.Hint = lookalikeHint(r)
	return err
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func startsIdentifier(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
}

func identifierLength(s string) int {
	n := 0
	for n < len(s) && (startsIdentifier(s[n]) || n > 0 && oneOf(s[n], "$-")) {
		n++
	}
	return n
}

// IsIdentifier reports whether s can be an app's name or label.
func IsIdentifier(s string) bool { return s != "" && identifierLength(s) == len(s) }

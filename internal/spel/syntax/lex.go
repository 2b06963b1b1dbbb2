package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	stringToken
	symbolToken
)

type token struct {
	kind tokenKind
	pos  int
	text string // a string's content; otherwise the source text
}

// symbols lists longer spellings before their prefixes.
var symbols = strings.Fields("?[ ![ ^[ $[ ?. ?: == != <= >= && || ++ -- + - * / % ^ < > ! = ? : . , ( ) [ ] { } # @ &")

func lex(src string) ([]token, *Error) {
	var tokens []token
	for pos := 0; pos < len(src); {
		if strings.IndexByte(" \t\r\n", src[pos]) >= 0 {
			pos++
			continue
		}
		t, width, err := lexToken(src[pos:], pos)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
		pos += width
	}
	return append(tokens, token{kind: endToken, pos: len(src)}), nil
}

func lexToken(s string, pos int) (t token, width int, err *Error) {
	for _, symbol := range symbols {
		if strings.HasPrefix(s, symbol) {
			return token{symbolToken, pos, symbol}, len(symbol), nil
		}
	}
	switch r, _ := utf8.DecodeRuneInString(s); {
	case r == '\'' || r == '"':
		return lexString(s, pos)
	case isDigit(r):
		width = numberWidth(s)
		return token{numberToken, pos, s[:width]}, width, nil
	case isLetter(r):
		width = span(s, 0, func(r rune) bool { return isLetter(r) || isDigit(r) })
		return token{wordToken, pos, s[:width]}, width, nil
	case r == '|':
		return t, 0, errorAt(pos, `a single "|" is not an operator; write "||" or "or"`)
	default:
		return t, 0, errorAt(pos, "unexpected character %q", r)
	}
}

func lexString(s string, pos int) (t token, width int, err *Error) {
	quote := s[:1]
	for i := 1; i < len(s); i++ {
		if s[i] != s[0] {
			continue
		}
		if !strings.HasPrefix(s[i+1:], quote) {
			return token{stringToken, pos, strings.ReplaceAll(s[1:i], quote+quote, quote)}, i + 1, nil
		}
		i++
	}
	return t, 0, errorAt(pos, "this string has no closing %s", quote)
}

func numberWidth(s string) int {
	oneOf := func(i int, set string) bool { return i < len(s) && strings.IndexByte(set, s[i]) >= 0 }
	const digits = "0123456789"
	i, suffixes := span(s, 0, isDigit), "lLfFdD"
	if s[:i] == "0" && oneOf(i, "xX") {
		i, suffixes = span(s, 2, func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) }), "lL"
	} else {
		if oneOf(i, ".") && oneOf(i+1, digits) {
			i = span(s, i+1, isDigit)
		}
		if oneOf(i, "eE") {
			if i++; oneOf(i, "+-") {
				i++
			}
			i = span(s, i, isDigit)
		}
	}
	if oneOf(i, suffixes) {
		i++
	}
	return i
}

// span returns the end of the run of matching runes that begins at start.
func span(s string, start int, match func(rune) bool) int {
	return len(s) - len(strings.TrimLeftFunc(s[start:], match))
}

func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) }

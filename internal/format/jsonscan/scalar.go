package jsonscan

import (
	"unicode/utf16"
	"unicode/utf8"
)

// scanString scans the string whose opening quote is at i.
func scanString(doc []byte, i int) (int, fault) {
	for i++; ; {
		i = skipPlain(doc, i)
		switch c := byteAt(doc, i); {
		case c == '"':
			return i + 1, none
		case c == '\\' && unescaped[byteAt(doc, i+1)] != 0:
			i += 2
		case c == '\\':
			_, end, f := scanEscape(doc, i)
			if f != none {
				return end, f
			}
			i = end
		case c >= utf8.RuneSelf:
			end := skipUnicode(doc, i)
			if end == i {
				return i, badUTF8
			}
			i = end
		case i == len(doc):
			return i, wantQuote
		default:
			return i, bareControl
		}
	}
}

// unescaped maps the letter after a backslash to the character that it stands for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// scanEscape scans and decodes the escape whose backslash is at i. A surrogate pair is one escape.
func scanEscape(doc []byte, i int) (rune, int, fault) {
	letter := byteAt(doc, i+1)
	if c := unescaped[letter]; c != 0 {
		return rune(c), i + 2, none
	}
	if letter != 'u' {
		return 0, i + 1, wantEscape
	}
	r := codeUnit(doc, i)
	if r < 0 {
		return 0, i, badHex
	}
	if !utf16.IsSurrogate(r) {
		return r, i + 6, none
	}
	if r = utf16.DecodeRune(r, codeUnit(doc, i+6)); r == utf8.RuneError {
		return 0, i, loneSurrogate
	}
	return r, i + 12, none
}

// codeUnit decodes \uXXXX at i. The result is negative if something else is there.
func codeUnit(doc []byte, i int) rune {
	if len(doc)-i < 6 {
		return -1
	}
	e := (*[6]byte)(doc[i:])
	if e[0] != '\\' || e[1] != 'u' {
		return -1
	}
	return rune(hexValue[e[2]])<<12 | rune(hexValue[e[3]])<<8 | rune(hexValue[e[4]])<<4 | rune(hexValue[e[5]])
}

const hexDigits = "0123456789abcdef"

// hexValue maps a hexadecimal digit to its value, and every other byte to -1.
var hexValue = func() (values [256]int8) {
	for c := range values {
		values[c] = -1
	}
	for v := range int8(16) {
		values[hexDigits[v]], values["0123456789ABCDEF"[v]] = v, v
	}
	return values
}()

func scanNumber(doc []byte, i int) (int, fault) {
	missing := wantValue
	if byteAt(doc, i) == '-' {
		i, missing = i+1, wantDigit
	}
	end := skipDigits(doc, i)
	if end == i {
		return i, missing
	}
	if doc[i] == '0' && end > i+1 {
		return i, leadingZero
	}
	if byteAt(doc, end) == '.' {
		i = end + 1
		if end = skipDigits(doc, i); end == i {
			return i, wantDigit
		}
	}
	if byteAt(doc, end)|0x20 == 'e' {
		i = end + 1
		if c := byteAt(doc, i); c == '+' || c == '-' {
			i++
		}
		if end = skipDigits(doc, i); end == i {
			return i, wantDigit
		}
	}
	return end, none
}

func scanLiteral(doc []byte, i int, literal string) (int, fault) {
	if hasAt(doc, i, literal) {
		return i + len(literal), none
	}
	return i, badLiteral
}

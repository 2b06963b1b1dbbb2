package jsonscan

import (
	"bytes"
	"unicode/utf8"
)

// escaped maps a character to the letter of its short escape.
var escaped = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendQuoted appends text as a JSON string, escaping only what JSON requires.
// Each byte that is not UTF-8 becomes U+FFFD.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := skipPlain(text, 0); i < len(text); i = skipPlain(text, i) {
		c := text[i]
		if c >= utf8.RuneSelf {
			if end := skipUnicode(text, i); end > i {
				i = end
				continue
			}
		}
		dst = append(dst, text[copied:i]...)
		switch {
		case c >= utf8.RuneSelf:
			dst = append(dst, string(utf8.RuneError)...)
		case escaped[c] != 0:
			dst = append(dst, '\\', escaped[c])
		default:
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&0xf])
		}
		i++
		copied = i
	}
	return append(append(dst, text[copied:]...), '"')
}

// AppendUnquoted appends the text of a validated JSON string, given with its quotes.
func AppendUnquoted(dst, quoted []byte) []byte {
	text := quoted[1 : len(quoted)-1]
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...)
		}
		r, end, _ := scanEscape(text, i)
		dst = utf8.AppendRune(append(dst, text[:i]...), r)
		text = text[max(end, i+1):]
	}
}

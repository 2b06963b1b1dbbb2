package jsonscan

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// escaped maps a character to the letter of its short escape.
var escaped = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendQuoted appends text as a JSON string, escaping only what JSON requires.
// Each byte that is not UTF-8 becomes U+FFFD.
func AppendQuoted(dst, text []byte) []byte {
	start, end := len(dst), len(dst)+len(text)+2
	dst = slices.Grow(dst, len(text)+2)
	if quoted := dst[start:end]; copyPlain(quoted[1:], text) {
		quoted[0], quoted[len(text)+1] = '"', '"'
		return dst[:end]
	}
	return append(appendEscaped(append(dst, '"'), text), '"')
}

// copyPlain copies text if it is all plain, and reports whether it was. Its moves overlap at the end
// instead of going byte by byte, so there are few branches to mispredict on short texts of changing length.
func copyPlain(dst, text []byte) bool {
	le := binary.LittleEndian
	switch n := len(text); {
	case n >= 8:
		for i := 0; i < n-8; i += 8 {
			w := word(text[i : i+8 : i+8])
			if markSpecial(w) != 0 {
				return false
			}
			le.PutUint64(dst[i:i+8:i+8], w)
		}
		last := word(text[n-8:])
		le.PutUint64(dst[n-8:], last)
		return markSpecial(last) == 0
	case n >= 4:
		first, last := le.Uint32(text), le.Uint32(text[n-4:])
		le.PutUint32(dst, first)
		le.PutUint32(dst[n-4:], last)
		return markSpecial(uint64(first)<<32|uint64(last)) == 0
	case n >= 1:
		dst[0], dst[n/2], dst[n-1] = text[0], text[n/2], text[n-1]
		return plain[text[0]] && plain[text[n/2]] && plain[text[n-1]]
	}
	return true
}

func appendEscaped(dst, text []byte) []byte {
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
	return append(dst, text[copied:]...)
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

package spel

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// String returns the text that Java's toString gives, except that bytes are read as UTF-8 and arrays print as lists.
func (v Value) String() string {
	if v.kind.isText() {
		return strings.Clone(v.str())
	}
	return v.text()
}

// text is String without the copy.
func (v Value) text() string {
	if v.kind.isText() {
		return v.str()
	}
	return view(v.appendText(nil))
}

func (v Value) appendText(dst []byte) []byte {
	switch {
	case v.kind.isText(), v.kind == kindBytes:
		return append(dst, v.str()...)
	case v.kind.isInteger():
		return strconv.AppendInt(dst, v.int(), 10)
	case v.kind == kindDouble:
		return appendFloat(dst, v.float(), 64)
	case v.kind == kindFloat:
		return appendFloat(dst, v.float(), 32)
	case v.kind.isBig():
		return append(dst, v.decimal().String()...)
	case v.kind == kindBool:
		return strconv.AppendBool(dst, v.bits != 0)
	case v.kind == kindNull:
		return append(dst, "null"...)
	case v.kind == kindChar:
		return appendUnit(dst, rune(v.bits))
	case v.kind.isCollection():
		return v.appendCollection(dst)
	}
	return v.appendObjectText(dst)
}

// appendUnit appends a UTF-16 unit. Half of a surrogate pair becomes "?", as it does when Java encodes it.
func appendUnit(dst []byte, unit rune) []byte {
	if utf16.IsSurrogate(unit) {
		unit = '?'
	}
	return utf8.AppendRune(dst, unit)
}

func (v Value) appendCollection(dst []byte) []byte {
	switch {
	case v.has(formNode), v.has(formJayway) && v.kind == kindList:
		return v.AppendJSON(dst)
	case v.kind == kindEntry:
		return v.held()[1].appendText(append(v.held()[0].appendText(dst), '='))
	}
	brackets, separators := "[]", [2]string{", ", ", "}
	if v.kind == kindMap {
		brackets, separators[1] = "{}", "="
	}
	dst = append(dst, brackets[0])
	for i, item := range scratch().items(v) {
		if i > 0 {
			dst = append(dst, separators[i%2]...)
		}
		dst = item.appendText(dst)
	}
	return append(dst, brackets[1])
}

// appendConverted appends v as Spring converts it to a string, which joins the items of a list with commas.
func (v Value) appendConverted(dst []byte) []byte {
	if !v.kind.isSequence() && v.kind != kindBytes {
		return v.appendText(dst)
	}
	for i, item := range scratch().items(v) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = item.appendConverted(dst)
	}
	return dst
}

// appendFloat is Double.toString, or Float.toString for 32 bits.
func appendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || 1e-3 <= size && size < 1e7:
		return withPoint(strconv.AppendFloat(dst, f, 'f', -1, bits), len(dst))
	}
	var buffer [32]byte
	mantissa, power, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], f, 'e', -1, bits), []byte("e"))
	exponent, _ := strconv.ParseInt(string(power), 10, 64)
	return strconv.AppendInt(append(withPoint(append(dst, mantissa...), len(dst)), 'E'), exponent, 10)
}

func withPoint(b []byte, start int) []byte {
	if bytes.IndexByte(b[start:], '.') < 0 {
		return append(b, ".0"...)
	}
	return b
}

// brief names v for an error message.
func (v Value) brief() string {
	switch {
	case v.kind == kindNull:
		return "null"
	case v.kind == kindString:
		return "the String " + excerpt(v.str())
	case v.kind == kindBytes:
		return "bytes"
	case v.kind.isSequence():
		return map[kind]string{kindList: "a List", kindArray: "an array"}[v.kind]
	case v.kind == kindMap:
		return "a Map"
	}
	return fmt.Sprintf("the %s %.40s", v.kind, v)
}

func excerpt(s string) string {
	const most = 40
	if utf8.RuneCountInString(s) > most {
		return fmt.Sprintf("%.*q...", most, s)
	}
	return strconv.Quote(s)
}

func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

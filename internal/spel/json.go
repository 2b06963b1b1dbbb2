package spel

import (
	"bytes"
	"encoding/base64"
	"math"
	"strconv"

	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/spel/decimal"
)

// decode returns the value of validated JSON. Lists, maps and fractions stay as text.
func (a *arena) decode(raw []byte, origin form) Value {
	switch raw[0] {
	case '"':
		if text := raw[1 : len(raw)-1]; bytes.IndexByte(text, '\\') < 0 {
			return spanValue(tag{kindString, formPlain}, view(text))
		}
		return a.finish(jsonscan.AppendUnquoted(a.begin(), raw))
	case '{':
		return spanValue(tag{kindMap, formRaw | origin&formOrigin}, view(raw))
	case '[':
		return spanValue(tag{kindList, formRaw | origin&formOrigin}, view(raw))
	case 't', 'f':
		return boolValue(raw[0] == 't')
	case 'n':
		return Value{}
	}
	return decodeNumber(raw)
}

func decodeNumber(raw []byte) Value {
	digits, sign := raw, int64(1)
	if raw[0] == '-' {
		digits, sign = raw[1:], -1
	}
	var n int64
	for _, c := range digits {
		if c-'0' > 9 {
			return spanValue(tag{kindDouble, formRaw}, view(raw))
		}
		n = n*10 + int64(c-'0')
	}
	const alwaysFits = 18
	if len(digits) <= alwaysFits {
		return intValue(sign * n)
	}
	if n, err := strconv.ParseInt(view(raw), 10, 64); err == nil {
		return longValue(n)
	}
	if d, err := decimal.Parse(view(raw)); err == nil {
		return decimalValue(d).as(kindBigInteger)
	}
	return spanValue(tag{kindDouble, formRaw}, view(raw))
}

// toJSON returns the validated JSON that a string or bytes holds.
func (v Value) toJSON() []byte {
	if err := jsonscan.Validate(v.bytes()); err != nil {
		panic(failure("%s is not JSON: %v", v.as(kindString).brief(), err))
	}
	return bytes.TrimSpace(v.bytes())
}

// opening returns the first byte of a document that is not white space, or 0.
func opening(doc []byte) byte {
	for _, c := range doc {
		if c > ' ' {
			return c
		}
	}
	return 0
}

// AppendPayload appends v as a record's payload: text and bytes as they are, and everything else as JSON.
func (v Value) AppendPayload(dst []byte) []byte {
	if v.kind <= kindDecimal || v.kind.isCollection() {
		return v.AppendJSON(dst)
	}
	return v.appendText(dst)
}

// AppendJSON appends v as compact JSON. Bytes are base64, and numbers that came from JSON keep their digits.
func (v Value) AppendJSON(dst []byte) []byte {
	switch {
	case v.has(formPlain):
		return append(append(append(dst, '"'), v.str()...), '"')
	case v.kind.isText():
		return jsonscan.AppendQuoted(dst, v.bytes())
	case v.kind.isInteger():
		return strconv.AppendInt(dst, v.int(), 10)
	case v.has(formRaw):
		return jsonscan.AppendCompact(dst, v.bytes())
	case v.kind.isSequence():
		return appendArray(dst, v.held())
	case v.kind.isCollection():
		return appendObject(dst, v.held())
	case v.kind == kindBytes:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.bytes()), '"')
	case v.kind <= kindDecimal && (!v.kind.isFloating() || isFinite(v.float())):
		return v.appendText(dst)
	}
	// The text is built past the end of dst, and then its quoted form takes its place.
	text := v.appendText(dst)
	return append(text[:len(dst)], jsonscan.AppendQuoted(text[len(text):], text[len(dst):])...)
}

func appendArray(dst []byte, items []Value) []byte {
	dst = append(dst, '[')
	for i := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = items[i].AppendJSON(dst)
	}
	return append(dst, ']')
}

func appendObject(dst []byte, pairs []Value) []byte {
	dst = append(dst, '{')
	for i := 0; i < len(pairs); i += 2 {
		if i > 0 {
			dst = append(dst, ',')
		}
		if key := &pairs[i]; key.has(formPlain) {
			dst = append(append(append(dst, '"'), key.str()...), '"', ':')
		} else {
			dst = append(jsonscan.AppendQuoted(dst, bytesOf(key.text())), ':')
		}
		dst = pairs[i+1].AppendJSON(dst)
	}
	return append(dst, '}')
}

// prequoted marks a constant string that JSON can hold as it is, which saves checking it for every record.
func prequoted(s string) Value {
	v := stringValue(s)
	if len(v.AppendJSON(nil)) == len(s)+len(`""`) {
		return v.with(formPlain)
	}
	return v
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

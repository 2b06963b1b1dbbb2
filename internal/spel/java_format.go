package spel

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/spel/decimal"
)

// A specifier is one %[index$][flags][width][.precision]conversion of a format string.
type specifier struct {
	index, width, precision int // -1 if not given
	flags                   string
	conversion, timeField   byte
}

func (s *specifier) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

// format is String.format in an English locale.
func (m *Machine) format(layout string, args []Value) Value {
	args = m.variadic(args)
	b, next, used := m.begin(), 0, -1
	for rest := layout; ; {
		text, after, found := strings.Cut(rest, "%")
		if b = append(b, text...); !found {
			return m.finish(b)
		}
		var s specifier
		switch rest = s.read(after); {
		case s.conversion == '%':
			b = append(b, '%')
			continue
		case s.conversion == 'n':
			b = append(b, '\n')
			continue
		case s.index >= 0:
			used = s.index - 1
		case !s.has('<'):
			used, next = next, next+1
		}
		if used < 0 || used >= len(args) {
			panic(failure("the format %s needs more arguments than the %d given", excerpt(layout), len(args)))
		}
		m.afford(len(b) + s.width + args[used].weight())
		b = s.append(b, args[used])
	}
}

func (s *specifier) read(text string) (rest string) {
	number := func() int {
		after := strings.TrimLeft(rest, "0123456789")
		digits := rest[:len(rest)-len(after)]
		if rest = after; digits == "" {
			return -1
		}
		return int(parseInteger(digits, 10, 32))
	}
	letter := func() (c byte) {
		if rest == "" {
			panic(failure("the format ends inside %%%s", text))
		}
		c, rest = rest[0], rest[1:]
		return c
	}
	rest = text
	if s.index = number(); strings.HasPrefix(rest, "$") {
		rest = rest[1:]
	} else {
		s.index, rest = -1, text
	}
	after := strings.TrimLeft(rest, "-#+ 0,(<")
	s.flags, rest = rest[:len(rest)-len(after)], after
	if s.width, s.precision = number(), -1; strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		s.precision = number()
	}
	if s.conversion = letter(); s.conversion|0x20 == 't' {
		s.timeField = letter()
	}
	return rest
}

func (s *specifier) append(dst []byte, v Value) []byte {
	start := len(dst)
	switch conversion := s.conversion | 0x20; {
	case conversion == 'b':
		dst = strconv.AppendBool(dst, v.kind != kindNull && (v.kind != kindBool || v.bits != 0))
	case conversion == 's', v.kind == kindNull:
		if dst = v.appendText(dst); s.precision >= 0 {
			end, _ := unitOffset(view(dst[start:]), s.precision)
			dst = dst[:start+end]
		}
	case conversion == 'h':
		dst = strconv.AppendUint(dst, uint64(uint32(v.HashCode())), 16)
	case conversion == 'c':
		dst = utf8.AppendRune(dst, v.toChar())
	case conversion == 't':
		dst = append(dst, formatTimeField(s.timeField, v)...)
	case strings.IndexByte("dxo", conversion) >= 0 && (v.kind.isInteger() || v.kind == kindBigInteger):
		var buffer [24]byte
		dst = s.appendSigned(dst, view(s.appendInteger(buffer[:0], v)))
	case strings.IndexByte("feg", conversion) < 0 || v.kind < kindFloat || v.kind > kindDecimal:
		panic(failure("%%%c cannot format %s", s.conversion, v.brief()))
	case v.kind.isFloating() && !isFinite(v.float()):
		dst = v.appendText(dst)
	default:
		dst = s.appendSigned(dst, s.fraction(v))
	}
	if s.conversion < 'a' {
		dst = append(dst[:start], bytes.ToUpper(dst[start:])...)
	}
	padding := s.width - unitLength(view(dst[start:]))
	if s.has('-') {
		start = len(dst)
	}
	return pad(dst, start, padding, ' ')
}

// pad inserts count copies of a byte at an offset, if count is positive.
func pad(b []byte, at, count int, with byte) []byte {
	count = max(count, 0)
	b = slices.Grow(b, count)[:len(b)+count]
	copy(b[at+count:], b[at:])
	for i := range count {
		b[at+i] = with
	}
	return b
}

func (s *specifier) appendInteger(dst []byte, v Value) []byte {
	base := 16
	switch s.conversion {
	case 'o':
		base = 8
	case 'd':
		base = 10
	}
	switch {
	case v.kind == kindBigInteger:
		return v.decimal().Unscaled().Append(dst, base)
	case base == 10:
		return strconv.AppendInt(dst, v.int(), base)
	case v.kind == kindByte:
		v.bits &= math.MaxUint8
	case v.kind == kindInt:
		v.bits &= math.MaxUint32
	}
	return strconv.AppendUint(dst, v.bits, base)
}

// fraction rounds a double's shortest decimal text half up, as Java does, rather than its binary value.
func (s *specifier) fraction(v Value) string {
	if v.kind.isFloating() {
		v = doubleValue(v.float())
	}
	d, precision, conversion := v.decimal(), s.precision, s.conversion|0x20
	if precision < 0 {
		precision = 6
	}
	if conversion == 'g' {
		precision = max(precision, 1) - 1
	}
	var power string
	if conversion != 'f' {
		d = must(d.QuoDigits(decimal.FromInt(1), precision+1, decimal.HalfUp))
		exponent := (d.Precision() - 1 - d.Scale()) * d.Abs().Sign()
		if conversion == 'g' && -4 <= exponent && exponent <= precision {
			precision -= exponent
		} else {
			d, power = decimal.New(d.Unscaled(), d.Scale()+exponent), fmt.Sprintf("e%+03d", exponent)
		}
	}
	text := must(d.Abs().Rescale(precision, decimal.HalfUp)).Plain() + power
	if math.Signbit(v.float()) {
		text = "-" + text
	}
	return text
}

// appendSigned applies the flags for signs, grouping and leading zeros to a number's text.
func (s *specifier) appendSigned(dst []byte, number string) []byte {
	digits, negative := strings.CutPrefix(number, "-")
	var before, after string
	switch {
	case negative && s.has('('):
		before, after = "(", ")"
	case negative:
		before = "-"
	case s.has('+'):
		before = "+"
	case s.has(' '):
		before = " "
	}
	if s.has('#') {
		before += map[byte]string{'x': "0x", 'o': "0"}[s.conversion|0x20]
	}
	if s.has(',') {
		digits = grouped(digits, 3)
	}
	if dst = append(dst, before...); s.has('0') {
		dst = pad(dst, len(dst), s.width-len(before)-len(digits)-len(after), '0')
	}
	return append(append(dst, digits...), after...)
}

var timeFields = map[byte]string{
	'H': "HH", 'I': "hh", 'k': "H", 'l': "h", 'M': "mm", 'S': "ss", 'L': "SSS", 'N': "SSSSSSSSS", 'p': "a", 'z': "Z", 'Z': "z",
	'B': "MMMM", 'b': "MMM", 'h': "MMM", 'A': "EEEE", 'a': "EEE", 'Y': "yyyy", 'y': "yy", 'j': "DDD", 'm': "MM", 'd': "dd", 'e': "d",
	'R': "HH:mm", 'T': "HH:mm:ss", 'r': "hh:mm:ss a", 'D': "MM/dd/yy", 'F': "yyyy-MM-dd", 'c': "EEE MMM dd HH:mm:ss z yyyy",
}

func formatTimeField(field byte, v Value) string {
	t := v.toMoment()
	switch field {
	case 's':
		return strconv.FormatInt(t.Unix(), 10)
	case 'Q':
		return strconv.FormatInt(t.UnixMilli(), 10)
	}
	pattern, ok := timeFields[field]
	if !ok {
		panic(failure("a format has no time field %%t%c", field))
	}
	text := view(must(formatterPatterns.get(pattern)).AppendFormat(nil, t))
	if field == 'p' {
		return strings.ToLower(text)
	}
	return text
}

package spel

import (
	"math"
	"unsafe"

	"github.com/weir/weir/internal/spel/decimal"
)

// Value is an immutable result. The zero Value is null. It is laid out to travel in registers:
//
//	booleans, characters, integers, floats  bits
//	strings, bytes, raw JSON                ptr and size
//	lists, arrays, maps, entries            ptr and size of a []Value; bits is the weight
//	times                                   bits in seconds, size in nanoseconds, ptr to the location
//	other objects                           ptr
type Value struct {
	tag
	size uint32
	bits uint64
	ptr  unsafe.Pointer
}

type tag struct {
	kind kind
	form form
}

// A kind is a Java class. Numbers are in the order of promotion: an operation takes the larger kind.
type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindByte
	kindInt
	kindLong
	kindBigInteger
	kindFloat
	kindDouble
	kindDecimal
	kindChar
	kindString
	kindBuilder
	kindBytes
	kindList
	kindArray
	kindMap
	kindEntry
	kindDate
	kindInstant
	kindLocalDate
	kindLocalTime
	kindLocalDateTime
	kindOffsetDateTime
	kindZonedDateTime
	kindDuration
	kindZone
	kindFormatter
	kindDateFormat
	kindDecimalFormat
	kindMathContext
	kindEnum
	kindUUID
	kindCharset
	kindLocale
	kindPattern
	kindMatcher
	kindBase64
	kindHex
	kindDigest
	kindRandom
	kindType
	kindCount
)

var classNames = [kindCount]string{
	kindNull: "null", kindBool: "java.lang.Boolean", kindByte: "java.lang.Byte", kindInt: "java.lang.Integer",
	kindLong: "java.lang.Long", kindBigInteger: "java.math.BigInteger", kindFloat: "java.lang.Float",
	kindDouble: "java.lang.Double", kindDecimal: "java.math.BigDecimal", kindChar: "java.lang.Character",
	kindString: "java.lang.String", kindBuilder: "java.lang.StringBuilder", kindBytes: "byte[]",
	kindList: "java.util.ArrayList", kindArray: "java.lang.Object[]", kindMap: "java.util.LinkedHashMap",
	kindEntry: "java.util.Map.Entry", kindDate: "java.util.Date", kindInstant: "java.time.Instant",
	kindLocalDate: "java.time.LocalDate", kindLocalTime: "java.time.LocalTime", kindLocalDateTime: "java.time.LocalDateTime",
	kindOffsetDateTime: "java.time.OffsetDateTime", kindZonedDateTime: "java.time.ZonedDateTime",
	kindDuration: "java.time.Duration", kindZone: "java.time.ZoneId", kindFormatter: "java.time.format.DateTimeFormatter",
	kindDateFormat: "java.text.SimpleDateFormat", kindDecimalFormat: "java.text.DecimalFormat",
	kindMathContext: "java.math.MathContext", kindEnum: "java.lang.Enum", kindUUID: "java.util.UUID",
	kindCharset: "java.nio.charset.Charset", kindLocale: "java.util.Locale", kindPattern: "java.util.regex.Pattern",
	kindMatcher: "java.util.regex.Matcher", kindBase64: "java.util.Base64", kindHex: "java.util.HexFormat",
	kindDigest: "java.security.MessageDigest", kindRandom: "java.util.Random", kindType: "java.lang.Class",
}

func (k kind) String() string { return simpleName(classNames[k]) }

func (k kind) isInteger() bool    { return kindByte <= k && k <= kindLong }
func (k kind) isNumber() bool     { return kindByte <= k && k <= kindDecimal }
func (k kind) isFloating() bool   { return k == kindFloat || k == kindDouble }
func (k kind) isBig() bool        { return k == kindBigInteger || k == kindDecimal }
func (k kind) isText() bool       { return k == kindString || k == kindBuilder }
func (k kind) isSequence() bool   { return k == kindList || k == kindArray }
func (k kind) isCollection() bool { return kindList <= k && k <= kindEntry }
func (k kind) isTime() bool       { return kindDate <= k && k <= kindZonedDateTime }

// A form is a set of details about how a value is held or behaves.
type form uint8

const (
	formRaw    form = 1 << iota // a list, map or double that is still validated JSON text
	formNode                    // read from a JSON string: prints as JSON, and a missing field is null
	formJayway                  // read by #jsonPath: a list prints as JSON
	formPlain                   // a string that needs no escapes in JSON

	// formOrigin is what the parts of a JSON value inherit from it.
	formOrigin = formNode | formJayway
)

func (v Value) has(f form) bool { return v.form&f != 0 }

func (v Value) with(f form) Value {
	v.form |= f
	return v
}

// as relabels v as a kind that is held in the same way.
func (v Value) as(k kind) Value {
	v.kind = k
	return v
}

func boolValue(b bool) Value {
	v := Value{kind: kindBool}
	if b {
		v.bits = 1
	}
	return v
}

func longValue(n int64) Value { return Value{kind: kindLong, bits: uint64(n)} }

// intValue is an int if n fits one, and otherwise a long.
func intValue[N int | int32 | int64](n N) Value {
	v := longValue(int64(n))
	if N(int32(n)) == n {
		v.kind = kindInt
	}
	return v
}

func byteValue(b byte) Value { return longValue(int64(int8(b))).as(kindByte) }

func charValue(unit rune) Value { return longValue(int64(uint16(unit))).as(kindChar) }

func doubleValue(f float64) Value {
	return Value{kind: kindDouble, bits: math.Float64bits(f)}
}

func floatValue(f float32) Value { return doubleValue(float64(f)).as(kindFloat) }

func stringValue(s string) Value { return spanValue(tag{kind: kindString}, s) }

func bytesValue(b []byte) Value { return spanValue(tag{kind: kindBytes}, view(b)) }

func spanValue(t tag, s string) Value {
	return Value{tag: t, size: uint32(len(s)), ptr: unsafe.Pointer(unsafe.StringData(s))}
}

func decimalValue(d decimal.Decimal) Value { return objectValue(kindDecimal, new(must(d, d.Check()))) }

func objectValue[T any](k kind, object *T) Value {
	return Value{kind: k, ptr: unsafe.Pointer(object)}
}

// The accessors below trust their caller to have checked the kind.

func (v Value) object[T any]() *T { return (*T)(v.ptr) }
func (v Value) int() int64        { return int64(v.bits) }
func (v Value) str() string       { return unsafe.String((*byte)(v.ptr), v.size) }
func (v Value) bytes() []byte     { return unsafe.Slice((*byte)(v.ptr), v.size) }
func (v Value) held() []Value     { return unsafe.Slice((*Value)(v.ptr), v.size) }

// weight is about the number of bytes that v takes when written out.
func (v Value) weight() int {
	switch {
	case v.kind.isCollection() && !v.has(formRaw):
		return int(v.bits)
	case v.kind.isTime(), v.kind == kindDuration:
		return 32
	case v.kind.isBig():
		return v.decimal().Unscaled().BitLen()/3 + 1
	}
	return int(v.size)
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.kind == kindNull }

var typeNames = [kindCount]string{
	kindNull: "null", kindBool: "boolean", kindByte: "byte", kindInt: "int", kindLong: "long", kindBigInteger: "decimal",
	kindFloat: "float", kindDouble: "double", kindDecimal: "decimal", kindChar: "char", kindBytes: "bytes",
	kindList: "list", kindArray: "list", kindMap: "map", kindEntry: "map",
}

// Type is one of null, string, char, boolean, byte, int, long, float, double, decimal, bytes, list and map.
// Other objects, such as dates and UUIDs, leave an expression as their text and so count as string.
func (v Value) Type() string {
	if name := typeNames[v.kind]; name != "" {
		return name
	}
	return "string"
}

package spel

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/spel/decimal"
)

// The methods below read a number of any kind, as Java's Number does.

func (v Value) float() float64 {
	switch {
	case v.kind.isInteger():
		return float64(v.int())
	case v.has(formRaw):
		f, _ := strconv.ParseFloat(v.str(), 64) // out of range gives infinity, as in Java
		return f
	case v.kind.isBig():
		return v.decimal().Float()
	}
	return math.Float64frombits(v.bits)
}

func (v Value) long() int64 {
	switch {
	case v.kind.isFloating():
		return saturate(v.float(), math.MinInt64, math.MaxInt64)
	case v.kind.isBig():
		return int64(new(big.Int).And(v.decimal().Int(), new(big.Int).SetUint64(math.MaxUint64)).Uint64())
	}
	return v.int()
}

func (v Value) decimal() decimal.Decimal {
	switch {
	case v.kind.isBig():
		return *v.object[decimal.Decimal]()
	case v.kind.isInteger():
		return decimal.FromInt(v.int())
	case v.has(formRaw):
		return must(decimal.Parse(v.str()))
	}
	return must(decimal.Parse(v.String()))
}

// saturate is Java's cast of a double to an integer.
func saturate(f float64, least, most int64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f <= float64(least):
		return least
	case f >= float64(most):
		return most
	}
	return int64(f)
}

// The to... methods convert an argument as Spring does, or fail.

func mismatch(want string, v Value) *Error {
	return failure("expected %s, but got %s", want, v.brief())
}

func (v Value) to(k kind) Value {
	if v.kind != k {
		panic(mismatch("a "+k.String(), v))
	}
	return v
}

func (v Value) toBool() bool {
	if v.kind == kindBool {
		return v.bits != 0
	}
	return v.parseBool()
}

func (v Value) parseBool() bool {
	if v.kind == kindString {
		switch strings.ToLower(strings.TrimSpace(v.str())) {
		case "true", "on", "yes", "1":
			return true
		case "false", "off", "no", "0":
			return false
		}
	}
	panic(mismatch("true or false", v))
}

func (v Value) toNumber() Value {
	switch {
	case v.kind.isNumber():
		return v
	case v.kind == kindChar:
		return v.as(kindInt)
	case v.kind == kindString:
		if n, err := strconv.ParseInt(strings.TrimSpace(v.str()), 10, 64); err == nil {
			return intValue(n)
		}
		return doubleValue(parseDouble(v.str()))
	}
	panic(mismatch("a number", v))
}

func (v Value) toDouble() float64 { return v.toNumber().float() }

func (v Value) toLong() int64 {
	if v.kind.isInteger() {
		return v.int()
	}
	if v.kind == kindString {
		return parseInteger(strings.TrimSpace(v.str()), 10, 64)
	}
	n := v.toNumber().decimal().Int()
	if !n.IsInt64() {
		panic(mismatch("a number that fits a long", v))
	}
	return n.Int64()
}

func (v Value) toInt() int {
	n := v.toLong()
	if n != int64(int32(n)) {
		panic(mismatch("a number that fits an int", v))
	}
	return int(n)
}

func (v Value) toDecimal() decimal.Decimal {
	if v.kind == kindString {
		return must(decimal.Parse(v.str()))
	}
	return v.toNumber().decimal()
}

// toString does not use the arena, so it may be called while a string is being built.
func (v Value) toString() string {
	if v.kind.isText() {
		return v.str()
	}
	return v.convertedString()
}

func (v Value) convertedString() string {
	if v.kind == kindNull || v.kind == kindMap && !v.has(formNode) {
		panic(mismatch("a String", v))
	}
	return view(v.appendConverted(nil))
}

// toBytes takes a string as its UTF-8, since a payload may arrive as either.
func (v Value) toBytes() []byte {
	if v.kind != kindBytes && v.kind != kindString {
		panic(mismatch("bytes", v))
	}
	return v.bytes()
}

func (v Value) toChar() rune {
	if v.kind == kindString && unitLength(v.str()) == 1 {
		return unitAt(v.str(), 0)
	}
	return rune(v.toInt())
}

func (a *arena) toItems(v Value) []Value {
	if !v.kind.isSequence() && v.kind != kindBytes {
		panic(mismatch("a List", v))
	}
	return a.items(v)
}

func parseInteger(s string, radix, bits int) int64 {
	n, err := strconv.ParseInt(s, max(radix, 1), bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		panic(failure("%s does not fit in %d bits", excerpt(s), bits))
	case errors.Is(err, strconv.ErrSyntax):
		panic(failure("%s is not a whole number", excerpt(s)))
	case err != nil:
		panic(failure("the radix must be from 2 to 36, not %d", radix))
	}
	return n
}

// parseDouble is Double.parseDouble.
func parseDouble(s string) float64 {
	text := strings.TrimSpace(s)
	if word := strings.TrimLeft(text, "+-"); word != "NaN" && word != "Infinity" {
		if n := len(text) - 1; n > 0 && strings.IndexByte("fFdD", text[n]) >= 0 {
			text = text[:n]
		}
		if strings.ContainsAny(text, "_nN") { // spellings that only Go accepts
			text = ""
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		panic(failure("%s is not a number", excerpt(s)))
	}
	return f
}

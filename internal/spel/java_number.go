package spel

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"
)

func numberClasses() []*class {
	return []*class{
		{name: "java.lang.Number", kinds: kindRange(kindByte, kindDecimal), methods: numberMethods},
		integerClass(classNames[kindByte], "byte", "parseByte", kindByte, 8),
		integerClass("java.lang.Short", "short", "parseShort", kindInt, 16),
		integerClass(classNames[kindInt], "int", "parseInt", kindInt, 32),
		integerClass(classNames[kindLong], "long", "parseLong", kindLong, 64),
		floatingClass("float", "parseFloat", kindFloat, math.SmallestNonzeroFloat32, math.MaxFloat32),
		floatingClass("double", "parseDouble", kindDouble, math.SmallestNonzeroFloat64, math.MaxFloat64),
		{
			name: classNames[kindBool], aliases: []string{"boolean"}, kinds: []kind{kindBool},
			fields:  map[string]Value{"TRUE": boolValue(true), "FALSE": boolValue(false)},
			methods: methods{"booleanValue/0": itself},
			statics: methods{"new/1": parseBoolean, "valueOf/1": parseBoolean, "parseBoolean/1": parseBoolean, "toString/1": argumentText},
		},
		{
			name: "java.lang.Math", aliases: []string{"java.lang.StrictMath"}, statics: mathStatics,
			fields: map[string]Value{"PI": doubleValue(math.Pi), "E": doubleValue(math.E)},
		},
		{
			name: classNames[kindRandom], kinds: []kind{kindRandom}, methods: randomMethods,
			aliases: []string{"java.util.concurrent.ThreadLocalRandom"},
			statics: methods{"new/0": always(Value{}.as(kindRandom)), "current/0": always(Value{}.as(kindRandom))},
		},
	}
}

var numberMethods = methods{
	"longValue/0":   func(_ *Machine, v Value, _ []Value) Value { return longValue(v.long()) },
	"intValue/0":    func(_ *Machine, v Value, _ []Value) Value { return intValue(v.int32()) },
	"shortValue/0":  func(_ *Machine, v Value, _ []Value) Value { return intValue(int32(int16(v.int32()))) },
	"byteValue/0":   func(_ *Machine, v Value, _ []Value) Value { return byteValue(byte(v.int32())) },
	"doubleValue/0": func(_ *Machine, v Value, _ []Value) Value { return doubleValue(v.float()) },
	"floatValue/0":  func(_ *Machine, v Value, _ []Value) Value { return floatValue(float32(v.float())) },
}

// int32 is Java's cast to int, which saturates a fraction and wraps an integer.
func (v Value) int32() int32 {
	if v.kind.isFloating() {
		return int32(saturate(v.float(), math.MinInt32, math.MaxInt32))
	}
	return int32(v.long())
}

func argumentText(m *Machine, _ Value, args []Value) Value { return toText(m, args[0], nil) }

func parseBoolean(_ *Machine, _ Value, args []Value) Value {
	return boolValue(strings.EqualFold(args[0].String(), "true"))
}

// pairStatics are the methods of two numbers that Integer, Long, Float, Double and Math share.
var pairStatics = methods{
	"max/2": func(_ *Machine, _ Value, a []Value) Value { return extreme(a[0], a[1], 1) },
	"min/2": func(_ *Machine, _ Value, a []Value) Value { return extreme(a[0], a[1], -1) },
}

var boxStatics = merged(pairStatics, methods{
	"sum/2":      operation('+'),
	"compare/2":  func(_ *Machine, _ Value, a []Value) Value { return intValue(compare(a[0].toNumber(), a[1].toNumber())) },
	"toString/1": argumentText,
})

func operation(op byte) function {
	return func(m *Machine, _ Value, a []Value) Value { return m.arithmetic(op, a[0].toNumber(), a[1].toNumber()) }
}

// extreme returns the larger of two numbers if sign is 1 and the smaller if it is -1, in the larger kind.
func extreme(x, y Value, sign int) Value {
	x, y = x.toNumber(), y.toNumber()
	k := max(x.kind, y.kind, kindInt)
	if order, ordered := compareNumbers(x, y); !ordered {
		x = doubleValue(math.NaN())
	} else if order*sign < 0 {
		x = y
	}
	switch {
	case k.isBig():
		x = decimalValue(x.decimal())
	case k.isFloating():
		x = doubleValue(x.float())
	}
	return x.as(k)
}

func integerClass(name, primitive, parser string, k kind, size int) *class {
	least := int64(-1) << (size - 1)
	of := func(n int64) Value { return longValue(n).as(k) }
	parse := func(_ *Machine, _ Value, a []Value) Value {
		if a[0].kind.isNumber() && len(a) == 1 {
			if n := a[0].toLong(); least <= n && n <= ^least {
				return of(n)
			}
		}
		return of(parseInteger(a[0].toString(), optional(a, 1, intValue(10)).toInt(), size))
	}
	unsigned := func(v Value) uint64 { return uint64(v.toLong()) << (64 - size) >> (64 - size) }
	inBase := func(base int) function {
		return func(m *Machine, _ Value, a []Value) Value {
			return m.finish(strconv.AppendUint(m.begin(), unsigned(a[0]), base))
		}
	}
	return &class{
		name: name, aliases: []string{primitive}, kinds: []kind{k},
		fields: map[string]Value{"MIN_VALUE": of(least), "MAX_VALUE": of(^least)},
		statics: merged(boxStatics, methods{
			"new/1": parse, "valueOf/1-2": parse, parser + "/1-2": parse,
			"toHexString/1": inBase(16), "toOctalString/1": inBase(8), "toBinaryString/1": inBase(2),
			"toUnsignedInt/1": func(_ *Machine, _ Value, a []Value) Value { return intValue(int64(unsigned(a[0]))) },
			"bitCount/1":      func(_ *Machine, _ Value, a []Value) Value { return intValue(bits.OnesCount64(unsigned(a[0]))) },
			"signum/1":        func(_ *Machine, _ Value, a []Value) Value { return intValue(compare(a[0].toNumber(), of(0))) },
			"toString/2": func(m *Machine, _ Value, a []Value) Value {
				return m.finish(strconv.AppendInt(m.begin(), a[0].toLong(), a[1].toRadix()))
			},
		}),
	}
}

// toRadix falls back to ten, as Integer.toString does.
func (v Value) toRadix() int {
	if radix := v.toInt(); 2 <= radix && radix <= 36 {
		return radix
	}
	return 10
}

func floatingClass(primitive, parser string, k kind, least, most float64) *class {
	of := doubleValue
	if k == kindFloat {
		of = func(f float64) Value { return floatValue(float32(f)) }
	}
	parse := func(_ *Machine, _ Value, a []Value) Value { return of(a[0].toDouble()) }
	test := func(holds func(float64) bool) function {
		return func(_ *Machine, v Value, a []Value) Value { return boolValue(holds(optional(a, 0, v).toDouble())) }
	}
	isNaN, isInfinite := test(math.IsNaN), test(func(f float64) bool { return math.IsInf(f, 0) })
	return &class{
		name: classNames[k], aliases: []string{primitive}, kinds: []kind{k},
		fields: map[string]Value{
			"MIN_VALUE": of(least), "MAX_VALUE": of(most), "NaN": of(math.NaN()),
			"POSITIVE_INFINITY": of(math.Inf(1)), "NEGATIVE_INFINITY": of(math.Inf(-1)),
		},
		methods: methods{"isNaN/0": isNaN, "isInfinite/0": isInfinite},
		statics: merged(boxStatics, methods{
			"new/1": parse, "valueOf/1": parse, parser + "/1": parse,
			"isNaN/1": isNaN, "isInfinite/1": isInfinite, "isFinite/1": test(isFinite),
			"toString/1": func(m *Machine, _ Value, a []Value) Value { return toText(m, of(a[0].toDouble()), nil) },
		}),
	}
}

var mathStatics = merged(pairStatics, methods{
	"ceil/1": real1(math.Ceil), "floor/1": real1(math.Floor), "rint/1": real1(math.RoundToEven),
	"sqrt/1": real1(math.Sqrt), "cbrt/1": real1(math.Cbrt), "exp/1": real1(math.Exp), "expm1/1": real1(math.Expm1),
	"log/1": real1(math.Log), "log10/1": real1(log10), "log1p/1": real1(math.Log1p),
	"sin/1": real1(math.Sin), "cos/1": real1(math.Cos), "tan/1": real1(math.Tan),
	"asin/1": real1(math.Asin), "acos/1": real1(math.Acos), "atan/1": real1(math.Atan),
	"sinh/1": real1(math.Sinh), "cosh/1": real1(math.Cosh), "tanh/1": real1(math.Tanh),
	"pow/2": real2(math.Pow), "atan2/2": real2(math.Atan2), "hypot/2": real2(math.Hypot), "copySign/2": real2(math.Copysign),
	"toRadians/1": real1(func(f float64) float64 { return f * (math.Pi / 180) }),
	"toDegrees/1": real1(func(f float64) float64 { return f * (180 / math.Pi) }),
	"signum/1": real1(func(f float64) float64 {
		if f == 0 || math.IsNaN(f) {
			return f
		}
		return math.Copysign(1, f)
	}),
	"addExact/2": operation('+'), "subtractExact/2": operation('-'), "multiplyExact/2": operation('*'),
	"toIntExact/1": func(_ *Machine, _ Value, a []Value) Value { return intValue(a[0].toInt()) },
	"random/0!":    randomDouble,
	"clamp/3":      func(_ *Machine, _ Value, a []Value) Value { return extreme(extreme(a[0], a[1], 1), a[2], -1) },
	"abs/1": func(m *Machine, _ Value, a []Value) Value {
		v := a[0].toNumber()
		if math.Signbit(v.float()) {
			return m.negate(v)
		}
		return v
	},
	"round/1": func(_ *Machine, _ Value, a []Value) Value {
		v := a[0].toNumber()
		if v.kind.isInteger() {
			return v
		}
		whole := math.Floor(v.float())
		if v.float()-whole >= 0.5 {
			whole++
		}
		if v.kind == kindFloat {
			return intValue(doubleValue(whole).int32())
		}
		return longValue(doubleValue(whole).long())
	},
	"floorMod/2": func(_ *Machine, _ Value, a []Value) Value {
		return integerLike(a, floorMod(a[0].toLong(), a[1].toLong()))
	},
	"floorDiv/2": func(_ *Machine, _ Value, a []Value) Value {
		return integerLike(a, floorDiv(a[0].toLong(), a[1].toLong()))
	},
})

func floorDiv(x, y int64) int64 {
	q := integerArithmetic('/', x, y)
	if x%y != 0 && x < 0 != (y < 0) {
		q--
	}
	return q
}

func floorMod(x, y int64) int64 { return x - floorDiv(x, y)*y }

// integerLike returns n as a long if either argument is one.
func integerLike(args []Value, n int64) Value {
	if args[0].kind == kindLong || args[1].kind == kindLong {
		return longValue(n)
	}
	return intValue(n)
}

// log10 is exact for powers of ten, as Java's is.
func log10(f float64) float64 {
	result := math.Log10(f)
	if whole := math.Round(result); isFinite(whole) && math.Pow10(int(whole)) == f {
		return whole
	}
	return result
}

func real1(f func(float64) float64) function {
	return func(_ *Machine, _ Value, a []Value) Value { return doubleValue(f(a[0].toDouble())) }
}

func real2(f func(x, y float64) float64) function {
	return func(_ *Machine, _ Value, a []Value) Value { return doubleValue(f(a[0].toDouble(), a[1].toDouble())) }
}

func randomDouble(*Machine, Value, []Value) Value { return doubleValue(rand.Float64()) }

var randomMethods = methods{
	"nextDouble/0!":   randomDouble,
	"nextGaussian/0!": func(*Machine, Value, []Value) Value { return doubleValue(rand.NormFloat64()) },
	"nextBoolean/0!":  func(*Machine, Value, []Value) Value { return boolValue(rand.IntN(2) == 0) },
	"nextInt/0!":      func(*Machine, Value, []Value) Value { return intValue(int32(rand.Uint32())) },
	"nextLong/0!":     func(*Machine, Value, []Value) Value { return longValue(int64(rand.Uint64())) },
	"nextInt/1-2!":    func(_ *Machine, _ Value, a []Value) Value { return intValue(randomBetween(a)) },
	"nextLong/1-2!":   func(_ *Machine, _ Value, a []Value) Value { return longValue(randomBetween(a)) },
}

func randomBetween(args []Value) int64 {
	origin, bound := int64(0), args[len(args)-1].toLong()
	if len(args) == 2 {
		origin = args[0].toLong()
	}
	if bound <= origin {
		panic(failure("the bound must be greater than %d", origin))
	}
	return origin + int64(rand.Uint64N(uint64(bound-origin)))
}

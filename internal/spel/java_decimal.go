package spel

import (
	"math"
	"math/big"
	"strings"

	"github.com/weir/weir/internal/spel/decimal"
)

var roundingModes = newEnum("java.math.RoundingMode", "UP DOWN CEILING FLOOR HALF_UP HALF_DOWN HALF_EVEN UNNECESSARY")

// toRounding also takes the numbers of BigDecimal.ROUND_UP and its like.
func (v Value) toRounding() decimal.Rounding { return decimal.Rounding(roundingModes.ordinal(v)) }

// A MathContext has its precision in size and its rounding in bits.
func mathContext(precision int, mode decimal.Rounding) Value {
	if precision < 1 || precision > decimal.MaxDigits {
		panic(failure("the precision must be from 1 to %d", decimal.MaxDigits))
	}
	return Value{kind: kindMathContext, size: uint32(precision), bits: uint64(mode)}
}

func quotientIn(context Value, x, y decimal.Decimal) Value {
	return decimalValue(must(x.QuoDigits(y, int(context.to(kindMathContext).size), decimal.Rounding(context.bits))))
}

func decimalClasses() []*class {
	constants := func(k kind) map[string]Value {
		of := func(n int64) Value { return decimalValue(decimal.FromInt(n)).as(k) }
		return map[string]Value{"ZERO": of(0), "ONE": of(1), "TWO": of(2), "TEN": of(10)}
	}
	decimalFields := constants(kindDecimal)
	for i, name := range roundingModes.names {
		decimalFields["ROUND_"+name] = intValue(i)
	}
	return []*class{
		{
			name: classNames[kindDecimal], kinds: []kind{kindDecimal}, fields: decimalFields,
			methods: merged(bigMethods, decimalMethods), statics: decimalStatics,
		},
		{
			name: classNames[kindBigInteger], kinds: []kind{kindBigInteger}, fields: constants(kindBigInteger),
			methods: merged(bigMethods, bigIntegerMethods), statics: methods{"new/1-2": newBigInteger, "valueOf/1": newBigInteger},
		},
		roundingModes.class(),
		{
			name: classNames[kindMathContext], kinds: []kind{kindMathContext},
			fields: map[string]Value{
				"DECIMAL32": mathContext(7, decimal.HalfEven), "DECIMAL64": mathContext(16, decimal.HalfEven),
				"DECIMAL128": mathContext(34, decimal.HalfEven),
			},
			statics: methods{"new/1-2": func(_ *Machine, _ Value, a []Value) Value {
				return mathContext(a[0].toInt(), optional(a, 1, intValue(int(decimal.HalfUp))).toRounding())
			}},
		},
		{
			name: classNames[kindDecimalFormat], kinds: []kind{kindDecimalFormat},
			statics: methods{"new/1": func(_ *Machine, _ Value, a []Value) Value {
				return objectValue(kindDecimalFormat, parseDecimalFormat(a[0].toString()))
			}},
			methods: methods{"format/1": func(m *Machine, v Value, a []Value) Value {
				return m.finish(v.object[decimalFormat]().append(m.begin(), exactly(a[0].toNumber())))
			}},
		},
	}
}

// exactly returns every digit of a double's binary value, as new BigDecimal(0.1) does.
func exactly(v Value) decimal.Decimal {
	if !v.kind.isFloating() || !isFinite(v.float()) {
		return v.toDecimal()
	}
	ratio := new(big.Rat).SetFloat64(v.float())
	return must(decimal.New(ratio.Num(), 0).QuoExact(decimal.New(ratio.Denom(), 0)))
}

var decimalStatics = methods{
	"new/1":     func(_ *Machine, _ Value, a []Value) Value { return decimalValue(exactly(a[0])) },
	"new/2":     func(_ *Machine, _ Value, a []Value) Value { return quotientIn(a[1], exactly(a[0]), decimal.FromInt(1)) },
	"valueOf/1": func(_ *Machine, _ Value, a []Value) Value { return decimalValue(a[0].toDecimal()) },
	"valueOf/2": func(_ *Machine, _ Value, a []Value) Value {
		return decimalValue(decimal.New(big.NewInt(a[0].toLong()), a[1].toInt()))
	},
}

// bigOperation keeps the receiver's kind, and rounds to a MathContext if one follows the operand.
func bigOperation(op byte) function {
	return func(_ *Machine, v Value, a []Value) Value {
		result := decimalArithmetic(op, v.decimal(), a[0].toBig(v.kind), decimal.Down)
		if len(a) == 2 {
			return quotientIn(a[1], result, decimal.FromInt(1))
		}
		return decimalValue(result).as(v.kind)
	}
}

func (v Value) toBig(k kind) decimal.Decimal {
	if k == kindBigInteger {
		return decimal.New(v.toDecimal().Int(), 0)
	}
	return v.toDecimal()
}

var bigMethods = methods{
	"add/1-2": bigOperation('+'), "subtract/1-2": bigOperation('-'), "multiply/1-2": bigOperation('*'), "remainder/1": bigOperation('%'),
	"pow/1":            func(m *Machine, v Value, a []Value) Value { return m.arithmetic('^', v, a[0].toNumber()) },
	"negate/0":         func(m *Machine, v Value, _ []Value) Value { return m.negate(v) },
	"abs/0":            func(_ *Machine, v Value, _ []Value) Value { return decimalValue(v.decimal().Abs()).as(v.kind) },
	"signum/0":         func(_ *Machine, v Value, _ []Value) Value { return intValue(v.decimal().Sign()) },
	"max/1":            func(_ *Machine, v Value, a []Value) Value { return extreme(v, a[0], 1) },
	"min/1":            func(_ *Machine, v Value, a []Value) Value { return extreme(v, a[0], -1) },
	"intValueExact/0":  func(_ *Machine, v Value, _ []Value) Value { return intValue(whole(v).toInt()) },
	"longValueExact/0": func(_ *Machine, v Value, _ []Value) Value { return longValue(whole(v).toLong()) },
}

func whole(v Value) Value { return decimalValue(must(v.decimal().Rescale(0, decimal.Unnecessary))) }

var decimalMethods = methods{
	"divide/1": func(_ *Machine, v Value, a []Value) Value {
		return decimalValue(must(v.decimal().QuoExact(a[0].toDecimal())))
	},
	"divide/2": func(_ *Machine, v Value, a []Value) Value {
		if a[1].kind == kindMathContext {
			return quotientIn(a[1], v.decimal(), a[0].toDecimal())
		}
		return decimalValue(must(v.decimal().Quo(a[0].toDecimal(), v.decimal().Scale(), a[1].toRounding())))
	},
	"divide/3": func(_ *Machine, v Value, a []Value) Value {
		return decimalValue(must(v.decimal().Quo(a[0].toDecimal(), a[1].toInt(), a[2].toRounding())))
	},
	"setScale/1-2": func(_ *Machine, v Value, a []Value) Value {
		return decimalValue(must(v.decimal().Rescale(a[0].toInt(), optional(a, 1, intValue(int(decimal.Unnecessary))).toRounding())))
	},
	"round/1":              func(_ *Machine, v Value, a []Value) Value { return quotientIn(a[0], v.decimal(), decimal.FromInt(1)) },
	"scale/0":              func(_ *Machine, v Value, _ []Value) Value { return intValue(v.decimal().Scale()) },
	"precision/0":          func(_ *Machine, v Value, _ []Value) Value { return intValue(v.decimal().Precision()) },
	"stripTrailingZeros/0": func(_ *Machine, v Value, _ []Value) Value { return decimalValue(v.decimal().Trim(math.MinInt32)) },
	"toPlainString/0":      func(m *Machine, v Value, _ []Value) Value { return m.finish(append(m.begin(), v.decimal().Plain()...)) },
	"toBigInteger/0":       func(_ *Machine, v Value, _ []Value) Value { return bigInteger(v.decimal().Int()) },
	"unscaledValue/0":      func(_ *Machine, v Value, _ []Value) Value { return bigInteger(v.decimal().Unscaled()) },
	"movePointLeft/1":      func(_ *Machine, v Value, a []Value) Value { return movePoint(v.decimal(), -a[0].toInt()) },
	"movePointRight/1":     func(_ *Machine, v Value, a []Value) Value { return movePoint(v.decimal(), a[0].toInt()) },
}

func movePoint(d decimal.Decimal, right int) Value {
	moved := decimalValue(decimal.New(d.Unscaled(), d.Scale()-right))
	if right > d.Scale() {
		return whole(moved)
	}
	return moved
}

func bigInteger(n *big.Int) Value { return decimalValue(decimal.New(n, 0)).as(kindBigInteger) }

func newBigInteger(_ *Machine, _ Value, args []Value) Value {
	if len(args) == 2 && args[1].kind == kindBytes {
		n := new(big.Int).SetBytes(args[1].bytes())
		return bigInteger(n.Mul(n, big.NewInt(args[0].toLong())))
	}
	text := args[0].toString()
	if len(text) > decimal.MaxDigits {
		panic(failure("%v", decimal.ErrTooLarge))
	}
	n, ok := new(big.Int).SetString(text, optional(args, 1, intValue(10)).toRadix())
	if !ok {
		panic(mismatch("a whole number", args[0]))
	}
	return bigInteger(n)
}

var bigIntegerMethods = methods{
	"divide/1": bigOperation('/'),
	"mod/1": func(_ *Machine, v Value, a []Value) Value {
		modulus := a[0].toDecimal().Int()
		if modulus.Sign() <= 0 {
			panic(mismatch("a positive modulus", a[0]))
		}
		return bigInteger(modulus.Mod(v.decimal().Unscaled(), modulus))
	},
	"toString/1": func(m *Machine, v Value, a []Value) Value {
		return m.finish(v.decimal().Unscaled().Append(m.begin(), a[0].toRadix()))
	},
}

// A decimalFormat is a DecimalFormat pattern such as "$#,##0.00" or "0.#%".
type decimalFormat struct {
	prefix, suffix              string
	digits, group               int // before the point
	leastFraction, mostFraction int
}

func parseDecimalFormat(pattern string) *decimalFormat {
	start, end := strings.IndexAny(pattern, "#0,."), strings.LastIndexAny(pattern, "#0,.")+1
	if start < 0 || strings.Trim(pattern[start:end], "#0,.") != "" || strings.ContainsAny(pattern, "';¤") || strings.Count(pattern, ".") > 1 {
		panic(failure("the number pattern %s is not supported; use # 0 , and . with text or %% around them", excerpt(pattern)))
	}
	whole, fraction, _ := strings.Cut(pattern[start:end], ".")
	f := &decimalFormat{pattern[:start], pattern[end:], strings.Count(whole, "0"), 0, strings.Count(fraction, "0"), len(fraction)}
	if _, last, ok := strings.CutLast(whole, ","); ok {
		f.group = len(last)
	}
	if f.leastFraction == 0 {
		f.digits = max(f.digits, 1)
	}
	return f
}

func (f *decimalFormat) append(dst []byte, d decimal.Decimal) []byte {
	if strings.Contains(f.prefix+f.suffix, "%") {
		d = d.Mul(decimal.FromInt(100))
	}
	if d.Sign() < 0 {
		dst = append(dst, '-')
	}
	digits := strings.TrimPrefix(must(d.Abs().Rescale(f.mostFraction, decimal.HalfEven)).Trim(f.leastFraction).Plain(), "0")
	before, _, _ := strings.Cut(digits, ".")
	digits = strings.Repeat("0", max(0, f.digits-len(before))) + digits
	return append(append(append(dst, f.prefix...), grouped(digits, f.group)...), f.suffix...)
}

// grouped puts commas into the whole part of a number without a sign.
func grouped(number string, size int) string {
	before, _, _ := strings.Cut(number, ".")
	var b strings.Builder
	for i := range len(before) {
		if size > 0 && i > 0 && (len(before)-i)%size == 0 {
			b.WriteByte(',')
		}
		b.WriteByte(before[i])
	}
	return b.String() + number[len(before):]
}

package spel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weir/weir/internal/spel/decimal"
)

// arithmetic applies one of + - * / % ^, other than to join strings.
func (a *arena) arithmetic(op byte, x, y Value) Value {
	switch k := max(x.kind, y.kind); {
	case !x.kind.isNumber() || !y.kind.isNumber():
		return a.textArithmetic(op, x, y)
	case k == kindLong:
		return longValue(integerArithmetic(op, x.int(), y.int()))
	case k.isInteger():
		return intValue(integerArithmetic(op, x.int(), y.int()))
	case op == '^' && x.kind.isBig():
		return decimalValue(must(x.decimal().Pow(y.toInt()))).as(x.kind)
	case k == kindDouble || op == '^':
		return doubleValue(floatArithmetic(op, x.float(), y.float()))
	case k == kindFloat:
		return floatValue(float32(floatArithmetic(op, float64(float32(x.float())), float64(float32(y.float())))))
	case k == kindBigInteger:
		return decimalValue(decimalArithmetic(op, x.decimal(), y.decimal(), decimal.Down)).as(k)
	}
	return decimalValue(decimalArithmetic(op, x.decimal(), y.decimal(), decimal.HalfEven))
}

func integerArithmetic(op byte, x, y int64) int64 {
	var result int64
	fits := true
	switch op {
	case '+':
		result = x + y
		fits = result > x == (y > 0)
	case '-':
		result = x - y
		fits = result < x == (y > 0)
	case '*':
		result, fits = multiply(x, y)
	case '^':
		result, fits = power(x, y)
	case '/':
		result, fits = x/divisor(y), x != math.MinInt64 || y != -1
	default:
		result = x % divisor(y)
	}
	if !fits {
		panic(failure("%d %c %d does not fit in 64 bits", x, op, y))
	}
	return result
}

func divisor(n int64) int64 {
	if n == 0 {
		panic(failure("division by zero"))
	}
	return n
}

func multiply(x, y int64) (product int64, fits bool) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	signedHigh := int64(high) - x>>63&y - y>>63&x
	return int64(low), signedHigh == int64(low)>>63
}

func power(base, exponent int64) (result int64, fits bool) {
	switch {
	case base == -1:
		return 1 - 2*(exponent&1), true
	case base == 1, exponent == 0:
		return 1, true
	case base == 0, exponent < 0:
		return 0, base != 0 || exponent > 0
	}
	result, fits = 1, true
	for ; exponent > 0 && fits; exponent-- {
		result, fits = multiply(result, base)
	}
	return result, fits
}

func floatArithmetic(op byte, x, y float64) float64 {
	switch op {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	case '/':
		return x / y
	case '%':
		return math.Mod(x, y)
	}
	return math.Pow(x, y)
}

func decimalArithmetic(op byte, x, y decimal.Decimal, mode decimal.Rounding) decimal.Decimal {
	switch op {
	case '+':
		return x.Add(y)
	case '-':
		return x.Add(y.Neg())
	case '*':
		return x.Mul(y)
	case '/':
		return must(x.Quo(y, max(x.Scale(), y.Scale()), mode))
	}
	return must(x.Rem(y))
}

func (a *arena) textArithmetic(op byte, x, y Value) Value {
	switch {
	case x.kind != kindString || y.kind != kindInt:
	case op == '*':
		return a.repeat(x.str(), y.toInt())
	case op == '-' && unitLength(x.str()) == 1:
		return a.finish(charValue(x.toChar() - rune(y.int())).appendText(a.begin()))
	}
	panic(failure("%c cannot be applied to %s and %s%s", op, x.brief(), y.brief(), numberHint(x, y)))
}

func (a *arena) repeat(s string, count int) Value {
	if count < 0 {
		panic(failure("cannot repeat a String %d times", count))
	}
	size := len(s) * count
	a.afford(size)
	b := slices.Grow(a.begin(), size)
	for len(b) < size {
		b = append(b, s...)
	}
	return a.finish(b)
}

// join concatenates values as + does.
func (a *arena) join(parts ...Value) Value {
	b, plain := a.begin(), formPlain
	for _, part := range parts {
		a.afford(len(b) + part.weight())
		if part.kind == kindString {
			b, plain = append(b, part.str()...), plain&part.form
		} else if b = part.appendConverted(b); part.kind > kindDecimal {
			plain = 0
		}
	}
	return a.finish(b).with(plain)
}

func (a *arena) negate(v Value) Value {
	switch {
	case v.kind.isFloating():
		return doubleValue(-v.float()).as(v.kind)
	case !v.kind.isNumber():
		panic(mismatch("a number", v))
	}
	return a.arithmetic('*', v, intValue(-1))
}

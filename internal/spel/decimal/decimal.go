// Package decimal is exact decimal arithmetic with the scales, rounding and text of Java's BigDecimal.
package decimal

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// MaxDigits bounds both the digits and the scale of a number, so that no operation takes long.
const MaxDigits = 10_000

const maxBits = MaxDigits * 3322 / 1000

// Errors of arithmetic.
var (
	ErrTooLarge       = fmt.Errorf("the number has more than %d digits", MaxDigits)
	ErrDivisionByZero = errors.New("division by zero")
	ErrInexact        = errors.New("the result is not exact; give a scale and a RoundingMode")
)

// Decimal is an immutable number: unscaled × 10^-scale.
type Decimal struct {
	unscaled *big.Int
	scale    int
}

// New returns unscaled × 10^-scale. It keeps unscaled, which must not change afterwards.
func New(unscaled *big.Int, scale int) Decimal { return Decimal{unscaled, scale} }

// FromInt returns n with scale 0.
func FromInt(n int64) Decimal { return Decimal{big.NewInt(n), 0} }

// Parse reads a number such as -12.50 or 1E+3.
func Parse(text string) (Decimal, error) {
	if len(text) > 2*MaxDigits {
		return Decimal{}, ErrTooLarge
	}
	mantissa, power, hasPower := strings.Cut(strings.ToUpper(text), "E")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	unscaled, ok := new(big.Int).SetString(whole+fraction, 10)
	exponent, err := strconv.ParseInt(power, 10, 32)
	if !ok || hasPower && err != nil || strings.ContainsAny(fraction, "+-") {
		return Decimal{}, fmt.Errorf("%q is not a number", text)
	}
	d := Decimal{unscaled, len(fraction) - int(exponent)}
	return d, d.Check()
}

// Check reports a number beyond MaxDigits. Operands that pass it keep every operation quick.
func (d Decimal) Check() error {
	if d.unscaled.BitLen() > maxBits || abs(d.scale) > MaxDigits {
		return ErrTooLarge
	}
	return nil
}

// Unscaled returns the digits as an integer, which the caller must not change.
func (d Decimal) Unscaled() *big.Int { return d.unscaled }

// Scale returns the number of digits after the point.
func (d Decimal) Scale() int { return d.scale }

// Precision returns the number of digits.
func (d Decimal) Precision() int { return len(d.digits()) }

// Sign returns -1, 0 or 1.
func (d Decimal) Sign() int { return d.unscaled.Sign() }

// Neg returns -d.
func (d Decimal) Neg() Decimal { return Decimal{new(big.Int).Neg(d.unscaled), d.scale} }

// Abs returns |d|.
func (d Decimal) Abs() Decimal { return Decimal{new(big.Int).Abs(d.unscaled), d.scale} }

// Cmp compares values, whatever their scales.
func (d Decimal) Cmp(e Decimal) int {
	x, y, _ := align(d, e)
	return x.Cmp(y)
}

// Add returns d + e.
func (d Decimal) Add(e Decimal) Decimal {
	x, y, scale := align(d, e)
	return Decimal{new(big.Int).Add(x, y), scale}
}

// Mul returns d × e.
func (d Decimal) Mul(e Decimal) Decimal {
	return Decimal{new(big.Int).Mul(d.unscaled, e.unscaled), d.scale + e.scale}
}

// Rem returns what is left of d after taking e from it a whole number of times.
func (d Decimal) Rem(e Decimal) (Decimal, error) {
	if e.Sign() == 0 {
		return d, ErrDivisionByZero
	}
	x, y, scale := align(d, e)
	return Decimal{new(big.Int).Rem(x, y), scale}, nil
}

// Pow returns d to the power n.
func (d Decimal) Pow(n int) (Decimal, error) {
	if n < 0 {
		return d, errors.New("the exponent is negative")
	}
	if (d.unscaled.BitLen()-1)*n > maxBits {
		return d, ErrTooLarge
	}
	return Decimal{new(big.Int).Exp(d.unscaled, big.NewInt(int64(n)), nil), d.scale * n}, nil
}

// Rounding is a java.math.RoundingMode, by its ordinal.
type Rounding int

// The rounding modes.
const (
	Up Rounding = iota
	Down
	Ceiling
	Floor
	HalfUp
	HalfDown
	HalfEven
	Unnecessary
)

// Quo returns d / e with the given scale.
func (d Decimal) Quo(e Decimal, scale int, mode Rounding) (Decimal, error) {
	if e.Sign() == 0 {
		return d, ErrDivisionByZero
	}
	if abs(scale) > MaxDigits {
		return d, ErrTooLarge
	}
	x, y, _ := align(Decimal{d.unscaled, d.scale - scale}, e)
	q, r := new(big.Int).QuoRem(x, y, new(big.Int))
	if r.Sign() == 0 {
		return Decimal{q, scale}, nil
	}
	if mode == Unnecessary {
		return d, ErrInexact
	}
	sign, half := x.Sign()*y.Sign(), r.Lsh(r, 1).CmpAbs(y)
	awayFromZero := [...]bool{
		Up: true, Down: false, Ceiling: sign > 0, Floor: sign < 0,
		HalfUp: half >= 0, HalfDown: half > 0, HalfEven: half > 0 || half == 0 && q.Bit(0) == 1,
	}
	if awayFromZero[mode] {
		q.Add(q, big.NewInt(int64(sign)))
	}
	return Decimal{q, scale}, nil
}

// QuoExact returns d / e, or ErrInexact if its digits never end.
func (d Decimal) QuoExact(e Decimal) (Decimal, error) {
	// A quotient that ends has no more extra digits than the divisor has factors of two or five.
	q, err := d.Quo(e, d.scale-e.scale+e.unscaled.BitLen(), Unnecessary)
	if err != nil {
		return d, err
	}
	return q.Trim(d.scale - e.scale), nil
}

// QuoDigits returns d / e with at most the given number of significant digits.
func (d Decimal) QuoDigits(e Decimal, digits int, mode Rounding) (Decimal, error) {
	scale := digits - (d.Precision() - d.scale) + (e.Precision() - e.scale)
	q, err := d.Quo(e, scale, mode)
	for err == nil && q.Precision() > digits { // the estimate may be one too high, and rounding may carry
		q, err = d.Quo(e, q.scale-1, mode)
	}
	if err == nil && q.Mul(e).Cmp(d) == 0 {
		q = q.Trim(d.scale - e.scale)
	}
	return q, err
}

// Rescale returns d with the given number of digits after the point.
func (d Decimal) Rescale(scale int, mode Rounding) (Decimal, error) {
	return d.Quo(FromInt(1), scale, mode)
}

// Trim drops trailing zeros for as long as the scale stays at least minScale.
func (d Decimal) Trim(minScale int) Decimal {
	if d.Sign() == 0 {
		return Decimal{d.unscaled, min(d.scale, max(minScale, 0))}
	}
	digits := d.digits()
	zeros := max(0, min(len(digits)-len(strings.TrimRight(digits, "0")), d.scale-minScale))
	return Decimal{new(big.Int).Quo(d.unscaled, pow10(zeros)), d.scale - zeros}
}

// Int returns the whole part of d.
func (d Decimal) Int() *big.Int {
	x, y, _ := align(d, FromInt(1))
	return new(big.Int).Quo(x, y)
}

// Float returns the nearest float64, which may be infinite.
func (d Decimal) Float() float64 {
	f, _ := strconv.ParseFloat(d.String(), 64)
	return f
}

// String is BigDecimal.toString, which uses an exponent for a negative scale or a tiny value.
func (d Decimal) String() string {
	exponent := d.Precision() - 1 - d.scale
	if d.scale >= 0 && exponent >= -6 {
		return d.Plain()
	}
	return fmt.Sprintf("%sE%+d", Decimal{d.unscaled, d.Precision() - 1}.Plain(), exponent)
}

// Plain is the text of d without an exponent.
func (d Decimal) Plain() string {
	if d.scale <= 0 {
		return d.Int().String()
	}
	digits := d.digits()
	digits = strings.Repeat("0", max(0, d.scale+1-len(digits))) + digits
	if d.Sign() < 0 {
		digits = "-" + digits
	}
	point := len(digits) - d.scale
	return digits[:point] + "." + digits[point:]
}

func (d Decimal) digits() string { return strings.TrimPrefix(d.unscaled.String(), "-") }

// align returns both numbers' digits at their larger scale.
func align(d, e Decimal) (x, y *big.Int, scale int) {
	if d.scale < e.scale {
		return new(big.Int).Mul(d.unscaled, pow10(e.scale-d.scale)), e.unscaled, e.scale
	}
	return d.unscaled, new(big.Int).Mul(e.unscaled, pow10(d.scale-e.scale)), d.scale
}

func pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func abs(n int) int { return max(n, -n) }

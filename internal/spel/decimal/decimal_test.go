package decimal

import (
	"math/big"
	"strings"
	"testing"
)

func TestRounding(t *testing.T) {
	inputs := strings.Fields("5.5 2.5 1.6 1.1 1.0 -1.0 -1.1 -1.6 -2.5 -5.5")
	for mode, want := range map[Rounding]string{
		Up: "6 3 2 2 1 -1 -2 -2 -3 -6", Down: "5 2 1 1 1 -1 -1 -1 -2 -5",
		Ceiling: "6 3 2 2 1 -1 -1 -1 -2 -5", Floor: "5 2 1 1 1 -1 -2 -2 -3 -6",
		HalfUp: "6 3 2 1 1 -1 -1 -2 -3 -6", HalfDown: "5 2 2 1 1 -1 -1 -2 -2 -5", HalfEven: "6 2 2 1 1 -1 -1 -2 -2 -6",
	} {
		var got []string
		for _, input := range inputs {
			d, _ := Parse(input)
			d, _ = d.Rescale(0, mode)
			got = append(got, d.String())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("mode %d gives %v; want %s", mode, got, want)
		}
	}
}

func FuzzArithmetic(f *testing.F) {
	f.Add("-12.50", "1E+3")
	f.Add("0.000", "1e-9")
	f.Fuzz(func(t *testing.T, a, b string) {
		x, errX := Parse(a)
		y, errY := Parse(b)
		if errX != nil || errY != nil {
			return
		}
		if again, err := Parse(x.String()); err != nil || again.Cmp(x) != 0 || again.Scale() != x.Scale() {
			t.Fatalf("%s reads back as %v, %v", x, again, err)
		}
		exact := func(d Decimal) *big.Rat {
			r, _ := new(big.Rat).SetString(d.Plain())
			return r
		}
		if exact(x.Add(y)).Cmp(new(big.Rat).Add(exact(x), exact(y))) != 0 {
			t.Fatalf("%s + %s = %s", x, y, x.Add(y))
		}
		if q, err := x.QuoExact(y); err == nil && q.Mul(y).Cmp(x) != 0 {
			t.Fatalf("%s / %s = %s", x, y, q)
		}
	})
}

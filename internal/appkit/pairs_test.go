package appkit

import (
	"slices"
	"testing"
)

func TestPairs(t *testing.T) {
	var got Pairs
	err := got.UnmarshalText([]byte(`a=1 \n b = x=='${y}'\n# note` + "\n" + `c:'\\n'\na=é`))
	if want := (Pairs{{"a", "é"}, {"b", "x=='${y}'"}, {"c", `'\n'`}}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzPairs(f *testing.F) {
	for _, seed := range []string{`a=1\nb=2`, `a=\u12`, `=x`, `a=\`, ``} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var pairs Pairs
		err := pairs.UnmarshalText([]byte(text))
		if err == nil && (len(pairs) == 0 || slices.ContainsFunc(pairs, func(p Pair) bool { return p.Name == "" || p.Value == "" })) {
			t.Errorf("accepted as %q", pairs)
		}
	})
}

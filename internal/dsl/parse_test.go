package dsl_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/dsl"
)

// These rules come from Data Flow's source; no recorded case has them.
func TestUnrecordedErrors(t *testing.T) {
	for text, want := range map[string]place{
		"":                  {Code: 112},
		":":                 {Code: 148},
		"a -- b=1":          {Code: 101, Pos: 5},
		"a --b c":           {Code: 111, Pos: 6},
		"a --b..c=1":        {Code: 111, Pos: 6},
		`a \ b`:             {Code: 114, Pos: 2},
		"| a @":             {Code: 115, Pos: 4},
		":a/#--group=g > b": {Code: 119, Pos: 4},
		"a: b: c":           {Code: 156, Pos: 3},
		"a || b | c":        {Code: 169, Pos: 7},
		":a b > c":          {Code: 111, Pos: 3},
		"a --b=😀 | é":       {Code: 115, Pos: 11},
	} {
		_, err := dsl.Parse("s", text)
		if got := throughJSON[place](t, asError(t, err)); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestValues(t *testing.T) {
	for written, want := range map[string]string{
		`"say ""yes"" now"`:  `"say ""yes"" now"`,
		` "say ""yes"" now"`: `say "yes" now`,
		`''`:                 ``,
		`''''`:               `'`,
		"'a\nb'":             "a\nb",
		`a"b c'd`:            `a"b c'd`,
	} {
		s, err := dsl.Parse("s", "a --x="+written+" | b")
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Apps[0].Options[0].Value; got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestParseLines(t *testing.T) {
	const text = "\n:in --group=a --GROUP=g\n> out:\n  x --k='é\n' --l=2\r\n"
	s, err := dsl.ParseLines("s", text)
	if err != nil {
		t.Fatal(err)
	}
	at := func(part string) int { return strings.Index(text, part) }
	want := []dsl.App{{Name: "x", Label: "out", Type: dsl.Sink, Pos: at("out"), Options: []dsl.Option{
		{Name: "k", Value: "é\n", Pos: at("--k"), ValuePos: at("'")},
		{Name: "l", Value: "2", Pos: at("--l"), ValuePos: at("2")},
	}}}
	if !reflect.DeepEqual(s.Apps, want) || s.From.Group != "g" || s.From.Pos != 1 {
		t.Errorf("got %+v from %+v, want %+v", s.Apps, s.From, want)
	}
}

func TestLengthLimit(t *testing.T) {
	longest := "a --x=" + strings.Repeat("x", dsl.MaxLength-len("a --x="))
	if _, err := dsl.Parse("s", longest); err != nil {
		t.Error(err)
	}
	if _, err := dsl.Parse("s", longest+"x"); !strings.Contains(asError(t, err).Message, "limit of 256 KiB") {
		t.Errorf("got %v", err)
	}
}

var parsers = []func(name, text string) (*dsl.Stream, error){dsl.Parse, dsl.ParseLines}

func TestPrintingKeepsValues(t *testing.T) {
	value := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a '\"|>;\\\n\t\r-=:é"))))
	options := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) dsl.Option {
		return dsl.Option{Name: rapid.StringMatching(`\w[\w-]?(\.\w)?`).Draw(t, "name"), Value: value.Draw(t, "value")}
	}), 0, 3)
	destination := rapid.Ptr(rapid.Custom(func(t *rapid.T) dsl.Destination {
		return dsl.Destination{Name: rapid.StringMatching(`[a/*#]{1,2}(\.[b*])?`).Draw(t, "name"), Options: options.Draw(t, "options")}
	}), true)
	rapid.Check(t, func(t *rapid.T) {
		s := &dsl.Stream{Name: "s", From: destination.Draw(t, "from"), To: destination.Draw(t, "to")}
		for i := range rapid.IntRange(1, 3).Draw(t, "apps") {
			name := rapid.SampledFrom([]string{"bridge", "x"}).Draw(t, "app")
			s.Apps = append(s.Apps, dsl.App{Name: name, Label: name + strings.Repeat("-", i), Options: options.Draw(t, "options")})
		}
		s.Unbound = s.From == nil && s.To == nil && len(s.Apps) > 1 && rapid.Bool().Draw(t, "unbound")
		s.Derive()
		if err := checkPrinting(s); err != nil {
			t.Fatal(err)
		}
	})
}

func checkPrinting(s *dsl.Stream) error {
	for _, parse := range parsers {
		again, err := parse(s.Name, s.String())
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(again.Wiring(), s.Wiring()) || again.String() != s.String() {
			return fmt.Errorf("%+v came back as %+v", s, again)
		}
	}
	return nil
}

func FuzzParse(f *testing.F) {
	for _, c := range recordedCases(f) {
		f.Add(c.DSL)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range parsers {
			s, err := parse("s", text)
			if err != nil {
				e := asError(t, err)
				if e.Pos < 0 || e.Pos > len(text) || throughJSON[place](t, e).Code != e.Code || text != "" && !strings.Contains(e.Error(), "^") {
					t.Fatalf("a malformed error: %#v", e)
				}
				continue
			}
			if err := checkPrinting(s); err != nil && len(s.String()) <= dsl.MaxLength {
				t.Fatal(err)
			}
		}
	})
}

package complete

import (
	"context"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/plan"
	_ "github.com/weir/weir/internal/seeded"
)

type (
	reading struct {
		Mode string `opt:"mode" also:"format" enum:"lines,csv"`
		Skip bool   `opt:"skip-empty"`
	}
	filtering struct {
		Expression string `opt:"expression"`
		Negate     bool   `opt:"negate"`
	}
	writing struct {
		Path string `opt:"path"`
	}
)

func unopened[O, A any](context.Context, *app.Env, *O) (a A, err error) { return a, nil }

var catalogue = plan.Catalogue{
	app.NewSource("file", "", unopened[reading, app.Source]),
	app.NewProcessor("filter", "", unopened[filtering, app.Processor]),
	app.NewSink("file", "", unopened[writing, app.Sink]),
	app.NewSink("log", "", unopened[struct{}, app.Sink]),
}

func TestStream(t *testing.T) {
	for typed, want := range map[string][]string{
		"":                         {"file"},
		"in: f":                    {"ile"},
		"file ":                    {"--mode=", "--skip-empty=", "| ", "> :"},
		"file --mode=":             {"lines", "csv"},
		"file --format=c":          {"sv"},
		"file --skipEmpty=t":       {"rue"},
		"file --format=csv --":     {"skip-empty="},
		"file |":                   {"file2: file", "filter", "log"},
		"file | out: fil":          {"e", "ter"},
		"file | out: file ":        {"--path="},
		"file | log ":              nil,
		"file > ":                  {":"},
		"file > :a ":               nil,
		":a":                       nil,
		":a ":                      {"--group=", "> "},
		":a --group=g ":            {"> "},
		":a > l":                   {"og"},
		":a > ":                    {"file", "filter", "log", ":"},
		"nothing --":               nil,
		"file | | ":                nil,
		":a > filter --negate=a:b": nil,

		":a > filter --expression='a | f":        nil,
		":a > filter --expression='a | log' --n": {"egate="},
	} {
		var got []string
		for _, p := range Stream(catalogue, typed) {
			got = append(got, strings.TrimPrefix(p.Text, typed))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q goes on with %q, want %q", typed, got, want)
		}
	}
}

// A definition that is built only from proposals always parses.
func TestProposalsLeadToDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", ":in > "}).Draw(t, "start")
		for range 12 {
			proposals := Stream(catalogue, text)
			if len(proposals) == 0 {
				return
			}
			if text = rapid.SampledFrom(proposals).Draw(t, "next").Text; strings.HasSuffix(text, " ") {
				continue
			} else if strings.HasSuffix(text, "=") || strings.HasSuffix(text, ":") {
				text += "x"
			}
			if _, err := dsl.Parse("s", text); err != nil {
				t.Fatal(err)
			}
			text += " "
		}
	})
}

func FuzzStream(f *testing.F) {
	f.Add(":a --group=b > x: filter --expression='a | b' | file --pa")
	f.Fuzz(func(t *testing.T, typed string) {
		for _, p := range Stream(catalogue, typed) {
			if !strings.HasPrefix(p.Text, typed) || strings.Contains(p.Text[len(typed):], probe) {
				t.Errorf("%q gave %q", typed, p.Text)
			}
		}
	})
}

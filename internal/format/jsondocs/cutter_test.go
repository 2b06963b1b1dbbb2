package jsondocs

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/cut/cuttest"
	_ "github.com/weir/weir/internal/seeded"
)

func cutter() cut.Cutter { return new(Cutter) }

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		text, want string
		rejected   []int
	}{
		{``, ``, nil},
		{`[]`, ``, nil},
		{`[1, "a,]", {"b": [2]}, [3]]`, `1 "a,]" {"b":[2]} [3]`, nil},
		{"[\n{\"a\":1},\n{\"a\":2}\n]\n[3]", `{"a":1} {"a":2} 3`, nil},
		{"[1,2]\n[3,4]\n", `[1,2] [3,4]`, nil},
		{"{\"a\":1}\r\n\r\n{\"a\":9007199254740993}", `{"a":1} {"a":9007199254740993}`, nil},
		{`{"a":1}{"a":2} 3 "x"`, `{"a":1} {"a":2} 3 "x"`, nil},
		{"{\n  \"a\": {\n    \"b\": 1\n  }\n}\n{\n\"c\":\n{}\n}", `{"a":{"b":1}} {"c":{}}`, nil},
		{"{\"a\":1}\n{\"a\":\n{\"a\":3}\n{\"a\":4}\n", `{"a":1} {"a":3} {"a":4}`, []int{2}},
		{"{\"a\":\"cut\n{\"a\":2}\n", `{"a":2}`, []int{1}},
		{"{\"a\":[1,\n{\"a\":2}\n", `{"a":2}`, []int{1}},
		{"{}\nnot json\n2024-01-05\n{}}\n{} x\n{}", `{} {}`, []int{2, 3, 4, 5}},
		{"{\n  \"a\": 1\n  \"b\": {\"c\": 2}\n}\n{}\n", `{}`, []int{1}},
		{"// note\n[\n  1,\n  oops,\n  3,\n]", `1 3`, []int{1, 4}},
		{"[1,\n23", `1`, []int{2}},
		{"{\"a\":\"caf\xe9\"}\n{}", `{}`, []int{1}},
	} {
		for _, step := range []int{1, 5, 1000} {
			got := cuttest.Run(cutter, c.text, step)
			var rejected []int
			for _, r := range got.Rejected {
				rejected = append(rejected, r.Line)
			}
			if strings.Join(got.Payloads(), " ") != c.want || !slices.Equal(rejected, c.rejected) || got.Err != nil {
				t.Errorf("%q in steps of %d: got %+v", c.text, step, got)
			}
		}
	}
}

func TestArrayCutShortIsReported(t *testing.T) {
	if got := cuttest.Run(cutter, "[1,\n2,\n", 100); len(got.Records) != 2 || got.Err == nil {
		t.Errorf("got %+v", got)
	}
}

func TestTooLarge(t *testing.T) {
	large := `{"a":"` + strings.Repeat(`],\"`, cut.MaxRecord/3) + `"}`
	for _, text := range []string{"[1,\n" + large + ",\n2]", "1\n" + large + "\n2\n"} {
		got := cuttest.Run(cutter, text, 9<<20)
		if !slices.Equal(got.Payloads(), []string{"1", "2"}) || len(got.Rejected) != 1 || got.Rejected[0].Line != 2 || !got.Lossy || got.Records[1].Line != 3 {
			t.Errorf("%.9q: got %.200v", text, got)
		}
	}
}

func TestOneLongLineOfDocuments(t *testing.T) {
	got := cuttest.Run(cutter, strings.Repeat(`{"a":[1]}`, 30000), 100000)
	parts := map[uint64]bool{}
	for _, r := range got.Records {
		parts[r.Part] = true
	}
	if len(got.Records) != 30000 || len(parts) != 30000 || got.Rejected != nil {
		t.Errorf("%d records with %d parts, %d rejected", len(got.Records), len(parts), len(got.Rejected))
	}
}

func value(t *rapid.T, depth int) any {
	text := rapid.StringOf(rapid.SampledFrom([]rune("a\"\\{}[],:\né")))
	switch kind := rapid.IntRange(0, 1+2*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return rapid.Int().Draw(t, "number")
	case 1:
		return text.Draw(t, "text")
	case 2:
		return []any{value(t, depth-1), value(t, depth-1)}
	}
	return map[string]any{text.Draw(t, "key"): value(t, depth-1)}
}

func TestEveryLayoutGivesTheSameRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want, written []string
		indent := rapid.SampledFrom([]json.Options{jsontext.Multiline(false), jsontext.WithIndent(""), jsontext.WithIndent("  ")}).Draw(t, "indent")
		for range rapid.IntRange(1, 5).Draw(t, "count") {
			document := map[string]any{"v": value(t, 3)}
			compact, _ := json.Marshal(document)
			text, _ := json.Marshal(document, indent)
			want, written = append(want, string(compact)), append(written, string(text))
		}
		for _, text := range []string{strings.Join(written, "\n"), strings.Join(written, ""), "[" + strings.Join(written, ",\r\n") + "]\n"} {
			if got := cuttest.Run(cutter, text, rapid.IntRange(1, 200).Draw(t, "step")); !slices.Equal(got.Payloads(), want) || got.Rejected != nil {
				t.Fatalf("%q: got %+v", text, got)
			}
		}
	})
}

// checkAnyText checks what holds for all input: records are JSON, and do not depend on how the text arrives.
func checkAnyText(t rapid.TB, text string, step int) {
	whole, stepped := cuttest.Run(cutter, text, len(text)+1), cuttest.Run(cutter, text, step)
	if !reflect.DeepEqual(whole, stepped) {
		t.Fatalf("whole %+v, in steps %+v", whole, stepped)
	}
	for _, r := range whole.Records {
		if !jsontext.Value(r.Text).IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("%q is not JSON", r.Text)
		}
	}
	if jsontext.Value(text).IsValid() && len(text) < 1000 && (whole.Rejected != nil || whole.Err != nil) {
		t.Fatalf("valid JSON gave %+v", whole)
	}
}

func TestAnyText(t *testing.T) {
	token := rapid.SampledFrom([]string{"\n", "{", "}", "[", "]", `"`, ",", `"a":`, "1", " ", `\`, "{}\n"})
	rapid.Check(t, func(t *rapid.T) {
		checkAnyText(t, strings.Join(rapid.SliceOfN(token, 0, 30).Draw(t, "text"), ""), rapid.IntRange(1, 9).Draw(t, "step"))
	})
}

func FuzzCutter(f *testing.F) {
	f.Add("[1,{\"a\":\"\\\"]\"}]", uint8(1))
	f.Add("{\"a\":\n{\"b\":1}\n{}\n", uint8(3))
	f.Fuzz(func(t *testing.T, text string, step uint8) { checkAnyText(t, text, int(step)+1) })
}

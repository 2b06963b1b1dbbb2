package cut_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/cut/cuttest"
)

func lines() cut.Cutter { return new(cut.Lines) }

func TestLines(t *testing.T) {
	for text, want := range map[string][]string{
		"":                         {},
		"a\nb":                     {"a", "b"},
		"a\r\nb\nc\r\n":            {"a", "b", "c"},
		"a\rb\r":                   {"a", "b"},
		"10%\r20%\ndone\n":         {"10%\r20%", "done"},
		"\na\n\n  \n\xffb \n":      {"", "a", "", "  ", "\xffb "},
		"[INFO] a\n\n":             {"[INFO] a", ""},
		"\n{\"a\":1}\n \r\n{}\n\n": {`{"a":1}`, "{}"},
		"[1]\n\n[2]":               {"[1]", "[2]"},
		"{\"cut\":\n\n{}\n":        {`{"cut":`, "{}"},
	} {
		for _, step := range []int{1, 3, 1000} {
			if got := cuttest.Run(lines, text, step).Payloads(); !slices.Equal(got, want) {
				t.Errorf("%q in steps of %d: got %q, want %q", text, step, got, want)
			}
		}
	}
}

func TestLinesAtTheLimit(t *testing.T) {
	for extra, kept := range map[int]int{0: 3, 1: 2, 2: 2, cut.MaxRecord + 9: 2} {
		got := cuttest.Run(lines, "a\n"+strings.Repeat("x", cut.MaxRecord+extra)+"\r\nb\n", 6<<20)
		last := got.Records[len(got.Records)-1]
		if len(got.Records) != kept || len(got.Rejected) != 3-kept || last != (cuttest.Record{Line: 3, Text: "b"}) {
			t.Errorf("%d over the limit: %d records, %d rejected, the last on line %d", extra, len(got.Records), len(got.Rejected), last.Line)
		}
		if kept == 2 && (got.Rejected[0].Line != 2 || !got.Lossy) {
			t.Errorf("%d over the limit: rejected line %d, lossy %v", extra, got.Rejected[0].Line, got.Lossy)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("a\r\n\nb", uint8(1))
	f.Add("\n{\"a\":1}\n\n", uint8(2))
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		whole, stepped := cuttest.Run(lines, text, len(text)+1), cuttest.Run(lines, text, int(step)+1)
		if !reflect.DeepEqual(whole, stepped) {
			t.Fatalf("whole %+v, in steps %+v", whole, stepped)
		}
	})
}

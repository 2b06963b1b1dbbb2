package shell

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		` stream  destroy	"a" `:                            {"stream", "destroy", "a"},
		`"http | filter --expression='payload == ''a'''"`:  {`http | filter --expression='payload == ''a'''`},
		`"filter --expression='payload == \"a\"' | log" x`: {`filter --expression='payload == "a"' | log`, "x"},
		`--definition='time | log' --description ""`:       {"--definition=time | log", "--description", ""},
		`--data {"a":"b"} o'clock C:\temp`:                 {"--data", `{"a":"b"}`, "o'clock", `C:\temp`},
		`"{"a":"b"}"`:                                      {`{"a":"b"}`},
		`'it\'s \" \d+ \\' "\t\n\r\f"`:                     {`it's \" \d+ \`, "\t\n\r\f"},
		`"\u00e9\ud83d\ude00" "\ud83d \u12"`:               {"é😀", `\ud83d \u12`},
	} {
		if got, err := Split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("Split(%s) = %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestSplitRefusesAnOpenQuote(t *testing.T) {
	for _, line := range []string{`é "a`, `é "a\"`, `é 'a'b`, `é --x="`} {
		if _, err := Split(line); err == nil || !strings.Contains(err.Error(), "column 3") {
			t.Errorf("Split(%s) gave %v", line, err)
		}
	}
}

func TestEscapedTextSplitsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("'\"\\ \t\nutn0-=é")))).Draw(t, "args")
		var line strings.Builder
		for _, arg := range want {
			quote := rapid.SampledFrom([]string{`'`, `"`}).Draw(t, "quote")
			line.WriteString(quote + escaped(arg, quote[0]) + quote + " ")
		}
		if got, err := Split(line.String()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("Split(%s) = %q, %v", &line, got, err)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add(`stream create a --definition="time | log --x='\"\u00e9' \d" 'b`)
	f.Add(`--!=`)
	f.Fuzz(func(t *testing.T, line string) {
		words := scan(line)
		for _, w := range words {
			again := scan(line[w.start:w.end])
			if len(again) != 1 || again[0].text != w.text {
				t.Errorf("%q alone gives %v, and not %q", line[w.start:w.end], again, w.text)
			}
		}
		// Completion keeps what was typed, and adds only what was proposed.
		var want string
		completed, _ := Completer(func(args []string) []Choice {
			want = args[len(args)-1] + `x "y`
			return []Choice{{Text: want}}
		}).complete(line)
		if args, err := Split(completed); completed != line && (err != nil || !strings.HasSuffix(args[len(args)-1], want)) {
			t.Errorf("%q was completed to %q, which gives %q, %v", line, completed, args, err)
		}
	})
}

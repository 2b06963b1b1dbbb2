package dsl_test

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/weir/weir/internal/dsl"
)

func TestHintsGiveTheCure(t *testing.T) {
	for text, cure := range map[string]string{
		"a | f --e=payload.length()>=8 | b":        "--e='payload.length()>=8'",
		"a | f --e=payload.n > 5 --x=1 | b":        "--e='payload.n > 5'",
		"a | f --e=payload.a||payload.b | b":       "--e='payload.a||payload.b'",
		"a | f --e=x || y | out: b":                "--e='x || y'",
		"a --e=p.a||p.b | b":                       "--e='p.a||p.b'",
		"a | f --e=p.a == 'x | y' > :out":          `--e="p.a == 'x | y'"`,
		"a | f --e='[' + payload | b":              `--e="'[' + payload"`,
		"a | jq --q=.a|.b | b":                     "--q='.a|.b'",
		"jdbc --db.url=jdbc:x://h;name=shop | log": "--db.url='jdbc:x://h;name=shop'",
		"a | file --path=My Documents/x.txt":       "--path='My Documents/x.txt'",
		"a | f --e=o'clock | log":                  `--e="o'clock"`,
		"a --p=o'brien | f | b --p=d'arc":          `--p="o'brien"`,
		"a --p=é' --q=users' | b":                  `--p="é'"`,
		`a --p=o'x | f --e="it's" | b`:             `--p="o'x"`,
		`a --p=5" | f | b --p=3"`:                  `--p='5"'`,
		"a --p='x | f | b --q='y":                  "close it",
		"a | f --e='open | log":                    "end the value with '",
		"file | file":                              "`out: file`",
		"a | f | f | f2 | b":                       "`f3: f`",
		"file --tail | log":                        "--tail=true",
		"file --tail --path=x | log":               "--tail=true",
		"a | log --verbose":                        "--verbose=true",
		"file --path /in/x.txt | log":              "--path=/in/x.txt",
		"a --x= | b":                               "--x=''",
		"time |":                                   "`| log`",
		"time --x=1 >":                             "`> :name`",
		"time > out":                               "`> :out`",
		"time # ticks\n| log":                      "comments",
		"time log":                                 `joined with "|"`,
		"time | :out":                              "`time > :out`",
		"a -x=1 | b":                               "two dashes",
		"a —x=1 | b":                               "two plain dashes",
		"a\u00a0| b":                               "invisible",
		"a --x=‘b c’ | d":                          "plain quotes",
		"${source} | b":                            "inside an option's value",
	} {
		_, err := dsl.ParseLines("s", text)
		if hint := asError(t, err).Hint; !strings.Contains(hint, cure) {
			t.Errorf("%s: got hint %q, want one with %s", text, hint, cure)
		}
	}
}

func TestNoQuotingHintForAnotherMistake(t *testing.T) {
	for _, text := range []string{"a --x=1 | b c", "a --x=1 --y | b", "a --x=1 |", "a --x=1 > :b c", "a --x=1 | a"} {
		_, err := dsl.ParseLines("s", text)
		if hint := asError(t, err).Hint; strings.Contains(hint, "quote it") {
			t.Errorf("%s: got hint %q", text, hint)
		}
	}
}

func TestCaret(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for _, c := range []struct {
		before, after, line string
		column              int
	}{
		{"a | ", "b", "a | b", 4},
		{"a |", "", "a |", 3},
		{"世界 e\u0301 👩‍💻 ", "b", "世界 e\u0301 👩‍💻 b", 10},
		{"\ta\t", "b", " a b", 3},
		{"one\r\n  ", "two\r\nthree", "  two", 2},
		{"\x1b[2J", "b", "\uFFFD[2Jb", 4},
		{long, "b" + long, "..." + long[:48] + "b" + long[:23] + "...", 51},
		{long, "b", "..." + long[:71] + "b", 74},
	} {
		s := dsl.Stream{Text: c.before + c.after}
		want := "wrong 1\n  " + c.line + "\n  " + strings.Repeat(" ", c.column) + "^"
		if got := s.Errorf(len(c.before), "wrong %d", 1).Error(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestErrorJSON(t *testing.T) {
	got, err := json.Marshal(&dsl.Error{Code: 100, Pos: len("é😀"), Text: "é😀x", Message: "m", Hint: "h"})
	if want := `{"code":100,"pos":3,"message":"m","hint":"h"}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestQuotedTextMayMentionAppsAndOptions(t *testing.T) {
	for _, value := range []string{
		`'a | b --c=d'`, `'run --x='+payload`, `payload+' | b --c='+payload`, `payload.concat('a --x="b"')`,
		`"o'brien | b --p=d'arc"`, `'a --x=''b''c'`, `rock'n'roll`, `x'a | b'`,
	} {
		if s, err := dsl.ParseLines("s", "a --e="+value+" | log"); err != nil || len(s.Apps) != 2 {
			t.Errorf("%s: got %v, %v", value, s, err)
		}
	}
}

package parse

import (
	stdcsv "encoding/csv"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	_ "github.com/weir/weir/internal/seeded"
)

func processor(t testing.TB, options ...string) app.Processor {
	return apptest.Open[app.Processor](t, declaration, apptest.Env(t), options...)
}

// outcome returns the results, and then the cause of each rejection.
func outcome(t testing.TB, p app.Processor, in *app.Batch) []string {
	records, err := apptest.Process(t.Context(), p, in)
	if err != nil {
		t.Fatal(err)
	}
	results := apptest.Payloads(records)
	for _, rejection := range in.Rejected {
		results = append(results, "rejected: "+rejection.Cause.Error())
	}
	return results
}

// checkLines takes lines, each with a part of its one outcome.
func checkLines(t *testing.T, p app.Processor, cases map[string]string) {
	t.Helper()
	for line, want := range cases {
		if got := outcome(t, p, apptest.Batch(line)); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s\n gave %s\n want %s", line, got, want)
		}
	}
}

const (
	accessHead = `10.0.0.1 - frank [10/Oct/2000:13:55:36 -0700] `
	accessLine = accessHead + `"GET /a.gif?x=1 HTTP/1.0" 200 2326 "http://example.com/" "Mozilla/4.08 [en] (Win98; I)"`
	logfmtLine = `ts=2026-01-02T03:04:05Z level=info msg="request done" path=/a?b=c status=200`
)

func TestApache(t *testing.T) {
	const whole = `{"remoteHost":"10.0.0.1","remoteLogname":"-","user":"frank","time":"10/Oct/2000:13:55:36 -0700",` +
		`"method":"GET","uri":"/a.gif?x=1","proto":"HTTP/1.0","status":200,"bytes":2326,` +
		`"referer":"http://example.com/","userAgent":"Mozilla/4.08 [en] (Win98; I)"}`
	checkLines(t, processor(t, "format=apache"), map[string]string{
		accessLine:                                                  whole,
		accessLine + "\r\n":                                         whole,
		accessLine + ` "extra" 0.5`:                                 whole,
		accessHead + `"GET / HTTP/1.1" 304 -`:                       `"status":304,"bytes":0,"referer":null,"userAgent":null}`,
		accessHead + `"GET / HTTP/1.1" 200 007 0.25`:                `"bytes":7,"referer":null`,
		accessHead + `"-" 408 0 "-" ""`:                             `"method":null,"uri":"-","proto":null,"status":408,"bytes":0,"referer":"-","userAgent":""}`,
		accessHead + `"GET /a b HTTP/1.1" 400 1`:                    `"uri":"/a b","proto":"HTTP/1.1"`,
		accessHead + `"GET /" 200 1`:                                `"method":"GET","uri":"/","proto":null`,
		accessHead + `"\x16\x03 \xfc" 400 1`:                        `"method":null,"uri":"\\x16\\x03 \\xfc"`,
		accessHead + `"GET /\" HTTP/1.1" 200 1 "\\" "\x22\xc3\xa9"`: `"uri":"/\"","proto":"HTTP/1.1","status":200,"bytes":1,"referer":"\\","userAgent":"\"é"}`,
		`::1 - a [b] c [t] "GET / HTTP/2.0" 200 1`:                  `"user":"a [b] c","time":"t"`,
		accessHead + `"GET / HTTP/1.1" OK 1`:                        `column 64: expected a status of three digits, but found "OK 1"`,
		accessHead + `"GET / HTTP/1.1" 200`:                         `expected the size in bytes, or -, but the line ends`,
		accessLine[:len(accessLine)-1]:                              `expected the user agent in quotes`,
		`some other text`:                                           `expected the user, the time in brackets`,
		accessLine + "\xe9":                                         `not UTF-8`,
	})
}

func TestLogfmt(t *testing.T) {
	checkLines(t, processor(t, "format=logfmt"), map[string]string{
		logfmtLine:                            `{"ts":"2026-01-02T03:04:05Z","level":"info","msg":"request done","path":"/a?b=c","status":"200"}`,
		"\ufeff a= \tflag b=\"\" ":            `{"a":"","flag":true,"b":""}`,
		`a=1 b=2 a=3`:                         `{"a":"3","b":"2"}`,
		`a="\"\n\ud83d\ude00" b="\x1b"`:       `{"a":"\"\n😀","b":"\u001b"}`,
		`path="C:\dir" zip=007`:               `{"path":"C:\\dir","zip":"007"}`,
		strings.Repeat("a=1 b=2 ", 40) + "a=": `{"a":"","b":"2"}`,
		`just some words`:                     `expected key=value`,
		`é=1 b="open`:                         `column 7: expected a value with a closing quote`,
		`a="x"y`:                              `expected a space after the closing quote`,
		`{"a":"b=c"}`:                         `expected a key`,
	})
}

func TestRegex(t *testing.T) {
	checkLines(t, processor(t, `pattern=^(?<level>[A-Z]+)(?: (\d+)ms)?(?: #(?P<id>\d+)| @(?<id>\w+))?:(?<message>.*)$`), map[string]string{
		`WARN 5ms #12:a "b"`: `{"level":"WARN","id":"12","message":"a \"b\""}`,
		`WARN @x:`:           `{"level":"WARN","id":"x","message":""}`,
		`INFO:x`:             `{"level":"INFO","id":null,"message":"x"}`,
		`nothing`:            `expected a line that matches the pattern ^(?<level>`,
	})
}

func TestCSVWithColumns(t *testing.T) {
	checkLines(t, processor(t, "format=csv", "columns=a,b", "delimiter=tab"), map[string]string{
		"007\t\"x\t\"\"y\"\"\"": `{"a":"007","b":"x\t\"y\""}`,
		"1\t2\t3":               `the row has 3 fields but the table has 2 columns`,
		"1":                     `has 1 fields`,
		"1\t\"open":             `not closed`,
	})
}

func TestCSVHeaderBelongsToItsOriginAndSurvivesARestart(t *testing.T) {
	env, other := apptest.Env(t), &app.Origin{Key: "other"}
	in := apptest.Batch("", "\ufeff\"id\",name\r", "x;x", "1,Ann", "a;b")
	in.Records[2].Origin, in.Records[4].Origin = other, other
	got := outcome(t, apptest.Open[app.Processor](t, declaration, env, "format=csv"), in)

	in = apptest.Batch("2,Bob", "id,name", "3,Cy")
	in.Records[0].Line = 9
	got = append(got, outcome(t, apptest.Open[app.Processor](t, declaration, env, "format=csv"), in)...)
	if want := []string{`{"id":"1","name":"Ann"}`, `{"x":"a","x_2":"b"}`, `{"id":"2","name":"Bob"}`, `{"id":"3","name":"Cy"}`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNoRowStandsInForABadHeader(t *testing.T) {
	for _, header := range []string{`a,"b`, "a,b\n1,2"} {
		in := apptest.Batch(header, "1,2", "3,4")
		if got := outcome(t, processor(t, "format=csv"), in); len(got) != 3 || len(in.Rejected) != 3 {
			t.Errorf("%q gave %q", header, got)
		}
	}
}

func TestRefusedOptions(t *testing.T) {
	for options, want := range map[string]string{
		"":                           "give --format",
		"format=regex":               "needs --pattern",
		"pattern=(a)":                "no named group",
		"format=csv pattern=(?<a>.)": "does not go with",
		"format=apache delimiter=;":  "does not go with",
		"format=csv delimiter=ab":    "one ASCII character",
		"format=csv columns=a,b,a":   `"a" twice`,
	} {
		_, err := apptest.TryOpen[app.Processor](t, declaration, apptest.Env(t), strings.Fields(options)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", options, err, want)
		}
	}
}

func TestWrittenValuesComeBack(t *testing.T) {
	parsers := map[string]app.Processor{
		"csv": processor(t, "format=csv", "columns=referer,userAgent"), "logfmt": processor(t, "format=logfmt"), "apache": processor(t, "format=apache"),
	}
	rapid.Check(t, func(rt *rapid.T) {
		// A byte-order mark that starts a line is not data.
		a, b := strings.TrimLeft(rapid.String().Draw(rt, "a"), "\ufeff"), rapid.String().Draw(rt, "b")
		want := map[string]any{"referer": a, "userAgent": b}
		var row strings.Builder
		if err := stdcsv.NewWriter(&row).WriteAll([][]string{{a, b}}); err != nil {
			rt.Fatal(err)
		}
		for format, line := range map[string]string{
			"csv":    row.String(),
			"logfmt": fmt.Sprintf("referer=%q userAgent=%q", a, b),
			"apache": accessHead + `"GET / HTTP/1.1" 200 1 ` + strconv.Quote(a) + " " + strconv.Quote(b),
		} {
			if format == "csv" && strings.Trim(a+b, " \t") == "" {
				continue // an empty row is no record
			}
			var got map[string]any
			result := outcome(t, parsers[format], apptest.Batch(line))[0]
			err := json.Unmarshal([]byte(result), &got)
			maps.DeleteFunc(got, func(key string, _ any) bool { return want[key] == nil })
			if err != nil || !maps.Equal(got, want) {
				rt.Fatalf("%s: %q gave %s", format, line, result)
			}
		}
	})
}

// FuzzLines checks that a line gives an object with distinct keys or a reasoned rejection, never a panic.
func FuzzLines(f *testing.F) {
	for _, seed := range []string{accessLine, logfmtLine, accessHead + `"\x16\"" 400 -`, `a="\\" a`, `"a""",b`, "\ufeff"} {
		f.Add(seed)
	}
	parsers := []app.Processor{processor(f, "format=apache"), processor(f, "format=logfmt"), processor(f, "format=csv", "columns=a,b")}
	f.Fuzz(func(t *testing.T, line string) {
		for _, p := range parsers {
			for _, result := range outcome(t, p, apptest.Batch(line)) {
				cause, rejected := strings.CutPrefix(result, "rejected: ")
				if rejected && strings.HasPrefix(cause, "panic") || !rejected && json.Unmarshal([]byte(result), new(map[string]any)) != nil {
					t.Errorf("%q gave %s", line, result)
				}
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for options, line := range map[string]string{
		"format=apache": accessLine, "format=logfmt": logfmtLine, "format=csv columns=a,b,c,d": `1001,"Smith, Ann",2026-01-02,19.99`,
		`pattern=^ts=(?<ts>\S+).level=(?<level>\w+).(?<rest>.*)`: logfmtLine,
	} {
		b.Run(options, func(b *testing.B) {
			p, in := processor(b, strings.Fields(options)...), apptest.Batch(slices.Repeat([]string{line}, 1000)...)
			out := &app.Emitter{Outputs: make([][]app.Record, 1)}
			b.ReportAllocs()
			b.SetBytes(int64(1000 * len(line)))
			for b.Loop() {
				out.Reset()
				if err := p.Process(b.Context(), in, out); err != nil || len(in.Rejected) > 0 {
					b.Fatal(err, in.Rejected)
				}
			}
		})
	}
}

func TestCSVTakesNoTitleForItsHeader(t *testing.T) {
	for _, c := range []struct {
		lines, options, want []string
		rejected             int
	}{
		{lines: []string{"Sales report", "id,name", "1,Ann"}, rejected: 2},
		{lines: []string{"Sales report;;", "id;name;city", "1;Ann;"}, rejected: 2},
		{lines: []string{"name", "Ann", `"Doe, J"`}, want: []string{`{"name":"Ann"}`, `{"name":"Doe, J"}`}},
		{lines: []string{"name", "Doe, J"}, options: []string{"delimiter=tab"}, want: []string{`{"name":"Doe, J"}`}},
		{lines: []string{"a,b", ",", "1,"}, want: []string{`{"a":"1","b":""}`}},
	} {
		in := apptest.Batch(c.lines...)
		out, err := apptest.Process(t.Context(), processor(t, append(c.options, "format=csv")...), in)
		if got := apptest.Payloads(out); err != nil || !slices.Equal(got, c.want) || len(in.Rejected) != c.rejected {
			t.Errorf("%q: got %q, the rejections %v and %v", c.lines, got, in.Rejected, err)
		}
	}
}

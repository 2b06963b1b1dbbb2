package process

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"uuid"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/appkit"
	_ "github.com/weir/weir/internal/seeded"
)

func open(t testing.TB, d *app.Declaration, options ...string) app.Processor {
	t.Helper()
	return apptest.Open[app.Processor](t, d, apptest.Env(t), options...)
}

func process(t testing.TB, p app.Processor, in *app.Batch) []app.Record {
	records, err := apptest.Process(t.Context(), p, in)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// batchWith returns records that share headers, given as names and values in turn.
func batchWith(payloads []string, headers ...string) *app.Batch {
	b := apptest.Batch(payloads...)
	var shared *app.Headers
	for pair := range slices.Chunk(headers, 2) {
		shared = shared.With(pair[0], pair[1])
	}
	for i := range b.Records {
		b.Records[i].Headers = shared
	}
	return b
}

func headersOf(r app.Record) string {
	var all []string
	for name, value := range r.Headers.All() {
		all = append(all, fmt.Sprintf("%s=%#v", name, value))
	}
	return strings.Join(all, " ")
}

func TestPayloads(t *testing.T) {
	for _, c := range []struct {
		app           *app.Declaration
		option, input string
		want          []string
	}{
		{bridge, "", "a", []string{"a"}},
		{filter, "", "a", []string{"a"}},
		{filter, "filter.function.expression=payload.n > 1", `{"n": 2}`, []string{`{"n": 2}`}},
		{filter, "expression=payload.n == 9007199254740992L", `{"n": 9007199254740993}`, nil},
		{transform, "", "a", []string{"a"}},
		{transform, "spel.function.expression=payload.toUpperCase()", "a", []string{"A"}},
		{transform, "expression={b: payload.n, a: {'x'}}", `{"n": 9007199254740993}`, []string{`{"b":9007199254740993,"a":["x"]}`}},
		{splitter, "", "a,b", []string{"a,b"}},
		{splitter, `delimiters=,→\n`, ",an→b\n\nc,", []string{"an", "b", "c"}},
		{splitter, "expression=payload.split(',')", "a,b", []string{"a", "b"}},
		{splitter, "expression=payload.items", `{"items":[{"a":1},"b",[2]]}`, []string{`{"a":1}`, "b", "[2]"}},
		{splitter, "expression=#jsonPath(payload,'$.items')", `{"items":[1,2]}`, []string{"1", "2"}},
		{splitter, "expression=payload.items", `{"items":{"a":1}}`, []string{`{"a":1}`}},
		{splitter, "expression=payload.items ?: {}", `{}`, nil},
		{splitter, "expression=payload.items.?[#this != null]", `{"items":[null,1]}`, []string{"1"}},
		{jq, "expression=.[] | .a", `[{"a":"x"}, {}, {"a":{"z":1, "b":2}}]`, []string{`"x"`, "null", `{"z":1,"b":2}`}},
		{jq, "expression=.[];raw-output=true", `["x\n", ["y"]]`, []string{"x\n", `["y"]`}},
		{jq, "expression={line: .};raw-input=true", `a "b"`, []string{`{"line":"a \"b\""}`}},
	} {
		in := apptest.Batch(c.input)
		got := apptest.Payloads(process(t, open(t, c.app, optionsOf(c.option)...), in))
		if !slices.Equal(got, c.want) || len(in.Rejected) > 0 {
			t.Errorf("%s %s gave %q and rejected %v; want %q", c.app.Name, c.option, got, in.Rejected, c.want)
		}
	}
}

func optionsOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ';' })
}

func TestABadRecordGivesNoResults(t *testing.T) {
	half := strings.Repeat("x", app.MaxRecord/2+1)
	for _, c := range []struct {
		app                 *app.Declaration
		option, input, want string
	}{
		{filter, "expression=payload.n", `{"n": 1}`, "true or false"},
		{transform, "expression=payload.missing", `{}`, "gave null"},
		{transform, "expression={payload, payload}", half, "16 MiB"},
		{splitter, "expression=payload.missing", `{}`, "gave null"},
		{splitter, "expression=payload.items", `{"items":[1,null]}`, "element 2 is null"},
		{splitter, "delimiters=,", strings.Repeat("a,", maxResults+1), "more than the limit"},
		{headerEnricher, "headers=h=payload.a", `not JSON`, "header h"},
		{jq, "expression=.", `{"a":`, "not JSON"},
		{jq, `expression=1, error("no")`, `1`, "no"},
		{jq, "expression=repeat(.)", `"` + half + `"`, "add up to"},
	} {
		in := apptest.Batch(c.input)
		got := process(t, open(t, c.app, c.option), in)
		if len(got) > 0 || len(in.Rejected) != 1 {
			t.Errorf("%s %s gave %d results and %d rejections", c.app.Name, c.option, len(got), len(in.Rejected))
		} else if cause := in.Rejected[0].Cause.Error(); !strings.Contains(cause, c.want) {
			t.Errorf("%s %s gave the cause %.200s; want %s", c.app.Name, c.option, cause, c.want)
		}
	}
}

func TestContentTypeFollowsTheResult(t *testing.T) {
	for _, c := range []struct{ from, expression, want string }{
		{appkit.Binary, "new String(payload)", appkit.Text},
		{"image/png", "payload", "image/png"},
		{"text/csv", "payload.trim()", "text/csv"},
		{appkit.Text, "payload.getBytes()", appkit.Binary},
		{appkit.Text, "{a: payload}", appkit.JSON},
		{appkit.Text, "payload.length()", appkit.JSON},
		{appkit.JSON, "payload.a", appkit.Text},
		{appkit.JSON, `'{"b":"' + payload.a + '"}'`, appkit.JSON},
	} {
		got := process(t, open(t, transform, "expression="+c.expression), batchWith([]string{`{"a":"x"}`}, app.ContentType, c.from))
		if kind, _ := got[0].Headers.Get(app.ContentType); kind != c.want {
			t.Errorf("%s on %s gave %v; want %s", c.expression, c.from, kind, c.want)
		}
	}
}

func TestSplitterNumbersItsChildren(t *testing.T) {
	in := apptest.Batch("a b,c d", "e")
	children := process(t, open(t, splitter, "delimiters=,"), in)
	want := fmt.Sprintf(`correlationId=%q sequenceSize=2 sequenceNumber=2`, in.Records[0].ID())
	if got := headersOf(children[1]); got != want {
		t.Errorf("got %s; want %s", got, want)
	}
	ids := map[uuid.UUID]bool{}
	for _, r := range process(t, open(t, splitter, "delimiters= "), &app.Batch{Records: children}) {
		ids[r.ID()] = true
	}
	if len(ids) != 5 {
		t.Errorf("5 grandchildren have %d ids", len(ids))
	}
	if plain := process(t, open(t, splitter, "delimiters=,", "apply-sequence=false"), in); plain[0].Headers != nil {
		t.Errorf("got %s", headersOf(plain[0]))
	}
}

func TestHeaders(t *testing.T) {
	const rules = `headers=a='new' \n n=payload.n\nnone=payload.none\nold=headers.a + '\\n'`
	for _, c := range []struct {
		app           *app.Declaration
		options, want string
	}{
		{headerEnricher, rules, `a="1" x/b="2" c="3" n=7 old="1\\n"`},
		{headerEnricher, rules + ";overwrite=true", `x/b="2" c="3" a="new" n=7 old="1\\n"`},
		{headerFilter, "remove=x*, A", `a="1" c="3"`},
		{headerFilter, "header.filter.delete-all=true", ``},
	} {
		in := batchWith([]string{`{"n":7}`}, "a", "1", "x/b", "2", "c", "3")
		if got := headersOf(process(t, open(t, c.app, optionsOf(c.options)...), in)[0]); got != c.want {
			t.Errorf("%s gave %s; want %s", c.options, got, c.want)
		}
	}
}

func TestWildcardsMatchAsARegularExpressionWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := rapid.StringMatching(`[ab*]{0,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,6}`).Draw(t, "name")
		if want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(name); matchesWildcard(pattern, name) != want {
			t.Fatalf("want %v", want)
		}
	})
}

func TestRefusedOptions(t *testing.T) {
	for _, c := range []struct {
		app           *app.Declaration
		options, want string
	}{
		{splitter, "expression=payload;delimiters=,", "not both"},
		{splitter, "splitter.file-markers=true", "file --mode=lines"},
		{headerEnricher, "headers=id='x'", "cannot be set"},
		{headerEnricher, "headers=lonely", "has no value"},
		{headerEnricher, "headers=a=1 +", "header a"},
		{jq, "expression=.a |", "jq program"},
	} {
		_, err := apptest.TryOpen[app.Processor](t, c.app, apptest.Env(t), optionsOf(c.options)...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v; want %s", c.options, err, c.want)
		}
	}
}

const batchSize = 1000

// A workload is an app at work on batches of JSON lines.
type workload struct {
	app    *app.Declaration
	option string
}

var allocationFree = []workload{
	{filter, "expression=payload.status >= 400"},
	{transform, "expression={user: payload.user.name.toUpperCase(), status: payload.status}"},
	{transform, "expression=payload.status > 400 ? payload.user : payload.status"},
	{headerEnricher, `headers=region='eu'\nfailed=payload.status >= 400`},
	{headerFilter, "remove=file_*"},
}

// start returns a function that processes one batch.
func (w workload) start(t testing.TB) func() {
	var payloads []string
	for n := range batchSize {
		payloads = append(payloads, fmt.Sprintf(`{"id":%d,"user":{"name":"ann"},"status":%d,"tags":["a","b"]}`, n, 200+n%2*300))
	}
	p, records := open(t, w.app, w.option), batchWith(payloads, "file_name", "a", app.ContentType, appkit.Text).Records
	in, out := new(app.Batch), &app.Emitter{Outputs: make([][]app.Record, 1)}
	return func() {
		in.Reset()
		out.Reset()
		in.Records = append(in.Records, records...)
		if err := p.Process(t.Context(), in, out); err != nil || len(in.Rejected) > 0 || len(out.Outputs[0]) == 0 {
			t.Fatal(err, in.Rejected)
		}
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	for _, w := range allocationFree {
		if n := testing.AllocsPerRun(5, w.start(t)); n > batchSize/50 {
			t.Errorf("%s %s allocates %v times for %d records", w.app.Name, w.option, n, batchSize)
		}
	}
}

func BenchmarkBatch(b *testing.B) {
	for _, w := range append(allocationFree, workload{splitter, "expression=payload.tags"}, workload{jq, "expression={id, user: .user.name}"}) {
		b.Run(w.app.Name, func(b *testing.B) {
			b.ReportAllocs()
			for batch := w.start(b); b.Loop(); {
				batch()
			}
		})
	}
}

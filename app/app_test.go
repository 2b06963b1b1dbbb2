package app_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	_ "github.com/weir/weir/internal/seeded"
)

type shared struct {
	Password app.Secret `opt:"password"`
}

type options struct {
	shared
	Path    string         `opt:"path,required,identity" doc:"File to read."`
	Mode    string         `opt:"mode,identity" enum:"lines,json-array" default:"lines"`
	Poll    time.Duration  `opt:"poll-time" also:"delay" default:"1s"`
	Size    app.Size       `opt:"size"`
	Count   *int           `opt:"count"`
	Columns []string       `opt:"columns"`
	Strict  bool           `opt:"strict"`
	Pattern *regexp.Regexp `opt:"pattern"`
	Key     *app.Expr      `opt:"key"`
}

func (o *options) Validate(*app.Scope) error {
	if o.Strict && o.Count == nil {
		return app.Invalidf("strict", "--strict needs --count")
	}
	return nil
}

func (*options) Read(context.Context, *app.Batch) error { return nil }

var demo = app.NewSource("demo", "", func(_ context.Context, _ *app.Env, o *options) (app.Source, error) { return o, nil },
	app.Prefix("demo.supplier"), app.Ignores("nio"), app.Refuses("use a filter", "script"))

func TestOptionsBindLoosely(t *testing.T) {
	o := apptest.Open[*options](t, demo, apptest.Env(t), "path=a", "demo.supplier.path=b", "MODE=JSON_ARRAY", "demo.supplier.pollTime=250",
		"size=2KiB", "count=0", "columns=a, b", "strict=TRUE", "pattern=a+", "key=payload", "password=hush", "nio=true", "logging.level.root=off")
	got := fmt.Sprintln(o.Path, o.Mode, o.Poll, int64(o.Size), *o.Count, o.Columns, o.Strict, o.Pattern, o.Key, o.Password, string(o.Password))
	if want := "b json-array 250ms 2048 0 [a b] true a+ payload ****** hush\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if o = apptest.Open[*options](t, demo, apptest.Env(t), "path=a"); o.Mode != "lines" || o.Poll != time.Second || o.Count != nil {
		t.Errorf("the defaults are %+v", o)
	}
}

func TestWrongOptionsAreRefused(t *testing.T) {
	for setting, want := range map[string]string{
		"pth=a":        `no option "pth"; did you mean "path"?`,
		"other.path=a": `no option "other.path"`,
		"path=":        "needs --path: File to read.",
		"mode=xml":     "one of lines, json-array",
		"delay=soon":   "--delay: want a duration",
		"size=1,5MB":   "want a size",
		"count=-1":     "whole number",
		"strict=maybe": "true or false",
		"strict=true":  "--strict needs --count",
		"pattern=(":    "missing closing )",
		"key=1 +":      "--key: ",
		"script=x":     "does not support --script: use a filter",
	} {
		_, err := apptest.TryOpen[app.Source](t, demo, apptest.Env(t), "path=a", setting)
		name, _, _ := strings.Cut(setting, "=")
		if invalid, ok := errors.AsType[*app.Invalid](err); !ok || invalid.Option != name || !strings.Contains(err.Error(), want) {
			t.Errorf("--%s gave %#v: %[2]v; want %q", setting, err, want)
		}
	}
}

func TestFingerprintFollowsIdentityAlone(t *testing.T) {
	fingerprint := func(name, value string) string {
		bound, err := demo.Bind([]app.Setting{{"path", "a"}, {name, value}}, app.NewScope())
		if err != nil {
			t.Fatal(err)
		}
		return bound.Fingerprint
	}
	base := fingerprint("size", "1")
	if base != fingerprint("size", "2") || base != fingerprint("mode", "lines") || base == fingerprint("path", "b") {
		t.Error("the fingerprint follows the wrong options")
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "5000": 5 * time.Second, "1h30m": 90 * time.Minute, "7d": 168 * time.Hour, "PT1.5S": 1500 * time.Millisecond, "P2D": 48 * time.Hour,
		"": -1, "-1s": -1, "5 s": -1, "d": -1, "999999d": -1,
	} {
		if got, err := app.ParseDuration(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestHeadersExtendWithoutChanging(t *testing.T) {
	var none *app.Headers
	binary := none.With("a", int64(1)).With(app.ContentType, "image/png").With("b", "x")
	text := binary.With("a", int64(2)).With(app.ContentType, "Application/JSON")
	if got := fmt.Sprint(maps.Collect(binary.All()), maps.Collect(text.All())); got != "map[a:1 b:x contentType:image/png] map[a:2 b:x contentType:Application/JSON]" {
		t.Error(got)
	}
	if !none.Textual() || binary.Textual() || !text.Textual() {
		t.Error("the text rule is not followed")
	}
}

func TestIDsRepeatAndDiffer(t *testing.T) {
	r := app.Record{Origin: &app.Origin{Key: "k"}, Line: 1}
	again := app.Record{Origin: &app.Origin{Key: "k", Time: time.Now()}, Line: 1, Payload: []byte("changed")}
	if r.ID() != again.ID() {
		t.Error("a record that is read again has another id")
	}
	seen := map[any]bool{}
	for _, other := range []app.Record{r, {Origin: r.Origin, Line: 2}, {Origin: &app.Origin{Key: "l"}, Line: 1},
		r.Child(0, nil), r.Child(1, nil), r.Child(0, nil).Child(0, nil), r.Child(0, nil).Child(1, nil), r.Child(1, nil).Child(0, nil)} {
		if seen[other.ID()] {
			t.Errorf("%+v repeats an id", other)
		}
		seen[other.ID()] = true
	}
}

func TestArenaPayloadsNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var arena app.Arena
		defer arena.Reset()
		var kept [][]byte
		sizes := rapid.SliceOfN(rapid.IntRange(0, app.BatchBytes+10), 1, 20).Draw(t, "sizes")
		for i, size := range sizes {
			if content := bytes.Repeat([]byte{byte(i)}, size); rapid.Bool().Draw(t, "copy") {
				kept = append(kept, arena.Copy(content))
			} else {
				kept = append(kept, arena.Keep(append(arena.Buffer(), content...)))
			}
		}
		for i, payload := range kept {
			if bytes.Count(payload, []byte{byte(i)}) != sizes[i] || cap(payload) > len(payload) {
				t.Fatalf("payload %d was overwritten, or can grow into the next", i)
			}
		}
	})
}

package source

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

func newStdinRun(t *testing.T, in io.Reader, options ...string) *run {
	r := newRun(t, options...)
	r.declaration, r.env.Stdin = Stdin, in
	return r
}

func TestStdinModes(t *testing.T) {
	for mode, want := range map[string][]string{
		"lines": {"[1,", "2]"},
		"json":  {"1", "2"},
	} {
		for _, encode := range encodings {
			newStdinRun(t, strings.NewReader(encode("[1,\n2]")), "mode="+mode).wantAll(want...)
		}
	}
	newStdinRun(t, strings.NewReader("a\n\xff"), "mode=contents").wantAll("a\n\xff")
	newStdinRun(t, strings.NewReader("")).wantAll()
	text := manyRows("%d %s\n")
	newStdinRun(t, strings.NewReader(text)).wantAll(strings.Split(strings.TrimSuffix(text, "\n"), "\n")...)
}

func TestStdinHandsOverWhatIsWaiting(t *testing.T) {
	for mode, c := range map[string]struct{ text, want string }{
		"lines": {"a\nunfinished", "a"},
		"csv":   {"a,b\n1,2\n3", `{"a":"1","b":"2"}`},
		"json":  {"{\"a\": 1}\n{", `{"a":1}`},
	} {
		in, out := io.Pipe()
		defer out.Close()
		go func() { _, _ = io.WriteString(out, c.text) }()
		r := newStdinRun(t, in, "mode="+mode)
		r.open()
		r.wantNext(c.want)
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		if _, err := apptest.Read(ctx, r.source); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: after the stop, got %v", mode, err)
		}
	}
}

func TestStdinReadsTheFileThatIsRedirectedToIt(t *testing.T) {
	r := newStdinRun(t, nil)
	r.write("in", "a")
	r.write("other", "a")
	r.must(os.Link("in", "same"))
	for _, c := range []struct {
		stdin, location string
		want            bool
	}{{"in", "in", true}, {"in", "same", true}, {"in", "other", false}, {"in", "missing", false}, {os.DevNull, os.DevNull, false}} {
		in, err := os.Open(c.stdin)
		r.must(err)
		defer in.Close()
		r.env.Stdin = in
		if r.open(); r.source.(app.FileReader).Reads(c.location) != c.want {
			t.Errorf("with %s as the input, Reads(%q) is not %v", c.stdin, c.location, c.want)
		}
	}
}

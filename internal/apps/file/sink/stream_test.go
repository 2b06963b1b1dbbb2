package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

func TestStandardOutput(t *testing.T) {
	for _, c := range []struct {
		app           *app.Declaration
		options, want string
	}{
		{Stdout, "", "{\"a\":1}\n{\"a\":\"x,y\"}\n"},
		{Stdout, "format=csv", "a\n1\n\"x,y\"\n"},
		{File, "path=/dev/stdout columns=b,a", "b,a\n,1\n,\"x,y\"\n"},
		{File, "path=/dev/null", ""},
	} {
		var out strings.Builder
		r := newRig(t)
		r.env.Stdout = &out
		sink := apptest.Open[app.Sink](t, c.app, r.env, strings.Fields(c.options)...)
		r.must(apptest.Write(t.Context(), sink, apptest.Batch(`{"a":1}`)))
		r.must(apptest.Write(t.Context(), sink, apptest.Batch("{\n\"a\": \"x,y\"}")))
		r.equal(out.String(), c.want)
	}
}

func TestABrokenPipeIsAPlainError(t *testing.T) {
	r := newRig(t)
	reader, writer, err := os.Pipe()
	r.must(errors.Join(err, reader.Close()))
	defer writer.Close()
	r.env.Stdout = writer
	err = apptest.Open[app.Sink](t, Stdout, r.env).Write(t.Context(), apptest.Batch("x"))
	if _, isOutage := errors.AsType[*app.Outage](err); isOutage || !errors.Is(err, syscall.EPIPE) {
		t.Errorf("got %T %v", err, err)
	}
}

func TestANamedPipeWaitsForItsReader(t *testing.T) {
	r := newRig(t)
	r.must(syscall.Mkfifo(r.path("pipe"), 0o600))
	sink := apptest.Open[app.Sink](t, File, r.env, "path="+r.path("pipe"))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := sink.Write(stopped, apptest.Batch("unread")); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	long, done := strings.Repeat("x", 1<<20), make(chan error)
	go func() { done <- errors.Join(sink.Write(t.Context(), apptest.Batch(long)), sink.(io.Closer).Close()) }()
	got, err := os.ReadFile(r.path("pipe"))
	r.must(errors.Join(err, <-done))
	r.equal(string(got), long+"\n")
}

func TestARedirectionToTheInputIsRefused(t *testing.T) {
	r := newRig(t)
	r.add("in", "a\n")
	out, err := os.OpenFile(r.path("in"), os.O_WRONLY|os.O_APPEND, 0)
	r.must(err)
	defer out.Close()
	r.env.Stdout = out
	apptest.Open[app.Sink](t, Stdout, r.env)

	r.env.IsInput = func(location string) bool {
		in, _ := os.Stat(r.path("in"))
		other, _ := os.Stat(location)
		return os.SameFile(in, other)
	}
	_, err = apptest.TryOpen[app.Sink](t, Stdout, r.env)
	wantError[*app.Invalid](r, err, "also the input")
	for _, path := range []string{"/dev/stdout", fmt.Sprint("/dev/fd/", out.Fd())} {
		_, err = apptest.TryOpen[app.Sink](t, File, r.env, "path="+path)
		wantError[*app.Invalid](r, err, "also the input")
	}
}

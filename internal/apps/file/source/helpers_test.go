package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

// A run drives one source after another over the same positions, in a directory of its own.
type run struct {
	*testing.T
	env         *app.Env
	declaration *app.Declaration
	options     []string
	source      app.Source
}

func newRun(t *testing.T, options ...string) *run {
	t.Chdir(t.TempDir())
	return &run{T: t, env: apptest.Env(t), declaration: File, options: options}
}

func (r *run) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *run) write(name, content string) {
	r.Helper()
	r.must(os.MkdirAll(filepath.Dir(name), 0o777))
	r.must(os.WriteFile(name, []byte(content), 0o666))
}

// writeOld writes a file that settled long ago.
func (r *run) writeOld(name, content string) {
	r.Helper()
	r.write(name, content)
	r.must(os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)))
}

func (r *run) append(name, content string) {
	r.Helper()
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	r.must(err)
	_, err = f.WriteString(content)
	r.must(errors.Join(err, f.Close()))
}

func (r *run) tryOpen() (err error) {
	if r.source != nil {
		r.must(r.source.(io.Closer).Close())
	}
	r.source, err = apptest.TryOpen[app.Source](r, r.declaration, r.env, r.options...)
	return err
}

func (r *run) open() {
	r.Helper()
	r.must(r.tryOpen())
}

// patience only keeps a failing test from hanging.
func (r *run) patience() context.Context {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	r.Cleanup(cancel)
	return ctx
}

func (r *run) read() *app.Batch {
	r.Helper()
	b, err := apptest.Read(r.patience(), r.source)
	r.must(err)
	return b
}

// all opens the source anew and reads it to its end.
func (r *run) all() *app.Batch {
	r.Helper()
	r.open()
	b, err := apptest.ReadAll(r.patience(), r.env, r.source)
	r.must(err)
	return b
}

func (r *run) wantAll(want ...string) {
	r.Helper()
	if b := r.all(); !slices.Equal(apptest.Payloads(b.Records), want) || b.Rejected != nil {
		r.Fatalf("got %q and the rejections %v, want %q", apptest.Payloads(b.Records), b.Rejected, want)
	}
}

// wantNext reads and commits until it has as many records as wanted.
func (r *run) wantNext(want ...string) {
	r.Helper()
	var got []string
	for len(got) < len(want) {
		b := r.read()
		if got = append(got, apptest.Payloads(b.Records)...); b.Rejected != nil {
			r.Fatalf("rejected %v", b.Rejected)
		}
		apptest.Commit(r.env, b)
	}
	if !slices.Equal(got, want) {
		r.Fatalf("got %q, want %q", got, want)
	}
}

func (r *run) wantInvalid(mention string) {
	r.Helper()
	err := r.tryOpen()
	if _, ok := errors.AsType[*app.Invalid](err); !ok || !strings.Contains(err.Error(), mention) {
		r.Fatalf("%v: got %v, want a refusal that mentions %q", r.options, err, mention)
	}
}

func (r *run) wantRejection(b *app.Batch, line int64, mention string) {
	r.Helper()
	if len(b.Rejected) != 1 || b.Rejected[0].Record.Line != line || !strings.Contains(b.Rejected[0].Cause.Error(), mention) {
		r.Fatalf("got %.300v, want one rejection on line %d that mentions %q", b.Rejected, line, mention)
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text) // a buffer takes everything
	w.Close()
	return b.String()
}

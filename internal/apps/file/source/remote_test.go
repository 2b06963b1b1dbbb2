package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/vfs"
)

// server is the local disk made to look remote, and unreliable.
type server struct {
	vfs.FS
	down bool
	// cuts are how the next transfers end, after a part of the file.
	cuts []error
}

var errDown = errors.New("connection refused")

func (s *server) Location(path string) string { return "test://host" + s.FS.Location(path) }

func (s *server) List(ctx context.Context, dir string) ([]vfs.Info, error) {
	if s.down {
		return nil, errDown
	}
	return s.FS.List(ctx, dir)
}

func (s *server) Open(ctx context.Context, path string, offset int64) (io.ReadCloser, error) {
	f, err := s.FS.Open(ctx, path, offset)
	if err != nil || len(s.cuts) == 0 {
		return f, err
	}
	cut := io.MultiReader(io.LimitReader(f, 10_001), iotest.ErrReader(s.cuts[0]))
	s.cuts = s.cuts[1:]
	return struct {
		io.Reader
		io.Closer
	}{cut, f}, nil
}

func newRemoteRun(t *testing.T, options ...string) (*run, *server) {
	r, s := newRun(t, options...), &server{FS: vfs.Local}
	r.declaration = app.NewSource("remote", "", func(ctx context.Context, env *app.Env, o *Options) (app.Source, error) {
		return Open(ctx, env, s, o)
	}, RemoteTraits...)
	return r, s
}

func TestOutagesLoseAndDoubleNothing(t *testing.T) {
	text := manyRows("%d %s\n")
	for _, stored := range []string{text, gzipped(text)} {
		r, s := newRemoteRun(t, "remote-dir=in", "mode=lines")
		r.writeOld("in/a", stored)
		s.down, s.cuts = true, []error{errDown, io.EOF, fmt.Errorf("read: %w", io.EOF)}
		r.open()
		var got []string
		outages := 0
		for ; ; outages, s.down = outages+1, false {
			b, err := apptest.ReadAll(r.patience(), r.env, r.source)
			if got = append(got, apptest.Payloads(b.Records)...); !isOutage(err) {
				r.must(err)
				break
			}
		}
		if outages == 0 || len(s.cuts) > 0 || strings.Join(got, "\n")+"\n" != text {
			t.Errorf("%d lines after %d outages differ from the file", len(got), outages)
		}
	}
}

func TestRefDownloadsUntilTheCommit(t *testing.T) {
	r, _ := newRemoteRun(t, "remote-dir=in", "mode=ref")
	r.writeOld("in/a", "text")
	r.open()
	b := r.read()
	if content, err := os.ReadFile(string(b.Records[0].Payload)); string(content) != "text" {
		t.Fatalf("the copy holds %q, %v", content, err)
	}
	apptest.Commit(r.env, b)
	if left, _ := os.ReadDir(r.env.Dir); len(left) > 0 || !exists("in/a") {
		t.Errorf("left %v behind", left)
	}
}

func TestLocalDirKeepsItsCopies(t *testing.T) {
	r, _ := newRemoteRun(t, "remote-dir=in", "mode=ref", "local-dir=mirror", "delete-remote-files=true")
	r.writeOld("in/a", "text")
	remote, _ := os.Stat("in/a")
	r.wantAll(vfs.Local.Location("mirror/a"))
	if local, err := os.Stat("mirror/a"); err != nil || !local.ModTime().Equal(remote.ModTime()) || exists("in/a") {
		t.Errorf("the copy is %v, %v; the original is there: %v", local, err, exists("in/a"))
	}
}

func TestListOnlyAndRename(t *testing.T) {
	r, _ := newRemoteRun(t, "remote-dir=in", "list-only=true")
	r.writeOld("in/a", "text")
	r.wantAll("in/a")
	clear(r.env.Positions)
	r.options = slices.Replace(r.options, 1, 2, "rename-remote-files-to='old/' + headers.file_remoteFile")
	if r.wantAll("text"); exists("in/a") || !exists("old/a") {
		t.Error("the file was not renamed")
	}
}

package session_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/session"
	"github.com/weir/weir/internal/vfs/vfstest"
)

// A server keeps its files on the local disk. Like one on Windows, it will not rename onto a file.
type server struct {
	logins, logouts atomic.Int32
	// pinned is a file that cannot be renamed.
	pinned string
}

func (s *server) connect(t *testing.T) vfstest.Dir {
	files := session.New(session.Server{URL: "test://server", Home: t.TempDir(), Patience: time.Minute,
		Login: func(session.Dial) (session.Session, error) {
			s.logins.Add(1)
			return s, nil
		}})
	t.Cleanup(func() { files.Close() })
	return vfstest.Dir{T: t, FS: files, Path: "dir"}
}

var background = context.Background()

func (*server) List(dir string) ([]vfs.Info, error) { return vfs.Local.List(background, dir) }
func (*server) Stat(path string) (vfs.Info, error)  { return vfs.Local.Stat(background, path) }
func (*server) MkdirAll(dir string) error           { return os.MkdirAll(dir, 0o700) }
func (*server) Remove(path string) error            { return os.Remove(path) }
func (s *server) Close() error                      { s.logouts.Add(1); return nil }

func (*server) Open(path string, offset int64) (io.ReadCloser, error) {
	return vfs.Local.Open(background, path, offset)
}

func (*server) Create(path string, content *io.SectionReader) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

func (s *server) Rename(from, to string) error {
	if s.pinned != "" && strings.HasSuffix(from, s.pinned) {
		return fs.ErrPermission
	}
	if _, err := os.Stat(to); err == nil {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

func TestServerThatWillNotRenameOntoAFile(t *testing.T) {
	vfstest.Run(t, new(server).connect(t).FS, "dir")
}

func TestRefusedRenameKeepsBothFiles(t *testing.T) {
	d := (&server{pinned: "/from"}).connect(t)
	d.Put("from", "new")
	d.Put("to", "old")
	err := d.FS.Rename(t.Context(), d.Join("from"), d.Join("to"))
	if !errors.Is(err, fs.ErrPermission) || !slices.Equal(d.Files(), []string{"from", "to"}) || d.Read("to", 0) != "old" {
		t.Errorf("got %v, and the files %q", err, d.Files())
	}
}

func TestSessionLastsWhileItIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s server
		d := s.connect(t)
		want := func(logins, logouts int32) {
			t.Helper()
			if synctest.Wait(); s.logins.Load() != logins || s.logouts.Load() != logouts {
				t.Errorf("%d logins and %d logouts, want %d and %d", s.logins.Load(), s.logouts.Load(), logins, logouts)
			}
		}
		for range 10 {
			d.Files() // finds the directory missing at first
			d.Put("file", "x")
			d.Read("file", 0)
			time.Sleep(10 * time.Second)
		}
		want(1, 0)
		time.Sleep(time.Minute)
		want(1, 1)
		d.Files()
		d.FS.Close()
		want(2, 2)
	})
}

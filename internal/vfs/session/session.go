// Package session makes a [vfs.FS] of a protocol that logs in and then makes plain, blocking calls.
// It adds what those protocols' clients lack: contexts, timeouts, reconnecting and atomic writes.
package session

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"path"
	"strings"
	"time"

	"github.com/weir/weir/internal/vfs"
)

// A Session is one login. It serves one call, or one open file, at a time. Paths are clean.
// Errors are as for [vfs.FS], and after any but [fs.ErrNotExist] the session is closed.
type Session interface {
	List(dir string) ([]vfs.Info, error)
	Stat(path string) (vfs.Info, error)
	Open(path string, offset int64) (io.ReadCloser, error)
	// Create writes a file that does not exist, as durably as the server allows.
	Create(path string, content *io.SectionReader) error
	MkdirAll(dir string) error
	// Rename may fail if there is a file at to.
	Rename(from, to string) error
	Remove(path string) error
	Close() error
}

// A Dial opens a connection whose life and deadlines belong to the session.
type Dial func(address string) (net.Conn, error)

// A Server is where sessions come from.
type Server struct {
	// URL has no path, as in sftp://user@host:22.
	URL string
	// Home is where relative paths start. If it is empty, sessions get them as they are.
	Home string
	// Escapes, if not nil, replaces the characters that the server cannot hold in a path.
	Escapes *strings.Replacer
	// Patience is how long the server may be silent during a call.
	Patience time.Duration
	// Login starts a session, which must make all its connections with dial.
	Login func(dial Dial) (Session, error)
}

// New returns the server's file system.
func New(server Server) vfs.FS { return &fileSystem{pool{server: server}} }

type fileSystem struct{ pool }

func (f *fileSystem) resolve(name string) string {
	if !path.IsAbs(name) {
		name = path.Join(f.server.Home, name)
	}
	if f.server.Escapes != nil {
		name = f.server.Escapes.Replace(name)
	}
	return path.Clean(name)
}

// do runs one call on a session.
func (f *fileSystem) do(ctx context.Context, op, name string, call func(s Session, name string) error) error {
	l, err := f.borrow(ctx, func(s Session) error { return call(s, f.resolve(name)) })
	if err == nil {
		f.release(l)
	}
	return f.describe(op, name, err)
}

func (f *fileSystem) describe(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := err.(*fs.PathError); ok && inner.Path == f.resolve(name) { //nolint:errorlint // only the outermost repeats the path
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: f.Location(name), Err: err}
}

func (f *fileSystem) List(ctx context.Context, dir string) (infos []vfs.Info, err error) {
	err = f.do(ctx, "list", dir, func(s Session, dir string) (err error) {
		infos, err = s.List(dir)
		return err
	})
	return vfs.Listing(infos), err
}

func (f *fileSystem) Stat(ctx context.Context, name string) (info vfs.Info, err error) {
	err = f.do(ctx, "stat", name, func(s Session, name string) (err error) {
		info, err = s.Stat(name)
		return err
	})
	return info, err
}

func (f *fileSystem) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, error) {
	r := &reader{ctx: ctx, from: f, name: name}
	var err error
	r.link, err = f.borrow(ctx, func(s Session) (err error) {
		r.file, err = s.Open(f.resolve(name), offset)
		return err
	})
	if err != nil {
		return nil, f.describe("open", name, err)
	}
	return r, nil
}

func (f *fileSystem) Put(ctx context.Context, name string, content io.ReaderAt, size int64) error {
	return f.do(ctx, "put", name, func(s Session, name string) error {
		if err := s.MkdirAll(path.Dir(name)); err != nil {
			return err
		}
		temp := hidden(name)
		if err := clearAway(s, temp); err != nil {
			return err
		}
		if err := s.Create(temp, vfs.Content(ctx, content, size)); err != nil {
			_ = s.Remove(temp) // the next Put tries again
			return err
		}
		return replace(s, temp, name)
	})
}

func (f *fileSystem) Rename(ctx context.Context, from, to string) error {
	return f.do(ctx, "rename", from, func(s Session, from string) error {
		to := f.resolve(to)
		if _, err := s.Stat(from); err != nil || from == to {
			return err
		}
		if err := s.MkdirAll(path.Dir(to)); err != nil {
			return err
		}
		return replace(s, from, to)
	})
}

func (f *fileSystem) Remove(ctx context.Context, name string) error {
	return f.do(ctx, "remove", name, Session.Remove)
}

// Location shows a relative path as one in the user's home directory.
func (f *fileSystem) Location(name string) string {
	if name = f.resolve(name); !path.IsAbs(name) {
		name = strings.TrimSuffix("/~/"+name, "/.")
	}
	return f.server.URL + name
}

func hidden(name string) string { return path.Join(path.Dir(name), vfs.TempName(path.Base(name))) }

func clearAway(s Session, name string) error {
	if err := s.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// replace renames a file. Where the server will not rename onto another file, it sets that one aside,
// so that it can be put back if it was not the obstacle.
func replace(s Session, from, to string) error {
	refusal := s.Rename(from, to)
	if refusal == nil {
		return nil
	}
	if old, err := s.Stat(to); err != nil || old.Dir {
		return refusal
	}
	aside := hidden(to + ".old")
	if clearAway(s, aside) != nil || s.Rename(to, aside) != nil {
		return refusal
	}
	if err := s.Rename(from, to); err != nil {
		return errors.Join(err, s.Rename(aside, to))
	}
	return s.Remove(aside)
}

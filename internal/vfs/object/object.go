// Package object makes a [vfs.FS] of an object store. A path's first segment is the bucket, and the rest is the key.
package object

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/weir/weir/internal/vfs"
)

// A Name is an object's place.
type Name struct{ Bucket, Key string }

// A Store holds objects. Errors are as for [vfs.FS].
type Store interface {
	// List yields, by their whole keys, the objects and common prefixes one level below a prefix.
	List(ctx context.Context, prefix Name) iter.Seq2[vfs.Info, error]
	Stat(ctx context.Context, name Name) (vfs.Info, error)
	// Open returns io.EOF for an offset at the object's end.
	Open(ctx context.Context, name Name, offset int64) (io.ReadCloser, error)
	Put(ctx context.Context, name Name, content *io.SectionReader) error
	Copy(ctx context.Context, from, to Name) error
	Remove(ctx context.Context, name Name) error
}

// FS is a Store as a file system.
type FS struct {
	Store Store
	// URL goes in front of the bucket in a location, as in s3://.
	URL string
	// Root is the bucket, and perhaps a prefix, that all paths are in. It may be empty.
	Root      string
	Transport *http.Transport
}

var errNoBucket error = vfs.BadName("the path names no bucket or container")

func (f *FS) split(name string) Name {
	bucket, key, _ := strings.Cut(path.Join("/", f.Root, path.Clean("/"+name))[1:], "/")
	return Name{bucket, key}
}

func (f *FS) do(ctx context.Context, op, name string, call func(Name) error) error {
	err := errNoBucket
	if at := f.split(name); at.Bucket != "" {
		err = call(at)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, io.EOF):
		err = errors.New("the server closed the connection") // callers must not take it for the end of their input
	}
	return &fs.PathError{Op: op, Path: f.Location(name), Err: err}
}

// doKey is do for calls that would act on the bucket itself if the key were empty.
func (f *FS) doKey(ctx context.Context, op, name string, call func(Name) error) error {
	return f.do(ctx, op, name, func(at Name) error {
		if at.Key == "" {
			return fmt.Errorf("the path names only a bucket or container, %q", at.Bucket)
		}
		return call(at)
	})
}

func inside(dir Name) Name {
	if dir.Key != "" {
		dir.Key += "/"
	}
	return dir
}

// normal keeps whole seconds, since List and Stat must agree and only the first has more.
func normal(info vfs.Info, name string) vfs.Info {
	name, dir := strings.CutSuffix(name, "/")
	return vfs.Info{Name: name, Size: info.Size, ModTime: info.ModTime.Truncate(time.Second), Dir: dir || info.Dir}
}

// List implements [vfs.FS].
func (f *FS) List(ctx context.Context, dir string) (infos []vfs.Info, err error) {
	err = f.do(ctx, "list", dir, func(at Name) error {
		prefix := inside(at)
		for info, err := range f.Store.List(ctx, prefix) {
			if err != nil {
				return err
			}
			infos = append(infos, normal(info, strings.TrimPrefix(info.Name, prefix.Key)))
		}
		return ctx.Err()
	})
	return vfs.Listing(infos), err
}

// Stat implements [vfs.FS]. A prefix is a directory while it has objects.
func (f *FS) Stat(ctx context.Context, name string) (info vfs.Info, err error) {
	err = f.do(ctx, "stat", name, func(at Name) error {
		base := path.Base(path.Join(at.Bucket, at.Key))
		if at.Key != "" {
			found, err := f.Store.Stat(ctx, at)
			if info = normal(found, base); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		info = vfs.Info{Name: base, Dir: true}
		for _, err := range f.Store.List(ctx, inside(at)) {
			return err
		}
		if at.Key == "" {
			return ctx.Err()
		}
		return fs.ErrNotExist
	})
	return info, err
}

// Open implements [vfs.FS].
func (f *FS) Open(ctx context.Context, name string, offset int64) (r io.ReadCloser, err error) {
	err = f.doKey(ctx, "open", name, func(at Name) (err error) {
		if r, err = f.Store.Open(ctx, at, offset); err == io.EOF { //nolint:errorlint // a wrapped one is a lost connection
			r, err = http.NoBody, nil
		}
		return err
	})
	return r, err
}

// Put implements [vfs.FS].
func (f *FS) Put(ctx context.Context, name string, content io.ReaderAt, size int64) error {
	return f.doKey(ctx, "put", name, func(at Name) error { return f.Store.Put(ctx, at, vfs.Content(ctx, content, size)) })
}

// Rename copies and then removes, so a failure can leave the file in both places.
func (f *FS) Rename(ctx context.Context, from, to string) error {
	return f.doKey(ctx, "rename", from, func(from Name) error {
		if _, err := f.Store.Stat(ctx, from); err != nil || from == f.split(to) {
			return err
		}
		if err := f.doKey(ctx, "copy to", to, func(to Name) error { return f.Store.Copy(ctx, from, to) }); err != nil {
			return err
		}
		return f.Store.Remove(ctx, from)
	})
}

// Remove implements [vfs.FS].
func (f *FS) Remove(ctx context.Context, name string) error {
	return f.doKey(ctx, "remove", name, func(at Name) error { return f.Store.Remove(ctx, at) })
}

// Location implements [vfs.FS].
func (f *FS) Location(name string) string {
	at := f.split(name)
	return f.URL + path.Join(at.Bucket, at.Key)
}

// Close implements [vfs.FS].
func (f *FS) Close() error {
	f.Transport.CloseIdleConnections()
	return nil
}

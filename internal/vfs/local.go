package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Local is the machine's own disk. Open returns an [*os.File], and List and Stat follow links.
var Local FS = local{}

type local struct{}

// List leaves out what cannot be read as a file or entered: pipes, devices, and links that lead nowhere.
func (local) List(_ context.Context, dir string) ([]Info, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	infos := make([]Info, 0, len(entries))
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		switch {
		case errors.Is(err, fs.ErrNotExist), err != nil && entry.Type() == fs.ModeSymlink:
		case err != nil:
			return nil, err
		case info.IsDir(), info.Mode().IsRegular():
			infos = append(infos, InfoOf(info))
		}
	}
	return infos, nil
}

func (local) Stat(_ context.Context, path string) (Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return InfoOf(info), nil
}

func (local) Open(_ context.Context, path string, offset int64) (io.ReadCloser, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if offset > 0 { // a pipe can be read, but only from its start
		if _, err := f.Seek(offset, io.SeekStart); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

func (l local) Put(ctx context.Context, path string, content io.ReaderAt, size int64) error {
	dir := filepath.Dir(path)
	if err := MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temp := filepath.Join(dir, TempName(filepath.Base(path)))
	err := writeNew(temp, Content(ctx, content, size))
	if err == nil {
		err = l.Rename(ctx, temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // the next Put tries again
	}
	return err
}

// writeNew replaces what is at path rather than opening it, since that could be a link to another file.
func writeNew(path string, content io.Reader) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, content); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func (l local) Rename(ctx context.Context, from, to string) error {
	if _, err := os.Lstat(from); err != nil {
		return err
	}
	if err := MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	err := os.Rename(from, to)
	if errors.Is(err, syscall.EXDEV) {
		if err := PutFile(ctx, l, to, from); err != nil {
			return err
		}
		return l.Remove(ctx, from)
	}
	if err != nil {
		return err
	}
	if err := SyncDir(filepath.Dir(to)); err != nil || filepath.Dir(from) == filepath.Dir(to) {
		return err
	}
	return SyncDir(filepath.Dir(from))
}

// PutFile stores a local file at path, as [FS.Put] does.
func PutFile(ctx context.Context, to FS, path, localFile string) error {
	f, err := os.Open(localFile)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return to.Put(ctx, path, f, info.Size())
}

func (local) Remove(_ context.Context, path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

func (local) Location(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func (local) Close() error { return nil }

// SyncDir makes the creation, renaming and removal of a local directory's entries durable.
func SyncDir(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	err = d.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // some network file systems have no such call
	}
	return errors.Join(err, d.Close())
}

// MkdirAll is [os.MkdirAll], with each directory that it creates made durable.
func MkdirAll(dir string, perm fs.FileMode) error {
	if isDir(dir) {
		return nil
	}
	parent := filepath.Dir(filepath.Clean(dir))
	if parent != dir {
		if err := MkdirAll(parent, perm); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, perm); err != nil && !isDir(dir) {
		return err
	}
	return SyncDir(parent)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

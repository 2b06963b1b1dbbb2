// Package privatefile writes files that only their owner can read, and that are whole or absent after a crash.
package privatefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weir/weir/internal/vfs"
)

// Write replaces the file at path with what fill writes, unless that fails.
func Write(path string, fill func(*os.File) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".weir-*.tmp")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "create", Path: path, Err: failure.Err}
	} else if err != nil {
		return err
	}
	if err = fill(temp); err == nil {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return vfs.SyncDir(filepath.Dir(path))
}

// WriteBytes replaces the file at path with content, and creates its directory if need be.
func WriteBytes(path string, content []byte) error {
	if err := vfs.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Write(path, func(f *os.File) error {
		_, err := f.Write(content)
		return err
	})
}

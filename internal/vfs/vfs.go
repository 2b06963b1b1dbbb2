// Package vfs is the one interface over the places that hold files: local disks, HDFS, object stores, SFTP and FTP.
package vfs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"time"
)

// An FS is safe for concurrent use. It connects when first used, and again after a failure. No call hangs on
// a silent server, and each ends with its context. Paths use slashes. A missing file is an [fs.ErrNotExist],
// and a name that the file system cannot hold is a [BadName].
type FS interface {
	// List returns a directory's files and subdirectories, sorted by name.
	// An object store cannot tell a missing directory from an empty one, and FTP may leave out hidden files.
	List(ctx context.Context, dir string) ([]Info, error)
	Stat(ctx context.Context, path string) (Info, error)
	// Open reads a file from an offset. Other calls may be made while it is open.
	// The reader may fail once ctx ends.
	Open(ctx context.Context, path string, offset int64) (io.ReadCloser, error)
	// Put stores size bytes of content durably at path, creating directories and replacing any file there.
	// Readers see the whole file or none of it. What a failed or killed Put leaves behind is hidden
	// (see [TempName]), and the next Put of that path clears it away.
	Put(ctx context.Context, path string, content io.ReaderAt, size int64) error
	// Rename moves a file, creating directories and replacing any file at to.
	Rename(ctx context.Context, from, to string) error
	Remove(ctx context.Context, path string) error
	// Location names a file for people and for comparison: an absolute local path, or a URL with no secret in it.
	Location(path string) string
	Close() error
}

// Info describes a file or directory.
type Info struct {
	Name    string
	Size    int64
	ModTime time.Time
	Dir     bool
}

// A Connector is the options that say where a file system is, tagged as app options are.
type Connector interface {
	// Connect checks the options and the local files that they name. It does not use the network.
	Connect() (FS, error)
}

// A BadName says why a server refuses a name, so that trying again is no use.
// It is an [fs.ErrInvalid].
type BadName string

func (why BadName) Error() string { return string(why) }
func (BadName) Unwrap() error     { return fs.ErrInvalid }

// TempName is the name under which a file is written until it is whole. Sources skip names that start with a dot.
func TempName(name string) string {
	const longestName = 255
	if temp := "." + name + ".tmp"; len(temp) <= longestName {
		return temp
	}
	return fmt.Sprintf(".%x.tmp", sha256.Sum256([]byte(name)))
}

package vfstest

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/vfs"
)

// A Dir is a directory whose methods fail the test on an error.
type Dir struct {
	T    testing.TB
	FS   vfs.FS
	Path string
}

// Join returns the path of a name in the directory.
func (d Dir) Join(name string) string { return path.Join(d.Path, name) }

func (d Dir) must(err error) {
	d.T.Helper()
	if err != nil {
		d.T.Fatal(err)
	}
}

// Put stores a file.
func (d Dir) Put(name, content string) {
	d.T.Helper()
	d.must(d.FS.Put(d.T.Context(), d.Join(name), strings.NewReader(content), int64(len(content))))
}

// Read returns a file's content from an offset.
func (d Dir) Read(name string, offset int64) string {
	d.T.Helper()
	r, err := d.FS.Open(d.T.Context(), d.Join(name), offset)
	d.must(err)
	content, err := io.ReadAll(r)
	d.must(errors.Join(err, r.Close()))
	return string(content)
}

// Files returns the paths of the files at any depth that are not hidden. A missing directory has none.
func (d Dir) Files() (names []string) {
	d.T.Helper()
	infos, err := d.FS.List(d.T.Context(), d.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		d.must(err)
	}
	for _, info := range infos {
		if info.Dir {
			for _, name := range (Dir{d.T, d.FS, d.Join(info.Name)}).Files() {
				names = append(names, info.Name+"/"+name)
			}
		} else if !strings.HasPrefix(info.Name, ".") {
			names = append(names, info.Name)
		}
	}
	return names
}

func (d Dir) want(name, content string) {
	d.T.Helper()
	if got := d.Read(name, 0); got != content {
		d.T.Errorf("%s holds %d bytes, %.20q; want %d, %.20q", name, len(got), got, len(content), content)
	}
}

func (d Dir) wantFiles(names ...string) {
	d.T.Helper()
	if got := d.Files(); !slices.Equal(got, names) {
		d.T.Errorf("files = %q, want %q", got, names)
	}
}

func (d Dir) wantGone(name string) {
	d.T.Helper()
	if info, err := d.FS.Stat(d.T.Context(), d.Join(name)); !errors.Is(err, fs.ErrNotExist) {
		d.T.Errorf("Stat(%s) = %v, %v; want it missing", name, info, err)
	}
}

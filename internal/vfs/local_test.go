package vfs_test

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/vfstest"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestLocal(t *testing.T) { vfstest.Run(t, vfs.Local, t.TempDir()) }

func TestLocalListsWhatLinksLeadTo(t *testing.T) {
	d := vfstest.Dir{T: t, FS: vfs.Local, Path: t.TempDir()}
	d.Put("dir/file", "content")
	must(t, os.Symlink("dir/file", d.Join("to-file")), os.Symlink("dir", d.Join("to-dir")),
		os.Symlink("nowhere", d.Join("broken")), os.Symlink("loop", d.Join("loop")), syscall.Mkfifo(d.Join("pipe"), 0o600))
	if got, want := d.Files(), []string{"dir/file", "to-dir/file", "to-file"}; !slices.Equal(got, want) {
		t.Errorf("files = %q, want %q", got, want)
	}
}

func TestLocalPutDoesNotWriteThroughALink(t *testing.T) {
	d := vfstest.Dir{T: t, FS: vfs.Local, Path: t.TempDir()}
	d.Put("other", "kept")
	must(t, os.Symlink("other", d.Join(vfs.TempName("file"))))
	d.Put("file", "new")
	if other, file := d.Read("other", 0), d.Read("file", 0); other != "kept" || file != "new" {
		t.Errorf("other = %q, file = %q", other, file)
	}
}

func TestMkdirAllRefusesAFileInTheWay(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	if err := vfs.MkdirAll(filepath.Join(file, "dir"), 0o700); err == nil {
		t.Error("made a directory inside a file")
	}
}

func TestListingDropsNamesThatLeaveTheDirectory(t *testing.T) {
	got := vfs.Listing([]vfs.Info{{Name: "b"}, {Name: ".."}, {Name: "../x"}, {Name: "/etc"}, {Name: "."}, {}, {Name: "a"}})
	if want := []vfs.Info{{Name: "a"}, {Name: "b"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

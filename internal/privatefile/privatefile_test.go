package privatefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsPrivateAndReplacedOnlyByAWholeOne(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "file")
	if err := WriteBytes(path, []byte("whole")); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("broken")
	if err := Write(path, func(f *os.File) error {
		_, err := f.WriteString("half")
		return errors.Join(err, broken)
	}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	if content, err := os.ReadFile(path); string(content) != "whole" {
		t.Errorf("the file holds %q, %v", content, err)
	}
	if entries, err := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the directory holds %v, %v", entries, err)
	}
	for path, want := range map[string]os.FileMode{path: 0o600, dir: 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
		}
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink("elsewhere", link); err != nil {
		t.Fatal(err)
	}
	if err := WriteBytes(link, nil); err == nil {
		t.Error("the link was replaced")
	}
}

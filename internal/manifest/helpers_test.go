package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	_ "github.com/weir/weir/internal/seeded"
)

// marker stands in a test's file where an error should point. It is not written to disk.
const marker = "‸"

type files map[string]string

// fataler is what testing.T and rapid.T share.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// write puts the files in the working directory, and returns the marker's file:line:column.
func (fs files) write(t fataler) (marked string) {
	t.Helper()
	for name, content := range fs {
		before, after, found := strings.Cut(content, marker)
		if found {
			lines := strings.Split(before, "\n")
			marked = fmt.Sprintf("%s:%d:%d", name, len(lines), 1+utf8.RuneCountInString(lines[len(lines)-1]))
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(before+after), 0o600)); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return marked
}

func mustLoad(t *testing.T, fs files, set map[string]string) (m *Manifest, marked string) {
	t.Helper()
	t.Chdir(t.TempDir())
	marked = fs.write(t)
	m, err := Load("weir.yaml", set)
	if err != nil {
		t.Fatal(err)
	}
	return m, marked
}

// describe prints each stream as "name: definition".
func describe(m *Manifest) string {
	var lines []string
	for _, s := range m.Streams {
		lines = append(lines, s.Name+": "+s.String())
	}
	return strings.Join(lines, "\n")
}

func wantError(t fataler, err error, at, says string) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), at+": ") || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v\nwant an *Error at %s that says %s", err, at, says)
	}
}

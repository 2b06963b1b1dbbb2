package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/internal/secret"
)

var (
	// named matches a flag, or the key of a property, a header or a JSON field.
	named       = lazy(`--([\w.-]+)|([\w.-]+)\\?["']?\s*[=:]`)
	credentials = lazy(`(?i)\S:\S+@|authorization`)
)

// A History is the latest commands. Those that may hold a secret are kept only in memory.
type History struct {
	path     string
	size     int
	isSecret func(name string) bool
	lines    []string
}

// OpenHistory reads up to size commands from a file, and trims it to those. IsSecret knows the options that are
// secret though their names do not show it. The history works in memory even if there is an error.
func OpenHistory(path string, size int, isSecret func(name string) bool) (*History, error) {
	h := &History{path: path, size: size, isSecret: isSecret}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return h, err
	}
	all := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	if h.lines = all[max(len(all)-size, 0):]; len(all) > size {
		return h, h.write(os.O_TRUNC, h.lines...)
	}
	return h, h.write(os.O_APPEND)
}

func (h *History) write(mode int, lines ...string) error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	if err = file.Chmod(0o600); err == nil && len(lines) > 0 {
		_, err = fmt.Fprintln(file, strings.Join(lines, "\n"))
	}
	return errors.Join(err, file.Close())
}

// Add remembers a line, unless it is blank or repeats the last one.
func (h *History) Add(line string) {
	if h.size == 0 || strings.TrimSpace(line) == "" || h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines[max(h.Len()+1-h.size, 0):], line)
	if !h.holdsSecret(line) {
		_ = h.write(os.O_APPEND, line) // OpenHistory has reported a file that cannot be written
	}
}

// Len returns the number of commands.
func (h *History) Len() int { return len(h.lines) }

// At returns the command that has i later ones.
func (h *History) At(i int) string { return h.lines[h.Len()-1-i] }

func (h *History) holdsSecret(line string) bool {
	return credentials().MatchString(line) || len(secret.InURL(line)) > 0 ||
		slices.ContainsFunc(named().FindAllStringSubmatch(line, -1), func(match []string) bool {
			name := match[1] + match[2]
			return secret.IsName(name) || h.isSecret(name) || h.isSecret(name[strings.LastIndexByte(name, '.')+1:])
		})
}

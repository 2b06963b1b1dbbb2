package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// source is a file's text, or an argument from the command line.
type source struct {
	path    string // For messages.
	dir     string // What paths written in it are relative to.
	content string
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func newSource(path, content string) (*source, error) {
	src := &source{path: path, dir: filepath.Dir(path), content: lineEnds.Replace(content)}
	for i, r := range src.content {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(src.content[i:], "\uFFFD") {
			return nil, place{src, i}.errorf("this is not UTF-8 text").hint("save the file as UTF-8")
		}
	}
	return src, nil
}

func (s *source) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}

// readText returns a file's content, decoded as its byte-order mark says.
func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", cannotRead(path, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return "", cannotRead(path, err)
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", cannotRead(path, err)
	}
	return string(data), nil
}

func cannotRead(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

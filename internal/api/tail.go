package api

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// A tail reads a log that may not exist yet, and that is set aside as PATH.1 when it is large.
type tail struct {
	path   string
	file   *os.File // nil until there is one
	offset int64
}

// tails are by path.
type tails map[string]*tail

func (all tails) of(path string) *tail {
	if all[path] == nil {
		all[path] = &tail{path: path}
	}
	return all[path]
}

func (all tails) close() {
	for _, t := range all {
		t.close()
	}
}

func (t *tail) close() {
	if t.file != nil {
		t.file.Close()
	}
	t.file, t.offset = nil, 0
}

// size opens the file if need be. One that is missing is empty.
func (t *tail) size() (size int64, err error) {
	if t.file == nil {
		if t.file, err = os.Open(t.path); errors.Is(err, fs.ErrNotExist) {
			return 0, nil
		} else if err != nil {
			return 0, err
		}
	}
	return t.file.Seek(0, io.SeekEnd)
}

func (t *tail) read(from, to int64) ([]byte, error) {
	if from >= to {
		return nil, nil
	}
	text := make([]byte, to-from)
	n, err := t.file.ReadAt(text, from)
	if t.offset = from + int64(n); errors.Is(err, io.EOF) {
		err = nil
	}
	return text[:n], err
}

func (t *tail) last(n int64) ([]byte, error) {
	size, err := t.size()
	if err != nil {
		return nil, err
	}
	return t.read(max(size-n, 0), size)
}

// end returns the log's last lines, of at most limit bytes. Reading goes on from there.
func (t *tail) end(limit int64) ([]byte, error) {
	// The file that was set aside is opened first. If the log moves on meanwhile there is a gap, but no line twice.
	aside := &tail{path: t.path + ".1"}
	defer aside.close()
	older, asideErr := aside.last(limit + 1)
	text, err := t.last(limit + 1)
	if text = append(older, text...); int64(len(text)) > limit {
		text = text[int64(len(text))-limit-1:]
		text = text[max(bytes.IndexByte(text[:limit], '\n'), 0)+1:]
	}
	return text, errors.Join(asideErr, err)
}

// next returns some of the whole lines that are new, or a part of one that is very long.
func (t *tail) next() ([]byte, error) {
	moved := t.moved() // asked first, since only after that the file grows no more
	size, err := t.size()
	if err != nil {
		return nil, err
	}
	if size < t.offset || moved && size == t.offset {
		t.close()
		return nil, nil
	}
	text, err := t.read(t.offset, min(size, t.offset+maxTail))
	whole := bytes.LastIndexByte(text, '\n') + 1
	if whole == 0 && (moved || len(text) == maxTail) {
		return text, err
	}
	t.offset -= int64(len(text) - whole)
	return text[:whole], err
}

func (t *tail) moved() bool {
	if t.file == nil {
		return false
	}
	open, openErr := t.file.Stat()
	named, err := os.Stat(t.path)
	return openErr != nil || err != nil || !os.SameFile(open, named)
}

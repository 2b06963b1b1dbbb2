package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLog is the size at which a log file is set aside as NAME.1, in place of the one before.
const maxLog = 16 << 20

// A logFile is open only while it is written, so a thousand idle streams hold no descriptors.
type logFile struct {
	stream *stream
	path   string
}

func (l *logFile) Write(p []byte) (int, error) {
	l.stream.logging.Lock()
	defer l.stream.logging.Unlock()
	open := func() (*os.File, error) { return os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600) }
	file, err := open()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(l.path), 0o700) == nil {
		file, err = open()
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if _, err := file.WriteString(l.stream.spec().Plan.Mask(string(p))); err != nil {
		return 0, err
	}
	if size, err := file.Seek(0, io.SeekCurrent); err == nil && size >= maxLog {
		if err := os.Rename(l.path, l.path+".1"); err != nil {
			return 0, err
		}
		return len(p), os.WriteFile(l.path, nil, 0o600)
	}
	return len(p), nil
}

package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
)

// wouldDouble reports whether a file with content probably holds this very run's results already.
func (s *inPlace) wouldDouble() bool { return s.env.Fresh && s.env.Once && s.options.Mode == "" }

func (s *inPlace) checkOnlyFile() error {
	if err := s.names.admitRoot(s.options.suffixed(s.names.name)); err != nil {
		return err
	}
	info, err := os.Stat(s.path)
	switch {
	case err != nil:
		return nil
	case !info.Mode().IsRegular():
		return app.Invalidf("", "%s is not a regular file; --directory names a directory to write in, and --path a file or device", s.path)
	case s.env.Fresh && s.options.Mode == modeFail:
		return app.Invalidf("mode", "%s exists, and --mode is FAIL", s.path)
	case info.Size() > 0 && s.wouldDouble():
		return app.Invalidf("", "%s already has content; give --mode=APPEND to add to it, or --mode=REPLACE to start it anew", s.path)
	}
	return nil
}

// resumeOutput refuses to finish a --once run in a file that has lost what the run committed to it.
func (s *inPlace) resumeOutput(last span) error {
	end := last.Offset + last.Length
	if !s.env.Once || !s.env.Interrupted || last.Path != s.path || end == 0 {
		return nil
	}
	info, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() < end {
		return app.Invalidf("", "%s was deleted or cut short since the interrupted run wrote %d bytes of it; restore it to resume, or start over with --fresh", s.path, end)
	}
	s.output = last
	return outage(err)
}

func (s *inPlace) startOnlyFile(ctx context.Context) error {
	if _, err := os.Stat(s.path); err == nil && s.env.Fresh && s.options.Mode == modeIgnore {
		s.ignoring = true
	}
	if s.ignoring {
		s.env.Log.Warn("the file exists and --mode is IGNORE, so no record is written", "file", s.path)
		return nil
	}
	if s.env.Fresh && s.options.Mode == modeReplace {
		if err := empty(ctx, s.path); err != nil {
			return err
		}
	}
	t, err := s.meet(s.path)
	if err == nil {
		s.only.Store(t.layout)
	}
	return err
}

func empty(ctx context.Context, path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	if err := lock(ctx, f); err != nil {
		return err
	}
	return truncate(f, 0)
}

// meet creates a file if it is missing, so that a bad name shows at once, and reads its header.
func (s *inPlace) meet(path string) (*target, error) {
	f, err := openForAppend(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, app.Invalidf("", "%s is not a regular file", path)
	}
	if s.started != nil && !s.started[path] {
		if info.Size() > 0 {
			return nil, cmp.Or(s.newJournal().note(intent{Refused: path}), earlierOutput(path))
		}
		s.started[path] = true
	}
	existing, err := s.options.readHeader(path, f, info.Size())
	if err != nil {
		return nil, err
	}
	l, err := s.options.newLayout(path, existing)
	if err != nil {
		return nil, err
	}
	s.files[path] = &target{path: path, layout: l}
	return s.files[path], nil
}

func earlierOutput(path string) error {
	return fatal{fmt.Errorf("%s already has content; give --mode=APPEND to add to it, or remove the earlier output", path)}
}

func openForAppend(path string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	f, err := os.OpenFile(path, flags, 0o666)
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if err := vfs.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flags, 0o666)
}

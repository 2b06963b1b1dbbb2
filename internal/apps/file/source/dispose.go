package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
)

// A disposal is the outcome of deleting or moving a file.
type disposal struct {
	key string
	err error
	at  time.Time
}

// disposeAfterCommit has a file that was read to its end deleted or moved once out is committed.
// After a crash the next look finds the file done but still there, and comes here again, unless it was lent.
func (s *files) disposeAfterCommit(f file, p *position, out *filling) {
	if !s.options.disposes() {
		return
	} else if p.Lossy {
		s.env.Log.Warn("leaving a file in place, because a part of it was too large to keep", "file", s.fs.Location(f.path))
		return
	}
	s.awaited[f.relative] = true
	if out.finished = append(out.finished, f); len(out.finished) == 1 {
		out.afterCommit = append(out.afterCommit, func() { s.disposeAll(out.finished, out.refused && s.lends()) })
	}
}

func (s *files) disposeAll(finished []file, needed bool) {
	outcomes, dirs := make([]disposal, len(finished)), map[string]bool{}
	for i, f := range finished {
		err := errRefused
		if !needed {
			err = s.dispose(f)
		}
		if err != nil {
			s.env.Log.Warn("leaving a file in place", "file", s.fs.Location(f.path), "cause", err)
		} else if s.options.Delete && s.fs == vfs.Local {
			dirs[path.Dir(f.path)] = true
		}
		outcomes[i] = disposal{f.relative, err, time.Now()}
	}
	// A deletion must be durable before the file is forgotten, or a power cut could bring it back as new.
	for dir := range dirs {
		if err := vfs.SyncDir(dir); err != nil {
			s.env.Log.Warn("deleted files could come back after a power cut", "cause", err)
		}
	}
	s.mu.Lock()
	s.disposals = append(s.disposals, outcomes...)
	s.mu.Unlock()
	s.watch.signal()
}

// noteDisposals forgets the files that were taken away, so that another of the same name is read in full.
func (s *files) noteDisposals() {
	const retry = time.Minute
	s.mu.Lock()
	defer s.mu.Unlock()
	var waiting []disposal
	for _, d := range s.disposals {
		if again := d.at.Add(retry); d.err != nil && !errors.Is(d.err, errChanged) && !errors.Is(d.err, errRefused) && time.Now().Before(again) {
			waiting = append(waiting, d)
			s.watch.lookAt(again)
			continue
		}
		if delete(s.awaited, d.key); d.err == nil {
			s.forget(d.key)
		}
	}
	s.disposals = waiting
}

func (s *files) dispose(f file) (err error) {
	var target string
	if !s.options.Delete {
		if target, err = s.moveTarget(f); err != nil {
			return err
		}
	}
	switch now, err := s.stat(s.life, f.path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case now.stamp != f.stamp:
		return errChanged
	case s.options.Delete && s.fs == vfs.Local:
		return os.Remove(f.path) // the caller syncs once for many
	case s.options.Delete:
		return s.fs.Remove(s.life, f.path)
	}
	return s.fs.Rename(s.life, f.path, target)
}

// moveTarget returns where f goes. A name that is taken gets a number, so that no earlier file is lost.
func (s *files) moveTarget(f file) (string, error) {
	wanted := path.Join(s.options.MoveTo, f.relative)
	if s.options.RenameTo != nil {
		r := s.subject(f).record("", 1)
		r.Payload = []byte(f.path)
		value, err := s.options.RenameTo.Eval(new(app.Batch), &r)
		if err != nil {
			return "", err
		}
		wanted = value.String()
	}
	extension := path.Ext(wanted)
	for n, target := 2, wanted; ; n++ {
		if s.Reads(s.fs.Location(target)) {
			return "", fmt.Errorf("it would be read again as %s", target)
		}
		if _, err := s.fs.Stat(s.life, target); errors.Is(err, fs.ErrNotExist) {
			return target, nil
		} else if err != nil {
			return "", err
		}
		target = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(wanted, extension), n, extension)
	}
}

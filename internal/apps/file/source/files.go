package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/app"
)

// files is the source that reads complete files one after another, for --path and --directory.
type files struct {
	*selection
	env     *app.Env
	options *Options
	watch   *watch
	// life ends with the source. What outlasts one Read runs under it.
	life context.Context
	end  context.CancelFunc

	positions map[string]*position // by relative path
	forgotten []string             // keys that the next batch takes out of the store
	checked   bool                 // the first look has passed
	queue     []file
	current   *input
	unsettled map[string]*sighting
	failed    map[string]bool // files that could not be read since the source was opened
	awaited   map[string]bool // files that wait for their commit to be deleted or moved

	mu        sync.Mutex
	disposals []disposal // what Committed did since the last look

	done, total atomic.Int64
	closing     sync.Once
}

func (s *files) watching() bool { return s.options.Directory != "" }

// Read implements [app.Source].
func (s *files) Read(ctx context.Context, b *app.Batch) error { return fill(ctx, s, b) }

// Progress implements [app.Measurer].
func (s *files) Progress() (doneBytes, totalBytes int64) {
	total := s.total.Load()
	return min(s.done.Load(), total), total
}

// Close implements [io.Closer].
func (s *files) Close() (err error) {
	s.closing.Do(func() {
		s.end()
		s.current.close()
		s.watch.close()
		err = s.fs.Close()
	})
	return err
}

func (s *files) wait(ctx context.Context) error { return s.watch.wait(ctx) }

func (s *files) step(ctx context.Context, out *filling) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(s.forgotten) > 0:
		out.setPosition(s.forgotten[0], nil)
		s.forgotten = s.forgotten[1:]
		return nil
	case len(s.queue) > 0:
		return s.readNext(ctx, out)
	case s.checked && (!s.watching() || s.env.Once && len(s.unsettled) == 0):
		return io.EOF
	case !s.checked || s.watch.due():
		return s.look(ctx)
	}
	return errIdle
}

// look queues the files that are complete and have something new, and forgets those that are gone.
func (s *files) look(ctx context.Context) error {
	s.noteDisposals()
	found, err := s.list(ctx)
	missing := errors.Is(err, fs.ErrNotExist)
	if !s.checked {
		err = s.checkInput(ctx, found, err)
	} else if missing {
		err = nil
	} else if err != nil {
		err = &app.Outage{Cause: err}
	}
	if err != nil {
		s.watch.signal()
		return err
	}
	present, seen := make(map[string]bool, len(found.files)), s.unsettled
	s.checked, s.unsettled = true, map[string]*sighting{}
	for _, f := range found.files {
		if present[f.relative] = true; s.wants(f) && s.isComplete(f, seen[f.relative]) {
			s.queue = append(s.queue, f)
			s.total.Add(f.stamp.Size)
		}
	}
	// A directory that is missing as a whole may only be unmounted.
	for key := range s.positions {
		if !present[key] && !s.awaited[key] && !missing && found.denied == nil {
			s.forget(key)
		}
	}
	if s.watching() && !s.env.Once {
		s.watch.looked(found.dirs)
	}
	return nil
}

func (s *files) wants(f file) bool {
	p := s.positions[f.relative]
	switch {
	case s.awaited[f.relative] || !isMine(s.env, f.relative):
		return false
	case p == nil || p.Stamp != f.stamp:
		return true
	case p.Done: // a lent file that is still here may belong to a dead letter
		return s.options.disposes() && !s.lends() && !p.Lossy && !s.failed[f.relative]
	}
	return !s.failed[f.relative]
}

func (s *files) isComplete(f file, seen *sighting) bool {
	if !s.watching() {
		return true
	} else if seen == nil {
		seen = new(sighting)
	}
	at := seen.settlesAt(f.stamp, s.options.Settle)
	if !at.After(time.Now()) {
		return true
	}
	s.unsettled[f.relative] = seen
	s.watch.lookAt(at)
	return false
}

// lookAgain leaves a file that changed after the look to the next one.
func (s *files) lookAgain(f file) {
	s.unsettled[f.relative] = new(sighting)
	s.watch.signal()
}

func (s *files) forget(key string) {
	if p := s.positions[key]; p != nil && p.partlyRead() {
		s.env.Log.Warn("a file went away before it was read to its end", "file", key, "lines", p.At.Lines)
	}
	delete(s.positions, key)
	delete(s.failed, key)
	s.forgotten = append(s.forgotten, key)
}

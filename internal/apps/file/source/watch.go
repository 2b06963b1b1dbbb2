package source

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

const defaultPoll = time.Second

// A watch tells when it is worth looking at the files again. It listens to the kernel where it can, and else polls.
type watch struct {
	poll   *time.Duration
	local  bool
	notify *fsnotify.Watcher
	dirs   map[string]bool
	wake   chan struct{}
	done   chan struct{}

	began time.Time // of the last look
	rest  time.Time // looking takes no more than a fifth of the time
	next  time.Time // when to look even if nothing is heard; zero is never
}

func newWatch(local bool, poll *time.Duration) *watch {
	w := &watch{poll: poll, local: local, wake: make(chan struct{}, 1)}
	w.signal()
	return w
}

// signal asks for a look. Any goroutine may call it.
func (w *watch) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// lookAt asks for a look no later than t.
func (w *watch) lookAt(t time.Time) {
	if w.next.IsZero() || t.Before(w.next) {
		w.next = t
	}
}

// due reports whether to look now. If so, the caller looks, and then calls looked.
func (w *watch) due() bool {
	now := time.Now()
	select {
	case <-w.wake:
		w.lookAt(now)
	default:
	}
	if w.next.IsZero() || now.Before(w.next) || now.Before(w.rest) {
		return false
	}
	w.began, w.next = now, time.Time{}
	return true
}

// looked arranges to hear of changes in dirs. With none, as when the directory is missing, it polls.
func (w *watch) looked(dirs []string) {
	now := time.Now()
	w.rest = now.Add(min(4*now.Sub(w.began), defaultPoll))
	if heard := w.local && len(dirs) > 0 && w.listen(dirs); w.poll != nil {
		w.lookAt(now.Add(*w.poll))
	} else if !heard {
		w.lookAt(now.Add(defaultPoll))
	}
}

func (w *watch) listen(dirs []string) (heard bool) {
	if w.notify == nil {
		var err error
		if w.notify, err = fsnotify.NewWatcher(); err != nil {
			return false
		}
		w.done = make(chan struct{})
		go w.relay()
	}
	heard, known := true, w.dirs
	w.dirs = make(map[string]bool, len(dirs))
	for _, dir := range dirs {
		id, _ := identify(dir) // a directory may have been replaced under its name
		if w.dirs[id] {
			continue
		}
		if w.notify.Add(dir) != nil || isShared(dir) {
			heard = false
		}
		if w.dirs[id] = true; !known[id] {
			w.signal() // for what changed between the look and now
		}
	}
	return heard
}

func (w *watch) relay() {
	defer close(w.done)
	for open := true; open; w.signal() {
		select {
		case _, open = <-w.notify.Events:
		case _, open = <-w.notify.Errors: // such as an overflow, which a look makes up for
		}
	}
}

func (w *watch) wait(ctx context.Context) error {
	var timer <-chan time.Time
	if !w.next.IsZero() {
		timer = time.After(max(time.Until(w.next), time.Until(w.rest)))
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-w.wake:
		w.lookAt(time.Now())
	case <-timer:
	}
	return nil
}

func (w *watch) close() {
	if w.notify != nil {
		w.notify.Close()
		<-w.done
	}
}

// A sighting is a file's stamp and when it was first seen.
type sighting struct {
	stamp stamp
	since time.Time
}

// settlesAt notes the file's present stamp, and returns when it will have been unchanged for long enough.
// Its modification time tells, unless that is in the future.
func (s *sighting) settlesAt(now stamp, settle time.Duration) time.Time {
	if s.since.IsZero() || s.stamp != now {
		s.stamp, s.since = now, time.Now()
	}
	// A time in whole seconds or minutes, as servers give, may be earlier than the last write by that much.
	changed := now.modTime()
	if changed.Equal(changed.Truncate(time.Minute)) {
		changed = changed.Add(time.Minute)
	} else if changed.Nanosecond() == 0 {
		changed = changed.Add(time.Second)
	}
	if s.since.Before(changed) {
		changed = s.since
	}
	return changed.Add(settle)
}

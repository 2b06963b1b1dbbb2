package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
)

// tail is the source that follows local files.
type tail struct {
	*selection
	env     *app.Env
	options *localOptions
	watch   *watch

	followers []*follower
	turn      int         // index of the follower to read next
	moved     []*follower // whose positions a look changed
	dropped   []string    // keys to forget
	waiting   bool        // some file is expected to settle, or to be looked at again
}

func openTail(ctx context.Context, env *app.Env, o *localOptions) (app.Source, error) {
	t := &tail{selection: selectGlob(vfs.Local, o.Tail), env: env, options: o, watch: newWatch(true, o.Poll), waiting: true}
	positions, err := loadPositions(env)
	if err != nil {
		return nil, err
	}
	for key, p := range positions {
		if p.Followed != nil {
			t.followers = append(t.followers, &follower{key: key, position: p, unread: !p.Done})
		}
	}
	slices.SortFunc(t.followers, byOrder)
	found, err := t.list(ctx)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, &app.Invalid{Option: "tail", Cause: err}
	case len(found.files) > 0 || len(positions) > 0:
	case env.Once:
		return nil, app.Invalidf("tail", "no file matches %s", t.fs.Location(o.Tail))
	default:
		env.Log.Warn("waiting for a file to follow", "path", t.fs.Location(o.Tail))
	}
	return t, nil
}

func byOrder(a, b *follower) int { return cmp.Compare(a.Followed.Order, b.Followed.Order) }

// Read implements [app.Source].
func (t *tail) Read(ctx context.Context, b *app.Batch) error { return fill(ctx, t, b) }

// Close implements [io.Closer].
func (t *tail) Close() error {
	for _, f := range t.followers {
		f.close()
	}
	t.watch.close()
	return nil
}

func (t *tail) wait(ctx context.Context) error { return t.watch.wait(ctx) }

func (t *tail) step(ctx context.Context, out *filling) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if t.watch.due() {
		err := t.look(ctx)
		// All that a look decided commits together.
		for _, key := range t.dropped {
			out.setPosition(key, nil)
		}
		for _, f := range t.moved {
			out.setPosition(f.key, f.position)
		}
		if t.dropped, t.moved = nil, nil; err != nil {
			t.lookAgain()
			return &app.Outage{Cause: err}
		}
	}
	if f := t.next(); f != nil {
		return t.read(ctx, f, out)
	} else if t.env.Once && !t.waiting {
		return io.EOF
	}
	return errIdle
}

func (t *tail) lookAgain() {
	t.waiting = true
	t.watch.signal()
}

// next gives each file its turn, but first uses up those that had its name before it.
func (t *tail) next() *follower {
	for range t.followers {
		t.turn %= len(t.followers)
		f := t.followers[t.turn]
		if t.turn++; !f.unread {
			continue
		}
		f = t.followers[slices.IndexFunc(t.followers, func(e *follower) bool {
			return (e.unread || e.replaced) && string(e.Followed.Name) == string(f.Followed.Name)
		})]
		if !f.replaced {
			return f
		}
	}
	return nil
}

func (t *tail) read(ctx context.Context, f *follower, out *filling) (err error) {
	before := f.At.Offset
	if f.reader == nil {
		err = t.open(ctx, f, file{path: f.path(), id: f.Followed.ID})
	}
	if err == nil && before == 0 && f.path() == f.name() {
		err = t.checkUnread(ctx, f)
	}
	settled := t.isSettled(f)
	if err == nil {
		f.Stamp, f.Done = f.now, false
		f.reader.expected = max(2*(f.now.Size-f.growing.offset), sampled)
		err = f.reader.read(out, settled)
		f.Followed.Written = max(f.Followed.Written, f.growing.written)
	}
	f.unread = err == nil
	switch {
	case err == nil:
	case ctx.Err() != nil:
		f.unread = true
	case errors.Is(err, errChanged):
		f.replaced = true
		t.lookAgain()
	case errors.Is(err, fs.ErrNotExist):
		t.lookAgain()
	case errors.Is(err, io.EOF), errors.Is(err, errIdle) && settled && f.rotated:
		f.Done = true
		f.close()
		t.watch.signal()
		before = -1
	case errors.Is(err, errIdle):
		if !settled && (f.rotated && !t.env.Once || t.env.Once && len(f.reader.rest) > 0 && f.Before == nil) {
			t.waiting = true
			t.watch.lookAt(t.settlesAt(f))
		}
	default:
		t.giveUp(f, out, err)
		before = -1
	}
	if f.At.Offset != before {
		out.setPosition(f.key, f.position)
	}
	return nil
}

// isSettled reports whether no more is expected of a file, so that a last line without a line end is a record.
func (t *tail) isSettled(f *follower) bool {
	if !f.rotated && !t.env.Once || t.settlesAt(f).After(time.Now()) || f.reader == nil {
		return false
	}
	info, err := f.growing.file.Stat()
	if err == nil && info.Size() != f.now.Size {
		t.lookAgain()
		return false
	}
	return true
}

func (t *tail) settlesAt(f *follower) time.Time { return f.seen.settlesAt(f.now, t.options.Settle) }

// giveUp sets a file aside until it changes, or until the next run.
func (t *tail) giveUp(f *follower, out *filling, cause error) {
	r := f.reader
	if r == nil {
		r = t.options.newReader(t.options.mode(), subject{name: f.name()}, f.position, t.env.Log)
	}
	r.giveUp(out, cause)
	f.close()
}

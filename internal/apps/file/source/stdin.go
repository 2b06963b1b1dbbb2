package source

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/text"
)

type stdinOptions struct {
	Mode mode `opt:"mode" enum:"lines,csv,json,contents" default:"lines" doc:"What one record is."`
	formatOptions
}

func (o *stdinOptions) Validate(*app.Scope) error { return o.check(o.Mode) }

// stdin is the source of standard input. Reading that cannot be interrupted, so a goroutine does it.
type stdin struct {
	*reader
	feed     *feed
	whole    bool
	contents []byte
	err      error // what ended the input, once all its records are handed over
}

func openStdin(_ context.Context, env *app.Env, o *stdinOptions) (app.Source, error) {
	s := &stdin{reader: o.newReader(o.Mode, subject{name: "stdin"}, newPosition(stamp{}, rand.Text()), env.Log), whole: o.Mode.whole()}
	s.feed = newFeed(func() (io.Reader, error) {
		if s.whole {
			return env.Stdin, nil
		}
		return text.NewReader(env.Stdin, o.Charset)
	})
	return s, s.resumeAt(s.feed)
}

// Read implements [app.Source].
func (s *stdin) Read(ctx context.Context, b *app.Batch) error { return fill(ctx, s, b) }

// Close implements [io.Closer].
func (s *stdin) Close() error {
	s.feed.stop()
	return nil
}

func (s *stdin) step(ctx context.Context, out *filling) error {
	if s.err != nil {
		return s.err
	} else if ctx.Err() != nil {
		s.feed.stop() // what it has taken in can still be read
	}
	var err error
	if s.whole {
		err = s.readWhole(out)
	} else {
		err = s.read(out, false)
	}
	switch {
	case err == nil || errors.Is(err, errIdle):
		return err
	case errors.Is(err, io.EOF):
		s.err = io.EOF
	default:
		s.err = fmt.Errorf("standard input, from line %d on: %w", s.At.Lines+1, err)
	}
	return s.err
}

func (s *stdin) readWhole(out *filling) error {
	more, err := io.ReadAll(io.LimitReader(s.feed, int64(app.MaxRecord+1-len(s.contents))))
	if s.contents = append(s.contents, more...); err != nil {
		return err
	}
	if len(s.contents) > app.MaxRecord {
		s.giveUp(out, errContentsTooLarge)
		return io.EOF
	}
	r := s.record(s.Origin, 1)
	r.Payload = s.contents
	out.Records, out.size = append(out.Records, r), 1
	return io.EOF
}

func (s *stdin) wait(ctx context.Context) error {
	select {
	case <-s.feed.arrived:
		return nil
	case <-ctx.Done():
		if s.feed.stop(); len(s.feed.full) > 0 {
			return nil
		}
		return ctx.Err()
	}
}

// A feed makes a reader that blocks into one that fails with errIdle. Its goroutine starts at the first read,
// and ends at the first chance after stop.
type feed struct {
	start, stop func()
	full        chan chunk
	free        chan []byte
	arrived     chan struct{}
	current     chunk
	read        int // of current
}

type chunk struct {
	data []byte
	err  error
}

func newFeed(open func() (io.Reader, error)) *feed {
	const buffers = 8
	f := &feed{full: make(chan chunk, buffers), free: make(chan []byte, buffers), arrived: make(chan struct{}, 1)}
	for range buffers {
		f.free <- nil
	}
	ctx, stop := context.WithCancel(context.Background())
	f.stop, f.start = stop, sync.OnceFunc(func() {
		if ctx.Err() == nil {
			go f.pump(ctx, open)
		}
	})
	return f
}

func (f *feed) pump(ctx context.Context, open func() (io.Reader, error)) {
	r, err := open()
	for first := true; (first || err == nil) && ctx.Err() == nil; first = false {
		var data []byte
		select {
		case data = <-f.free:
		case <-ctx.Done():
			return
		}
		if data == nil {
			data = make([]byte, app.BatchBytes/2)
		}
		n := 0
		if err == nil {
			n, err = r.Read(data[:cap(data)])
		}
		f.full <- chunk{data[:n], err}
		select {
		case f.arrived <- struct{}{}:
		default:
		}
	}
}

func (f *feed) Read(p []byte) (int, error) {
	f.start()
	for f.read == len(f.current.data) {
		if f.current.err != nil {
			return 0, f.current.err
		} else if f.current.data != nil {
			f.free <- f.current.data
		}
		select {
		case f.current = <-f.full:
			f.read = 0
		default:
			f.current, f.read = chunk{}, 0
			return 0, errIdle
		}
	}
	n := copy(p, f.current.data[f.read:])
	f.read += n
	return n, nil
}

package source

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"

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
	file     os.FileInfo // nil unless what is written to the input can be read from it
	whole    bool
	contents []byte
	err      error // what ended the input, once all its records are handed over
}

func openStdin(_ context.Context, env *app.Env, o *stdinOptions) (app.Source, error) {
	s := &stdin{reader: o.newReader(o.Mode, subject{name: "stdin"}, newPosition(stamp{}, rand.Text()), env.Log), whole: o.Mode.whole()}
	if file, ok := env.Stdin.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().Type()&^os.ModeNamedPipe == 0 {
			s.file = info
		}
	}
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

// Reads implements [app.FileReader].
func (s *stdin) Reads(location string) bool {
	info, err := os.Stat(location)
	return err == nil && os.SameFile(info, s.file)
}

// Close implements [io.Closer].
func (s *stdin) Close() error {
	s.feed.stop()
	return nil
}

func (s *stdin) step(ctx context.Context, out *filling) error {
	if s.err != nil {
		return s.err
	}
	stopped := ctx.Err()
	if stopped != nil {
		s.feed.stop() // what it has taken in can still be read
	}
	var err error
	if s.whole {
		err = s.readWhole(out)
	} else {
		err = s.read(out, false)
	}
	switch {
	case errors.Is(err, errIdle) && stopped != nil:
		// Whole lines may still wait for a decision on their layout. Only a line that was cut off is dropped.
		s.rest, s.ended = s.rest[:bytes.LastIndexByte(s.rest, '\n')+1], true
		_ = s.read(out, true)
		s.err = stopped
	case err == nil || errors.Is(err, errIdle):
		return err
	case errors.Is(err, io.EOF):
		s.err = io.EOF
	default:
		s.giveUp(out, err)
		s.err = io.EOF
	}
	return s.err
}

func (s *stdin) readWhole(out *filling) error {
	more, err := io.ReadAll(io.LimitReader(s.feed, int64(app.MaxRecord+1-len(s.contents))))
	if s.contents = append(s.contents, more...); err != nil {
		return err
	}
	if len(s.contents) > app.MaxRecord {
		return errContentsTooLarge
	}
	r := s.record(s.Origin, 1)
	r.Payload = s.contents
	out.Records, out.size = append(out.Records, r), 1
	return io.EOF
}

func (s *stdin) wait(ctx context.Context) error {
	select {
	case <-s.feed.arrived:
	case <-ctx.Done(): // the next step hands over what is left
	}
	return nil
}

package engine

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/app"
)

// feed reads all of the stage's inputs into its flights, and closes those after the last.
// A failure ends the reading; what was read before it still commits.
func (s *stage) feed(ctx context.Context) error {
	defer close(s.flights)
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	failures := make(chan error, 1)
	fail := func(err error) {
		select {
		case failures <- err:
		default:
		}
		cancel()
	}
	finishReplays := s.startReplays(reading, fail)
	inputs := max(len(s.Inputs), 1)
	var closed atomic.Int32
	together(inputs, func(input int) {
		ended, err := s.readInput(reading, input)
		if err != nil {
			fail(err)
		}
		// Replayed letters come before the end of the input.
		if int(closed.Add(1)) == inputs {
			finishReplays()
		}
		if ended {
			f := s.newFlight(input)
			f.ends = true
			s.flights <- f
		}
	})
	close(failures)
	return <-failures
}

// together makes n calls at once. One of them is on the caller's goroutine, which for an idle stream is the only one.
func together(n int, call func(i int)) {
	var others sync.WaitGroup
	for i := 1; i < n; i++ {
		others.Go(func() { call(i) })
	}
	call(0)
	others.Wait()
}

// The ways in which an input has nothing more, without a failure.
var (
	errEnded   = errors.New("the input has ended")
	errStopped = errors.New("the input has stopped short of its end")
)

func (s *stage) readInput(ctx context.Context, input int) (ended bool, err error) {
	until, read := s.intake, s.readSource
	if s.source == nil {
		until, read = s.draining, s.logReader(input)
	}
	ctx, cancel := within(ctx, until)
	defer cancel()
	for {
		s.awaitResume(ctx) // a source hands over what it has taken in, paused or not
		if err := s.awaitRoom(ctx); err != nil {
			return false, err
		}
		f := s.newFlight(input)
		// A read that was waiting when the pause began gives one more batch. Only a sender cannot be kept waiting.
		if err = read(ctx, f); err == nil && !s.Apps[0].Volatile && !s.awaitResume(ctx) {
			err = errStopped
		}
		if err != nil {
			f.discard(err)
			break
		}
		s.launch(f)
	}
	switch {
	case errors.Is(err, errEnded):
		if s.Apps[0].Ephemeral && !s.Once {
			s.Stop()
		}
		return true, nil
	case errors.Is(err, errStopped), errors.Is(err, context.Canceled) && ctx.Err() != nil:
		return false, nil
	}
	return false, err
}

// within returns a context that ends with either of two.
func within(ctx, until context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(until, cancel)
	return ctx, func() { detach(); cancel() }
}

func (s *stage) readSource(ctx context.Context, f *flight) error {
	return s.retry(ctx, s.Apps[0], func() error {
		f.Reset()
		// Only the bare value is the end: a wrapped one is a failure, such as a cut connection.
		if err := s.source.Read(ctx, &f.Batch); err != io.EOF { //nolint:errorlint // see above
			return err
		}
		return errEnded
	})
}

// noRoom is the outage of a quota or a disk that is full.
type noRoom struct{ error }

// refusal is [app.Env.Refusal].
func (s *stage) refusal() error {
	switch {
	case !s.begun.Load(): // a source may ask as soon as it is open, while its stage is still being put together
		return nil
	case s.resumed.Load() != nil:
		return errPaused
	}
	return s.room()
}

// room says why the stage can store nothing now, or returns nil.
func (s *stage) room() error {
	targets := slices.Clip(*s.targets.Load())
	for _, n := range s.nodes {
		if s.tapped(n) {
			targets = append(targets, n.tap)
		}
	}
	// A stage that reads a destination goes on, as it makes room.
	if s.source != nil && len(targets) > 0 {
		if err := s.store.DiskRoom(); err != nil {
			return err
		}
	}
	for _, destination := range targets {
		if err := s.store.Room(destination); err != nil {
			return err
		}
	}
	return s.store.DeadRoom(s.Stream.Name, s.Stream.DeadQuota)
}

// awaitRoom returns nil once there is room, or ctx has ended: a source still hands over what it has taken in.
func (s *stage) awaitRoom(ctx context.Context) error {
	// A reader that keeps up frees room within moments. That is back-pressure, and nothing to report.
	const quiet = time.Second
	var t trouble
	defer s.relieve(&t)
	for tell := time.Now().Add(quiet); s.room() != nil && ctx.Err() == nil; {
		committed := s.store.Committed()
		cause := s.room()
		if cause == nil {
			break
		}
		if time.Now().After(tell) {
			if err := s.suffer(&t, nil, &app.Outage{Cause: noRoom{cause}}); err != nil {
				return err
			}
			tell = time.Now().Add(quiet)
		}
		select {
		case <-committed:
		case <-time.After(time.Until(tell) + time.Millisecond):
		case <-ctx.Done():
		}
	}
	return nil
}

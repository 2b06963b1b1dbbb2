package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// A stage is one running instance of a planned stage.
type stage struct {
	*Run
	*plan.Stage
	instance int
	name     string
	lease    *store.Lease
	members  []store.Member // by input
	upstream func() []*stage
	// done is closed when the stage has returned; complete then says whether it committed the end of its input.
	done     chan struct{}
	complete bool

	source    app.Source
	measurer  app.Measurer
	positions string // the owner of the source's entries
	preparer  app.Preparer
	closers   []io.Closer
	nodes     []*node
	head      *node // the first after the source

	flights   chan *flight // in the order of reading
	troubles  atomic.Int32
	resumed   atomic.Pointer[chan struct{}] // is closed at the end of the pause, if there is one
	meter     meter
	committed struct{ read, written, dead atomic.Int64 }
	targets   atomic.Pointer[[]string] // the destinations that it writes

	// The rest belongs to the goroutine that keeps the order.
	next          *round // is being filled
	committing    *round // is with the committer, if not nil
	crowd         crowd
	lastRound     time.Time
	read, written int64
	pausing       error // why the stage pauses once its flights have landed
	ended         int   // inputs
}

func newStage(r *Run, planned *plan.Stage, instance int) *stage {
	s := &stage{Run: r, Stage: planned, instance: instance, done: make(chan struct{}), next: new(round)}
	s.name = s.nameOf(s.End())
	s.upstream = sync.OnceValue(s.findUpstream)
	s.flights = make(chan *flight, 2*runtime.GOMAXPROCS(0)+2)
	s.targets.Store(new([]string))
	return s
}

func (s *stage) nameOf(a *plan.App) string { return instanceName(s.Stream, a.Label, s.instance) }

// describe names an app for the user.
func (s *stage) describe(label string) string {
	if len(s.plan.Streams) > 1 {
		return s.Stream.Name + "." + label
	}
	return label
}

func (s *stage) finished() bool { return s.ended == max(len(s.Inputs), 1) }

func (s *stage) run(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for _, n := range s.nodes {
		n.out.Drain = func() {
			if err := s.forward(ctx, n); err != nil {
				fail(err)
			}
		}
	}
	fed := make(chan error, 1)
	go func() { fed <- s.feed(ctx) }()
	err := s.keepOrder(ctx)
	if err != nil {
		fail(err)
		err = context.Cause(ctx)
		s.abandon(err)
	}
	err = errors.Join(cmp.Or(err, <-fed, s.pausing), s.close())
	s.complete = err == nil && s.finished()
	s.reportEnd(err)
	return err
}

func (s *stage) reportEnd(err error) {
	_, paused := errors.AsType[*Paused](err)
	switch {
	case paused:
		s.report(store.Paused, err)
		if !s.Once && !s.hosted && len(s.stages) > 1 {
			s.Log.Error(err.Error())
		}
	case err != nil:
		s.report(store.Failed, err)
	case s.complete:
		s.report(store.Finished, nil)
	default:
		s.report(store.Stopped, nil)
	}
}

// keepOrder takes the flights through the stage one by one, and starts each round when it is due.
func (s *stage) keepOrder(ctx context.Context) error {
	if err := s.recover(ctx); err != nil {
		return err
	}
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for open := true; open; {
		if at := s.nextRound(); !at.IsZero() && !at.After(time.Now()) {
			s.startRound(ctx, false)
		}
		flights, committed := s.flights, (<-chan error)(nil)
		if s.committing != nil {
			if committed = s.committing.done; s.next.bytes >= s.roundLimit() {
				flights = nil
			}
		}
		if at := s.nextAlarm(); at.IsZero() {
			alarm.Stop()
		} else {
			alarm.Reset(time.Until(at))
		}
		var err error
		var f *flight
		select {
		case f, open = <-flights:
			if open {
				err = s.land(ctx, f)
			}
		case err = <-committed:
			s.endRound()
		case <-alarm.C:
			err = s.ring(ctx)
		case <-ctx.Done():
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.settle(ctx), s.awaitRound()); err != nil {
		return err
	}
	if s.next.needed || s.preparer != nil {
		s.startRound(ctx, true)
	}
	return s.awaitRound()
}

// recover brings a sink that holds data back in line with the last commit.
func (s *stage) recover(ctx context.Context) error {
	if s.preparer == nil {
		return nil
	}
	if err := s.retry(ctx, s.End(), func() error { return s.preparer.Recover(ctx, s.lease.Token) }); err != nil {
		return err
	}
	if err := s.publish(ctx, s.lease.Token); err != nil {
		return err
	}
	s.startRound(ctx, false)
	return s.awaitRound()
}

// nextAlarm returns when the stage has something to do without new input, or zero.
func (s *stage) nextAlarm() (at time.Time) {
	consider := func(t time.Time) {
		if !t.IsZero() && (at.IsZero() || t.Before(at)) {
			at = t
		}
	}
	for _, n := range s.nodes {
		if n.held != nil {
			return n.trouble.retryAt
		}
		if n.state != nil {
			consider(n.state.timers.earliest())
		}
	}
	if consider(s.nextRound()); !s.next.needed && s.committing == nil {
		consider(s.deadline())
	}
	return at
}

func (s *stage) deadline() time.Time {
	if sink, ok := s.preparer.(app.Deadliner); ok {
		return sink.Deadline()
	}
	return time.Time{}
}

// ring does what is due.
func (s *stage) ring(ctx context.Context) error {
	now := time.Now()
	if at := s.deadline(); !at.IsZero() && !at.After(now) {
		s.next.needed = true
	}
	for _, n := range s.nodes {
		if n.held != nil {
			return s.push(ctx, n, new(app.Batch))
		}
		if err := s.wake(ctx, n, now); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) holding() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool { return n.held != nil })
}

// abandon gives up on all that is not committed. The stage's context has ended.
func (s *stage) abandon(cause error) {
	_ = s.awaitRound() // it tells its own senders
	s.next.answer(cause)
	for f := range s.flights {
		f.discard(cause)
	}
}

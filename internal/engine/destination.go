package engine

import (
	"context"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// logReader returns the function that reads one of the stage's destinations.
func (s *stage) logReader(input int) func(context.Context, *flight) error {
	reader := s.store.Reader(s.members[input])
	end := s.endOf(s.Inputs[input])
	return func(ctx context.Context, f *flight) error {
		for ctx.Err() == nil {
			// Asked first, so that nothing can be appended between the last read and the end.
			reached, progress := end.reached()
			var frames []store.Frame
			var appended <-chan struct{}
			if err := s.retry(ctx, nil, func() (err error) { frames, appended, err = reader.Read(&f.Arena); return err }); err != nil {
				return err
			}
			switch {
			case frames != nil:
				f.cursor = reader.Next
				f.Decode = func(b *app.Batch) {
					for _, frame := range frames {
						reader.Decode(b, frame)
					}
				}
				return nil
			case reached && end.cutShort():
				return errStopped
			case reached:
				return errEnded
			}
			select {
			case <-appended:
			case <-progress:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
}

// An ending tells when a destination can get nothing more.
type ending struct {
	store *store.Store
	// before are the stages that feed the destination, directly or not, and must have returned.
	before []*stage
	// circle are the members that feed it and are in turn fed by its reader. They cannot return first, so it
	// is enough that at one moment all of them had committed all that there was.
	circle []store.Member
	// stopped is not nil if other runs can feed the destination. It is then read until this run is stopped.
	stopped <-chan struct{}
}

func (s *stage) endOf(input plan.Input) *ending {
	e := &ending{store: s.store}
	feeders := s.feeders([]plan.Input{input})
	if s.hosted && (s.First || len(feeders) == 0) {
		e.stopped = s.intake.Done()
		return e
	}
	for _, writer := range feeders {
		if !s.hosted && slices.Contains(writer.upstream(), s) {
			e.circle = append(e.circle, writer.members...)
		} else if !s.hosted || writer.mayWrite(input.Destination) {
			e.before = append(e.before, writer)
		}
	}
	return e
}

// reached may also return a channel that is closed when it is worth asking again.
func (e *ending) reached() (bool, <-chan struct{}) {
	if e.stopped != nil {
		return isClosed(e.stopped), e.stopped
	}
	if i := slices.IndexFunc(e.before, (*stage).running); i >= 0 {
		return false, e.before[i].done
	}
	committed := e.store.Committed()
	return e.store.Drained(e.circle), committed
}

// cutShort reports whether a stage that has returned will have more to say in a later run.
func (e *ending) cutShort() bool {
	return e.stopped != nil || slices.ContainsFunc(e.before, func(s *stage) bool { return !s.complete })
}

func (s *stage) running() bool { return !isClosed(s.done) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (s *stage) findUpstream() []*stage { return s.feeders(s.Inputs) }

// feeders returns the stages whose records can reach the inputs.
func (r *Run) feeders(inputs []plan.Input) (found []*stage) {
	seen := map[*stage]bool{}
	for queue := slices.Clone(inputs); len(queue) > 0; queue = queue[1:] {
		for _, s := range r.stages {
			if !seen[s] && s.mayWrite(queue[0].Destination) {
				seen[s], found, queue = true, append(found, s), append(queue, s.Inputs...)
			}
		}
	}
	return found
}

func (s *stage) mayWrite(destination string) bool {
	return s.End().Routes && !s.internal(destination) ||
		slices.ContainsFunc(s.Outputs, func(o plan.Output) bool { return o.Destination == destination }) ||
		slices.ContainsFunc(s.Apps, func(a *plan.App) bool { return a.Tap == destination })
}

// internal reports whether a destination joins two stages of one stream.
func (r *Run) internal(destination string) bool {
	return slices.ContainsFunc(r.plan.Stages, func(s *plan.Stage) bool { return !s.First && s.Inputs[0].Destination == destination })
}

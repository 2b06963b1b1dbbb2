package engine

import (
	"context"
	"errors"

	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

var errPaused = errors.New("the source is paused")

// Pause holds up the input of the stages that are chosen, and lets that of the others go on.
// One goroutine may call it, after [Run.Begin].
func (r *Run) Pause(chosen func(*plan.Stage) bool) {
	for _, s := range r.stages {
		switch resumed := s.resumed.Load(); {
		case chosen(s.Stage) == (resumed != nil):
			continue
		case resumed == nil:
			s.resumed.Store(new(make(chan struct{})))
		default:
			s.resumed.Store(nil)
			close(*resumed)
		}
		if s.running() && s.troubles.Load() == 0 {
			s.report(store.Running, nil)
		}
	}
}

// awaitResume returns false if the run is stopped during a pause.
func (s *stage) awaitResume(ctx context.Context) bool {
	resumed := s.resumed.Load()
	if resumed == nil {
		return true
	}
	select {
	case <-*resumed:
	case <-s.intake.Done():
	case <-ctx.Done():
	}
	return isClosed(*resumed) // also if the stop came on its heels
}

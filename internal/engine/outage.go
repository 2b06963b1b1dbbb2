package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// The delay between tries doubles from firstDelay to maxDelay. Tests shorten both.
var firstDelay, maxDelay = 50 * time.Millisecond, 5 * time.Second

// remindAfter is how often a lasting outage is logged.
const remindAfter = time.Minute

// A trouble is the failures of one caller since its last success.
type trouble struct {
	failures             int
	since, told, retryAt time.Time
	app                  *plan.App
	cause                error
	// examined and convicted are for [stage.examine]; only convicted outlasts the trouble.
	examined, convicted bool
}

// retry calls until there is no outage. A is the app that is called, or nil for the store.
func (s *stage) retry(ctx context.Context, a *plan.App, call func() error) error {
	var t trouble
	for {
		err := guard(call)
		outage, ok := errors.AsType[*app.Outage](err)
		if !ok {
			if err == nil {
				s.relieve(&t)
			}
			return s.blame(a, err)
		}
		if err := s.suffer(&t, a, outage); err != nil {
			return err
		}
		if err := s.backOff(ctx, &t); err != nil {
			return err
		}
	}
}

// suffer notes a failure and sets the time of the next try. It fails once the run's patience is used up.
func (s *stage) suffer(t *trouble, a *plan.App, outage *app.Outage) error {
	now := time.Now()
	if t.failures == 0 {
		t.since, t.app = now, a
		s.troubles.Add(1)
	}
	t.cause = s.blame(a, outage.Cause)
	t.retryAt = now.Add(max(outage.After, min(firstDelay<<min(t.failures, 10), maxDelay)))
	t.failures++
	if limit := t.since.Add(s.Patience); s.Patience > 0 && !now.Before(limit) {
		return fmt.Errorf("gave up after %v: %w", s.Patience, t.cause)
	} else if s.Patience > 0 && outage.After == 0 && t.retryAt.After(limit) {
		t.retryAt = limit
	}
	if now.Sub(t.told) >= remindAfter {
		t.told = now
		state := store.Retrying
		if _, full := errors.AsType[noRoom](outage); full {
			state = store.Full
		}
		s.logOf(a).Warn(t.cause.Error() + "; will keep trying")
		s.report(state, t.cause)
	}
	return nil
}

func (s *stage) backOff(ctx context.Context, t *trouble) error {
	select {
	case <-time.After(time.Until(t.retryAt)):
		return nil
	case <-s.draining.Done():
		return fmt.Errorf("stopped during an outage: %w", t.cause)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// relieve ends a trouble, if there is one.
func (s *stage) relieve(t *trouble) {
	if t.failures == 0 {
		return
	}
	s.logOf(t.app).Info(fmt.Sprintf("going on after %v", time.Since(t.since).Round(time.Millisecond)))
	*t = trouble{convicted: t.convicted}
	if s.troubles.Add(-1) == 0 {
		s.report(store.Running, nil)
	}
}

// report shows the stage's state in the status.
func (s *stage) report(state store.State, cause error) {
	if state == store.Running && s.resumed.Load() != nil {
		state = store.Paused
	}
	s.Host.Report(s.Stage, s.instance, state, cause)
	var text string
	if cause != nil {
		text = s.plan.Mask(cause.Error())
	}
	_ = s.store.Report(s.lease, state, text) // a store that cannot take it fails the next commit too
}

// logOf returns the log of an app, or for nil that of the stage's first.
func (s *stage) logOf(a *plan.App) *slog.Logger {
	log, _ := s.Host.Output(cmp.Or(a, s.Apps[0]).Label, s.instance)
	return log
}

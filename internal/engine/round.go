package engine

import (
	"context"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

// A round is all that a stage has done between two commits.
type round struct {
	store.Commit
	needed  bool
	records int64         // that the stage read for it
	bytes   int           // held in memory for it, by the stage or its sink
	senders []func(error) // wait for the commit
	done    chan error
}

func (r *round) put(owner, key string, value []byte) {
	if r.Entries == nil {
		r.Entries = map[string]map[string][]byte{}
	}
	if r.Entries[owner] == nil {
		r.Entries[owner] = map[string][]byte{}
	}
	if value != nil {
		value = append([]byte{}, value...)
	}
	r.Entries[owner][key], r.needed = value, true
	r.bytes += len(key) + len(value)
}

func (r *round) advance(member store.Member, next int64) {
	if r.Cursors == nil {
		r.Cursors = map[store.Member]int64{}
	}
	r.Cursors[member] = next
}

func (r *round) answer(err error) {
	for _, committed := range r.senders {
		committed(err)
	}
	r.senders = nil
}

// roundLimit keeps a round from overshooting a small quota by much.
func (s *stage) roundLimit() int {
	limit := int64(app.MaxUncommitted)
	for _, destination := range *s.targets.Load() {
		limit = min(limit, s.Host.LimitsOf(destination).Quota/4+1)
	}
	return int(limit)
}

// A busy stage starts its rounds this far apart, unless one is large or a sender waits for it. Rounds
// back to back would spend a core on commits that nobody is in a hurry for. An idle stage commits at once.
const (
	framesPace = 5 * time.Millisecond // other stages read what it commits
	sinkPace   = 25 * time.Millisecond
)

// nextRound returns when the next round is due, or zero if none can start.
func (s *stage) nextRound() time.Time {
	switch {
	case s.committing != nil || !s.next.needed || s.holding():
		return time.Time{}
	case s.next.bytes >= s.roundLimit()/4, len(s.next.senders) > 0 && s.read >= s.crowd.read:
		return s.opened
	case len(s.next.senders) > 0:
		return s.crowd.until
	case len(s.next.Frames) > 0:
		return s.lastRound.Add(framesPace)
	}
	return s.lastRound.Add(sinkPace)
}

// startRound hands what the stage has done to the committer. No other round may be under way.
func (s *stage) startRound(ctx context.Context, last bool) {
	r := s.next
	r.Lease, r.Read, r.Written, r.done = s.lease, s.read, s.written, make(chan error, 1)
	if s.committing, s.next = r, new(round); r.needed {
		s.lastRound = time.Now()
	}
	var sync app.Sync
	if s.preparer != nil {
		if err := guard(func() error { sync = s.preparer.Prepare(last); return nil }); err != nil {
			sync = func(context.Context) ([]byte, error) { return nil, err }
		}
	}
	go func() {
		err := s.commit(ctx, r, sync)
		r.answer(err)
		r.done <- err
	}()
}

func (s *stage) commit(ctx context.Context, r *round, sync app.Sync) error {
	if sync != nil {
		if err := s.retry(ctx, s.End(), func() (err error) { r.Token, err = sync(ctx); return err }); err != nil {
			return err
		}
	}
	if err := s.retry(ctx, nil, func() error { return s.store.Commit(&r.Commit) }); err != nil {
		return err
	}
	s.meter.add(r.Read - s.committed.read.Swap(r.Read))
	s.committed.written.Store(r.Written)
	s.committed.dead.Add(int64(len(r.Dead)))
	return s.publish(ctx, r.Token)
}

func (s *stage) publish(ctx context.Context, token []byte) error {
	if token == nil {
		return nil
	}
	return s.retry(ctx, s.End(), func() error { return s.preparer.Publish(ctx, token) })
}

// A crowd is the senders that a round has just answered. They tend to send again at once, and one commit for all
// of them is cheaper than one for the quickest and another for the rest. A lone sender never waits.
type crowd struct {
	read  int64     // what the stage will have read when they are all back
	until time.Time // when to commit without them
}

const maxCrowdWait = 2 * time.Millisecond

func (s *stage) endRound() {
	s.crowd = crowd{s.read + s.committing.records, time.Now().Add(min(2*time.Since(s.lastRound), maxCrowdWait))}
	s.committing = nil
}

func (s *stage) awaitRound() error {
	if s.committing == nil {
		return nil
	}
	defer s.endRound()
	return <-s.committing.done
}

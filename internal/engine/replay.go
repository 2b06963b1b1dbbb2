package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

// startReplays feeds in the dead letters that were moved to the inputs of the stage's apps: now, and whenever
// more are moved. In between it has no goroutine. The function that it returns waits for the last of them.
func (s *stage) startReplays(ctx context.Context, fail func(error)) (finish func()) {
	intake, cancel := within(ctx, s.intake)
	var (
		mu          sync.Mutex // is held during a pass
		finished    bool
		unsubscribe func() bool
		pass        func()
	)
	pass = func() {
		defer mu.Unlock()
		if finished {
			return
		}
		unsubscribe = context.AfterFunc(s.store.Rung(), func() { mu.Lock(); pass() })
		if err := s.replayQueued(ctx, intake); err != nil {
			fail(err)
		}
	}
	mu.Lock()
	go pass()
	return func() {
		mu.Lock()
		defer mu.Unlock()
		finished = true
		unsubscribe()
		cancel()
	}
}

// replayQueued returns once all that it fed in is committed, so that no letter is fed in twice.
func (s *stage) replayQueued(ctx, intake context.Context) error {
	var committed chan struct{}
	for after, due := int64(0), time.Now(); intake.Err() == nil && s.awaitResume(ctx); {
		f, pace, err := s.nextReplay(after)
		if err != nil {
			return err
		} else if f == nil {
			break
		}
		after, due = f.replayed[len(f.replayed)-1], due.Add(pace)
		done := make(chan struct{})
		committed, f.Committed = done, func(error) { close(done) }
		s.launch(f)
		select {
		case <-time.After(time.Until(due)):
		case <-intake.Done():
		}
	}
	if committed != nil {
		select {
		case <-committed:
		case <-ctx.Done():
		}
	}
	return nil
}

// nextReplay returns a flight of letters for one app, or nil, and the time to let pass before the next.
func (s *stage) nextReplay(after int64) (f *flight, pace time.Duration, err error) {
	const smoothness = 10 * time.Millisecond
	var size int
	for letter, err := range s.store.Queued(s.Stream.Name, after) {
		if err != nil {
			return nil, 0, err
		}
		entry := s.entryOf(letter)
		if entry == nil {
			continue
		}
		if f == nil {
			f = s.newFlight(letter.Input)
			f.entry = entry
		} else if entry != f.entry || letter.Input != f.Input || size >= app.BatchBytes || pace >= smoothness {
			break
		}
		f.Records, f.replayed = append(f.Records, letter.Record), append(f.replayed, letter.ID)
		size, pace = size+len(letter.Record.Payload)+64, pace+letter.Pace
	}
	return f, pace, nil
}

// entryOf returns the node that a letter goes to, if this stage has it.
func (s *stage) entryOf(letter store.DeadLetter) *node {
	i := slices.IndexFunc(s.nodes, func(n *node) bool {
		return n.label == letter.App && (n.processor != nil || n.counts)
	})
	if i < 0 || !letter.Replayable || letter.Instance%s.Instances != s.instance {
		return nil
	}
	return s.nodes[i]
}

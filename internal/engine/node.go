package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
)

// A node is an app in a running stage, or a destination that the stage writes. A source's has neither
// processor nor sink.
type node struct {
	app       *plan.App
	label     string // of its dead letters
	processor app.Processor
	sink      app.Sink
	state     *state
	next      []*node // by output
	// tap is the destination that gets a copy of the first output while it is read, or "".
	tap string
	// counts marks the nodes whose records the stage has written.
	counts bool
	// encoder is the node that made a sink's payloads, and input is what an encoder last made them from.
	encoder *node
	input   []app.Record

	out     app.Emitter
	batch   app.Batch // carries records to the node
	refused int       // records
	breaker breaker
	trouble trouble
	held    *app.Batch
}

func (n *node) link(next *node) {
	n.next, n.out.Outputs = append(n.next, next), append(n.out.Outputs, nil)
}

func (n *node) stateless() bool {
	_, ok := n.processor.(app.Stateless)
	return ok
}

// push takes b's records through n and all that follows it.
func (s *stage) push(ctx context.Context, n *node, b *app.Batch) error {
	if n.held != nil {
		b = n.takeHeld(b)
	}
	for len(b.Records) > 0 {
		outage, err := s.attempt(ctx, n, b)
		if err != nil || outage == nil {
			return err
		}
		if n.trouble.suspects(outage) {
			if cleared, err := s.examine(ctx, n, b); err != nil {
				return err
			} else if cleared {
				continue
			}
		}
		if err := s.suffer(&n.trouble, n.app, outage); err != nil {
			return err
		}
		if n.trouble.suspects(outage) && len(b.Records) < witnesses && !s.skips() {
			n.hold(b)
			return nil
		}
		if err := s.backOff(ctx, &n.trouble); err != nil {
			return err
		}
	}
	return nil
}

// attempt calls n once, passes on its results, and leaves in b the records that it did not deal with.
func (s *stage) attempt(ctx context.Context, n *node, b *app.Batch) (*app.Outage, error) {
	records := b.Records
	err := guard(func() error {
		if n.input = records; n.sink != nil {
			return n.sink.Write(ctx, b)
		}
		return n.processor.Process(ctx, b, &n.out)
	})
	outage, _ := errors.AsType[*app.Outage](err)
	done := len(records)
	if outage != nil {
		done = min(outage.Done, done)
	} else if err != nil {
		return nil, s.blame(n.app, err)
	}
	if done > 0 {
		s.relieve(&n.trouble)
	}
	if n.counts {
		s.written += int64(done - len(b.Rejected))
		s.Host.Observe(n.label, plain(n, records[:done]))
	}
	if s.preparer != nil && n.counts {
		for i := range records[:done] {
			s.next.bytes += len(records[i].Payload) + 1
		}
	}
	rejected := b.Rejected
	b.Records, b.Rejected = records[done:], rejected[:0]
	if err := s.reject(n, b.Input, done, rejected); err != nil {
		return nil, err
	}
	return outage, s.flush(ctx, n)
}

// plain returns the records that a sink has just taken, as they were before its encoder.
func plain(n *node, taken []app.Record) []app.Record {
	if n.encoder != nil && len(taken) > 0 {
		return n.encoder.input
	}
	return taken
}

// flush passes on what n has emitted, and frees it.
func (s *stage) flush(ctx context.Context, n *node) error {
	defer n.out.Reset()
	return cmp.Or(s.forward(ctx, n), ctx.Err())
}

func (s *stage) forward(ctx context.Context, n *node) error {
	for output, records := range n.out.Outputs {
		n.out.Outputs[output] = records[:0]
		if output == 0 {
			s.tap(n, records)
		}
		if err := s.carry(ctx, n.next[output], records); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) carry(ctx context.Context, to *node, records []app.Record) error {
	if len(records) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	defer to.batch.Reset()
	to.batch.Records = records
	return s.push(ctx, to, &to.batch)
}

// wake fires the timers of n that are due, until the next round is large enough.
func (s *stage) wake(ctx context.Context, n *node, now time.Time) error {
	if n.state == nil {
		return nil
	}
	waker, _ := n.processor.(app.Waker)
	for range 4096 {
		key, due := n.state.timers.due(now)
		if !due {
			break
		}
		if n.state.SetTimer(key, time.Time{}); waker != nil {
			if err := s.retry(ctx, n.app, func() error { return waker.Wake(ctx, key, &n.out) }); err != nil {
				return err
			}
		}
	}
	return s.flush(ctx, n)
}

// end tells the first app that an input has ended and, after the last input, each app that follows.
func (s *stage) end(ctx context.Context, input int) error {
	if s.skips() {
		return nil
	}
	s.ended++
	for n := s.head; n.processor != nil; n, input = n.next[0], 0 {
		if ender, ok := n.processor.(app.Ender); ok {
			s.next.needed = true
			if err := s.settle(ctx); err != nil {
				return err
			}
			if err := s.retry(ctx, n.app, func() error { return ender.End(ctx, input, &n.out) }); err != nil {
				return err
			}
			if err := s.flush(ctx, n); err != nil {
				return err
			}
		}
		if !s.finished() {
			break
		}
	}
	return nil
}

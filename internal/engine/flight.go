package engine

import (
	"context"
	"sync"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

// A flight is a batch on its way from an input to the end of its stage.
type flight struct {
	app.Batch
	// entry is where the records go in. Replayed letters skip the apps that they have passed.
	entry *node
	// cursor is how far the input's destination has been read, if that is where the batch is from.
	cursor int64
	// replayed are the ids of the dead letters that the records were.
	replayed []int64
	// ends marks a flight without records that follows the last of its input.
	ends bool

	processed sync.WaitGroup
	failure   error
	// hops are the records as they were read, and as each stateless app from entry on left them.
	hops []hop
	out  app.Emitter
}

// maxHopMiB bounds what one app makes of one batch while that waits for its turn.
const maxHopMiB = 12

type hop struct {
	records  []app.Record
	rejected int // the length of Rejected so far
}

var flights = sync.Pool{New: func() any { return &flight{out: app.Emitter{Outputs: make([][]app.Record, 1)}} }}

func (s *stage) newFlight(input int) *flight {
	f := flights.Get().(*flight)
	f.entry, f.Input = s.head, input
	return f
}

// launch queues f in the order of reading, and starts the work on it that needs no order.
func (s *stage) launch(f *flight) {
	f.processed.Go(func() { f.failure = guard(f.process) })
	s.flights <- f
}

func (f *flight) process() error {
	if f.Decode != nil {
		f.Decode(&f.Batch)
	}
	f.hops = append(f.hops, hop{f.Records, len(f.Rejected)})
	ctx, outgrown := context.WithCancel(context.Background())
	defer outgrown()
	var emitted int
	f.out.Drain = func() {
		if emitted++; emitted > maxHopMiB {
			outgrown()
		}
	}
	for n := f.entry; n.stateless(); n, emitted = n.next[0], 0 {
		// Each hop keeps its slice from one use of the flight to the next.
		if f.out.Outputs[0] = nil; len(f.hops) < cap(f.hops) {
			f.out.Outputs[0] = f.hops[:len(f.hops)+1][len(f.hops)].records[:0]
		}
		if n.processor.Process(ctx, &f.Batch, &f.out) != nil {
			// The ordered goroutine does this app's work over, as it can pass results on as they come.
			f.out.Outputs[0], f.Rejected = nil, f.Rejected[:f.hops[len(f.hops)-1].rejected]
			break
		}
		f.Records = f.out.Outputs[0]
		f.hops = append(f.hops, hop{f.Records, len(f.Rejected)})
	}
	return nil
}

// land takes f through the rest of the stage, and adds its positions to the next round.
func (s *stage) land(ctx context.Context, f *flight) error {
	if f.ends {
		defer f.discard(nil)
		return s.end(ctx, f.Input)
	}
	if s.skips() {
		f.discard(context.Canceled)
		return nil
	}
	f.processed.Wait()
	defer f.discard(nil)
	if f.Committed != nil {
		s.next.senders, f.Committed = append(s.next.senders, f.Committed), nil
	}
	if f.failure != nil {
		return s.blame(s.Apps[0], f.failure)
	}
	dead := len(s.next.Dead)
	n, err := s.account(f)
	if err != nil {
		return err
	}
	if err := s.push(ctx, n, &f.Batch); err != nil {
		return err
	}
	// A record that is held may yet become one.
	if f.Refused != nil && (len(s.next.Dead) > dead || s.holding()) {
		f.Refused()
	}
	for _, p := range f.Positions {
		s.next.put(s.positions, p.Key, p.Value)
	}
	if f.cursor > 0 {
		s.next.advance(s.members[f.Input], f.cursor)
	}
	s.next.Replayed = append(s.next.Replayed, f.replayed...)
	s.next.needed = true
	return nil
}

// skips reports whether a halted stage leaves its flights for the next run, which can read them again.
func (s *stage) skips() bool {
	return s.draining.Err() != nil && !s.Apps[0].Volatile && !s.Apps[0].Ephemeral
}

// account keeps what f's hops rejected and tapped, and returns the first app that f has yet to pass.
func (s *stage) account(f *flight) (*node, error) {
	read := f.hops[0]
	arrived := len(read.records) + read.rejected
	s.read, s.next.records = s.read+int64(arrived), s.next.records+int64(arrived)
	origin := s.nodes[0]
	if err := s.bury(origin, store.DeadLetter{}, arrived, f.Rejected[:read.rejected]); err != nil {
		return nil, err
	}
	if s.source != nil && f.replayed == nil {
		s.tap(origin, read.records)
	}
	n := f.entry
	for i, hop := range f.hops[1:] {
		before := f.hops[i]
		n.input = before.records
		if err := s.reject(n, f.Input, len(before.records), f.Rejected[before.rejected:hop.rejected]); err != nil {
			return nil, err
		}
		s.tap(n, hop.records)
		n = n.next[0]
	}
	f.Rejected = f.Rejected[:0]
	return n, nil
}

// discard recycles f, and tells a sender that still waits why.
func (f *flight) discard(cause error) {
	f.processed.Wait()
	if f.Committed != nil {
		f.Committed(cause)
	}
	if len(f.hops) > 0 {
		f.Records = f.hops[0].records
	}
	f.Reset()
	f.out.Reset()
	f.entry, f.cursor, f.replayed, f.ends, f.failure, f.hops = nil, 0, nil, false, nil, f.hops[:0]
	flights.Put(f)
}

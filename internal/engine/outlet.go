package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store/frame"
)

// maxDestinations keeps records from making destinations without end.
const maxDestinations = 1000

// An outlet is the sink behind an output: it adds records to the next round's frames.
type outlet struct {
	stage *stage
	plan.Output
}

func (s *stage) outlet(from *plan.App, output plan.Output) *node {
	s.target(output.Destination)
	return s.add(&node{app: from, label: from.Label + ".partition", sink: &outlet{s, output}})
}

func (o *outlet) Write(_ context.Context, b *app.Batch) error {
	size := sizeOf(b.Records)
	for i := range b.Records {
		r, key := &b.Records[i], int64(frame.NoKey)
		if o.Key != nil {
			var err error
			if key, err = partitionKey(o.Key, b, r); err != nil {
				b.Reject(*r, fmt.Errorf("partition key: %w", err))
				continue
			}
		}
		o.stage.next.send(o.Destination, r, key, size)
	}
	return nil
}

func sizeOf(records []app.Record) (size int) {
	for i := range records {
		size += len(records[i].Payload) + 4
	}
	return size
}

// offerTap lets others read what n emits as stream.label, unless the stage writes there anyway.
func (s *stage) offerTap(n *node) {
	name := instanceName(s.Stream, n.label, 0)
	if !slices.ContainsFunc(s.Outputs, func(o plan.Output) bool { return o.Destination == name }) {
		n.tap = name
	}
	if n.app.Tap != "" {
		s.target(name)
	}
}

func (s *stage) tapped(n *node) bool { return n.tap != "" && (n.app.Tap != "" || s.Host.Tapped(n.tap)) }

// tap shows what n has emitted to those who watch.
func (s *stage) tap(n *node, records []app.Record) {
	if n.app.Type != app.SinkType {
		s.Host.Observe(n.label, records)
	}
	if s.tapped(n) {
		s.next.sendAll(n.tap, records)
	}
}

func (r *round) sendAll(destination string, records []app.Record) {
	size := sizeOf(records)
	for i := range records {
		r.send(destination, &records[i], frame.NoKey, size)
	}
}

// send adds a record to a destination's frame. About size bytes come with it.
func (r *round) send(destination string, record *app.Record, key int64, size int) {
	frames := r.Frames[destination]
	if len(frames) == 0 || !frames[len(frames)-1].Fits(record) {
		if r.Frames == nil {
			r.Frames = map[string][]*frame.Builder{}
		}
		frames = append(frames, frame.NewBuilder(size+len(frames)*app.BatchBytes))
		r.Frames[destination], r.needed = frames, true
	}
	b := frames[len(frames)-1]
	before := len(b.Body)
	b.Add(record, key)
	r.bytes += len(b.Body) - before
}

// route is [app.Env.Send].
func (s *stage) route(destination string, records ...app.Record) error {
	if !slices.Contains(*s.targets.Load(), destination) {
		if err := s.admit(destination); err != nil {
			return err
		}
		s.target(destination)
	}
	s.next.sendAll(destination, records)
	return nil
}

func (s *stage) target(destination string) {
	s.targets.Store(new(append(slices.Clone(*s.targets.Load()), destination)))
}

// admit decides whether a router may write to a destination.
func (r *Run) admit(destination string) error {
	if err := plan.CheckDestination(destination); err != nil {
		return err
	}
	if r.internal(destination) {
		return errors.New(destination + " is inside a stream, where no router may send")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.routed == nil {
		r.routed = map[string]bool{}
		for _, name := range r.store.Destinations() {
			r.routed[name] = true
		}
	}
	if !r.routed[destination] && !r.Host.Tapped(destination) && len(r.routed) >= maxDestinations && !r.reads(destination) {
		return fmt.Errorf("%s would be one more than the limit of %d destinations", destination, maxDestinations)
	}
	r.routed[destination] = true
	return nil
}

func (r *Run) reads(destination string) bool {
	return slices.ContainsFunc(r.plan.Stages, func(s *plan.Stage) bool {
		return slices.ContainsFunc(s.Inputs, func(input plan.Input) bool { return input.Destination == destination })
	})
}

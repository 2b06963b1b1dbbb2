package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
)

// open opens the stage's apps and links them.
func (s *stage) open(ctx context.Context) (err error) {
	if s.lease, err = s.store.Peek(s.name); err != nil {
		return err
	}
	var last *node
	for _, a := range s.Apps {
		first, end, err := s.openApp(ctx, a)
		if err != nil {
			return s.blame(a, err)
		}
		if a.Type != app.SinkType {
			s.offerTap(end)
		}
		if last != nil {
			last.link(first)
		}
		last = end
	}
	for _, output := range s.Outputs {
		outlet := s.outlet(s.End(), output)
		outlet.counts = true
		last.link(outlet)
	}
	s.head = s.nodes[0]
	if s.source != nil {
		s.head = s.head.next[0]
	}
	return nil
}

// openApp returns the first and last node of an app. They differ for a sink that has an encoder.
func (s *stage) openApp(ctx context.Context, a *plan.App) (first, last *node, err error) {
	n := s.add(&node{app: a, label: a.Label})
	owner := ownerOf(s.Stream, a, s.instance)
	log, stdout := s.Host.Output(a.Label, s.instance)
	env := &app.Env{
		Stream: s.Stream.Name, Label: a.Label, Instance: s.instance, Instances: s.Instances, Once: s.Once, Interrupted: s.Resumes,
		Log: log.With("app", s.describe(a.Label)), Stdin: s.Stdin, Stdout: stdout, Dir: s.store.Dir.AppDir(s.nameOf(a)),
	}
	switch a.Type {
	case app.SourceType:
		env.Direct = len(s.Outputs) == 0 && !s.End().Routes && !slices.ContainsFunc(s.Apps, func(a *plan.App) bool { return a.Tap != "" })
		s.positions, env.Refusal, env.Socket = owner+positionsOwner, s.refusal, s.Host.Socket
		env.Positions, err = s.load(a.Label, s.positions)
	case app.ProcessorType:
		n.state = &state{stage: s, owner: owner + stateOwner, timersOwner: owner + timersOwner}
		env.State = n.state
	case app.SinkType:
		env.Fresh, env.IsInput, env.Send = s.Fresh || !s.lease.Continues, s.isInput, s.route
	}
	var opened any
	if err == nil {
		err = guard(func() (err error) {
			opened, err = a.Open(ctx, env)
			return err
		})
	}
	if err != nil {
		return nil, nil, err
	}
	if closer, ok := opened.(io.Closer); ok {
		s.closers = append(s.closers, closer)
	}
	switch a.Type {
	case app.SourceType:
		s.source = opened.(app.Source)
		s.measurer, _ = opened.(app.Measurer)
	case app.ProcessorType:
		if n.processor = opened.(app.Processor); !n.stateless() {
			err = n.state.loadTimers(a.Label)
		}
	case app.SinkType:
		s.preparer, _ = opened.(app.Preparer)
		if e, ok := opened.(app.Encoder); ok && e.Encoder() != nil {
			n.processor = e.Encoder()
			sink := s.add(&node{app: a, label: a.Label, sink: opened.(app.Sink), encoder: n, counts: true})
			n.link(sink)
			return n, sink, nil
		}
		n.sink, n.counts = opened.(app.Sink), true
	}
	return n, n, err
}

func (s *stage) add(n *node) *node {
	s.nodes = append(s.nodes, n)
	return n
}

// load returns the committed entries of an owner that keeps them all in memory.
func (s *stage) load(label, owner string) (map[string][]byte, error) {
	entries := map[string][]byte{}
	if s.Fresh || slices.Contains(s.Reset, label) {
		return entries, nil
	}
	for entry, err := range s.store.Entries(owner, "") {
		if err != nil {
			return nil, err
		}
		entries[entry.Key] = entry.Value
	}
	return entries, nil
}

func (s *stage) isInput(location string) bool {
	return slices.ContainsFunc(s.stages, func(other *stage) bool {
		reader, ok := other.source.(app.FileReader)
		return ok && (other.Stream == s.Stream || slices.Contains(s.upstream(), other)) && reader.Reads(location)
	})
}

// An AppError is a failure in an app's own words.
type AppError struct {
	Label string
	error
}

func (e *AppError) Unwrap() error { return e.error }

// blame says which app, if any, an error came from.
func (s *stage) blame(a *plan.App, err error) error {
	if a == nil || err == nil {
		return err
	}
	if invalid, ok := errors.AsType[*app.Invalid](err); ok {
		return &AppError{a.Label, a.Blame(invalid)}
	}
	return &AppError{a.Label, fmt.Errorf("%s: %w", s.describe(a.Label), err)}
}

func (s *stage) close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, guard(closer.Close))
	}
	s.closers = nil
	return err
}

// guard turns an app's panic into an error.
func guard(call func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	return call()
}

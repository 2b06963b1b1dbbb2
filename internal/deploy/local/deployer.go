// Package local runs a server's streams in its own process, side by side on one store.
//
// A stream runs as up to two parts. The intake is the stage of a source that cannot read a record again; it stays
// up through any update that does not change it, so its senders notice nothing. The body is all other stages.
package local

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// drainTime is how long a stream that is taken down may go on delivering what it has taken in.
const drainTime = 5 * time.Second

// A Deployer runs streams. Its methods that change something must be called one at a time; the others may be
// called at any time.
type Deployer struct {
	store   *store.Store
	awaited func(plan.Input) bool
	wiring  atomic.Pointer[wiring]

	mu      sync.RWMutex
	streams map[string]*stream
}

// New returns a deployer with no streams. Awaited reports whether a stream that it has yet to be given reads an input.
func New(st *store.Store, awaited func(plan.Input) bool) *Deployer {
	d := &Deployer{store: st, awaited: awaited, streams: map[string]*stream{}}
	d.rewire()
	return d
}

// A Spec is a stream as it is to run.
type Spec struct {
	Plan *plan.Plan // of one stream
	// Paused labels the apps that are paused. "*" is all but the intake.
	Paused []string
}

// Refused says that a stream could not start. All runs as it did before.
type Refused struct{ error }

func (r Refused) Unwrap() error { return r.error }

// Restore starts streams in the background. One that cannot start is tried again, with back-off.
func (d *Deployer) Restore(specs []Spec) {
	var starting []*stream
	for _, spec := range specs {
		s := d.add(spec)
		s.live = true
		starting = append(append(starting, s), d.stopPeers(s, spec.Plan)...)
	}
	d.restart(starting)
}

// Apply starts a stream, in place of the one that has its name. Once the new apps are open, and before they do
// anything, it calls commit. After any error all runs as it did before. Reset labels the apps that start without
// their positions and state.
func (d *Deployer) Apply(spec Spec, reset []string, commit func() error) error {
	if err := d.checkOrphans(spec.Plan, reset); err != nil {
		return err
	}
	s := d.stream(spec.Plan.Streams[0].Name)
	if s == nil {
		s = d.add(spec)
	}
	old := s.spec()
	// Whatever happens, the parts that are stopped here start again on the plan that then holds.
	defer d.restart(append(d.stopPeers(s, old.Plan, spec.Plan), s))
	err := s.makeWay(spec.Plan, reset)
	if err == nil {
		s.setSpec(spec)
		d.rewire()
		err = s.open(reset, commit)
	}
	switch {
	case err == nil:
		s.live = true
		if !d.meetsTaps(old.Plan) && !d.meetsTaps(spec.Plan) {
			return nil
		}
		return d.DetachTaps(innerInputs(old.Plan)...)
	case s.live:
		s.setSpec(old)
	default:
		d.drop(s)
	}
	return err
}

func (d *Deployer) checkOrphans(p *plan.Plan, reset []string) error {
	orphans, err := engine.Orphans(d.store, p)
	if orphans = slices.DeleteFunc(orphans, func(label string) bool { return slices.Contains(reset, label) }); len(orphans) > 0 {
		return Refused{fmt.Errorf("this would orphan the state of %s; keep the label and the options that its state depends on, or give it up with --reset=%s",
			strings.Join(orphans, " and "), strings.Join(orphans, ","))}
	}
	return err
}

// Remove takes a stream down, if it runs. Its backlog stays.
func (d *Deployer) Remove(name string) error {
	s := d.stream(name)
	if s == nil {
		return nil
	}
	p := s.spec().Plan
	s.shutDown()
	defer d.restart(d.stopPeers(s, p))
	d.drop(s)
	if !d.isTap(p) {
		return nil
	}
	return d.DetachTaps()
}

// Close takes all streams down.
func (d *Deployer) Close() {
	var stopping sync.WaitGroup
	for _, s := range d.all() {
		stopping.Go(func() {
			s.shutDown()
			d.drop(s)
		})
	}
	stopping.Wait()
}

// Quiesce calls during while no app writes to its directory. Sinks that hold data back close their files first,
// and every intake stays up.
func (d *Deployer) Quiesce(during func() error) error {
	holders := d.store.Dir.Holders()
	holding := slices.DeleteFunc(d.all(), func(s *stream) bool { return !slices.Contains(holders, s.name) })
	defer d.restart(holding)
	for _, s := range holding {
		s.stop(body, 0)
	}
	return during()
}

// SetPaused replaces the labels that are paused in a running stream.
func (d *Deployer) SetPaused(name string, labels []string) {
	if s := d.stream(name); s != nil {
		s.setSpec(Spec{s.spec().Plan, labels})
		for _, p := range s.running() {
			p.pause()
		}
	}
}

// Wake starts again, at once, the parts of a stream that have failed or paused by themselves.
func (d *Deployer) Wake(name string) {
	if s := d.stream(name); s != nil {
		for _, p := range s.running() {
			p.wake()
		}
	}
}

func (d *Deployer) restart(streams []*stream) {
	d.rewire()
	for _, s := range streams {
		if s.live {
			s.startIdle()
		}
	}
}

// stopPeers stops and returns the other streams that share a group with one of the plans, as their shares change with it.
func (d *Deployer) stopPeers(of *stream, plans ...*plan.Plan) (peers []*stream) {
	for _, p := range plans {
		for _, input := range outerInputs(p) {
			for _, reader := range d.wiring.Load().readers[input] {
				if reader.stream != of && !slices.Contains(peers, reader.stream) {
					reader.stream.stop(body, 0)
					peers = append(peers, reader.stream)
				}
			}
		}
	}
	return peers
}

func (d *Deployer) add(spec Spec) *stream {
	s := &stream{deployer: d, name: spec.Plan.Streams[0].Name}
	s.setSpec(spec)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.streams[s.name] = s
	return s
}

func (d *Deployer) drop(s *stream) {
	s.sockets.closeAll()
	s.peeks.end()
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.streams, s.name)
}

func (d *Deployer) stream(name string) *stream {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.streams[name]
}

func (d *Deployer) all() []*stream {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.SortedFunc(maps.Values(d.streams), func(a, b *stream) int { return strings.Compare(a.name, b.name) })
}

// LogDir holds the log files of a stream's apps.
func (d *Deployer) LogDir(stream string) string {
	return filepath.Join(string(d.store.Dir), "logs", stream)
}

// LogFile is where an instance of an app logs and prints.
func (d *Deployer) LogFile(stream, label string, instance int) string {
	return filepath.Join(d.LogDir(stream), fmt.Sprintf("%s-%d.log", label, instance))
}

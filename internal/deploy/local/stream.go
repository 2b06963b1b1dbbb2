package local

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// A role tells the two parts of a stream apart.
type role int

const (
	intake role = iota
	body
)

func roleOf(stage *plan.Stage) role {
	if stage.Apps[0].Volatile {
		return intake
	}
	return body
}

// A stream is what lasts from one release to the next.
type stream struct {
	deployer *Deployer
	name     string
	live     bool // it has started at least once
	current  atomic.Pointer[Spec]
	parts    [2]atomic.Pointer[part] // by role; nil while stopped
	sockets  sockets
	peeks    peeks
	logging  sync.Mutex
	failure  atomic.Pointer[Failure] // the latest
}

func (s *stream) spec() Spec        { return *s.current.Load() }
func (s *stream) setSpec(spec Spec) { s.current.Store(&spec) }

func (s *stream) running() (parts []*part) {
	for role := range s.parts {
		if p := s.parts[role].Load(); p != nil {
			parts = append(parts, p)
		}
	}
	return parts
}

// idle returns a new part for each role that the plan has and that does not run. The intake comes last, as it
// takes in clients from the moment that it is open.
func (s *stream) idle() (parts []*part) {
	for _, role := range []role{body, intake} {
		if s.parts[role].Load() == nil && slices.ContainsFunc(s.spec().Plan.Stages, func(stage *plan.Stage) bool { return roleOf(stage) == role }) {
			parts = append(parts, newPart(s, role))
		}
	}
	return parts
}

func (s *stream) startIdle() {
	for _, p := range s.idle() {
		p.start(nil)
	}
}

func (s *stream) stop(role role, drain time.Duration) {
	if p := s.parts[role].Load(); p != nil {
		p.stop(drain)
		s.parts[role].Store(nil)
	}
}

func (s *stream) shutDown() {
	s.stop(intake, drainTime)
	s.sockets.closeAll()
	s.stop(body, drainTime)
}

// makeWay stops the parts that the next plan replaces, and drains the destinations that it has no more.
func (s *stream) makeWay(next *plan.Plan, reset []string) error {
	if !s.live {
		return nil
	}
	old := s.spec().Plan
	if head := old.Stages[0]; !sameStage(head, next.Stages[0]) || slices.Contains(reset, head.Apps[0].Label) {
		s.stop(intake, drainTime)
	}
	if len(removed(innerInputs(old), next)) == 0 {
		s.stop(body, 0)
	}
	s.stop(body, drainTime)
	return s.deployer.CheckDrained(innerInputs(old), next, "try again when the backlog is gone")
}

// CheckDrained refuses, with advice, a plan that would strand records in the destinations that joined a stream's stages.
func (d *Deployer) CheckDrained(joins []plan.Input, next *plan.Plan, advice string) error {
	for _, input := range removed(joins, next) {
		if backlog := d.store.Backlog(store.Input(input)); backlog > 0 {
			return Refused{fmt.Errorf("this removes the destination %s, which still has %d records to deliver; %s", input.Destination, backlog, advice)}
		}
	}
	return nil
}

func removed(joins []plan.Input, next *plan.Plan) []plan.Input {
	return slices.DeleteFunc(slices.Clone(joins), func(input plan.Input) bool { return slices.Contains(innerInputs(next), input) })
}

// sameStage reports whether two intakes do the same.
func sameStage(a, b *plan.Stage) bool {
	sameOutput := func(a, b plan.Output) bool {
		return a.Destination == b.Destination && (a.Key == nil) == (b.Key == nil) && (a.Key == nil || a.Key.String() == b.Key.String())
	}
	x, y := a.Apps[0], b.Apps[0]
	return x.Label == y.Label && x.Declaration == y.Declaration && slices.Equal(x.Settings, y.Settings) &&
		a.Stream.DeadQuota == b.Stream.DeadQuota && slices.EqualFunc(a.Outputs, b.Outputs, sameOutput)
}

// resetBy returns the labels that a part resets. An intake begins after the body, whose new state it must leave alone.
func resetBy(of role, p *plan.Plan, labels []string) []string {
	if of == body || len(p.Stages) == 1 {
		return labels
	}
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label != p.Stages[0].Apps[0].Label })
}

// open opens the parts that do not run, calls commit, and starts them.
func (s *stream) open(reset []string, commit func() error) (err error) {
	var opened []*opening
	for _, p := range s.idle() {
		o, failure := p.open(resetBy(p.role, s.spec().Plan, reset))
		if failure != nil {
			err = Refused{errors.New(s.spec().Plan.Mask(failure.Error()))}
			break
		}
		opened = append(opened, o)
	}
	if err == nil {
		err = commit()
	}
	if err == nil {
		s.failure.Store(nil)
	}
	for _, o := range opened {
		if err != nil {
			_ = o.run.Close() // it has done nothing
		} else {
			o.part.start(o)
		}
	}
	if err == nil && s.parts[intake].Load() == nil {
		s.sockets.closeAll()
	}
	return err
}

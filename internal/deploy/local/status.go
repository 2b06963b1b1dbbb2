package local

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/store"
)

// Starting is the state of a stage that has yet to run.
const Starting store.State = "starting"

// Status is how a stream is doing.
type Status struct {
	// State is the gravest of its apps'.
	State store.State
	Apps  []AppStatus
	// Rate is the records read a second, of late.
	Rate    float64
	Backlog int64
	// LastFailure is nil if the current release has had none since the server started.
	LastFailure *Failure
}

// AppStatus is how an app is doing. Fused apps share their state.
type AppStatus struct {
	Label, Name string
	Type        app.Type
	Instances   []InstanceStatus
}

// InstanceStatus is how one instance of an app is doing.
type InstanceStatus struct {
	State   store.State
	LogFile string
	// PausedItself tells a pause for too many dead letters from a user's.
	PausedItself bool
}

// A Failure is an error in the words of the app that had it.
type Failure struct {
	Label, Message string
	Time           time.Time
}

// Status returns nil for a stream that does not run.
func (d *Deployer) Status(name string) *Status {
	s := d.stream(name)
	if s == nil {
		return nil
	}
	status, starting := &Status{LastFailure: s.failure.Load()}, false
	for _, stage := range s.spec().Plan.Stages {
		p := s.parts[roleOf(stage)].Load()
		for _, input := range stage.Inputs {
			status.Backlog += d.store.Backlog(store.Input(input))
		}
		for _, a := range stage.Apps {
			appStatus := AppStatus{Label: a.Label, Name: a.Name, Type: a.Type}
			for instance := range stage.Instances {
				state, pausedItself := Starting, false
				if p != nil {
					state, pausedItself = p.health.of(stage.End().Label, instance)
				}
				status.State, starting = store.Graver(status.State, state), starting || state == Starting
				appStatus.Instances = append(appStatus.Instances, InstanceStatus{state, d.LogFile(name, a.Label, instance), pausedItself})
			}
			status.Apps = append(status.Apps, appStatus)
		}
	}
	if starting && status.State != store.Failed {
		status.State = Starting
	}
	for _, p := range s.running() {
		status.Rate += p.rate()
	}
	return status
}

func (p *part) rate() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run == nil {
		return 0
	}
	return p.run.Stats().Rate
}

// fail keeps an error as the stream's latest.
func (s *stream) fail(err error) *Failure {
	p := s.spec().Plan
	failure := &Failure{Label: p.Stages[0].Apps[0].Label, Message: p.Mask(err.Error()), Time: time.Now()}
	if blamed, ok := errors.AsType[*engine.AppError](err); ok {
		failure.Label = blamed.Label
	}
	s.failure.Store(failure)
	return failure
}

// health is the states of a part's stages.
type health struct {
	mu     sync.Mutex
	base   store.State // of those that have said nothing; paused only if the part has paused itself
	stages map[instance]store.State
}

// An instance is a stage, by the label at its end.
type instance struct {
	label string
	index int
}

func (h *health) reset(state store.State) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.base, h.stages = state, nil
}

func (h *health) set(label string, index int, state store.State) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stages == nil {
		h.stages = map[instance]store.State{}
	}
	h.stages[instance{label, index}] = state
}

func (h *health) of(label string, index int) (state store.State, pausedItself bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return cmp.Or(h.stages[instance{label, index}], h.base, Starting), h.base == store.Paused
}

func (h *health) overall() store.State {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := cmp.Or(h.base, Starting)
	for _, other := range h.stages {
		state = store.Graver(state, other)
	}
	return state
}

package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// closeTime is how long a part that no longer drains gets to finish its batch and close its files.
const closeTime = 30 * time.Second

// What fails starts again after a delay that doubles between these two.
const (
	FirstDelay = 100 * time.Millisecond
	MaxDelay   = 30 * time.Second
)

// A part keeps some stages of a stream running.
type part struct {
	*stream
	role   role
	ctx    context.Context
	abort  context.CancelFunc
	nudged chan struct{} // ends a wait for the next start
	done   chan struct{}

	mu                sync.Mutex
	run               *engine.Run // nil between runs
	stopping, halting bool

	health health
}

func newPart(s *stream, role role) *part {
	p := &part{stream: s, role: role, nudged: make(chan struct{}, 1), done: make(chan struct{})}
	p.ctx, p.abort = context.WithCancel(context.Background())
	return p
}

// An opening is a part's run that has yet to begin.
type opening struct {
	part *part
	plan *plan.Plan
	run  *engine.Run
}

func (p *part) open(reset []string) (*opening, error) {
	o := &opening{part: p, plan: p.spec().Plan}
	if p.role == intake {
		p.sockets.offer()
	}
	var err error
	o.run, err = engine.Open(p.ctx, o.plan, p.deployer.store, engine.Options{Host: p, Reset: reset})
	return o, err
}

// start goes on from an opening, which has begun when start returns. Without one, all happens in the background.
func (p *part) start(o *opening) {
	p.parts[p.role].Store(p)
	var run *engine.Run
	var err error
	if o != nil {
		run, err = p.begin(o)
	}
	go p.supervise(run, err)
}

func (p *part) begin(o *opening) (*engine.Run, error) {
	if err := o.run.Begin(); err != nil {
		return nil, err
	}
	if p.role == intake {
		p.sockets.closeUnclaimed()
	}
	p.health.reset(store.Running)
	p.announce(o.plan)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.run = o.run
	p.steer()
	p.run.Pause(p.isPaused)
	return o.run, nil
}

func (p *part) supervise(run *engine.Run, err error) {
	defer close(p.done)
	for delay := FirstDelay; ; run, err = nil, nil {
		started, rung := time.Now(), p.deployer.store.Rung()
		if run == nil && err == nil {
			var o *opening
			if o, err = p.open(nil); err == nil {
				run, err = p.begin(o)
			}
		}
		if err == nil {
			_, err = run.Run(p.ctx)
		}
		if p.ended(err) {
			return
		}
		if time.Since(started) > MaxDelay {
			delay = FirstDelay
		}
		switch _, paused := errors.AsType[*engine.Paused](err); {
		case paused:
			p.health.reset(store.Paused)
			<-p.nudged
		case err != nil:
			p.health.reset(store.Failed)
			select {
			case <-time.After(delay):
			case <-p.nudged:
			}
			delay = min(2*delay, MaxDelay)
		default:
			p.health.reset(store.Finished)
			p.awaitReplay(rung)
		}
		if p.ended(nil) {
			return
		}
	}
}

// ended notes the end of a run, and reports whether the part is to stop.
func (p *part) ended(err error) bool {
	if err != nil {
		failure := p.fail(err)
		log, _ := p.Output(failure.Label, 0)
		log.Error(failure.Message)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.run = nil
	return p.stopping
}

// awaitReplay returns when a part that has reached its end is nudged, or has dead letters to take again.
func (p *part) awaitReplay(rung context.Context) {
	for {
		select {
		case <-p.nudged:
			return
		case <-rung.Done():
		}
		rung = p.deployer.store.Rung()
		for _, err := range p.deployer.store.Queued(p.name, 0) {
			if err == nil {
				return
			}
		}
	}
}

func (p *part) nudge() {
	select {
	case p.nudged <- struct{}{}:
	default:
	}
}

// pause brings the run in line with what is paused.
func (p *part) pause() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run != nil {
		p.run.Pause(p.isPaused)
	}
}

func (p *part) wake() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.run == nil {
		p.nudge()
	}
}

func (p *part) isPaused(stage *plan.Stage) bool {
	paused := p.spec().Paused
	return slices.Contains(paused, "*") && (p.role == body || stage.Last) ||
		slices.ContainsFunc(stage.Apps, func(a *plan.App) bool { return slices.Contains(paused, a.Label) })
}

// stop lets the part drain for a time, unless it is stuck anyway, and returns when it has stopped.
func (p *part) stop(drain time.Duration) {
	if state := p.health.overall(); state != store.Running && state != Starting {
		drain = 0
	}
	p.reach(drain == 0)
	p.nudge()
	defer time.AfterFunc(drain, func() { p.reach(true) }).Stop()
	defer time.AfterFunc(drain+closeTime, p.abort).Stop()
	<-p.done
	p.abort()
}

// reach takes a stop to its next step, for the run that is under way or the one that is about to begin.
func (p *part) reach(halting bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopping, p.halting = true, halting
	p.steer()
}

// steer brings the run in line with the stop. The caller holds mu.
func (p *part) steer() {
	switch {
	case p.run != nil && p.halting:
		p.run.Halt()
	case p.run != nil && p.stopping:
		p.run.Stop()
	}
}

// announce starts the log of each app, so that its file is there to be followed.
func (p *part) announce(of *plan.Plan) {
	for _, stage := range of.Stages {
		for instance := 0; instance < stage.Instances && p.Runs(stage); instance++ {
			for _, a := range stage.Apps {
				log, _ := p.Output(a.Label, instance)
				log.Info(fmt.Sprintf("started the %s %s", a.Type, a.Name))
				for _, notice := range of.Notices {
					if a == of.Stages[0].Apps[0] {
						log.Warn(notice)
					}
				}
			}
		}
	}
}

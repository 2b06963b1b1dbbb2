// Package engine runs a plan on a store.
//
// Each instance of a stage has a goroutine per input that reads batches, one per batch that decodes it and
// runs the stateless apps at the stage's head, one that takes the batches in order through the other apps,
// and one that commits. Only the last two touch what is about to be committed, and never at the same time.
package engine

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// Options say how to run a plan.
type Options struct {
	// Once ends each source when it has nothing more.
	Once bool
	// Fresh starts from the beginning, whatever earlier runs have read.
	Fresh bool
	// Patience is how long an outage may last before it fails the run. Zero is for ever.
	Patience time.Duration
	// KeepGoing lets a stream run on although nearly all of its records become dead letters.
	KeepGoing bool
	Log       *slog.Logger
	Stdin     io.Reader
	Stdout    io.Writer
	// Reset labels the apps that start without their positions and state.
	Reset []string
	// Host is nil for a run that has the store to itself.
	Host Host
}

// A Run is a plan whose apps are open.
type Run struct {
	Options
	// Resumes says that the run continues one that was interrupted.
	Resumes bool

	hosted bool
	begun  atomic.Bool
	opened time.Time
	plan   *plan.Plan
	store  *store.Store
	stages []*stage
	// intake ends when sources are to stop, and draining when backlogs are to be left.
	intake, draining context.Context
	stop, halt       context.CancelFunc

	mu     sync.Mutex
	routed map[string]bool // the destinations that exist or that routers are about to make; made when first needed
}

// Open opens every app of the plan, and changes nothing. A wrong definition gives a [plan.Invalid].
// The caller must then call [Run.Begin] and [Run.Run], or else [Run.Close].
func Open(ctx context.Context, p *plan.Plan, st *store.Store, options Options) (*Run, error) {
	r := &Run{Options: options, hosted: options.Host != nil, opened: time.Now(), plan: p, store: st}
	if !r.hosted {
		last, err := st.LastRun()
		if err != nil {
			return nil, err
		}
		r.Host, r.Resumes = alone{r}, last.Interrupted() && !r.Fresh
	}
	r.draining, r.halt = context.WithCancel(context.Background())
	r.intake, r.stop = context.WithCancel(r.draining)
	for _, planned := range p.Stages {
		for instance := 0; instance < planned.Instances && r.Host.Runs(planned); instance++ {
			r.stages = append(r.stages, newStage(r, planned, instance))
		}
	}
	r.share()
	// A stream's source is open before its sink, which may ask what that reads.
	for _, s := range r.stages {
		if err := s.open(ctx); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

// share divides each group's records among the stages that read it.
func (r *Run) share() {
	counts := map[plan.Input]int{}
	for _, s := range r.stages {
		for _, input := range s.Inputs {
			s.members = append(s.members, store.Member{Destination: input.Destination, Group: input.Group, Index: counts[input]})
			counts[input]++
		}
	}
	for _, s := range r.stages {
		for i, input := range s.Inputs {
			others, before := r.Host.Share(input)
			s.members[i].Index += before
			s.members[i].Count = counts[input] + others
		}
	}
}

// Run returns when all input has been committed, after [Run.Stop], or when a stage has failed and the
// others have stopped. It closes the apps. The end of ctx is as a crash: nothing more commits.
// Finished reports whether the sources reached their end.
func (r *Run) Run(ctx context.Context) (finished bool, err error) {
	errs := make([]error, len(r.stages))
	together(len(r.stages), func(i int) {
		s := r.stages[i]
		errs[i] = s.run(ctx)
		// Others keep taking in what a paused stream will need.
		if _, paused := errors.AsType[*Paused](errs[i]); errs[i] != nil && (!paused || r.Once || r.hosted) {
			r.Halt()
		}
		close(s.done)
	})
	r.halt()
	err = errors.Join(errs...)
	return err == nil && !slices.ContainsFunc(r.stages, func(s *stage) bool { return !s.complete }), err
}

// Begin takes the run's stages over from any earlier instance. If it fails, it closes the apps.
func (r *Run) Begin() error {
	host := r.Host
	run := store.Run{Alone: !r.hosted, Fresh: r.Fresh}
	run.Limits = func(destination string) store.Limits { return store.Limits(host.LimitsOf(destination)) }
	for _, stream := range r.plan.Streams {
		run.Streams = append(run.Streams, store.Stream{Name: stream.Name, Definition: stream.Definition, Stages: stageNames(r.plan, stream)})
		for _, label := range r.Reset {
			run.Reset = append(run.Reset, instanceName(stream, label, 0))
		}
	}
	for _, s := range r.stages {
		run.Stages = append(run.Stages, store.Stage{Name: s.name, Stream: s.Stream.Name, First: s.First, Members: s.members, Outputs: *s.targets.Load()})
	}
	epochs, err := r.store.Begin(run)
	if err != nil {
		return errors.Join(err, r.Close())
	}
	for i, s := range r.stages {
		s.lease.Epoch = epochs[i]
	}
	r.begun.Store(true)
	return nil
}

// Stop ends intake. What was taken in is delivered, and the run can be resumed.
func (r *Run) Stop() { r.stop() }

// Halt is [Run.Stop] that leaves backlogs where they are and waits out no outage. Sinks still close their files.
func (r *Run) Halt() { r.halt() }

// Close closes the apps of a run that is not to be run.
func (r *Run) Close() (err error) {
	r.halt()
	for _, s := range r.stages {
		err = errors.Join(err, s.close())
	}
	return err
}

// Stats count what a run has committed since it was opened.
type Stats struct {
	// Read and Written count records at the two ends of all streams.
	Read, Written, Dead int64
	// Rate is the records read a second, of late.
	Rate float64
	// DoneBytes and TotalBytes measure the sources that know their size.
	DoneBytes, TotalBytes int64
}

// Stats may be called at any time.
func (r *Run) Stats() (total Stats) {
	for _, s := range r.stages {
		if s.First {
			total.Read += s.committed.read.Load()
			total.Rate += s.meter.rate(r.opened)
		}
		if s.Last {
			total.Written += s.committed.written.Load()
		}
		total.Dead += s.committed.dead.Load()
		if s.measurer != nil {
			done, size := s.measurer.Progress()
			total.DoneBytes, total.TotalBytes = total.DoneBytes+done, total.TotalBytes+size
		}
	}
	return total
}

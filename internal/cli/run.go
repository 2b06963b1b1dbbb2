package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/view"
)

// closeTime is how long sinks get to close their files once draining is over.
const closeTime = time.Minute

// A runner is one `weir run`.
type runner struct {
	*cli
	*definition
	engine.Options
	quiet     bool
	drainTime time.Duration

	started time.Time
	console *console
	plan    *plan.Plan
	store   *store.Store
}

func (c *cli) runCommand() *cobra.Command {
	r := &runner{cli: c}
	command := &cobra.Command{
		Use:   "run [flags] ('DEFINITION' | -f weir.yaml)",
		Short: "Run a pipeline in the foreground",
		Long: `Run a pipeline, or the streams of a weir.yaml, in the foreground.

An interrupted run resumes where it stopped. One that reached its end starts afresh, unless it has a --name:
then it reads only what is new. Ctrl-C stops the sources and delivers what was taken in.`,
		Example: `  weir run --once "file --path=access.jsonl | filter --expression='payload.status >= 400' | out: file --path=errors.jsonl"
  cat names.txt | weir run 'stdin | transform --expression=payload.toUpperCase() | stdout'
  weir run -f weir.yaml --set port=1514`,
		RunE: func(command *cobra.Command, args []string) error {
			if !r.Once && !command.Flags().Changed("patience") {
				r.Patience = 0
			}
			return r.run(command.Context(), args)
		},
	}
	r.definition = c.definitionFlags(command, "keep the run's positions and backlog under a `name`, whatever its definition")
	flags := command.Flags()
	flags.BoolVar(&r.Once, "once", false, "end when the sources have nothing more")
	flags.BoolVar(&r.Fresh, "fresh", false, "start over instead of resuming; backlogs and dead letters stay")
	flags.DurationVar(&r.Patience, "patience", 30*time.Second, "how long an outage may last before a --once run fails; 0 is for ever")
	flags.DurationVar(&r.drainTime, "drain-time", 10*time.Second, "how long a stop goes on delivering backlogs")
	flags.BoolVar(&r.KeepGoing, "keep-going", false, "do not pause when nearly every record becomes a dead letter")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "print only warnings and errors")
	return command
}

func (r *runner) run(ctx context.Context, args []string) error {
	r.started = time.Now()
	// From here on a signal stops the run in good order, and a closed pipe is an error that the sink returns.
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	signal.Ignore(syscall.SIGPIPE)

	if err := r.openStore(args); err != nil {
		return err
	}
	r.console = newConsole(r.plan.Mask, r.quiet)
	r.Log, r.Stdin, r.Stdout = slog.New(r.console), os.Stdin, r.console.stdout()
	ending, err := r.runPlan(ctx, signals)
	ending.Discard = ending.Discard && r.name == ""
	closeErr := r.store.Close(ending)
	if _, isExit := errors.AsType[exit](err); isExit && closeErr == nil {
		return err
	}
	if err = errors.Join(err, closeErr); err == nil {
		return nil
	}
	status := exitFailed
	if _, ok := errors.AsType[plan.Invalid](err); ok {
		status = exitUsage
	}
	return exit{status, errors.New(r.plan.Mask(err.Error()))}
}

// openStore plans the run and locks its store.
func (r *runner) openStore(args []string) (err error) {
	dataDir, err := r.dataDirectory()
	if err != nil {
		return err
	}
	base := r.name
	if base == "" {
		if base, err = r.ownName(args); err != nil {
			return err
		}
	}
	for name, copies := base, 1; ; name = fmt.Sprintf("%s-%d", base, copies) {
		if r.plan, err = r.definition.plan(name, args, r.catalogue); err != nil {
			return err
		}
		if r.store, err = store.Open(store.RunDir(dataDir, name)); !errors.Is(err, store.ErrBusy) {
			return err
		}
		// Equal definitions that read their standard input are different runs.
		if copies++; r.name != "" || !r.plan.Ephemeral() {
			return fmt.Errorf("%s is already running; `weir status` shows it, and another --name runs a second copy", name)
		}
	}
}

// runPlan also says what is to become of the store.
func (r *runner) runPlan(ctx context.Context, signals <-chan os.Signal) (ending store.Ending, err error) {
	last, err := r.store.LastRun()
	if err != nil {
		return ending, err
	}
	ephemeral := r.name == "" && r.plan.Ephemeral()
	r.Fresh = r.Fresh || ephemeral || r.name == "" && last.Finished
	run, err := engine.Open(ctx, r.plan, r.store, r.Options)
	if err != nil {
		return store.Ending{Discard: !last.Interrupted()}, err
	}
	if err := run.Begin(); err != nil {
		return ending, err
	}
	for _, notice := range r.plan.Notices {
		r.Log.Warn(notice)
	}
	since := r.started
	if run.Resumes && !r.plan.Ephemeral() {
		r.Log.Info("resuming the interrupted run " + r.store.Dir.Name() + "; --fresh would start over")
		since = last.Started
	}
	r.mentionBacklogs()

	ctx, abort := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		r.watch(ctx, run, signals, abort)
	}()
	finished, err := run.Run(ctx)
	abort(nil)
	<-watched

	// A reader such as head has seen enough. That ends a run as the end of its input does, if it has no other sink.
	if closed, ok := errors.AsType[*os.PathError](err); ok && len(r.plan.Streams) == 1 && closed.Path == os.Stdout.Name() && errors.Is(closed, syscall.EPIPE) {
		return store.Ending{Finished: r.name == "", Discard: true}, nil
	}
	return store.Ending{Finished: finished, Discard: finished || ephemeral}, r.conclude(run.Stats(), finished, since, err)
}

// watch shows progress, and takes a stop one step further at each signal or deadline.
func (r *runner) watch(ctx context.Context, run *engine.Run, signals <-chan os.Signal, abort context.CancelCauseFunc) {
	steps := []struct {
		take func()
		wait time.Duration
	}{
		{run.Stop, r.drainTime},
		{run.Halt, closeTime},
		{func() {
			abort(errors.New("stopped before the last records were committed"))
			time.AfterFunc(time.Second, func() { os.Exit(exitFailed) }) // a write to a pipe cannot be interrupted
		}, 0},
	}
	var deadline, redraw <-chan time.Time
	if r.console.live {
		redraw = time.Tick(250 * time.Millisecond)
	}
	defer r.console.show("")
	for len(steps) > 0 {
		select {
		case <-ctx.Done():
			return
		case <-redraw:
			r.console.show(progress(run.Stats(), time.Since(r.started), deadline != nil))
			continue
		case <-signals:
		case <-deadline:
		}
		steps[0].take()
		deadline, steps = time.After(steps[0].wait), steps[1:]
	}
}

// conclude prints the summary, and returns the error that sets the exit status.
func (r *runner) conclude(stats engine.Stats, finished bool, since time.Time, failure error) error {
	name := r.store.Dir.Name()
	dead := stats.Dead
	if finished {
		// Those from before an interruption belong to this run too.
		if all, err := r.store.CountDead(store.Filter{Since: since}); err == nil {
			dead = all
		}
	}
	summary := fmt.Sprintf("read %s, wrote %s in %s", count(stats.Read, "record"), count(stats.Written, "record"), brief(time.Since(r.started)))
	level := slog.LevelInfo
	if dead > 0 {
		level = slog.LevelWarn
		for first, err := range r.store.DeadLetters(store.Filter{Since: since, Limit: 1}) {
			if err == nil {
				r.Log.Warn(fmt.Sprintf("%s refused %s: %s", first.App, cmp.Or(first.Record.Place(), "a record"), shorten(first.Cause, 300)))
			}
		}
		summary += fmt.Sprintf("; %s: see `weir dead list --name %s%s`", count(dead, "dead letter"), name, r.dataDirFlag())
	}
	if status, err := r.store.Status(); err == nil && status.Backlog() > 0 {
		summary += fmt.Sprintf("; the backlog of %s stays under --name %s", count(status.Backlog(), "record"), name)
	}
	if !finished && !r.plan.Ephemeral() {
		summary = "stopped: " + summary + "; the same command resumes"
	}
	r.Log.Log(context.Background(), level, summary)

	if _, paused := errors.AsType[*engine.Paused](failure); paused {
		return fmt.Errorf("%w\nhint: the rest of the input is unread. Correct the definition and go on with --name %s, or add --keep-going", failure, name)
	}
	switch {
	case failure != nil:
		return failure
	case !finished && r.Once:
		return exit{status: exitFailed}
	case dead > 0:
		return exit{status: exitDead}
	}
	return nil
}

func (c *cli) dataDirFlag() string {
	if c.dataDir == "" {
		return ""
	}
	return " --data-dir " + c.dataDir
}

// mentionBacklogs tells of the records that other, stopped runs have yet to deliver.
func (r *runner) mentionBacklogs() {
	dirs, _ := r.runs("") // a store that cannot be read is for `weir status` to report
	for _, dir := range dirs {
		if dir == r.store.Dir || dir.Name() == "server" || dir.Settled() || dir.Running() {
			continue
		}
		if status, err := view.StatusOf(dir); err == nil && status.Backlog() > 0 {
			definition := cmp.Or(status.Streams[0].Definition, status.Streams[0].Name)
			r.Log.Warn(fmt.Sprintf("the stopped run %s (%s) has a backlog of %s; --name %[1]s adopts it",
				dir.Name(), shorten(oneLine(definition), 60), count(status.Backlog(), "record")))
		}
	}
}

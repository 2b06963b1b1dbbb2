package engine

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/apps/process"
	"github.com/weir/weir/internal/apps/route"
	"github.com/weir/weir/internal/manifest"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

func TestMain(m *testing.M) {
	firstDelay, maxDelay = 100*time.Microsecond, 5*time.Millisecond
	if dir := os.Getenv(victimVariable); dir != "" {
		os.Exit(runVictim(dir))
	}
	os.Exit(m.Run())
}

type numbersOptions struct {
	To      int  `opt:"to"`
	Step    int  `opt:"step" default:"1"`
	Batch   int  `opt:"batch" default:"100"`
	Endless bool `opt:"endless"`
}

// numbers counts up from its position, and with --endless then waits instead of ending.
var numbers = app.NewSource("numbers", "", func(_ context.Context, env *app.Env, o *numbersOptions) (app.Source, error) {
	last, _ := strconv.Atoi(string(env.Positions["last"]))
	origin := &app.Origin{Name: "numbers", Key: "numbers"}
	return sourceFunc(func(ctx context.Context, b *app.Batch) error {
		if last+o.Step > o.To && o.Endless {
			<-ctx.Done()
		}
		if err := ctx.Err(); err != nil {
			return err
		} else if last+o.Step > o.To {
			return io.EOF
		}
		for len(b.Records) < o.Batch && last+o.Step <= o.To {
			last += o.Step
			b.Records = append(b.Records, app.Record{Payload: b.Copy([]byte(strconv.Itoa(last))), Origin: origin, Line: int64(last)})
		}
		b.Positions = append(b.Positions, app.Position{Key: "last", Value: []byte(strconv.Itoa(last))})
		return nil
	}), nil
})

type sourceFunc func(context.Context, *app.Batch) error

func (f sourceFunc) Read(ctx context.Context, b *app.Batch) error { return f(ctx, b) }

type sinkFunc func(context.Context, *app.Batch) error

func (f sinkFunc) Write(ctx context.Context, b *app.Batch) error { return f(ctx, b) }

func sourceOf(name string, open func(*app.Env) sourceFunc, traits ...app.Trait) *app.Declaration {
	return app.NewSource(name, "", func(_ context.Context, env *app.Env, _ *struct{}) (app.Source, error) { return open(env), nil }, traits...)
}

func processorOf(name string, open func(*app.Env) app.Processor) *app.Declaration {
	return app.NewProcessor(name, "", func(_ context.Context, env *app.Env, _ *struct{}) (app.Processor, error) { return open(env), nil })
}

// A rig runs weir.yaml files on one store. Its sink "keep" remembers payloads by stream, or stream#instance.
type rig struct {
	*testing.T
	dir  store.Dir
	apps plan.Catalogue
	Options
	// gate, if set, sees each record before "keep" takes it.
	gate func(payload string) *app.Outage

	mu   sync.Mutex
	kept map[string][]string
}

func newRig(t *testing.T, apps ...*app.Declaration) *rig {
	r := &rig{T: t, dir: store.RunDir(t.TempDir(), "test"), kept: map[string][]string{}}
	r.Options = Options{Once: true, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	keep := app.NewSink("keep", "", func(_ context.Context, env *app.Env, _ *struct{}) (app.Sink, error) {
		name := env.Stream
		if env.Instances > 1 {
			name = fmt.Sprintf("%s#%d", name, env.Instance)
		}
		return sinkFunc(func(_ context.Context, b *app.Batch) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			for i, record := range b.Records {
				if r.gate != nil {
					if outage := r.gate(string(record.Payload)); outage != nil {
						outage.Done = i
						return outage
					}
				}
				r.kept[name] = append(r.kept[name], string(record.Payload))
			}
			return nil
		}), nil
	})
	r.apps = slices.Concat(apps, process.Apps, route.Apps, []*app.Declaration{numbers, keep})
	return r
}

// plan takes the entries of a weir.yaml's "streams".
func (r *rig) plan(streams ...string) *plan.Plan {
	r.Helper()
	path := filepath.Join(r.TempDir(), "weir.yaml")
	must(r.T, os.WriteFile(path, []byte("streams:\n  "+strings.Join(streams, "\n  ")+"\n"), 0o600))
	m, err := manifest.Load(path, nil)
	must(r.T, err)
	p, err := plan.Build(m.Streams, r.apps)
	must(r.T, err)
	return p
}

// A started run is under way until wait returns.
type started struct {
	*Run
	wait func() (finished bool, err error)
}

func (r *rig) start(streams ...string) started {
	r.Helper()
	st, err := store.Open(r.dir)
	must(r.T, err)
	run, err := Open(r.Context(), r.plan(streams...), st, r.Options)
	must(r.T, err)
	must(r.T, run.Begin())
	done := make(chan struct{})
	var finished bool
	go func() {
		defer close(done)
		finished, err = run.Run(r.Context())
	}()
	wait := sync.OnceValues(func() (bool, error) {
		<-done
		must(r.T, st.Close(store.Ending{Finished: finished}))
		return finished, err
	})
	r.Cleanup(func() { _, _ = wait() })
	return started{run, wait}
}

// finish runs the streams to their end.
func (r *rig) finish(streams ...string) Stats {
	r.Helper()
	run := r.start(streams...)
	if finished, err := run.wait(); err != nil || !finished {
		r.Fatalf("finished = %v, error = %v", finished, err)
	}
	return run.Stats()
}

func (r *rig) got(name string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.kept[name])
}

func (r *rig) setGate(gate func(string) *app.Outage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gate = gate
}

func (r *rig) expect(name string, want []string) {
	r.Helper()
	if got := r.got(name); !slices.Equal(got, want) {
		r.Fatalf("%s got %d records, want %d:\n%.300v\n%.300v", name, len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (r *rig) db() *store.DB {
	db, err := r.dir.Inspect()
	must(r.T, err)
	r.Cleanup(func() { db.Close() })
	return db
}

func (r *rig) letters() (all []store.DeadLetter) {
	for letter, err := range r.db().DeadLetters(store.Filter{}) {
		must(r.T, err)
		all = append(all, letter)
	}
	return all
}

// await polls until the condition holds. The test's own time limit ends a wait in vain.
func await(condition func() bool) {
	for !condition() {
		time.Sleep(2 * time.Millisecond)
	}
}

func (r *rig) awaitStatus(condition func(*store.Status) bool) {
	db := r.db()
	await(func() bool {
		status, err := db.Status()
		must(r.T, err)
		return len(status.Streams) > 0 && condition(status)
	})
}

// upTo returns the numbers from 1 that pass all conditions.
func upTo(n int, conditions ...func(int) bool) (all []string) {
	for i := 1; i <= n; i++ {
		if !slices.ContainsFunc(conditions, func(holds func(int) bool) bool { return !holds(i) }) {
			all = append(all, strconv.Itoa(i))
		}
	}
	return all
}

func sorted(numbers []string) []string {
	return slices.SortedFunc(slices.Values(numbers), func(a, b string) int { return atoi(a) - atoi(b) })
}

func atoi[T string | []byte](text T) int {
	n, _ := strconv.Atoi(string(text))
	return n
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package engine

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

const (
	victimVariable = "WEIR_TEST_VICTIM"
	fuseVariable   = "WEIR_TEST_FUSE"
	lastNumber     = 30000
)

// fuse counts down the calls that the engine makes to the apps. The process kills itself at zero.
var fuse atomic.Int64

func burn() {
	if fuse.Add(-1) == 0 {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

// matcher has two inputs, two outputs, state and timers. A number that comes by both inputs in time goes to the
// first output, and one that stays alone goes to the second, with the input that it came by.
type matcher struct {
	state app.State
	ended int
}

func (m *matcher) Process(_ context.Context, in *app.Batch, out *app.Emitter) error {
	defer burn()
	for _, r := range in.Records {
		key := string(r.Payload)
		waiting, err := m.state.Get(key)
		switch {
		case err != nil:
			return err
		case waiting == nil:
			m.state.Put(key, fmt.Appendf(nil, "%d:%s", in.Input, key))
			m.state.SetTimer(key, time.Now().Add(20*time.Millisecond))
		default:
			m.state.Delete(key)
			m.state.SetTimer(key, time.Time{})
			out.Emit(r)
		}
	}
	return nil
}

func (m *matcher) Wake(_ context.Context, key string, out *app.Emitter) error {
	waiting, err := m.state.Get(key)
	m.state.Delete(key)
	out.EmitTo(1, app.Record{Payload: out.Copy(waiting)})
	return err
}

func (m *matcher) End(ctx context.Context, _ int, out *app.Emitter) error {
	defer burn()
	if m.ended++; m.ended < 2 {
		return nil
	}
	for entry, err := range m.state.Scan("") {
		m.state.SetTimer(entry.Key, time.Time{})
		if err = errors.Join(err, m.Wake(ctx, entry.Key, out)); err != nil {
			return err
		}
	}
	return nil
}

// holder keeps records in memory, prepares them as a hidden file, and publishes by renaming that.
type holder struct {
	dir  string
	held bytes.Buffer
}

func (h *holder) Write(_ context.Context, b *app.Batch) error {
	defer burn()
	for _, r := range b.Records {
		fmt.Fprintf(&h.held, "%s\n", r.Payload)
	}
	return nil
}

func (h *holder) Prepare(bool) app.Sync {
	burn()
	content, name := bytes.Clone(h.held.Bytes()), rand.Text()
	h.held.Reset()
	return func(context.Context) ([]byte, error) {
		defer burn()
		return []byte(name), os.WriteFile(filepath.Join(h.dir, "."+name), content, 0o600)
	}
}

func (h *holder) Publish(_ context.Context, token []byte) error {
	burn()
	defer burn()
	if err := os.Rename(filepath.Join(h.dir, "."+string(token)), filepath.Join(h.dir, string(token))); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (h *holder) Recover(_ context.Context, token []byte) error {
	hidden, err := filepath.Glob(filepath.Join(h.dir, ".*"))
	for _, path := range hidden {
		if filepath.Base(path) != "."+string(token) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return errors.Join(err, os.MkdirAll(h.dir, 0o700))
}

// matchingPlan sends the multiples of 2 and of 3 through a matcher to two holders.
func matchingPlan(dir string) *plan.Plan {
	match := processorOf("match", func(env *app.Env) app.Processor { return &matcher{state: env.State} })
	hold := app.NewSink("hold", "", func(_ context.Context, env *app.Env, _ *struct{}) (app.Sink, error) {
		return &holder{dir: filepath.Join(dir, env.Label)}, nil
	})
	stream := &plan.Stream{Name: "s", DeadQuota: plan.DefaultDeadQuota}
	p := &plan.Plan{Streams: []*plan.Stream{stream}, Limits: map[string]plan.Limits{"*": {Quota: plan.DefaultQuota}}, Mask: strings.Clone}
	stage := func(label string, d *app.Declaration, inputs, outputs []string, settings ...app.Setting) {
		bound, err := d.Bind(settings, app.NewScope())
		if err != nil {
			panic(err)
		}
		s := &plan.Stage{Stream: stream, Instances: 1, Apps: []*plan.App{{Label: label, Bound: bound}}, First: true}
		for _, name := range inputs {
			s.Inputs = append(s.Inputs, plan.Input{Destination: name, Group: "s"})
		}
		for _, name := range outputs {
			s.Outputs = append(s.Outputs, plan.Output{Destination: name})
		}
		p.Stages = append(p.Stages, s)
	}
	to := app.Setting{Name: "to", Value: strconv.Itoa(lastNumber)}
	stage("twos", numbers, nil, []string{"twos"}, to, app.Setting{Name: "step", Value: "2"})
	stage("threes", numbers, nil, []string{"threes"}, to, app.Setting{Name: "step", Value: "3"})
	stage("match", match, []string{"twos", "threes"}, []string{"pairs", "singles"})
	stage("pairs", hold, []string{"pairs"}, nil)
	stage("singles", hold, []string{"singles"}, nil)
	return p
}

func runVictim(dir string) int {
	fuse.Store(int64(atoi(os.Getenv(fuseVariable))))
	st, err := store.Open(store.RunDir(dir, "victim"))
	if err != nil {
		panic(err)
	}
	run, err := Open(context.Background(), matchingPlan(dir), st, Options{Once: true, Log: slog.Default()})
	if err == nil {
		err = run.Begin()
	}
	if err != nil {
		panic(err)
	}
	if finished, err := run.Run(context.Background()); !finished {
		panic(err)
	}
	return 0
}

func TestKillsLoseAndDoubleNothing(t *testing.T) {
	for seed := range uint64(3) {
		dir, random, kills := t.TempDir(), mathrand.New(mathrand.NewPCG(seed, 0)), 0
		for ; ; kills++ {
			victim := exec.Command(os.Args[0])
			// The first fuses are too short for any run to finish on, and later ones ever longer.
			victim.Env = append(os.Environ(), victimVariable+"="+dir, fmt.Sprint(fuseVariable, "=", 1+random.IntN(10+kills)))
			output, err := victim.CombinedOutput()
			if err == nil {
				break
			} else if victim.ProcessState.ExitCode() != -1 {
				t.Fatalf("%v: %s", err, output)
			}
		}
		var twos, threes []string
		for _, number := range published(t, dir, "pairs") {
			twos, threes = append(twos, number), append(threes, number)
		}
		for _, single := range published(t, dir, "singles") {
			if input, number, _ := strings.Cut(single, ":"); input == "0" {
				twos = append(twos, number)
			} else {
				threes = append(threes, number)
			}
		}
		t.Logf("seed %d: %d kills", seed, kills)
		if !slices.Equal(sorted(twos), upTo(lastNumber, func(n int) bool { return n%2 == 0 })) ||
			!slices.Equal(sorted(threes), upTo(lastNumber, func(n int) bool { return n%3 == 0 })) || kills < 3 {
			t.Fatalf("seed %d: after %d kills, %d and %d numbers are accounted for", seed, kills, len(twos), len(threes))
		}
	}
}

func published(t *testing.T, dir, label string) (lines []string) {
	files, err := filepath.Glob(filepath.Join(dir, label, "[^.]*"))
	must(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		lines = append(lines, strings.Fields(string(content))...)
	}
	return lines
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	_ "github.com/weir/weir/internal/seeded"
	"github.com/weir/weir/internal/store"
)

func TestParallelWorkKeepsOrder(t *testing.T) {
	// The first batch cannot finish until the second has.
	second := make(chan struct{})
	overtaken := processorOf("overtaken", func(*app.Env) app.Processor {
		return app.Stateless(func(_ *app.Batch, r *app.Record, out *app.Emitter) error {
			switch atoi(r.Payload) {
			case 1:
				<-second
			case 20:
				close(second)
			}
			out.Emit(*r)
			return nil
		})
	})
	r := newRig(t, overtaken)
	stats := r.finish("s: numbers --to=5000 --batch=10 | overtaken | keep")
	if r.expect("s", upTo(5000)); stats.Read != 5000 || stats.Written != 5000 {
		t.Errorf("stats = %+v", stats)
	}
}

func TestBackPressureReachesTheSource(t *testing.T) {
	var reads atomic.Int64
	flood := sourceOf("flood", func(*app.Env) sourceFunc {
		return func(ctx context.Context, b *app.Batch) error {
			reads.Add(1)
			b.Records = append(b.Records, app.Record{})
			return ctx.Err()
		}
	})
	r := newRig(t, flood)
	var tries atomic.Int64
	r.gate = func(string) *app.Outage { tries.Add(1); return &app.Outage{Cause: errors.New("down")} }
	run := r.start("s: flood | keep")
	await(func() bool { return tries.Load() > 20 })
	if limit := int64(cap(run.stages[0].flights) + 2); reads.Load() > limit {
		t.Errorf("read %d batches ahead of a stuck sink, want at most %d", reads.Load(), limit)
	}
	run.Halt()
	if _, err := run.wait(); err == nil || !strings.Contains(err.Error(), "down") {
		t.Errorf("error = %v, want the outage", err)
	}
}

func TestStoppedRunResumesAndFreshStartsOver(t *testing.T) {
	r := newRig(t)
	run := r.start("s: numbers --to=300 --endless=true | keep")
	await(func() bool { return len(r.got("s")) == 300 })
	run.Stop()
	if finished, err := run.wait(); finished || err != nil {
		t.Fatalf("finished = %v, error = %v", finished, err)
	}
	run = r.start("s: numbers --to=500 | keep")
	if finished, err := run.wait(); !run.Resumes || !finished || err != nil {
		t.Fatalf("resumes = %v, finished = %v, error = %v", run.Resumes, finished, err)
	}
	r.expect("s", upTo(500))
	r.Fresh = true
	r.finish("s: numbers --to=2 | keep")
	r.expect("s", append(upTo(500), "1", "2"))
}

func TestSenderIsAnsweredAfterTheCommit(t *testing.T) {
	var r *rig
	answers := make(chan int64, 1)
	network := sourceOf("network", func(*app.Env) sourceFunc {
		var sent bool
		return func(_ context.Context, b *app.Batch) error {
			if sent {
				return io.EOF
			}
			sent, b.Records = true, append(b.Records, app.Record{Payload: []byte("x")})
			b.Committed = func(err error) {
				status, statusErr := r.db().Status()
				if err = errors.Join(err, statusErr); err != nil {
					t.Error(err)
				}
				answers <- status.Backlog()
			}
			return nil
		}
	}, app.Volatile)
	r = newRig(t, network)
	r.finish("s: network > :in")
	if stored := <-answers; stored != 1 {
		t.Errorf("another connection saw %d records when the sender was answered, want 1", stored)
	}
}

// alarm stores each payload under a timer, and emits it when that is due.
type alarm struct {
	state app.State
	delay time.Duration
}

func (a alarm) Process(_ context.Context, in *app.Batch, _ *app.Emitter) error {
	for _, r := range in.Records {
		a.state.Put(string(r.Payload), r.Payload)
		a.state.SetTimer(string(r.Payload), time.Now().Add(a.delay))
	}
	return nil
}

func (a alarm) Wake(_ context.Context, key string, out *app.Emitter) error {
	value, err := a.state.Get(key)
	out.Emit(app.Record{Payload: value})
	return err
}

func TestTimersAndStateOutlastAStop(t *testing.T) {
	r := newRig(t, processorOf("alarm", func(env *app.Env) app.Processor { return alarm{env.State, 300 * time.Millisecond} }))
	const stream = "s: numbers --to=3 --endless=true | alarm | keep"
	run := r.start(stream)
	await(func() bool { return run.Stats().Read == 3 })
	run.Stop()
	_, err := run.wait()
	must(t, err)
	run = r.start(stream)
	await(func() bool { return len(r.got("s")) >= 3 })
	run.Stop()
	_, err = run.wait()
	must(t, err)
	if got := sorted(r.got("s")); !slices.Equal(got, upTo(3)) {
		t.Errorf("got %v", got)
	}
}

// flooder emits a lot at the end of its input.
type flooder struct{ sawEarlyDelivery func() bool }

func (flooder) Process(context.Context, *app.Batch, *app.Emitter) error { return nil }

func (f flooder) End(_ context.Context, _ int, out *app.Emitter) error {
	for _, number := range upTo(100_000) {
		out.Emit(app.Record{Payload: out.Copy([]byte(number))})
	}
	if !f.sawEarlyDelivery() {
		return errors.New("all of the output was held in memory")
	}
	return nil
}

func TestProcessorEmitsAsItGoes(t *testing.T) {
	var r *rig
	r = newRig(t, processorOf("flood", func(*app.Env) app.Processor { return flooder{func() bool { return len(r.got("s")) > 0 }} }))
	r.finish("s: numbers --to=1 | flood | bridge | keep")
	r.expect("s", upTo(100_000))
}

func TestStateActsAsAMap(t *testing.T) {
	st, err := store.Open(store.RunDir(t.TempDir(), "test"))
	must(t, err)
	defer st.Close(store.Ending{})
	epochs, err := st.Begin(store.Run{Streams: []store.Stream{{Name: "s"}}, Stages: []store.Stage{{Name: "s", Stream: "s"}}})
	must(t, err)
	var owners int
	rapid.Check(t, func(rt *rapid.T) {
		s := &stage{Run: &Run{store: st}, next: new(round)}
		owners++
		state := &state{stage: s, owner: strconv.Itoa(owners)}
		model, keys := map[string]string{}, rapid.StringOfN(rapid.RuneFrom([]rune("ab\x00é")), 0, 2, -1)
		rt.Repeat(map[string]func(*rapid.T){
			"put": func(rt *rapid.T) {
				key, value := keys.Draw(rt, "key"), keys.Draw(rt, "value")
				state.Put(key, []byte(value))
				model[key] = value
			},
			"delete": func(rt *rapid.T) {
				key := keys.Draw(rt, "key")
				state.Delete(key)
				delete(model, key)
			},
			"round": func(*rapid.T) {
				if s.committing != nil {
					s.committing.Lease = &store.Lease{Stage: "s", Epoch: epochs[0]}
					must(t, st.Commit(&s.committing.Commit))
				}
				s.committing, s.next = s.next, new(round)
			},
			"get": func(rt *rapid.T) {
				key := keys.Draw(rt, "key")
				got, err := state.Get(key)
				if want, ok := model[key]; err != nil || string(got) != want || (got != nil) != ok {
					rt.Fatalf("Get(%q) = %q, %v; want %q, present %v", key, got, err, want, ok)
				}
			},
			"scan": func(rt *rapid.T) {
				prefix := keys.Draw(rt, "prefix")
				var got, want []string
				for entry, err := range state.Scan(prefix) {
					got = append(got, fmt.Sprint(entry.Key, "=", string(entry.Value), err))
				}
				for _, key := range slices.Sorted(maps.Keys(model)) {
					if strings.HasPrefix(key, prefix) {
						want = append(want, fmt.Sprint(key, "=", model[key], nil))
					}
				}
				if !slices.Equal(got, want) {
					rt.Fatalf("Scan(%q) = %q, want %q", prefix, got, want)
				}
			},
		})
	})
}

func TestFanOutIsPassedOnAsItComes(t *testing.T) {
	const each = 5000
	var r *rig
	var late atomic.Bool
	r = newRig(t, processorOf("fan", func(*app.Env) app.Processor {
		return app.Stateless(func(_ *app.Batch, in *app.Record, out *app.Emitter) error {
			n := atoi(in.Payload)
			if n == 100 {
				late.Store(len(r.got("s")) == 0)
			}
			for i := range each {
				out.Emit(in.Child(i, out.Copy([]byte(strconv.Itoa((n-1)*each+i+1)))))
			}
			if n == 1 {
				return errors.New("taken back")
			}
			return nil
		})
	}))
	stats := r.finish("s: numbers --to=100 | fan | bridge | keep")
	if r.expect("s", upTo(100*each, func(n int) bool { return n > each })); late.Load() || stats.Dead != 1 {
		t.Errorf("all of the output was held in memory: %v; stats = %+v", late.Load(), stats)
	}
}

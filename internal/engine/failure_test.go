package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

// picky refuses or panics on the payloads that the test chooses, after emitting them.
func picky(verdict func(n int) error) *app.Declaration {
	return processorOf("picky", func(*app.Env) app.Processor {
		return app.Stateless(func(_ *app.Batch, r *app.Record, out *app.Emitter) error {
			out.Emit(*r)
			return verdict(atoi(r.Payload))
		})
	})
}

func TestBadRecordsBecomeDeadLettersAndCanBeReplayed(t *testing.T) {
	broken := true
	r := newRig(t, picky(func(n int) error {
		if broken && n == 70 {
			panic("seventy")
		} else if broken && n == 200 {
			return errors.New("two hundred")
		}
		return nil
	}))
	// The transform must not be applied again in a replay.
	const stream = "s: numbers --to=30 --batch=7 | transform --expression=payload+'0' | picky | keep"
	stats := r.finish(stream)
	good := upTo(300, func(n int) bool { return n%10 == 0 && n != 70 && n != 200 })
	r.expect("s", good)
	var got []string
	for _, d := range r.letters() {
		got = append(got, fmt.Sprintf("%s %s:%d %s %s", d.App, d.Record.Origin.Name, d.Record.Line, d.Record.Payload, d.Cause))
	}
	if want := []string{"picky numbers:7 70 panic: seventy", "picky numbers:20 200 two hundred"}; !slices.Equal(got, want) || stats.Dead != 2 {
		t.Fatalf("letters = %q, stats = %+v", got, stats)
	}

	broken = false
	_, err := r.db().Replay(store.Filter{}, 0)
	must(t, err)
	r.finish(stream)
	if r.expect("s", append(good, "70", "200")); r.letters() != nil {
		t.Errorf("letters are left: %v", r.letters())
	}
}

func TestRunningStreamTakesReplaysAtTheirPace(t *testing.T) {
	refused := map[int]bool{}
	once := processorOf("once", func(*app.Env) app.Processor {
		return processorFunc(func(_ context.Context, in *app.Batch, out *app.Emitter) error {
			for _, r := range in.Records {
				if n := atoi(r.Payload); refused[n] {
					out.Emit(r)
				} else {
					refused[n] = true
					in.Reject(r, errors.New("first time"))
				}
			}
			return nil
		})
	})
	r := newRig(t, once)
	run := r.start("s: numbers --to=6 --endless=true | once | keep")
	await(func() bool { return run.Stats().Dead == 6 })
	const pace = 20 * time.Millisecond
	start := time.Now()
	_, err := r.db().Replay(store.Filter{}, pace)
	must(t, err)
	await(func() bool { return run.Stats().Written == 6 })
	if r.expect("s", upTo(6)); time.Since(start) < 5*pace || r.letters() != nil {
		t.Errorf("took %v and left %v", time.Since(start), r.letters())
	}
}

type processorFunc func(context.Context, *app.Batch, *app.Emitter) error

func (f processorFunc) Process(ctx context.Context, in *app.Batch, out *app.Emitter) error {
	return f(ctx, in, out)
}

func TestOutageKillsNoRecord(t *testing.T) {
	for _, answered := range []bool{false, true} {
		r := newRig(t)
		r.gate = func(payload string) *app.Outage {
			if atoi(payload) < 150 {
				return nil
			}
			return &app.Outage{Cause: errors.New("403 Forbidden"), Answered: answered}
		}
		run := r.start("s: numbers --to=400 | keep")
		r.awaitStatus(func(s *store.Status) bool {
			return s.Streams[0].State == store.Retrying && s.Streams[0].Error == "keep: 403 Forbidden"
		})
		time.Sleep(100 * time.Millisecond) // long enough to become a suspect
		r.setGate(nil)
		_, err := run.wait()
		must(t, err)
		if got := r.got("s"); !slices.Equal(sorted(got), upTo(400)) || !answered && !slices.Equal(got, upTo(400)) || r.letters() != nil {
			t.Errorf("answered %v: got %v and the letters %v", answered, got, r.letters())
		}
	}
}

func TestPatienceEndsAndNothingIsLost(t *testing.T) {
	r := newRig(t)
	r.Patience = 30 * time.Millisecond
	r.gate = func(string) *app.Outage { return &app.Outage{Cause: errors.New("connection refused")} }
	if finished, err := r.start("s: numbers --to=9 | keep").wait(); finished || !strings.Contains(fmt.Sprint(err), "keep: connection refused") {
		t.Fatalf("finished = %v, error = %v", finished, err)
	}
	r.gate = nil
	r.finish("s: numbers --to=9 | keep")
	r.expect("s", upTo(9))
}

func TestRecordThatKeepsFailingWhileOthersPassIsBad(t *testing.T) {
	bad := func(n int) bool { return n == 10 || n == 11 || n == 57 }
	for _, batch := range []int{1, 10, 100} {
		r := newRig(t)
		r.gate = func(payload string) *app.Outage {
			if bad(atoi(payload)) {
				return &app.Outage{Cause: errors.New("500"), Answered: true}
			}
			return nil
		}
		r.finish(fmt.Sprintf("s: numbers --to=100 --batch=%d | keep", batch))
		var dead []string
		for _, d := range r.letters() {
			dead = append(dead, string(d.Record.Payload))
		}
		if !slices.Equal(sorted(r.got("s")), upTo(100, func(n int) bool { return !bad(n) })) || !slices.Equal(dead, upTo(100, bad)) {
			t.Errorf("batches of %d: delivered %v, dead %v", batch, r.got("s"), dead)
		}
	}
}

func TestStreamPausesWhenNearlyAllFailAlike(t *testing.T) {
	r := newRig(t, picky(func(n int) error {
		if n%100 == 0 {
			return nil
		}
		return fmt.Errorf("field %q of record %d is missing", fmt.Sprint("f", n), n)
	}))
	const stream = "s: numbers --to=20000 | picky | keep"
	if _, err := r.start(stream).wait(); !errors.As(err, new(*Paused)) || len(r.letters()) > 2000 {
		t.Fatalf("error = %v, with %d letters", err, len(r.letters()))
	}
	r.KeepGoing = true
	if r.finish(stream); len(r.letters()) != 19800 {
		t.Errorf("%d letters, want 19800", len(r.letters()))
	}
}

func TestManyBadRecordsAmongGoodOnesDoNotPause(t *testing.T) {
	r := newRig(t, picky(func(n int) error {
		if n%2 == 0 || n > 10000 && n <= 13000 {
			return errors.New("bad")
		}
		return nil
	}))
	if stats := r.finish("s: numbers --to=20000 | picky | keep"); stats.Dead != 11500 {
		t.Errorf("stats = %+v", stats)
	}
}

func TestDeadLetterQuotaHoldsTheSourceUntilSomeAreDropped(t *testing.T) {
	r := newRig(t, picky(func(int) error { return errors.New("bad") }))
	r.KeepGoing = true
	run := r.start("s: {definition: numbers --to=100000000 | picky | keep, properties: {dead-letters.quota: 1KiB}}")
	r.awaitStatus(func(s *store.Status) bool {
		return s.Streams[0].State == store.Full && strings.Contains(s.Streams[0].Error, "dead letters of s are at their quota")
	})
	await(func() bool { return run.Stats().Dead > 0 })
	read := run.Stats().Read
	db := r.db()
	await(func() bool {
		_, err := db.DropDead(store.Filter{})
		must(t, err)
		return run.Stats().Read > read+100_000/10
	})
}

func TestOtherErrorsAndPanicsStopTheRun(t *testing.T) {
	for name, fail := range map[string]func() error{
		"broken":      func() error { return errors.New("broken") },
		"panic: oops": func() error { panic("oops") },
	} {
		r := newRig(t, processorOf("fragile", func(*app.Env) app.Processor {
			return processorFunc(func(context.Context, *app.Batch, *app.Emitter) error { return fail() })
		}))
		finished, err := r.start("a: numbers --to=5 | fragile | keep", "b: numbers --to=1 --endless=true | keep").wait()
		if finished || fmt.Sprint(err) != "a.fragile: "+name || r.letters() != nil {
			t.Errorf("finished = %v, error = %v, letters = %v", finished, err, r.letters())
		}
	}
}

func TestRejectionTakesBackOutputAfterAnOrderedApp(t *testing.T) {
	ordered := processorOf("ordered", func(*app.Env) app.Processor {
		return processorFunc(app.Stateless(func(_ *app.Batch, r *app.Record, out *app.Emitter) error {
			out.Emit(*r)
			return nil
		}).Process)
	})
	r := newRig(t, ordered, picky(func(n int) error {
		if n%2 == 0 {
			return errors.New("even")
		}
		return nil
	}))
	r.finish("s: numbers --to=40000 --batch=40000 | ordered | picky | keep")
	r.expect("s", upTo(40000, func(n int) bool { return n%2 == 1 }))
}

func TestRefusedRecordDoesNotShowThatAnOutageIsOver(t *testing.T) {
	var calls int
	r := newRig(t, processorOf("remote", func(*app.Env) app.Processor {
		return processorFunc(func(_ context.Context, in *app.Batch, out *app.Emitter) error {
			for i, r := range in.Records {
				if calls++; atoi(r.Payload) == 2 {
					in.Reject(r, errors.New("no URL"))
				} else if calls < 30 {
					return &app.Outage{Cause: errors.New("500"), Answered: true, Done: i}
				} else {
					out.Emit(r)
				}
			}
			return nil
		})
	}))
	r.finish("s: numbers --to=2 | remote | keep")
	r.expect("s", upTo(1))
}

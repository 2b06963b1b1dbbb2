package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

func TestGroupsTapsAndBridges(t *testing.T) {
	r := newRig(t)
	r.finish(
		`in: numbers --to=3000 | filter --expression="!payload.endsWith('0')" > :kept`,
		`tap: ":in.numbers > keep"`,
		`bridge: ":kept > :copy"`,
		`own: ":copy > keep"`,
		`left: ":copy --group=shared > keep"`,
		`right: ":copy --group=shared > keep"`,
	)
	kept := upTo(3000, func(n int) bool { return n%10 != 0 })
	r.expect("tap", upTo(3000))
	r.expect("own", kept)
	if left, right := r.got("left"), r.got("right"); len(left) != len(right) || !slices.Equal(sorted(append(left, right...)), kept) {
		t.Errorf("the group's members got %d and %d of %d", len(left), len(right), len(kept))
	}
	r.awaitStatus(func(s *store.Status) bool {
		return !slices.ContainsFunc(s.Destinations, func(d store.DestinationStatus) bool { return d.Bytes > 0 })
	})
}

func TestDestinationKeepsRecordsUntilEveryGroupHasThem(t *testing.T) {
	r := newRig(t)
	r.finish("in: numbers --to=100 > :d")
	r.finish(`a: ":d > keep"`, `b: ":d > keep"`)
	r.finish("in: numbers --to=200 > :d", `a: ":d > keep"`)
	r.Fresh = true
	r.finish(`b: ":d > keep"`)
	r.expect("a", upTo(200))
	r.expect("b", upTo(200))
}

func TestPartitionsFollowJavasHash(t *testing.T) {
	r := newRig(t)
	r.finish(`s: {definition: numbers --to=2000 | keep, properties: {app.numbers.producer.partitionKeyExpression: "'k' + payload[0]", deployer.keep.count: 3}}`)
	for instance := range 3 {
		r.expect(fmt.Sprint("s#", instance), upTo(2000, func(n int) bool { return ('k'*31+int(fmt.Sprint(n)[0]))%3 == instance }))
	}
}

func TestCountCanChangeWhileOneInstanceIsBehind(t *testing.T) {
	r := newRig(t)
	r.finish("in: numbers --to=1000 > :d")
	r.gate = func(payload string) *app.Outage {
		if atoi(payload)%2 == 0 {
			return &app.Outage{Cause: errors.New("down")}
		}
		return nil
	}
	run := r.start(`s: {definition: ":d > keep", properties: {deployer.keep.count: 2}}`)
	await(func() bool { return run.Stats().Written == 500 })
	run.Halt()
	_, _ = run.wait()
	r.gate = nil
	r.finish(`s: {definition: ":d > keep", properties: {deployer.keep.count: 3}}`)
	r.finish(`s: ":d > keep"`)
	if got := sorted(slices.Concat(r.got("s#0"), r.got("s#1"), r.got("s#2"), r.got("s"))); !slices.Equal(got, upTo(1000)) {
		t.Errorf("got %d records: %.200v", len(got), fmt.Sprint(got))
	}
}

func TestRouterThatFeedsItselfStillEnds(t *testing.T) {
	r := newRig(t)
	r.finish(
		"in: numbers --to=50 > :grow",
		`grow: ":grow > transform --expression=payload+'0' | router --expression=\"payload.length() < 6 ? 'grow' : 'done'\""`,
		`done: ":done > keep"`,
	)
	var want []string
	for _, number := range upTo(50) {
		want = append(want, (number + "00000")[:6])
	}
	if got := sorted(r.got("done")); !slices.Equal(got, sorted(want)) {
		t.Errorf("got %v", got)
	}
}

func TestRouterCannotMakeDestinationsWithoutEnd(t *testing.T) {
	r := newRig(t)
	r.finish(fmt.Sprintf(`s: numbers --to=%d | router --expression="payload == '7' ? '../x':'d' + payload"`, maxDestinations+2))
	letters := r.letters()
	if len(letters) != 2 || !strings.Contains(letters[0].Cause, "cannot name a destination") || !strings.Contains(letters[1].Cause, "limit of 1000") {
		t.Errorf("letters = %v", letters)
	}
}

func TestWriterWaitsAtTheQuotaAndTheStatusSaysWhy(t *testing.T) {
	r := newRig(t)
	r.gate = func(string) *app.Outage { return &app.Outage{Cause: errors.New("down")} }
	const total = 200_000
	run := r.start(fmt.Sprintf(`in: "numbers --to=%d > :d --quota=16KiB"`, total), `out: ":d > keep"`)
	r.awaitStatus(func(s *store.Status) bool {
		return s.Streams[0].State == store.Full && s.Streams[0].Error == "destination d is at its quota of 16 KiB: it waits for the group out"
	})
	if read := run.Stats().Read; read > total/10 {
		t.Errorf("%d records were taken in", read)
	}
	r.setGate(nil)
	_, err := run.wait()
	must(t, err)
	r.expect("out", upTo(total))
}

func TestDropOldestKeepsTheNewest(t *testing.T) {
	r := newRig(t)
	const total = 50_000
	r.finish(fmt.Sprintf(`in: "numbers --to=%d > :d --quota=16KiB --overflow=drop-oldest"`, total))
	r.finish(`out: ":d > keep"`)
	status, err := r.db().Status()
	must(t, err)
	dropped := int(status.Destinations[0].Dropped)
	if r.expect("out", upTo(total, func(n int) bool { return n > dropped })); dropped < total/2 || dropped == total {
		t.Errorf("dropped %d", dropped)
	}
}

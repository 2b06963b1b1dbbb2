package generate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

func TestPollTimes(t *testing.T) {
	// The reader is busy for 2 s after each poll, and for 12 s after the second.
	for options, want := range map[string][]float64{
		"":                                {0, 3, 16, 19},
		"fixed-delay=500":                 {0, 2.5, 15, 17.5},
		"fixed-rate=5s;initial-delay=1s":  {1, 6, 21, 26},
		"fixed-delay=5;time-unit=SECONDS": {0, 7, 24, 31},
		"trigger.fixed-delay=5;trigger.initial-delay=1": {1, 8, 25, 32},
		"spring.cloud.stream.poller.fixedDelay=1m":      {0, 62, 134, 196},
		"spring.integration.poller.cron=*/10 * * * * ?": {10, 20, 40, 50},
	} {
		synctest.Test(t, func(t *testing.T) {
			env := apptest.Env(t)
			env.Once = false
			source := apptest.Open[app.Source](t, timeSource, env, strings.FieldsFunc(options, func(c rune) bool { return c == ';' })...)
			var got []float64
			start := time.Now()
			for _, busy := range []time.Duration{2, 12, 2, 2} {
				if _, err := apptest.Read(t.Context(), source); err != nil {
					t.Fatal(err)
				}
				got = append(got, time.Since(start).Seconds())
				time.Sleep(busy * time.Second)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s polled at %v; want %v", options, got, want)
			}
		})
	}
}

func TestOnceGivesOnePollAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env, start := apptest.Env(t), time.Now()
		source := apptest.Open[app.Source](t, timeSource, env, "cron=@yearly", "max-messages-per-poll=2")
		all, err := apptest.ReadAll(t.Context(), env, source)
		want := start.Format("01/02/06 15:04:05")
		if got := apptest.Payloads(all.Records); err != nil || !slices.Equal(got, []string{want, want}) {
			t.Fatalf("got %q, %v", got, err)
		}
		if all.Records[0].ID() == all.Records[1].ID() {
			t.Error("the records share an id")
		}
	})
}

func TestAStopEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := apptest.Env(t)
		env.Once = false
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := apptest.Read(ctx, apptest.Open[app.Source](t, timeSource, env, "initial-delay=1h")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCron(t *testing.T) {
	for _, c := range []struct{ spec, from, want string }{
		{"0 30 2 * * *", "2026-03-28T12:00:00Z", "03-29T01:30 03-30T00:30 03-31T00:30"}, // 02:30 is skipped
		{"0 30 2 * * *", "2026-10-24T12:00:00Z", "10-25T00:30 10-26T01:30 10-27T01:30"}, // 02:30 comes twice
		{"0 30 * * * *", "2026-10-25T00:00:00Z", "10-25T00:30 10-25T01:30 10-25T02:30"},
		{"0 30 * * * *", "2026-03-29T00:00:00Z", "03-29T00:30 03-29T01:30 03-29T02:30"},
		{"0 0 12 ? * friL", "2026-01-01T00:00:00Z", "01-30T11:00 02-27T11:00 03-27T11:00"},
		{"0 0 12 L * *", "2026-01-01T00:00:00Z", "01-31T11:00 02-28T11:00 03-31T10:00"},
		{"0 0 12 13 * FRI", "2026-01-01T00:00:00Z", "02-13T11:00 03-13T11:00 11-13T11:00"},
	} {
		schedule, err := parseCron("CRON_TZ=Europe/Paris " + c.spec)
		if err != nil {
			t.Fatalf("%s: %v", c.spec, err)
		}
		at, _ := time.Parse(time.RFC3339, c.from)
		var got []string
		for range 3 {
			at = schedule.next(at)
			got = append(got, at.UTC().Format("01-02T15:04"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s from %s gave %s; want %s", c.spec, c.from, got, c.want)
		}
	}
}

func TestRefusedOptions(t *testing.T) {
	for _, c := range []struct {
		app           *app.Declaration
		options, want string
	}{
		{timeSource, "cron=* * * * *", "six fields"},
		{timeSource, "cron=0 0 0 30 2 *", "--cron"},
		{timeSource, "cron=@every 5s", "--fixed-rate"},
		{timeSource, "cron=@daily;fixed-rate=1s", "not both"},
		{timeSource, "fixed-delay=soon", "want a duration"},
		{timeSource, "fixed-delay=999999;time-unit=days", "292 years"},
		{timeSource, "max-messages-per-poll=0", "from 1 to"},
		{timeSource, "date-format=yyyy'", "--date-format"},
		{loadGenerator, "message-size=17MiB", "over the limit"},
		{loadGenerator, "producers=9999999999;message-count=9999999999", "multiply"},
	} {
		_, err := apptest.TryOpen[app.Source](t, c.app, apptest.Env(t), strings.Split(c.options, ";")...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v; want %s", c.options, err, c.want)
		}
	}
}

func TestLoadResumes(t *testing.T) {
	env, options := apptest.Env(t), []string{"producers=2", "load-generator.messageCount=400"}
	source := apptest.Open[app.Source](t, loadGenerator, env, options...)
	first, _ := apptest.Read(t.Context(), source)
	apptest.Commit(env, first)
	lost, _ := apptest.Read(t.Context(), source)

	rest, err := apptest.ReadAll(t.Context(), env, apptest.Open[app.Source](t, loadGenerator, env, options...))
	if err != nil || len(first.Records)+len(rest.Records) != 800 {
		t.Fatalf("got %d and %d records, %v", len(first.Records), len(rest.Records), err)
	}
	if r := rest.Records[0]; r.ID() != lost.Records[0].ID() || len(r.Payload) != 1000 || r.Headers.Textual() {
		t.Errorf("resumed at %d with %d bytes", r.Line, len(r.Payload))
	}
}

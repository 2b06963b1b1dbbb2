package report

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir/app"
)

type throughputOptions struct {
	Every time.Duration `opt:"report-every-ms" also:"report-every" default:"1000" doc:"Time between reports. A bare number is milliseconds."`
}

var throughput = app.NewSink("throughput", "Counts records and bytes, and prints their rates.", openThroughput,
	app.Prefix("throughput"),
	app.Details("While records come, a line on standard output gives each period's records, payload bytes and rates, and the totals so far. "+
		"An idle stream prints nothing. The last line gives the totals, and the rates from the stream's start to its last record. "+
		"Counts start from zero at each start. The records themselves are discarded."),
	app.Example(`load-generator --message-count=1000000 | throughput --report-every-ms=500`))

func (o *throughputOptions) Validate(*app.Scope) error {
	if o.Every < time.Millisecond {
		return app.Invalidf("report-every-ms", "--report-every-ms must be at least 1")
	}
	return nil
}

// tally counts what came since a time.
type tally struct {
	records, bytes int64
	since          time.Time
}

func (t tally) String() string {
	return fmt.Sprintf("%s records, %v", humanize.Comma(t.records), app.Size(t.bytes))
}

func (t tally) rates(until time.Time) string {
	elapsed := until.Sub(t.since)
	if elapsed <= 0 {
		return t.String()
	}
	perSecond := func(n int64) float64 { return float64(n) / elapsed.Seconds() }
	return fmt.Sprintf("%v in %.3fs (%s records/s, %v/s)",
		t, elapsed.Seconds(), humanize.CommafWithDigits(perSecond(t.records), 1), app.Size(perSecond(t.bytes)))
}

type meter struct {
	env   *app.Env
	every time.Duration

	mu            sync.Mutex
	total, period tally
	lastWrite     time.Time
	timer         *time.Timer // set only while a period is open, so an idle meter never wakes
	closed        bool
	err           error // of printing a report
}

func openThroughput(_ context.Context, env *app.Env, o *throughputOptions) (app.Sink, error) {
	return &meter{env: env, every: o.Every, total: tally{since: time.Now()}}, nil
}

func (m *meter) Write(_ context.Context, b *app.Batch) error {
	records, bytes := int64(len(b.Records)), int64(0)
	for i := range b.Records {
		bytes += int64(len(b.Records[i].Payload))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if records == 0 || m.err != nil {
		return m.err
	}
	m.lastWrite = time.Now()
	if m.timer == nil {
		m.openPeriod()
	}
	for _, t := range []*tally{&m.total, &m.period} {
		t.records += records
		t.bytes += bytes
	}
	return nil
}

func (m *meter) openPeriod() {
	m.period, m.timer = tally{since: time.Now()}, time.AfterFunc(m.every, m.endPeriod)
}

// endPeriod reports, and opens the next period without a gap. A period with no records is the last.
func (m *meter) endPeriod() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer = nil; m.closed || m.period.records == 0 {
		return
	}
	m.print(fmt.Sprintf("%s; so far %v", m.period.rates(time.Now()), m.total))
	m.openPeriod()
}

// Close prints the totals.
func (m *meter) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil {
		m.timer.Stop()
	}
	if !m.closed {
		m.closed = true
		m.print("total " + m.total.rates(m.lastWrite))
	}
	return m.err
}

func (m *meter) print(message string) {
	if _, err := m.env.Stdout.Write(append(appendPrefix(nil, "INFO", m.env.Label), message+"\n"...)); err != nil {
		m.err = cmp.Or(m.err, fmt.Errorf("write to standard output: %w", err))
	}
}

package generate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/weir/weir/app"
)

// pollerOptions keeps durations as text, because what a bare number means depends on the other options.
type pollerOptions struct {
	FixedDelay   string `opt:"fixed-delay" doc:"Time from the end of one poll to the next, such as 500ms or 5s. A bare number is milliseconds."`
	FixedRate    string `opt:"fixed-rate" doc:"Time from the start of one poll to the next."`
	Cron         string `opt:"cron" also:"trigger.cron" doc:"When to poll, in six fields: second, minute, hour, day of month, month, day of week."`
	InitialDelay string `opt:"initial-delay" doc:"Time before the first poll."`
	MaxMessages  int64  `opt:"max-messages-per-poll" also:"max-messages,trigger.max-messages" default:"1" doc:"Records that each poll gives, up to 10000."`

	TimeUnit        string `opt:"time-unit" also:"trigger.time-unit" enum:"nanoseconds,microseconds,milliseconds,seconds,minutes,hours,days" doc:"Unit of the bare numbers in the other options, as in older definitions."`
	OldFixedDelay   string `opt:"trigger.fixed-delay" doc:"Older form of fixed-delay, in which a bare number is seconds."`
	OldInitialDelay string `opt:"trigger.initial-delay" doc:"Older form of initial-delay, in which a bare number is seconds."`

	schedule schedule
}

const maxMessagesPerPoll = 10_000

var timeUnits = map[string]time.Duration{
	"nanoseconds": time.Nanosecond, "microseconds": time.Microsecond, "milliseconds": time.Millisecond,
	"seconds": time.Second, "minutes": time.Minute, "hours": time.Hour, "days": 24 * time.Hour,
}

// resolve checks the options and fills in the schedule.
func (o *pollerOptions) resolve() (err error) {
	if o.MaxMessages < 1 || o.MaxMessages > maxMessagesPerPoll {
		return app.Invalidf("max-messages-per-poll", "--max-messages-per-poll must be from 1 to %d", maxMessagesPerPoll)
	}
	s := &o.schedule
	var trigger string
	if o.Cron != "" {
		if s.cron, err = parseCron(o.Cron); err != nil {
			return app.Invalidf("cron", "--cron: %w", err)
		}
		trigger = "cron"
	}
	s.period, s.fixedRate = time.Second, o.FixedRate != ""
	for _, option := range []struct {
		name, text string
		bareUnit   time.Duration
		target     *time.Duration
	}{
		{"trigger.fixed-delay", o.OldFixedDelay, time.Second, &s.period},
		{"fixed-delay", o.FixedDelay, time.Millisecond, &s.period},
		{"fixed-rate", o.FixedRate, time.Millisecond, &s.period},
		{"trigger.initial-delay", o.OldInitialDelay, time.Second, &s.initialDelay},
		{"initial-delay", o.InitialDelay, time.Millisecond, &s.initialDelay},
	} {
		if option.text == "" {
			continue
		}
		if *option.target, err = parseDuration(option.text, cmp.Or(timeUnits[o.TimeUnit], option.bareUnit)); err != nil {
			return app.Invalidf(option.name, "--%s: %w", option.name, err)
		}
		if option.target == &s.period {
			if trigger != "" {
				return app.Invalidf(option.name, "give --%s or --%s, not both", trigger, option.name)
			}
			trigger = option.name
		}
	}
	return nil
}

func parseDuration(text string, bareUnit time.Duration) (time.Duration, error) {
	n, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return app.ParseDuration(text)
	}
	if time.Duration(n) > math.MaxInt64/bareUnit {
		return 0, errors.New("want a duration under 292 years")
	}
	return time.Duration(n) * bareUnit, nil
}

// A schedule says when to poll: by cron if that is set, else by the period.
type schedule struct {
	initialDelay, period time.Duration
	fixedRate            bool
	cron                 *cronSchedule
}

// next returns the time of the poll after the one that was due at last, which is zero at first.
func (s schedule) next(last, now time.Time) time.Time {
	switch {
	case s.cron != nil && last.IsZero():
		return s.cron.next(now.Add(s.initialDelay))
	case s.cron != nil && now.Before(last): // the clock was set back
		return s.cron.next(last)
	case s.cron != nil:
		return s.cron.next(now)
	case last.IsZero():
		return now.Add(s.initialDelay)
	case s.fixedRate && s.period > 0:
		return last.Add(now.Sub(last).Truncate(s.period)).Add(s.period)
	}
	return now.Add(s.period)
}

type poller struct {
	schedule
	once bool
	last time.Time
}

// wait returns the time when the next poll is due, or io.EOF if there will be none.
func (p *poller) wait(ctx context.Context) (time.Time, error) {
	if err := ctx.Err(); err != nil {
		return time.Time{}, err
	}
	due := time.Now()
	if !p.once {
		due = p.next(p.last, due)
	}
	if due.IsZero() || p.once && !p.last.IsZero() {
		return time.Time{}, io.EOF
	}
	// A cron time is read from the wall clock, which can fall behind the timer.
	for time.Now().Before(due) {
		select {
		case <-ctx.Done():
			return time.Time{}, ctx.Err()
		case <-time.After(time.Until(due)):
		}
	}
	p.last = due
	return time.Now(), nil
}

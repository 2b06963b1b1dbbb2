package generate

import (
	"errors"
	"fmt"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

type cronSchedule struct{ spec *cron.SpecSchedule }

// parseCron reads Spring's six fields, or a name such as @daily.
func parseCron(text string) (*cronSchedule, error) {
	fields := strings.Fields(text)
	if n := len(fields); n >= 6 && len(fields[n-1]) > 1 && !strings.Contains(fields[n-1], "#") {
		// Spring writes the last Friday as FRIL, and the library as FRI#L.
		fields[n-1] = strings.ReplaceAll(strings.ToUpper(fields[n-1]), "L", "#L")
	}
	parser, err := cron.TryNewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
		cron.Descriptor | cron.Extended | cron.LenientSteps | cron.StrictDays)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.WithMaxSearchYears(50).Parse(strings.Join(fields, " ")) // a Monday 29 February is that rare
	if err != nil {
		return nil, fmt.Errorf("want six fields, seconds first, such as '0 */5 * * * *': %w", err)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("want times of day; for an interval, use --fixed-rate")
	}
	return &cronSchedule{spec}, nil
}

// next returns the first time after t, or the zero time if there is none.
// A time of day that comes twice as the clocks go back counts once, unless the schedule is for every hour.
func (c *cronSchedule) next(t time.Time) time.Time {
	const allHours = 1<<24 - 1
	t = c.spec.Next(t)
	for c.spec.Hour&allHours != allHours && !t.IsZero() && isRepeat(t.In(c.spec.Location)) {
		t = c.spec.Next(t)
	}
	return t
}

// isRepeat reports whether the clocks showed t's time of day already, before they went back.
func isRepeat(t time.Time) bool {
	change, _ := t.ZoneBounds()
	_, before := change.Add(-time.Second).In(t.Location()).Zone()
	_, after := t.Zone()
	return !change.IsZero() && t.Sub(change) < time.Duration(before-after)*time.Second
}

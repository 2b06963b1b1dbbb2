package generate

import (
	"context"
	"uuid"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/format/javadate"
)

type timeOptions struct {
	DateFormat string `opt:"date-format" default:"MM/dd/yy HH:mm:ss" doc:"Java date pattern."`
	pollerOptions

	pattern *javadate.Pattern
}

var timeSource = app.NewSource("time", "Emits the local time as text, on a schedule.", openTime,
	app.Prefix("time", "spring.integration.poller", "spring.cloud.stream.poller"),
	app.Details("Give at most one of `--fixed-delay`, `--fixed-rate` and `--cron`; with none, it polls every second. "+
		"Polls that were missed while the stream was stopped or held up are not made up. "+
		"With `--once` it polls once, at once, and ends.\n\n"+
		"A cron schedule follows the machine's time zone, unless it starts with one, as in `CRON_TZ=Europe/Paris 0 30 2 * * *`. "+
		"When the clocks change, a time that is skipped or repeated still gives one poll, and a schedule for every hour keeps its rhythm."),
	app.Example(`time | log`),
	app.Example(`time --fixed-rate=5s --date-format='yyyy-MM-dd HH:mm:ss' | log`),
	app.Example(`time --cron='0 0 9 * * MON-FRI' | log`))

func (o *timeOptions) Validate(*app.Scope) (err error) {
	if o.pattern, err = javadate.Compile(o.DateFormat); err != nil {
		return app.Invalidf("date-format", "--date-format: %w", err)
	}
	return o.resolve()
}

type clock struct {
	*timeOptions
	poller  poller
	headers *app.Headers
}

func openTime(_ context.Context, env *app.Env, o *timeOptions) (app.Source, error) {
	return &clock{o, poller{schedule: o.schedule, once: env.Once}, (*app.Headers)(nil).With(app.ContentType, appkit.Text)}, nil
}

func (c *clock) Read(ctx context.Context, b *app.Batch) error {
	now, err := c.poller.wait(ctx)
	if err != nil {
		return err
	}
	// The payload is not in the batch's arena, which would hold a whole chunk for these few bytes.
	payload, origin := c.pattern.AppendFormat(nil, now), &app.Origin{Key: uuid.New().String(), Time: now}
	for n := range c.MaxMessages {
		b.Records = append(b.Records, app.Record{Payload: payload, Headers: c.headers, Origin: origin, Line: n + 1})
	}
	return nil
}

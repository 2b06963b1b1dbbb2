package report

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

type logOptions struct {
	Expression *app.Expr `opt:"expression" default:"payload" doc:"Expression that gives the value to show."`
	Level      string    `opt:"level" enum:"TRACE,DEBUG,INFO,WARN,ERROR,FATAL" default:"INFO" doc:"Level to show on each line. No level is hidden."`
	Name       string    `opt:"name" doc:"Name to show on each line. The default is the app's label."`
}

var logSink = app.NewSink("log", "Prints a log line for each record.", openLog,
	app.Prefix("log.consumer", "log"),
	app.Details("A line on standard output has the time, the level and then `<name> : <value>`. "+
		"Line breaks, other control characters and bytes that are not UTF-8 show as escapes such as `\\n` and `\\x1b`, "+
		"so a record cannot forge a line or command the terminal. For the exact bytes, use `stdout`."),
	app.Example(`time | log`),
	app.Example(`file --path=access.jsonl | log --name=paths --level=WARN --expression=payload.path`))

type logger struct {
	*logOptions
	stdout io.Writer
	lines  []byte
}

func openLog(_ context.Context, env *app.Env, o *logOptions) (app.Sink, error) {
	o.Name = cmp.Or(o.Name, env.Label)
	return &logger{logOptions: o, stdout: env.Stdout}, appkit.CheckStdout(env)
}

// Encoder replaces each payload with the printable value.
func (l *logger) Encoder() app.Stateless {
	return func(in *app.Batch, r *app.Record, out *app.Emitter) error {
		value, err := l.Expression.Eval(in, r)
		if err != nil {
			return err
		}
		text := out.Buffer()
		if value.IsNull() {
			text = append(text, "null"...)
		} else {
			text = value.AppendPayload(text)
		}
		shown := *r
		shown.Payload = out.Keep(appendPrintable(text, text))[len(text):]
		out.Emit(shown)
		return nil
	}
}

func (l *logger) Write(_ context.Context, b *app.Batch) error {
	prefix := appendPrefix(nil, l.Level, l.Name)
	for i, r := range b.Records {
		l.lines = append(append(append(l.lines, prefix...), r.Payload...), '\n')
		if len(l.lines) >= app.BatchBytes || i == len(b.Records)-1 {
			_, err := l.stdout.Write(l.lines)
			if l.lines = l.lines[:0]; err != nil {
				return fmt.Errorf("write to standard output: %w", err)
			}
		}
	}
	return nil
}

package process

import (
	"context"

	"github.com/weir/weir/app"
)

type filterOptions struct {
	Expression *app.Expr `opt:"expression" default:"true" doc:"Condition that a record must meet to pass."`
}

var filter = app.NewProcessor("filter", "Passes the records for which an expression is true.", openFilter,
	app.Prefix("filter.function", "filter"),
	app.Details("A record for which the expression fails, or gives something other than a boolean, becomes a dead letter."),
	app.Example(`file --path=access.jsonl | filter --expression='payload.status >= 400' | stdout`),
	app.Example(`stdin | filter --expression=payload.contains('ERROR') | stdout`))

func openFilter(_ context.Context, _ *app.Env, o *filterOptions) (app.Processor, error) {
	return app.Stateless(func(in *app.Batch, r *app.Record, out *app.Emitter) error {
		pass, err := o.Expression.Test(in, r)
		if pass {
			out.Emit(*r)
		}
		return err
	}), nil
}

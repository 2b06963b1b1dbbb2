package process

import (
	"context"
	"errors"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

type transformOptions struct {
	Expression *app.Expr `opt:"expression" default:"payload" doc:"Expression that gives the new payload."`
}

var transform = app.NewProcessor("transform", "Replaces each payload with the result of an expression.", openTransform,
	app.Prefix("spel.function", "transformer"),
	app.Details("A string or bytes become the payload as they are; a map, list, number or boolean becomes JSON. "+
		"Headers pass through, and `contentType` follows the result: after `new String(payload)` the next app sees text.\n\n"+
		"A record becomes a dead letter if the expression fails, or its result is null or over 16 MiB."),
	app.Example(`time | transform --expression=payload.toUpperCase() | log`),
	app.Example(`file --path=access.jsonl | transform --expression='{path: payload.path, kb: payload.bytes / 1024}' | stdout`))

var errNullResult = errors.New("the expression gave null, which cannot be a payload; give a default with ?: or filter such records out first")

func openTransform(_ context.Context, _ *app.Env, o *transformOptions) (app.Processor, error) {
	return app.Stateless(func(in *app.Batch, r *app.Record, out *app.Emitter) error {
		result, err := o.Expression.Eval(in, r)
		if err != nil {
			return err
		}
		if result.IsNull() {
			return errNullResult
		}
		payload := result.AppendPayload(out.Buffer())
		return appkit.Emit(out, *r, payload, contentTypeOf(result, payload, r.Headers))
	}), nil
}

// Package process holds the processors whose result depends on one record alone.
package process

import (
	"context"
	"fmt"

	"github.com/weir/weir/app"
)

// Apps are this package's declarations.
var Apps = []*app.Declaration{filter, transform, splitter, headerEnricher, headerFilter, bridge, jq}

// maxResults bounds the memory that the results of one record take.
const maxResults = 1_000_000

var errTooManyResults = fmt.Errorf("the record gives more than the limit of %d results", maxResults)

var bridge = app.NewProcessor("bridge", "Passes every record on unchanged.", openBridge,
	app.Details("A bridge gives a place to attach a label or a tap, and joins two destinations."),
	app.Example(`:orders > bridge > :archive`))

func openBridge(context.Context, *app.Env, *struct{}) (app.Processor, error) {
	return app.Stateless(func(_ *app.Batch, r *app.Record, out *app.Emitter) error {
		out.Emit(*r)
		return nil
	}), nil
}

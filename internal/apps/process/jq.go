package process

import (
	"context"
	"fmt"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	program "github.com/weir/weir/internal/jq"
)

type jqOptions struct {
	Program   *program.Program `opt:"expression,required" also:"query,filter,program" doc:"The jq program."`
	RawOutput bool             `opt:"raw-output" default:"false" doc:"Give a string result as plain text, without quotes, as jq -r does."`
	RawInput  bool             `opt:"raw-input" default:"false" doc:"Take the payload as one string instead of parsing it as JSON, as jq -R does."`
}

var jq = app.NewProcessor("jq", "Runs a jq program on each payload.", openJQ,
	app.Prefix("jq"),
	app.Details("Each result becomes a record of compact JSON, as with `jq -c`; a program may give none or many. "+
		"Integers of any length keep their digits. Regular expressions have Go's syntax. "+
		"A program cannot read files, other records or the environment (`env` is empty).\n\n"+
		"An object's keys keep the order of the object, in the program or in the input, that it most resembles, and other keys follow. "+
		"That is jq's order, except that two objects with the same keys always share one order, and merged or computed keys may differ. "+
		"`tostream`, `any`, `all` and `@json` visit keys alphabetically.\n\n"+
		"A record becomes a dead letter, and none of its results pass, if it is not JSON or the program fails. "+
		"So does one that takes over 5 million steps plus 20 for each of its bytes, or over 10 seconds, "+
		"or gives a result over 16 MiB, or results that number over a million or add up to over 64 MiB."),
	app.Example(`file --path=access.jsonl | jq --expression='select(.status >= 400) | {path, user: .user.name}' | stdout`),
	app.Example(`file --path=access.jsonl | jq --expression='[.ts, .status] | @csv' --raw-output=true | stdout`))

// maxJQOutput bounds all the results of one record together.
const maxJQOutput = 4 * app.MaxRecord

var errTooMuchOutput = fmt.Errorf("the results of the record add up to over the limit of %d MiB", maxJQOutput>>20)

func openJQ(_ context.Context, _ *app.Env, o *jqOptions) (app.Processor, error) {
	return app.Stateless(o.run), nil
}

func (o *jqOptions) run(_ *app.Batch, r *app.Record, out *app.Emitter) error {
	n, total := 0, 0
	for result, err := range o.Program.Run(r.Payload, o.RawInput) {
		if err != nil {
			return err
		}
		payload, contentType := out.Buffer(), any(appkit.JSON)
		if text, ok := result.Text(); ok && o.RawOutput {
			payload, contentType = append(payload, text...), appkit.Text
		} else if payload, err = result.AppendJSON(payload); err != nil {
			return err
		}
		if total += len(payload); total > maxJQOutput {
			return errTooMuchOutput
		} else if n == maxResults {
			return errTooManyResults
		}
		if err := appkit.Emit(out, r.Child(n, nil), payload, contentType); err != nil {
			return err
		}
		n++
	}
	return nil
}

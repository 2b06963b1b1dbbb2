package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

type splitterOptions struct {
	Expression    *app.Expr `opt:"expression" doc:"Expression that gives a list, each element of which becomes a record."`
	Delimiters    string    `opt:"delimiters" doc:"Characters, each of which cuts the payload. Write a line feed, carriage return, tab or backslash as \\n, \\r, \\t or \\\\."`
	ApplySequence bool      `opt:"apply-sequence" default:"true" doc:"Add the headers correlationId, sequenceNumber (from 1) and sequenceSize."`
}

var splitter = app.NewProcessor("splitter", "Makes several records from one.", openSplitter,
	app.Prefix("splitter"),
	app.Ignores("markers-json"),
	app.Refuses("it does not open files that records name; read them with `file --mode=lines`", "file-markers", "charset"),
	app.Details("Give `--expression` or `--delimiters`; with neither, the payload passes whole. "+
		"A result that is not a list gives one record, and an empty list gives none. "+
		"Empty pieces between delimiters are dropped. Each piece has the headers of its parent and an id of its own.\n\n"+
		"A record becomes a dead letter, and none of its pieces pass, if the expression fails or gives null, "+
		"if an element is null or over 16 MiB, or if there are more than a million pieces."),
	app.Example(`file --path=orders.jsonl | splitter --expression=payload.items | stdout`),
	app.Example(`stdin | splitter --delimiters=', ' | stdout`))

func (o *splitterOptions) Validate(*app.Scope) error {
	if o.Expression != nil && o.Delimiters != "" {
		return app.Invalidf("delimiters", "give --expression or --delimiters, not both")
	}
	o.Delimiters = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t").Replace(o.Delimiters)
	return nil
}

func openSplitter(_ context.Context, _ *app.Env, o *splitterOptions) (app.Processor, error) {
	split := o.byDelimiters
	if o.Expression != nil {
		split = o.byExpression
	}
	return app.Stateless(func(in *app.Batch, r *app.Record, out *app.Emitter) error {
		first := len(out.Outputs[0])
		err := split(in, r, out)
		if err == nil && o.ApplySequence {
			addSequence(r, out.Outputs[0][first:])
		}
		return err
	}), nil
}

func (o *splitterOptions) byExpression(in *app.Batch, r *app.Record, out *app.Emitter) error {
	result, err := o.Expression.Eval(in, r)
	if err != nil {
		return err
	}
	if result.IsNull() {
		return errors.New("the expression gave null, not a list; add ?: {} to pass over such records")
	}
	elements, isList := result.Elements()
	if !isList {
		elements = slices.Values([]app.Value{result})
	}
	n := 0
	for element := range elements {
		if n == maxResults {
			return errTooManyResults
		}
		if element.IsNull() {
			return fmt.Errorf("element %d is null, which cannot be a payload; leave such elements out with .?[#this != null]", n+1)
		}
		payload := element.AppendPayload(out.Buffer())
		if err := appkit.Emit(out, r.Child(n, nil), payload, contentTypeOf(element, payload, r.Headers)); err != nil {
			return err
		}
		n++
	}
	return nil
}

func (o *splitterOptions) byDelimiters(_ *app.Batch, r *app.Record, out *app.Emitter) error {
	if o.Delimiters == "" {
		out.Emit(r.Child(0, r.Payload))
		return nil
	}
	n := 0
	for piece := range bytes.FieldsFuncSeq(r.Payload, func(c rune) bool { return strings.ContainsRune(o.Delimiters, c) }) {
		if n == maxResults {
			return errTooManyResults
		}
		child := r.Child(n, piece)
		if contentType := contentTypeOfText(piece, r.Headers); contentType != nil && r.Headers.Textual() {
			child.Headers = appkit.With(out, r.Headers, app.ContentType, contentType)
		}
		out.Emit(child)
		n++
	}
	return nil
}

// addSequence adds the headers by which an aggregator puts the children of parent together again.
func addSequence(parent *app.Record, children []app.Record) {
	id, _ := parent.Header("id")
	var base, shared *app.Headers
	for i := range children {
		child := &children[i]
		if i == 0 || child.Headers != base {
			base = child.Headers
			shared = base.With("correlationId", id).With("sequenceSize", int64(len(children)))
		}
		child.Headers = shared.With("sequenceNumber", int64(i+1))
	}
}

package process

import (
	"context"
	"fmt"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

type enricherOptions struct {
	Headers   appkit.Pairs `opt:"headers,required" doc:"Lines of name=expression, separated by \\n."`
	Overwrite bool         `opt:"overwrite" default:"false" doc:"Replace a header that the record already has."`

	rules []headerRule
}

type headerRule struct {
	name       string
	expression *app.Expr
	constant   any // the result, if it is the same for every record
}

var headerEnricher = app.NewProcessor("header-enricher", "Adds headers that expressions give.", openEnricher,
	app.Prefix("header.enricher"),
	app.Details("`--headers` has the syntax of a Java properties file, so a backslash in an expression is written twice. "+
		"Fixed text needs the expression's own quotes, as in `region='eu'`. "+
		"Every expression sees the record as it came in. A null result adds no header. `id` and `timestamp` cannot be set."),
	app.Example(`file --path=access.jsonl | header-enricher --headers='user=payload.user.name \n slow=payload.latency_ms > 500' | log --expression=headers`))

func (o *enricherOptions) Validate(scope *app.Scope) error {
	for _, pair := range o.Headers {
		if pair.Name == "id" || pair.Name == "timestamp" {
			return app.Invalidf("headers", "the header %s belongs to the record and cannot be set", pair.Name)
		}
		expression, err := scope.Compile(pair.Value)
		if err != nil {
			return app.Invalidf("headers", "header %s: %w", pair.Name, err)
		}
		rule := headerRule{name: pair.Name, expression: expression}
		if value, ok := expression.Constant(); ok {
			rule.constant = value.Go()
		}
		o.rules = append(o.rules, rule)
	}
	return nil
}

func openEnricher(_ context.Context, _ *app.Env, o *enricherOptions) (app.Processor, error) {
	return app.Stateless(o.enrich), nil
}

func (o *enricherOptions) enrich(in *app.Batch, r *app.Record, out *app.Emitter) error {
	headers := r.Headers
	for _, rule := range o.rules {
		if existing, _ := r.Headers.Get(rule.name); existing != nil && !o.Overwrite {
			continue
		}
		value := rule.constant
		if value == nil {
			result, err := rule.expression.Eval(in, r)
			if err != nil {
				return fmt.Errorf("header %s: %w", rule.name, err)
			}
			value = result.Go()
		}
		if value != nil {
			headers = appkit.With(out, headers, rule.name, value)
		}
	}
	enriched := *r
	enriched.Headers = headers
	out.Emit(enriched)
	return nil
}

package http

import (
	"context"

	"github.com/weir/weir/app"
)

const failures = "Each request has the record's id as its `Idempotency-Key`. A 2xx status is a success. " +
	"A broken connection, a timeout, a 5xx, or 401, 402, 403, 407, 408, 425 or 429 is an outage: it is retried, after `Retry-After` if that is given. " +
	"Any other 4xx makes the record a dead letter. A redirect is followed only within one server and with the same method."

var sink = app.NewSink("http", "Sends each record as the body of a request.", openSink,
	app.Prefix("http", "http.consumer"),
	app.Details("By default one request is under way at a time, so the receiver sees the records in order. "+
		"`--batch-size` is faster and keeps the order; `--parallel` is faster and does not. Delivery is at least once.\n\n"+failures),
	app.Example("file --path=events.jsonl | http --url=http://localhost:9000/"),
	app.Example("syslog | http --url=https://logs.example/ingest --batch-size=1000 --token=${env:LOGS_TOKEN}"),
)

type sinkOptions struct {
	URL         string    `opt:"url" doc:"Where to send."`
	URLExpr     *app.Expr `opt:"url-expression" doc:"Gives each record's URL, in place of --url."`
	Method      string    `opt:"method" also:"http-method" enum:"POST,PUT,PATCH,DELETE" default:"POST" doc:"Method of the requests."`
	ContentType string    `opt:"content-type" doc:"Type of the bodies. The default is the record's contentType header, else JSON, text or bytes by its content."`
	Parallel    int       `opt:"parallel" default:"1" doc:"Most requests under way at once. With more than 1, they may arrive out of order."`
	BatchSize   int       `opt:"batch-size" doc:"Sends up to this many waiting records in one request, as lines of application/x-ndjson. Each must be JSON."`
	clientOptions
}

func (o *sinkOptions) template() *template {
	return &template{url: o.URL, urlExpr: o.URLExpr, method: o.Method, contentType: o.ContentType, headers: o.Headers, token: o.Token}
}

func (o *sinkOptions) Validate(*app.Scope) error {
	switch {
	case (o.URL == "") == (o.URLExpr == nil):
		return app.Invalidf("url-expression", "give either --url or --url-expression")
	case o.BatchSize > 0 && o.Parallel > 1:
		return app.Invalidf("batch-size", "give either --batch-size or --parallel")
	case o.BatchSize > 0 && (!isConstant(o.URLExpr) || !isConstant(o.Headers)):
		return app.Invalidf("batch-size", "with --batch-size, the URL and headers cannot depend on a record")
	}
	return o.check(o.template(), o.Parallel)
}

func openSink(_ context.Context, _ *app.Env, o *sinkOptions) (app.Sink, error) {
	c, err := newClient(&o.clientOptions, o.template(), o.Parallel, 0)
	if err != nil {
		return nil, err
	}
	if o.BatchSize > 0 {
		return &lineSink{client: c, most: o.BatchSize, size: o.BatchSize}, nil
	}
	return recordSink{newWindow(c, o.Parallel)}, nil
}

// A recordSink makes a request per record.
type recordSink struct{ *window }

func (s recordSink) Write(ctx context.Context, b *app.Batch) error {
	return s.run(ctx, b, func(*app.Record, *response) error { return nil })
}

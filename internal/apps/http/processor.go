package http

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/intake"
	"github.com/weir/weir/internal/spel"
)

var processor = app.NewProcessor("http-request", "Makes a request for each record, and emits the response's body in its place.", openProcessor,
	app.Prefix("http.request"),
	app.Details("Several requests are under way at once, and the results leave in the order of the input. "+
		"They keep the record's headers, with the response's type as `contentType`. "+
		"After a crash, requests whose results were not yet committed are made again.\n\n"+failures),
	app.Example(`http | http-request --url-expression="'http://localhost:8081/users/' + payload.user" | log`),
	app.Example(`time | http-request --url-expression="'http://localhost:8081/echo'" --http-method-expression="'POST'" --reply-expression=statusCode | log`),
)

type processorOptions struct {
	URL          *app.Expr `opt:"url-expression,required" doc:"Gives the URL. A fixed one needs quotes of its own: \"'http://host/path'\"."`
	Method       *app.Expr `opt:"http-method-expression" default:"'GET'" doc:"Gives the method."`
	Body         *app.Expr `opt:"body-expression" doc:"Gives the body, which otherwise is the payload. GET, HEAD and TRACE have none."`
	ResponseType string    `opt:"expected-response-type" enum:"String,java.lang.String,byte[]" default:"String" doc:"Whether the response's body is text, which is turned into UTF-8, or bytes."`
	Reply        string    `opt:"reply-expression" default:"body" doc:"Gives the new payload from the response's body, statusCode and headers, which are lists of values by name."`
	MaxResponse  app.Size  `opt:"max-response-size" also:"maximum-buffer-size" default:"16MiB" doc:"A larger response makes the record a dead letter."`
	Parallel     int       `opt:"parallel" default:"8" doc:"Most requests under way at once. With 1, the server also sees them in order."`
	clientOptions

	reply *spel.Expr // nil for the body
}

func (o *processorOptions) template() *template {
	return &template{urlExpr: o.URL, methodExpr: o.Method, bodyExpr: o.Body, headers: o.Headers, token: o.Token}
}

func (o *processorOptions) Validate(*app.Scope) (err error) {
	if strings.TrimSpace(o.Reply) != "body" {
		if o.reply, err = spel.NewScope().Compile(o.Reply); err != nil {
			return app.Invalidf("reply-expression", "--reply-expression: %w", err)
		}
	}
	return cmp.Or(intake.CheckSize("max-response-size", o.MaxResponse, app.MaxRecord), o.check(o.template(), o.Parallel))
}

func openProcessor(_ context.Context, _ *app.Env, o *processorOptions) (app.Processor, error) {
	c, err := newClient(&o.clientOptions, o.template(), o.Parallel, int64(o.MaxResponse))
	if err != nil {
		return nil, err
	}
	return &requester{window: newWindow(c, o.Parallel), reply: o.reply, text: o.ResponseType != "byte[]"}, nil
}

type requester struct {
	*window
	reply   *spel.Expr
	text    bool
	machine spel.Machine
}

func (p *requester) Process(ctx context.Context, in *app.Batch, out *app.Emitter) error {
	return p.run(ctx, in, func(r *app.Record, resp *response) error {
		contentType := resp.header.Get("Content-Type")
		if p.text {
			resp.body, contentType = toUTF8(resp.body, contentType)
		}
		if p.reply == nil {
			if contentType == "" {
				contentType = guessType(resp.body)
			}
			return appkit.Emit(out, *r, append(out.Buffer(), resp.body...), contentType)
		}
		defer p.machine.Reset()
		value, err := p.reply.EvalRoot(&p.machine, p.root(resp))
		if err == nil && value.IsNull() {
			err = errors.New("the result is null")
		}
		if err != nil {
			return fmt.Errorf("--reply-expression: %w", err)
		}
		payload := value.AppendPayload(out.Buffer())
		return appkit.Emit(out, *r, payload, guessType(payload))
	})
}

// root is the response as Spring's expressions know it. A header is there in its usual spelling and in lower case.
func (p *requester) root(resp *response) map[string]any {
	headers := map[string]any{}
	for name, values := range resp.header {
		list := make([]any, len(values))
		for i, value := range values {
			list[i] = value
		}
		headers[name], headers[strings.ToLower(name)] = list, list
	}
	var body any = resp.body
	if p.text {
		body = string(resp.body)
	}
	return map[string]any{"body": body, "statusCode": int64(resp.status), "statusCodeValue": int64(resp.status), "headers": headers}
}

// toUTF8 decodes a body whose type names another charset.
func toUTF8(body []byte, contentType string) ([]byte, string) {
	mediaType, params, _ := mime.ParseMediaType(contentType)
	charset, err := htmlindex.Get(params["charset"])
	if err != nil || strings.EqualFold(params["charset"], "utf-8") {
		return body, contentType
	}
	text, err := charset.NewDecoder().Bytes(body)
	if err != nil {
		return body, contentType
	}
	params["charset"] = "utf-8"
	return text, mime.FormatMediaType(mediaType, params)
}

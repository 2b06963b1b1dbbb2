package http

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/format/jsonscan"
)

// A template says how a record becomes a request. A nil expression leaves the plain field in force.
type template struct {
	url, method, contentType               string
	urlExpr, methodExpr, bodyExpr, headers *app.Expr
	token                                  app.Secret
}

// check finds the mistakes that do not depend on a record.
func (t *template) check() error {
	target, known := t.url, t.urlExpr == nil
	option := "url"
	if !known {
		var value app.Value
		value, known = t.urlExpr.Constant()
		target, option = value.String(), "url-expression"
	}
	if _, err := parseURL(target); known && err != nil {
		return app.Invalidf(option, "--%s: %w", option, err)
	}
	if !httpguts.ValidHeaderFieldValue(string(t.token)) {
		return app.Invalidf("token", "--token holds a line break or another control character")
	}
	if !httpguts.ValidHeaderFieldValue(t.contentType) {
		return app.Invalidf("content-type", "--content-type holds a line break or another control character")
	}
	if t.headers != nil {
		if value, ok := t.headers.Constant(); ok {
			if err := setHeaders(&http.Request{Header: http.Header{}}, value); err != nil {
				return app.Invalidf("headers-expression", "%w", err)
			}
		}
	}
	return nil
}

// fixedURL reports whether every record goes to the same place.
func (t *template) fixedURL() bool { return isConstant(t.urlExpr) }

func isConstant(e *app.Expr) bool {
	if e == nil {
		return true
	}
	_, ok := e.Constant()
	return ok
}

// parseURL does not quote the URL in its error, since a webhook's path or query is often a secret.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("want a well-formed URL that starts with http:// or https://")
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20") // net/http would send a space as it is
	return u, nil
}

// request returns the request for r. An error makes r a bad record.
func (t *template) request(b *app.Batch, r *app.Record) (*http.Request, error) {
	target, err := evalText(t.urlExpr, b, r, t.url)
	if err != nil {
		return nil, fmt.Errorf("--url-expression: %w", err)
	}
	u, err := parseURL(target)
	if err != nil {
		return nil, fmt.Errorf("--url-expression: %w", err)
	}
	method, err := evalText(t.methodExpr, b, r, t.method)
	if method = strings.ToUpper(method); err == nil && !httpguts.ValidHeaderFieldName(method) {
		err = fmt.Errorf("%q is not a method", method)
	}
	if err != nil {
		return nil, fmt.Errorf("--http-method-expression: %w", err)
	}
	var body []byte
	var contentType string
	if method != http.MethodGet && method != http.MethodHead && method != http.MethodTrace {
		if body, contentType, err = t.body(b, r); err != nil {
			return nil, err
		}
	}
	// The transport may still read a body after an early answer, when the batch is already in other hands.
	req, err := http.NewRequest(method, u.String(), bytes.NewReader(bytes.Clone(body)))
	if err != nil {
		return nil, errors.New("--url-expression: the result is not a well-formed URL")
	}
	req.Header = http.Header{"User-Agent": {"weir"}, "Idempotency-Key": {r.ID().String()}}
	if contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	if t.token != "" {
		req.Header.Set("Authorization", "Bearer "+string(t.token))
	}
	if t.headers == nil {
		return req, nil
	}
	value, err := t.headers.Eval(b, r)
	if err != nil {
		return nil, fmt.Errorf("--headers-expression: %w", err)
	}
	return req, setHeaders(req, value)
}

func evalText(e *app.Expr, b *app.Batch, r *app.Record, otherwise string) (string, error) {
	if e == nil {
		return otherwise, nil
	}
	value, err := e.Eval(b, r)
	if err == nil && value.IsNull() {
		err = errors.New("the result is null")
	}
	return value.String(), err
}

func (t *template) body(b *app.Batch, r *app.Record) (body []byte, contentType string, err error) {
	if t.bodyExpr == nil {
		label, _ := r.Headers.Get(app.ContentType)
		body = r.Payload
		contentType, _ = label.(string)
	} else if value, err := t.bodyExpr.Eval(b, r); err != nil {
		return nil, "", fmt.Errorf("--body-expression: %w", err)
	} else if !value.IsNull() {
		body = value.AppendPayload(nil)
	}
	if contentType = cmp.Or(t.contentType, contentType); contentType == "" {
		contentType = guessType(body)
	} else if !httpguts.ValidHeaderFieldValue(contentType) {
		return nil, "", errors.New("the contentType header holds a line break or another control character")
	}
	return body, contentType, nil
}

func guessType(body []byte) string {
	switch {
	case jsonscan.Validate(body) == nil:
		return appkit.JSON
	case utf8.Valid(body):
		return appkit.Text + "; charset=utf-8"
	default:
		return appkit.Binary
	}
}

// setHeaders takes a map. A list gives a header several values, and null removes it.
func setHeaders(req *http.Request, value app.Value) error {
	headers, ok := value.Go().(map[string]any)
	if !ok {
		return fmt.Errorf("--headers-expression: want a map, such as {'Accept':'text/plain'}, not a %s", value.Type())
	}
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("--headers-expression: %q is not a header's name", name)
		}
		values, ok := value.([]any)
		if !ok && value != nil {
			values = []any{value}
		}
		req.Header.Del(name)
		for _, v := range values {
			text := fmt.Sprint(v)
			if raw, ok := v.([]byte); ok {
				text = string(raw)
			}
			if !httpguts.ValidHeaderFieldValue(text) {
				return fmt.Errorf("--headers-expression: the value of %s holds a line break or another control character", name)
			}
			req.Header.Add(name, text)
		}
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	return nil
}

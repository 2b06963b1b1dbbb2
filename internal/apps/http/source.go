// Package http has the source that takes requests, and the sink and processor that make them.
//
// The source leaves parsing to net/http, but runs its own loop over the connections of package intake.
// That bounds what slow clients hold, and a request that looks like an earlier one costs no parsing or allocation.
package http

import (
	"cmp"
	"context"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/intake"
)

// Apps are this package's part of the catalogue.
var Apps = []*app.Declaration{source, processor, sink}

var source = app.NewSource("http", "Takes the body of each POST or PUT as a record, and answers 202 once it is committed.", openSource,
	app.Volatile,
	app.Prefix("http", "http.supplier", "server"),
	app.Refuses("give PEM files as --tls-cert and --tls-key", "ssl.enabled", "ssl.key-store", "ssl.key-store-password", "ssl.bundle"),
	app.Details("A body of type `application/x-ndjson` gives a record per line, and `Content-Encoding: gzip` is undone. "+
		"A request is committed whole or not at all. One that is too large gets 413. "+
		"While no records can be taken in, the answer is 429 or 503 with `Retry-After` and the cause.\n\n"+
		"Records have the headers `contentType`, `http_requestUrl` and `http_requestMethod`, and the mapped request headers in lower case. "+
		"A body of type `application/x-www-form-urlencoded`, which is what `curl -d` sends, is labelled `application/json`.\n\n"+
		"A browser's request is refused unless `--cors.allowed-origins` names the page's origin."),
	app.Example("http --port=9000 | log"),
	app.Example("http --host=0.0.0.0 --port=8443 --tls-cert=cert.pem --tls-key=key.pem --token=${env:INGEST_TOKEN} | file --directory=events"),
)

const (
	// bufferBytes may wait for the store before requests get 429.
	bufferBytes = 64 << 20
	// maxLines bounds the memory for the records of one request, however short they are.
	maxLines = 250_000
)

type sourceOptions struct {
	Port          int           `opt:"port" default:"8080" doc:"Port to listen on. 0 picks a free one."`
	PathPattern   string        `opt:"path-pattern" default:"/" doc:"Paths to serve. * and {name} match within one segment, and ** matches any number of them."`
	MappedHeaders []string      `opt:"mapped-request-headers" default:"HTTP_REQUEST_HEADERS" doc:"Request headers to keep, with * as a wildcard. HTTP_REQUEST_HEADERS is the standard ones. Cookie is kept only if named, and Authorization never."`
	Token         *app.Secret   `opt:"token" doc:"Refuses requests that do not have it as Authorization: Bearer."`
	MaxBodySize   app.Size      `opt:"max-body-size" default:"16MiB" doc:"Largest body, before and after undoing gzip."`
	Timeout       time.Duration `opt:"request-timeout" default:"1m" doc:"How long a client may take to send a request. 0 is no limit."`
	IdleTimeout   time.Duration `opt:"idle-timeout" default:"2m" doc:"Closes a connection that is unused for this long. 0 never does."`

	AllowedOrigins   []string `opt:"cors.allowed-origins" also:"allowed-origins" doc:"Origins of the web pages that may send, such as https://shop.example, or * for all."`
	AllowedHeaders   []string `opt:"cors.allowed-headers" also:"allowed-headers" default:"*" doc:"Request headers that those pages may set."`
	AllowCredentials bool     `opt:"cors.allow-credentials" also:"allow-credentials" doc:"Lets those pages send cookies."`
	intake.Options
}

func (o *sourceOptions) Validate(*app.Scope) error {
	switch {
	case o.Token != nil && *o.Token == "":
		return app.Invalidf("token", "--token is empty, which would let anyone in")
	case o.AllowCredentials && slices.Contains(o.AllowedOrigins, "*"):
		return app.Invalidf("cors.allow-credentials", "--cors.allow-credentials needs origins by name, not *")
	}
	return cmp.Or(o.Check(o.Port), intake.CheckSize("max-body-size", o.MaxBodySize, app.MaxRecord))
}

func openSource(_ context.Context, env *app.Env, o *sourceOptions) (app.Source, error) {
	if local := o.Host == "localhost" || net.ParseIP(o.Host).IsLoopback(); !local && !env.Once && o.Token == nil && o.TLSClientCA == "" {
		env.Log.Warn("anyone who can reach this port may send records; --token or --tls-client-ca limits that")
	}
	s := &server{sourceOptions: o, refusal: env.Refusal, paths: compilePathPattern(o.PathPattern), plans: newPlanCache()}
	return intake.Open(env, intake.Config{Options: o.Options, Port: o.Port, Scheme: "http", Capacity: bufferBytes, Serve: s.serve})
}

// compilePathPattern reads Spring's patterns.
func compilePathPattern(pattern string) *regexp.Regexp {
	wildcards := regexp.MustCompile(`/\*\*|/\{\*\w*\}|\{[^/]*\}|.`)
	return regexp.MustCompile("^" + wildcards.ReplaceAllStringFunc("/"+strings.TrimPrefix(pattern, "/"), func(part string) string {
		switch {
		case part == "*":
			return "[^/]*"
		case part == "?":
			return "[^/]"
		case len(part) > 1 && part[0] == '/':
			return "(?s:/.*)?"
		case len(part) > 1 && part[0] == '{':
			return "[^/]+"
		default:
			return regexp.QuoteMeta(part)
		}
	}) + "$")
}

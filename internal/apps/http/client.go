package http

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/secret"
	"github.com/weir/weir/internal/tlsconfig"
)

const (
	maxParallel = 256
	// maxRetryAfter keeps a server's mistake from stalling a stream for days.
	maxRetryAfter = time.Hour
)

// clientOptions are those that the sink and the processor share.
type clientOptions struct {
	Headers *app.Expr     `opt:"headers-expression" doc:"Gives a map of request headers, such as {'Accept':'text/plain'}."`
	Token   app.Secret    `opt:"token" doc:"Sent as Authorization: Bearer."`
	Timeout time.Duration `opt:"timeout" default:"30s" doc:"How long a request may take, with its response. 0 is no limit."`
	tlsconfig.Client
}

func (o *clientOptions) check(t *template, parallel int) error {
	if parallel < 1 || parallel > maxParallel {
		return app.Invalidf("parallel", "--parallel must be between 1 and %d", maxParallel)
	}
	return cmp.Or(o.Check(), t.check())
}

// A client makes requests and sorts their failures into outages and bad records.
type client struct {
	http     *http.Client
	template *template
	// maxBody is the largest response. With 0, responses are not kept.
	maxBody int64
}

// A response is a successful one.
type response struct {
	status int
	header http.Header
	body   []byte
}

func newClient(o *clientOptions, t *template, parallel int, maxBody int64) (*client, error) {
	secure, err := o.Load()
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, transport.MaxResponseHeaderBytes = secure, 256<<10
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = maxParallel, parallel
	return &client{&http.Client{Transport: transport, Timeout: o.Timeout, CheckRedirect: checkRedirect}, t, maxBody}, nil
}

func (c *client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

// checkRedirect stays on one server, since any header may be a secret. It also keeps the method:
// a POST that turns into a GET, say of a login page, would pass for a delivery.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 5 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// do returns an [*app.Outage], or any other error for a bad record.
func (c *client) do(ctx context.Context, req *http.Request) (*response, error) {
	// The rest of a URL is left out of errors, since a webhook's path or query is often a secret.
	who := req.Method + " " + req.URL.Scheme + "://" + req.URL.Host
	resp, err := c.http.Do(req.WithContext(ctx))
	if err != nil {
		return nil, c.broken(who, req, err)
	}
	defer resp.Body.Close()
	if succeeded := resp.StatusCode/100 == 2; !succeeded || c.maxBody == 0 {
		start, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status stands even if the body breaks off
		if succeeded {
			return nil, nil
		}
		return nil, failure(who, req, resp, string(start))
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, c.maxBody+1))
	if err != nil {
		return nil, c.broken(who, req, err)
	} else if int64(len(body)) > c.maxBody {
		return nil, fmt.Errorf("%s: the response is over the limit of %s (--max-response-size)", who, app.Size(c.maxBody))
	}
	return &response{resp.StatusCode, resp.Header, body}, nil
}

// broken is the outage of a request that got no whole response.
func (c *client) broken(who string, req *http.Request, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	op, ok := errors.AsType[*net.OpError](err)
	unreached := ok && (op.Op == "dial" || op.Op == "proxyconnect")
	return &app.Outage{Cause: fmt.Errorf("%s: %s", who, mask(req, err.Error())), Answered: !unreached || !c.template.fixedURL()}
}

func failure(who string, req *http.Request, resp *http.Response, body string) error {
	status := resp.StatusCode
	err := fmt.Errorf("%s: status %s", who, strings.TrimSpace(strconv.Itoa(status)+" "+http.StatusText(status)))
	outage := &app.Outage{Cause: err, After: retryAfter(resp.Header.Get("Retry-After"), time.Now())}
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired, http.StatusPaymentRequired,
		http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return outage
	}
	if status/100 != 4 || outage.After > 0 {
		if outage.Answered = true; status/100 == 3 {
			outage.Cause = fmt.Errorf("%w; a redirect is followed only within one server and with the same method", err)
		}
		return outage
	}
	if reason := strings.Join(strings.Fields(mask(req, body)), " "); reason != "" {
		return fmt.Errorf("%w: %.200q", err, reason)
	}
	return err
}

// mask hides the parts of a request that may be secret, in a text that may repeat them.
func mask(req *http.Request, text string) string {
	password, _ := req.URL.User.Password()
	secrets := []string{password}
	parts := []string{req.URL.EscapedPath(), req.URL.Path, req.URL.RawQuery}
	for _, values := range req.URL.Query() {
		parts = append(parts, values...)
	}
	for name, values := range req.Header {
		for _, value := range values {
			if name == "Authorization" {
				secrets = append(secrets, value[strings.IndexByte(value, ' ')+1:])
			} else if name != "Content-Type" && name != "Accept" {
				parts = append(parts, value)
			}
		}
	}
	for _, part := range parts {
		if len(part) >= 8 { // masking shorter ones would garble ordinary words
			secrets = append(secrets, part)
		}
	}
	return secret.Masker(secrets)(text)
}

// retryAfter reads seconds or a date.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(at.Sub(now), 0), maxRetryAfter)
	}
	return 0
}

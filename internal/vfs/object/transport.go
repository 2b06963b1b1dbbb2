package object

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weir/weir/app"
)

// Endpoint checks the URL of a store. The error does not repeat it, since it may hold a secret.
func Endpoint(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" {
		return nil, app.Invalidf("endpoint", "the endpoint must be a URL such as https://host:9000, with no user or query")
	}
	return u, nil
}

// NewTransport returns a transport whose requests may take any time, but fail once no byte moves for patience.
// It speaks HTTP/1.1, where a connection carries one request, and it never decompresses an object.
func NewTransport(patience time.Duration) *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableCompression: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: patience / 2,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatientConn{conn, patience}, nil
		},
	}
}

// An impatientConn moves both deadlines at once, since the transport waits for the reply all through an upload.
type impatientConn struct {
	net.Conn
	patience time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience))
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience))
	return c.Conn.Write(p)
}

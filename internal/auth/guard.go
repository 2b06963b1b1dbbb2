package auth

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Config says where a server listens and whom it lets in. Its zero value is loopback with no login.
type Config struct{}

// A Refusal is the answer to a request that may go no further.
type Refusal struct {
	Status  int
	Message string
	// Challenge is the WWW-Authenticate header of a 401.
	Challenge string
}

func (r *Refusal) Error() string { return r.Message }

// A Guard identifies the senders of requests.
type Guard struct{}

// New checks that a configuration is safe.
func New(Config) (*Guard, error) { return &Guard{}, nil }

// Enabled reports whether clients must log in.
func (g *Guard) Enabled() bool { return false }

// Challenge is the WWW-Authenticate header for a request that lacks credentials.
func (g *Guard) Challenge() string { return `Basic realm="weir", charset="UTF-8"` }

// Identify returns the request with its sender in the context, or the request as it came and a *Refusal.
func (g *Guard) Identify(r *http.Request) (*http.Request, error) {
	host := (&url.URL{Host: r.Host}).Hostname()
	if address, _ := netip.ParseAddr(host); !address.IsLoopback() && !strings.EqualFold(host, "localhost") {
		return r, &Refusal{Status: http.StatusForbidden, Message: fmt.Sprintf("this server does not answer to the name %q", host)}
	}
	unsafe := *r
	unsafe.Method = http.MethodPost
	if new(http.CrossOriginProtection).Check(&unsafe) != nil {
		return r, &Refusal{Status: http.StatusForbidden, Message: "pages of other sites cannot call this server"}
	}
	return r.WithContext(With(r.Context(), Identity{Roles: Roles()})), nil
}

package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const (
	basicChallenge  = `Basic realm="weir", charset="UTF-8"`
	bearerChallenge = `Bearer realm="weir"`
)

// Config says where a server listens and whom it lets in. Its zero value is loopback with no login.
type Config struct {
	// Host is the address that the server listens on.
	Host string
	// AllowHosts are the names under which a proxy offers a server on loopback.
	AllowHosts []string
	// TLS says that connections are encrypted, and PlainHTTP that the user has chosen to do without.
	TLS, PlainHTTP bool
	// Accounts turns authentication on from the moment that it exists.
	Accounts AccountsFile
	OIDC     OIDC
	// Log is told of faults whose details are not for clients.
	Log *slog.Logger
}

// A Refusal is the answer to a request that may go no further.
type Refusal struct {
	Status  int
	Message string
	// Challenge is the WWW-Authenticate header of a 401.
	Challenge string
}

func (r *Refusal) Error() string { return r.Message }

func badToken(message string) error {
	return &Refusal{http.StatusUnauthorized, message, bearerChallenge + `, error="invalid_token"`}
}

// A Guard identifies the senders of requests.
type Guard struct {
	config    Config
	accounts  *liveAccounts
	passwords *passwords
	provider  *provider // nil without OIDC
}

// New refuses a configuration that would expose the server. It contacts nobody.
func New(config Config) (g *Guard, err error) {
	config.Host, config.Log = cmp.Or(config.Host, "localhost"), cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	g = &Guard{config: config, accounts: &liveAccounts{file: config.Accounts, log: config.Log}, passwords: newPasswords()}
	if config.OIDC != (OIDC{}) {
		if g.provider, err = newProvider(config.OIDC, config.Log); err != nil {
			return nil, err
		}
	}
	accounts, err := config.Accounts.Read()
	if err != nil {
		return nil, err
	}
	for _, name := range config.AllowHosts {
		if !isHost(name) {
			return nil, fmt.Errorf("--allow-host takes a name such as weir.example.com, with no scheme, port or wildcard, not %q", name)
		}
	}
	const advice = "run `weir server user add` or `weir server token add` first, or give --oidc-issuer"
	nobody, exposed := len(accounts) == 0 && g.provider == nil, !isLoopback(config.Host)
	switch {
	case !isHost(config.Host):
		return nil, fmt.Errorf("--host takes a name or an IP address, with no scheme or port, not %q", config.Host)
	case nobody && exposed:
		return nil, fmt.Errorf("--host %s is not loopback, so clients must log in: %s", config.Host, advice)
	case nobody && len(config.AllowHosts) > 0:
		return nil, errors.New("--allow-host opens the server to a proxy's clients, so they must log in: " + advice)
	case exposed && !config.TLS && !config.PlainHTTP:
		return nil, fmt.Errorf("on --host %s, passwords and tokens would cross the network unencrypted: add --tls, or --plain-http if something else encrypts them", config.Host)
	}
	g.accounts.expected.Store(len(accounts) > 0)
	return g, nil
}

// Enabled reports whether clients must log in. It can turn true while the server runs, but never false.
func (g *Guard) Enabled() bool { return g.provider != nil || g.accounts.inUse() }

// Challenge is the WWW-Authenticate header for a request that lacks credentials.
func (g *Guard) Challenge() string {
	if g.accounts.inUse() {
		return basicChallenge
	}
	return bearerChallenge
}

// Identify returns the request with its sender in the context, or the request as it came and a *Refusal.
func (g *Guard) Identify(r *http.Request) (*http.Request, error) {
	if host := (&url.URL{Host: r.Host}).Hostname(); !g.answersTo(host) {
		return r, &Refusal{Status: http.StatusForbidden,
			Message: fmt.Sprintf("this server does not answer to the name %q; use localhost, or start it with --allow-host", host)}
	}
	// The check lets every GET pass, but no other site has any business here.
	if new(http.CrossOriginProtection).Check(&http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}) != nil {
		return r, &Refusal{Status: http.StatusForbidden, Message: "pages of other origins cannot call this server; type its address into the browser instead"}
	}
	identity, err := g.sender(r)
	if err != nil {
		return r, err
	}
	return r.WithContext(With(r.Context(), identity)), nil
}

// answersTo keeps out a site that has pointed its own name at loopback. Other addresses have names that the server
// cannot know, and such a site has no credentials.
func (g *Guard) answersTo(host string) bool {
	return !isLoopback(g.config.Host) || isLoopback(host) ||
		slices.ContainsFunc(g.config.AllowHosts, func(name string) bool { return strings.EqualFold(name, host) })
}

func (g *Guard) sender(r *http.Request) (Identity, error) {
	header := r.Header.Get("Authorization")
	if !g.Enabled() {
		return Identity{Roles: Roles()}, nil
	} else if header == "" {
		return Identity{}, nil
	} else if name, password, ok := r.BasicAuth(); ok {
		return g.basic(r, name, password)
	} else if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return g.bearer(r.Context(), strings.TrimSpace(token))
	}
	return Identity{}, &Refusal{http.StatusUnauthorized, "the Authorization header holds neither Basic credentials nor a Bearer token", g.Challenge()}
}

// basic also takes a token's name and the token, for clients that know no other scheme.
func (g *Guard) basic(r *http.Request, name, password string) (Identity, error) {
	accounts, err := g.accounts.current()
	if err != nil {
		return Identity{}, err
	}
	if account, ok := accounts.tokens[tokenHash(password)]; ok && account.Name == name {
		return account.identity(), nil
	}
	user := accounts.users[name]
	if right, err := g.passwords.check(r, user.Hash, password); err != nil {
		return Identity{}, err
	} else if !right {
		return Identity{}, &Refusal{http.StatusUnauthorized, "wrong user name or password", g.Challenge()}
	}
	return user.identity(), nil
}

func (g *Guard) bearer(ctx context.Context, token string) (Identity, error) {
	if g.provider != nil && !strings.HasPrefix(token, tokenPrefix) {
		return g.provider.identify(ctx, token)
	}
	accounts, err := g.accounts.current()
	if err != nil {
		return Identity{}, err
	}
	account, ok := accounts.tokens[tokenHash(token)]
	if !ok {
		return Identity{}, badToken("this server knows no such token")
	}
	return account.identity(), nil
}

// isLoopback resolves no name, since its owner could point it elsewhere.
func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

func isHost(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || madeOf(text, ".-_")
}

// madeOf reports whether text is one or more ASCII letters, digits and given signs.
func madeOf(text, signs string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789"+signs) == ""
}

package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

// OIDC names an OpenID Connect provider whose signed tokens the server accepts.
type OIDC struct {
	Issuer, Audience string
	// RolesClaim is the claim that holds roles, with dots for nesting. If it is empty, the scopes do.
	RolesClaim string
}

// A provider is first contacted when a token of its arrives, so its outage keeps nothing else from working.
type provider struct {
	OIDC
	log        *slog.Logger
	client     *http.Client
	complaints rate.Sometimes
	discovery  singleflight.Group
	discovered atomic.Pointer[signing]
}

// signing is how a provider signs its tokens.
type signing struct {
	KeysURL    string   `json:"jwks_uri"`
	Algorithms []string `json:"id_token_signing_alg_values_supported"`
	keys       oidc.KeySet
}

func newProvider(config OIDC, log *slog.Logger) (*provider, error) {
	if config.Issuer == "" || config.Audience == "" {
		return nil, errors.New("OIDC needs both --oidc-issuer and --oidc-audience, so that tokens meant for other services are refused")
	}
	if issuer, err := url.Parse(config.Issuer); err != nil || !isTrustworthy(issuer) || issuer.User != nil {
		return nil, errors.New("--oidc-issuer takes an https URL with no user name, or an http one on loopback")
	}
	return &provider{OIDC: config, log: log, complaints: rate.Sometimes{Interval: time.Minute},
		client: &http.Client{Timeout: 10 * time.Second, Transport: pacedTransport{http.DefaultTransport, rate.NewLimiter(1, 10)}}}, nil
}

func isTrustworthy(u *url.URL) bool {
	return u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && isLoopback(u.Hostname())
}

// A pacedTransport spares the provider: every forged token asks for its keys again.
type pacedTransport struct {
	next http.RoundTripper
	pace *rate.Limiter
}

func (t pacedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !isTrustworthy(r.URL) {
		return nil, errors.New("keys are not taken from an unencrypted address")
	}
	if err := t.pace.Wait(r.Context()); err != nil {
		return nil, err
	}
	return t.next.RoundTrip(r)
}

func (p *provider) discover() (*signing, error) {
	if s := p.discovered.Load(); s != nil {
		return s, nil
	}
	_, err, _ := p.discovery.Do("", func() (any, error) {
		ctx, s := oidc.ClientContext(context.Background(), p.client), new(signing)
		found, err := oidc.NewProvider(ctx, p.Issuer)
		if err != nil {
			return nil, err
		}
		if err := found.Claims(s); err != nil {
			return nil, err
		}
		s.keys = oidc.NewRemoteKeySet(ctx, s.KeysURL)
		s.Algorithms = slices.DeleteFunc(s.Algorithms, func(name string) bool { return name == "none" || strings.HasPrefix(name, "HS") })
		p.discovered.Store(s)
		return nil, nil
	})
	return p.discovered.Load(), err
}

// watchedKeys tells keys that cannot be fetched from a wrong signature, which a verifier's error does not.
type watchedKeys struct {
	oidc.KeySet
	outage error
}

func (k *watchedKeys) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	payload, err := k.KeySet.VerifySignature(ctx, token)
	k.outage = errors.Unwrap(err) // only a failed fetch has a cause
	return payload, err
}

func (p *provider) identify(ctx context.Context, text string) (Identity, error) {
	if strings.Count(text, ".") != 2 {
		return Identity{}, badToken("the token is neither one of this server's nor a signed JWT")
	}
	signing, err := p.discover()
	if err != nil {
		return Identity{}, p.unavailable(ctx, err)
	}
	keys := &watchedKeys{KeySet: signing.keys}
	token, err := oidc.NewVerifier(p.Issuer, keys, &oidc.Config{ClientID: p.Audience, SupportedSigningAlgs: signing.Algorithms}).Verify(ctx, text)
	if keys.outage != nil {
		return Identity{}, p.unavailable(ctx, keys.outage)
	}
	var claims map[string]any
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		return Identity{}, badToken(fmt.Sprintf("the token is not valid: %v", err))
	}
	name, _ := claims["preferred_username"].(string)
	if name = cmp.Or(name, token.Subject); name == "" {
		return Identity{}, badToken("the token names no subject")
	}
	return Identity{name, p.roles(claims), true}, nil
}

func (p *provider) unavailable(ctx context.Context, cause error) error {
	if ctx.Err() == nil {
		p.complaints.Do(func() { p.log.Error("cannot get the OIDC provider's keys", "issuer", p.Issuer, "error", cause) })
	}
	return &Refusal{Status: http.StatusServiceUnavailable, Message: "the server cannot get the OIDC provider's keys; its log says why"}
}

// roles takes dataflow.view or ROLE_VIEW. A bare "view" could be another service's.
func (p *provider) roles(claims map[string]any) []Role {
	granted := slices.Concat(words(claims["scope"]), words(claims["scp"]))
	if p.RolesClaim != "" {
		granted = words(claimAt(claims, p.RolesClaim))
	}
	return slices.DeleteFunc(Roles(), func(role Role) bool {
		return !slices.Contains(granted, "dataflow."+role.Word()) && !slices.Contains(granted, string(role))
	})
}

// claimAt follows a dotted path, whose names may hold dots too, as https://example.com/roles does.
func claimAt(claims map[string]any, path string) any {
	for i, c := range path {
		if nested, ok := claims[path[:i]].(map[string]any); ok && c == '.' {
			return claimAt(nested, path[i+1:])
		}
	}
	return claims[path]
}

// words reads a list of strings, or one string of words.
func words(claim any) (all []string) {
	if text, ok := claim.(string); ok {
		return strings.Fields(text)
	}
	list, _ := claim.([]any)
	for _, item := range list {
		if word, ok := item.(string); ok {
			all = append(all, word)
		}
	}
	return all
}

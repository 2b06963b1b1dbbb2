package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json/v2"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
)

type claims = map[string]any

// An issuer is go-oidc's test provider, on loopback.
type issuer struct {
	t       *testing.T
	url     string
	key     *ecdsa.PrivateKey
	keyID   string
	handler atomic.Pointer[oidctest.Server] // nil while it is down
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := i.handler.Load(); handler != nil {
			handler.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(server.Close)
	i.url = server.URL
	return i
}

func (i *issuer) newKey() {
	var err error
	if i.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		i.t.Fatal(err)
	}
	i.keyID = rand.Text()
}

func (i *issuer) publishKey() {
	server := &oidctest.Server{Algorithms: []string{oidc.ES256, "HS256", "none"},
		PublicKeys: []oidctest.PublicKey{{PublicKey: i.key.Public(), KeyID: i.keyID, Algorithm: oidc.ES256}}}
	server.SetIssuer(i.url)
	i.handler.Store(server)
}

func (i *issuer) bearer(changes claims) string {
	all := claims{"iss": i.url, "aud": "weir", "sub": "u1", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	text, err := json.Marshal(all)
	if err != nil {
		i.t.Fatal(err)
	}
	return "Bearer " + oidctest.SignIDToken(i.key, i.keyID, oidc.ES256, string(text))
}

func TestOIDCTokens(t *testing.T) {
	i := newIssuer(t)
	i.newKey()
	i.publishKey()
	for _, c := range []struct {
		rolesClaim string
		claims     claims
		want       string
	}{
		{"", nil, "u1:"},
		{"", claims{"scope": "openid view dataflow.view dataflow.deploy", "preferred_username": "ann"}, "ann:view,deploy"},
		{"", claims{"scp": []any{"dataflow.code", 7}, "aud": []string{"other", "weir"}}, "u1:code"},
		{"", claims{"roles": []string{"ROLE_VIEW"}}, "u1:"},
		{"realm_access.roles", claims{"realm_access": claims{"roles": []string{"ROLE_MANAGE", "create"}}, "scope": "dataflow.view"}, "u1:manage"},
		{"https://a.example/roles", claims{"https://a.example/roles": "dataflow.view"}, "u1:view"},
		{"a.b.c", claims{"a.b": claims{"c": "dataflow.view"}}, "u1:view"},
		{"a.b", claims{"a": "dataflow.view"}, "u1:"},
		{"", claims{"aud": "other"}, "401"},
		{"", claims{"iss": "https://other.example"}, "401"},
		{"", claims{"exp": time.Now().Add(-time.Hour).Unix()}, "401"},
		{"", claims{"nbf": time.Now().Add(time.Hour).Unix()}, "401"},
		{"", claims{"sub": ""}, "401"},
	} {
		expect(t, newGuard(t, Config{OIDC: OIDC{i.url, "weir", c.rolesClaim}}), i.bearer(c.claims), c.want)
	}

	file := newFile(t)
	ci, secret := token("ci", View)
	store(t, file, ci)
	guard := newGuard(t, Config{Accounts: file, OIDC: OIDC{Issuer: i.url, Audience: "weir"}})
	expect(t, guard, "Bearer "+secret, "ci:view")
	expect(t, guard, "Bearer opaque", "401")
	signed, raised := strings.Split(i.bearer(nil), "."), strings.Split(i.bearer(claims{"scope": "dataflow.code"}), ".")
	expect(t, guard, signed[0]+"."+raised[1]+"."+signed[2], "401")
	expect(t, guard, "Bearer "+base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`))+"."+raised[1]+".", "401")
}

func TestAProviderMayBeDownOrChangeItsKey(t *testing.T) {
	i := newIssuer(t)
	i.newKey()
	guard, old := newGuard(t, Config{OIDC: OIDC{Issuer: i.url, Audience: "weir"}}), i.bearer(nil)
	expect(t, guard, "", ":")
	expect(t, guard, old, "503")
	i.publishKey()
	expect(t, guard, old, "u1:")

	i.newKey()
	expect(t, guard, i.bearer(nil), "401")
	i.handler.Store(nil)
	expect(t, guard, old, "u1:")
	expect(t, guard, i.bearer(nil), "503")
	i.publishKey()
	expect(t, guard, i.bearer(nil), "u1:")
}

func TestAProviderIsAskedAtAPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := newProvider(OIDC{Issuer: "https://id.example", Audience: "weir"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		transport := p.client.Transport.(pacedTransport)
		transport.next = http.NewFileTransportFS(fstest.MapFS{})
		client, began := http.Client{Transport: transport}, time.Now()
		for range 70 {
			response, err := client.Get(p.Issuer)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
		}
		if took := time.Since(began); took < time.Minute {
			t.Errorf("70 requests took only %s", took)
		}
		if _, err := client.Get("http://id.example/keys"); err == nil {
			t.Error("keys were fetched unencrypted")
		}
	})
}

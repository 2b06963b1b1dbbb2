package auth

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func newGuard(t testing.TB, config Config) *Guard {
	t.Helper()
	guard, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return guard
}

func newFile(t testing.TB) AccountsFile {
	return AccountsFile(filepath.Join(t.TempDir(), "accounts.json"))
}

// store replaces all accounts.
func store(t testing.TB, file AccountsFile, accounts ...Account) {
	t.Helper()
	if err := file.Update(func([]Account) ([]Account, error) { return accounts, nil }); err != nil {
		t.Fatal(err)
	}
}

func user(t testing.TB, name, password string, roles ...Role) Account {
	t.Helper()
	account := Account{Name: name, Roles: roles}
	if err := account.SetPassword(password); err != nil {
		t.Fatal(err)
	}
	return account
}

func token(name string, roles ...Role) (Account, string) {
	account := Account{Name: name, Roles: roles}
	secret := account.NewToken()
	return account, secret
}

func basic(name, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password))
}

// outcome gives a refusal's status, or the name and roles of the sender. Headers come in pairs.
func outcome(t testing.TB, guard *Guard, headers ...string) string {
	t.Helper()
	r := httptest.NewRequest(http.MethodGet, "http://localhost:9393/about", nil)
	for pair := range slices.Chunk(headers, 2) {
		if r.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			r.Host = pair[1]
		}
	}
	r, err := guard.Identify(r)
	identity := From(r.Context())
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		if (refusal.Status == http.StatusUnauthorized) != (refusal.Challenge != "") || identity.Roles != nil {
			t.Errorf("%+v for %+v", *refusal, identity)
		}
		return fmt.Sprint(refusal.Status)
	} else if err != nil || identity.Authenticated != (identity.Name != "") {
		t.Errorf("%+v, %v", identity, err)
	}
	return identity.Name + ":" + strings.Join(Words(identity.Roles), ",")
}

func expect(t testing.TB, guard *Guard, authorization, want string) {
	t.Helper()
	if got := outcome(t, guard, "Authorization", authorization); got != want {
		t.Errorf("%.40q gives %s, want %s", authorization, got, want)
	}
}

const everything = ":view,create,deploy,modify,destroy,manage,schedule,code"

func TestLoopbackIsOpenToAllButOtherSites(t *testing.T) {
	guard := newGuard(t, Config{})
	for _, c := range []struct {
		want    string
		headers []string
	}{
		{everything, nil},
		{everything, []string{"Host", "127.0.0.1:1"}},
		{everything, []string{"Host", "[::1]:9393"}},
		{everything, []string{"Host", "LOCALHOST"}},
		{everything, []string{"Authorization", basic("left", "over")}},
		{everything, []string{"Sec-Fetch-Site", "none"}},
		{everything, []string{"Sec-Fetch-Site", "same-origin"}},
		{everything, []string{"Origin", "http://localhost:9393"}},
		{"403", []string{"Sec-Fetch-Site", "cross-site"}},
		{"403", []string{"Sec-Fetch-Site", "same-site"}},
		{"403", []string{"Origin", "http://localhost:3000"}},
		{"403", []string{"Origin", "null"}},
		{"403", []string{"Host", "site.example:9393", "Sec-Fetch-Site", "same-origin"}},
		{"403", []string{"Host", "localhost.site.example"}},
		{"403", []string{"Host", "127.0.0.1.site.example"}},
		{"403", []string{"Host", "0.0.0.0:9393"}},
		{"403", []string{"Host", ""}},
		{"403", []string{"Host", "site.example", "X-Forwarded-Host", "localhost"}},
	} {
		if got := outcome(t, guard, c.headers...); got != c.want {
			t.Errorf("%q gives %s, want %s", c.headers, got, c.want)
		}
	}
}

func TestAnExposedServerNeedsLoginAndEncryption(t *testing.T) {
	some, emptied := newFile(t), newFile(t)
	account, _ := token("ci", View)
	store(t, some, account)
	store(t, emptied)
	provider := OIDC{Issuer: "https://id.example", Audience: "weir"}
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{Host: "::1"}, ""},
		{Config{Host: "127.0.0.2"}, ""},
		{Config{Host: "0.0.0.0", TLS: true}, "must log in"},
		{Config{Host: "::", PlainHTTP: true, Accounts: newFile(t)}, "must log in"},
		{Config{Host: "weir.example", TLS: true, Accounts: emptied}, "must log in"},
		{Config{AllowHosts: []string{"weir.example"}}, "must log in"},
		{Config{Host: "192.0.2.1", Accounts: some}, "unencrypted"},
		{Config{Host: "192.0.2.1", OIDC: provider}, "unencrypted"},
		{Config{Host: "192.0.2.1", Accounts: some, TLS: true}, ""},
		{Config{Host: "192.0.2.1", OIDC: provider, PlainHTTP: true}, ""},
		{Config{Host: "localhost:9393"}, "no scheme or port"},
		{Config{Accounts: some, AllowHosts: []string{"*"}}, "wildcard"},
		{Config{OIDC: OIDC{Issuer: "https://id.example"}}, "--oidc-audience"},
		{Config{OIDC: OIDC{RolesClaim: "roles"}}, "--oidc-issuer"},
		{Config{OIDC: OIDC{Issuer: "http://id.example", Audience: "weir"}}, "https"},
	} {
		if _, err := New(c.config); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.config, err, c.want)
		}
	}
}

func TestOtherNamesNeedLogin(t *testing.T) {
	file := newFile(t)
	account, secret := token("ci", View)
	store(t, file, account)
	proxied := newGuard(t, Config{Accounts: file, AllowHosts: []string{"weir.example"}})
	exposed := newGuard(t, Config{Accounts: file, Host: "0.0.0.0", TLS: true})
	got := []string{
		outcome(t, proxied, "Host", "Weir.Example:443", "Authorization", "Bearer "+secret),
		outcome(t, proxied, "Host", "other.example", "Authorization", "Bearer "+secret),
		outcome(t, proxied),
		outcome(t, exposed, "Host", "other.example", "Authorization", "Bearer "+secret),
		outcome(t, exposed, "Sec-Fetch-Site", "cross-site", "Authorization", "Bearer "+secret),
		outcome(t, exposed),
	}
	if want := []string{"ci:view", "403", ":", "ci:view", "403", ":"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCredentials(t *testing.T) {
	file, longest := newFile(t), strings.Repeat("é", longestPassword/2)
	ci, secret := token("ci", View, Deploy)
	ann := user(t, "ann", longest, Manage)
	store(t, file, ci, ann)
	guard := newGuard(t, Config{Accounts: file})
	for authorization, want := range map[string]string{
		"":                        ":",
		"Bearer " + secret:        "ci:view,deploy",
		"bearer  " + secret:       "ci:view,deploy",
		basic("ci", secret):       "ci:view,deploy",
		basic("ann", longest):     "ann:manage",
		basic("ann", longest+"x"): "401",
		basic("ann", secret):      "401",
		basic("nobody", ""):       "401",
		"Bearer " + secret + "x":  "401",
		"Bearer " + ci.Hash:       "401",
		"Bearer":                  "401",
		"Basic ???":               "401",
		secret:                    "401",
	} {
		expect(t, guard, authorization, want)
	}
	if content, err := os.ReadFile(string(file)); err != nil || strings.Contains(string(content), secret) || strings.Contains(string(content), longest) {
		t.Errorf("the file holds %s, %v", content, err)
	}
}

func TestChangesCountFromTheNextRequestAndNeverOpenTheServer(t *testing.T) {
	file := newFile(t)
	guard := newGuard(t, Config{Accounts: file})
	expect(t, guard, "", everything)

	ann, first := user(t, "ann", "first password", View), basic("ann", "first password")
	store(t, file, ann)
	expect(t, guard, "", ":")
	expect(t, guard, first, "ann:view")
	ann.Roles = []Role{Create}
	store(t, file, ann)
	expect(t, guard, first, "ann:create")
	store(t, file, user(t, "ann", "second password", View))
	expect(t, guard, first, "401")
	second := basic("ann", "second password")
	expect(t, guard, second, "ann:view")

	if err := os.WriteFile(string(file), []byte(`[{"name":`), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, guard, second, "503")
	if _, err := New(Config{Accounts: file}); err == nil {
		t.Error("a server starts with damaged accounts")
	}
	if err := os.Remove(string(file)); err != nil {
		t.Fatal(err)
	}
	expect(t, guard, second, "401")
	expect(t, guard, "", ":")
}

func TestUpdatesTakeTurnsAndStoreNothingUnusable(t *testing.T) {
	file := newFile(t)
	add := func(account Account) error {
		return file.Update(func(accounts []Account) ([]Account, error) { return append(accounts, account), nil })
	}
	var adders sync.WaitGroup
	for n := range 8 {
		adders.Go(func() {
			if account, _ := token(fmt.Sprint("t", n)); add(account) != nil {
				t.Error("cannot add", account.Name)
			}
		})
	}
	adders.Wait()
	taken, _ := token("t0")
	colon, _ := token("a:b")
	unknownRole, _ := token("b", "ROLE_ADMIN")
	for _, account := range []Account{taken, colon, unknownRole, {Name: "c", Kind: User, Hash: "in the clear"}} {
		if add(account) == nil {
			t.Errorf("stored %+v", account)
		}
	}
	if accounts, err := file.Read(); len(accounts) != 8 {
		t.Errorf("%d accounts, %v", len(accounts), err)
	}
}

func BenchmarkIdentify(b *testing.B) {
	file := newFile(b)
	ci, secret := token("ci", View)
	store(b, file, ci, user(b, "ann", "a password", View))
	guard := newGuard(b, Config{Accounts: file})
	for name, authorization := range map[string]string{"token": "Bearer " + secret, "password": basic("ann", "a password")} {
		b.Run(name, func(b *testing.B) {
			r := httptest.NewRequest(http.MethodGet, "http://localhost/", nil)
			r.Header.Set("Authorization", authorization)
			for b.Loop() {
				if _, err := guard.Identify(r); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

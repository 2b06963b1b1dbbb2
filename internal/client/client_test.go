package client

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

func mustNew(t *testing.T, config Config) *Client {
	t.Helper()
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func serve(t *testing.T, config Config, handle http.HandlerFunc) *Client {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	config.URL = server.URL
	return mustNew(t, config)
}

func TestANameStaysOneSegment(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("/streams/{name}/logs", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.PathValue("name")) })
	c := serve(t, Config{}, routes.ServeHTTP)
	rapid.Check(t, func(rt *rapid.T) {
		name := rapid.StringOfN(rapid.RuneFrom([]rune("./?#%2F é")), 1, 4, -1).Filter(func(name string) bool { return name != "/" }).Draw(rt, "name")
		var got strings.Builder
		if err := c.Download(t.Context(), Path("/streams", name, "logs"), &got); err != nil || got.String() != name {
			rt.Fatalf("got %q, %v", &got, err)
		}
	})
}

func TestARefusalHasTheServersWords(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{400, `{"_embedded":{"errors":[{"message":"one"},{"message":"two"}]}}`, "one\ntwo"},
		{403, `{"message":"no role"}`, "no role"},
		{502, "down\n", "the server answered 502 Bad Gateway: down"},
		{301, "", "the server answered 301 Moved Permanently, and points to /elsewhere"},
	} {
		err := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
			if c.status == http.StatusMovedPermanently {
				w.Header().Set("Location", "/elsewhere")
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).Call(t.Context(), Get("/"), nil)
		if got, ok := errors.AsType[*Error](err); !ok || *got != (Error{c.status, c.want}) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestListReadsEveryPageWithEveryDigit(t *testing.T) {
	items, err := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"_embedded":{"anyList":[900719925474099%s]},"page":{"totalPages":2}}`, r.FormValue("page"))
	}).List[any](t.Context(), Get("/"))
	if got := fmt.Sprint(items); err != nil || got != "[9007199254740990 9007199254740991]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestABrokenDownloadFails(t *testing.T) {
	err := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Repeat("x", 1<<16))
		panic(http.ErrAbortHandler)
	}).Download(t.Context(), "/backup", io.Discard)
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestAskIsCalledOnceAndOnlyForALogin(t *testing.T) {
	var asked []string
	c := serve(t, Config{Username: "ada", Ask: func(name string) (string, string, error) {
		asked = append(asked, name)
		return name, "right", nil
	}}, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); r.URL.Path == "/never" || r.URL.Path == "/private" && password != "right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	if err := c.Call(t.Context(), Get("/public"), nil); err != nil || asked != nil {
		t.Errorf("got %v, and asked %q", err, asked)
	}
	if err := c.Call(t.Context(), Get("/private"), nil); err != nil {
		t.Error(err)
	}
	if err := c.Call(t.Context(), Get("/never"), nil); err == nil || !slices.Equal(asked, []string{"ada"}) {
		t.Errorf("got %v, and asked %q", err, asked)
	}
}

func TestACertificateMustBeTrusted(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, config := range []Config{{}, {CAFile: path}, {SkipVerify: true}} {
		config.URL = strings.Replace(server.URL, "//", "//ada:hush@", 1) + "/?sig=hush"
		err := mustNew(t, config).Call(t.Context(), Get(""), nil)
		if trusted := config.CAFile != "" || config.SkipVerify; (err == nil) != trusted || strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%+v gave %v", config, err)
		}
	}
}

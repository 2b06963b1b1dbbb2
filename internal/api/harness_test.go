package api

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/weir/weir/internal/apps/generate"
	httpapps "github.com/weir/weir/internal/apps/http"
	"github.com/weir/weir/internal/apps/process"
	"github.com/weir/weir/internal/apps/report"
	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/servertest"
)

// A rig is the API of a real server. It checks each reply against the OpenAPI document.
type rig struct {
	*api
	t        testing.TB
	front    *httptest.Server
	accounts auth.AccountsFile
	token    string
	document *openapi3.T
	stop     func()
}

func newRig(t testing.TB, extra ...route) *rig {
	dir := t.TempDir()
	server, err := control.Open(control.Config{DataDir: dir, Version: "1.2.3", Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Catalogue: slices.Concat(generate.Apps, process.Apps, report.Apps, httpapps.Apps)})
	must(t, err)
	r := &rig{t: t, accounts: auth.AccountsFile(filepath.Join(dir, "accounts.json")), stop: sync.OnceFunc(func() { must(t, server.Close()) })}
	guard, err := auth.New(auth.Config{Accounts: r.accounts})
	must(t, err)
	r.api = newAPI(server, guard, append(routes(), extra...))
	r.front = httptest.NewServer(r.api)
	t.Cleanup(r.front.Close)
	t.Cleanup(r.stop)
	r.document, err = openapi3.NewLoader().LoadFromData(r.want(200, "GET /openapi.json").body)
	must(t, err)
	return r
}

func (r *rig) addToken(name string, roles ...auth.Role) string {
	account := auth.Account{Name: name, Roles: roles}
	token := account.NewToken()
	must(r.t, r.accounts.Update(func(all []auth.Account) ([]auth.Account, error) { return append(all, account), nil }))
	return token
}

// request is what `curl -X METHOD PATH -d BODY` sends.
func (r *rig) request(call string, body ...string) *http.Request {
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.front.URL+path, strings.NewReader(strings.Join(body, "&")))
	must(r.t, err)
	if body != nil {
		request.Header.Set("Content-Type", formType)
	}
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	return request
}

type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   []byte
}

func (r *rig) do(request *http.Request) reply {
	r.t.Helper()
	response, err := r.front.Client().Do(request)
	must(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(r.t, err)
	got := reply{r.t, response.StatusCode, response.Header, body}
	r.checkDocumented(request, got)
	return got
}

func (r *rig) checkDocumented(request *http.Request, got reply) {
	r.t.Helper()
	_, pattern := r.mux.Handler(request)
	method, path, routed := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
	if r.document == nil || !routed {
		return
	}
	responses := r.document.Paths.Value(path).GetOperation(method).Responses
	described := responses.Status(got.status)
	if described == nil && got.status < 400 {
		r.t.Fatalf("%s: the status %d is not documented", pattern, got.status)
	} else if described == nil {
		described = responses.Default()
	}
	if got.header.Get("Content-Type") == jsonType {
		var value any
		must(r.t, json.Unmarshal(got.body, &value))
		if err := described.Value.Content.Get(jsonType).Schema.Value.VisitJSON(value); err != nil {
			r.t.Errorf("%s: %v", pattern, err)
		}
	}
}

func (r *rig) want(status int, call string, body ...string) reply {
	r.t.Helper()
	got := r.do(r.request(call, body...))
	if got.status != status {
		r.t.Fatalf("%.200s: got %d %s, want %d", call, got.status, got.body, status)
	}
	return got
}

func (r *rig) get(path string) reply {
	r.t.Helper()
	return r.want(200, "GET "+path)
}

func (r *rig) create(name, definition string, deploy bool) {
	r.t.Helper()
	r.want(201, "POST /streams/definitions", "name="+name, "definition="+url.QueryEscape(definition), "deploy="+strconv.FormatBool(deploy))
}

// listen deploys a stream that starts with an http source, and returns a way to send it a record.
func (r *rig) listen(name, rest string) (send func(payload string)) {
	r.t.Helper()
	_, port, _ := net.SplitHostPort(servertest.UnusedAddress(r.t))
	r.create(name, "http --port="+port+" "+rest, true)
	return func(payload string) {
		r.t.Helper()
		id := r.get("/runtime/streams/" + name).at("*.*.*.applications.*.*.0.deploymentId")
		request := r.request("POST /runtime/apps/"+id+"/instances/"+id+"-0/post", payload)
		request.Header.Set("Content-Type", "text/plain")
		if got := r.do(request); got.status != 202 {
			r.t.Fatalf("got %d %s", got.status, got.body)
		}
	}
}

// open returns the lines of a live reply, once it has begun.
func (r *rig) open(path string) *bufio.Scanner {
	r.t.Helper()
	client := http.Client{Transport: r.front.Client().Transport, Timeout: patience}
	response, err := client.Do(r.request("GET " + path))
	must(r.t, err)
	r.t.Cleanup(func() { response.Body.Close() })
	equal(r.t, response.StatusCode, 200)
	return bufio.NewScanner(response.Body)
}

// at returns the values at a path of names and indexes, joined by commas. A * is each element, or each member but links.
// Dots in a name are written as colons.
func (r reply) at(path string) string {
	r.t.Helper()
	values := make([]any, 1)
	must(r.t, json.UnmarshalRead(bytes.NewReader(r.body), &values[0]))
	for step := range strings.SplitSeq(path, ".") {
		var next []any
		for _, value := range values {
			switch value := value.(type) {
			case []any:
				for i, element := range value {
					if step == "*" || step == strconv.Itoa(i) {
						next = append(next, element)
					}
				}
			case object:
				for name, member := range value {
					if step == "*" && name != "_links" || step == strings.ReplaceAll(name, ".", ":") {
						next = append(next, member)
					}
				}
			}
		}
		values = next
	}
	var texts []string
	for _, value := range values {
		texts = append(texts, fmt.Sprint(value))
	}
	return strings.Join(texts, ",")
}

// has takes pairs of a path and its values.
func (r reply) has(pairs ...string) reply {
	r.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := r.at(pair[0]); got != pair[1] {
			r.t.Errorf("%s: got %q, want %q, in %.2000s", pair[0], got, pair[1], r.body)
		}
	}
	return r
}

// patience only ends a test that has failed.
const patience = time.Minute

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t testing.TB, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in %.2000q", want, text)
	}
}

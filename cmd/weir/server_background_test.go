package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// startInBackground returns the server's process id.
func (s *serverProcess) startInBackground(flags ...string) int {
	s.t.Helper()
	s.t.Cleanup(func() { s.weir("server", "stop", "--force") })
	said := s.weir(append([]string{"server", "start", "--port=0"}, flags...)...)
	var state struct {
		PID int    `json:"pid"`
		URL string `json:"url"`
	}
	if err := json.Unmarshal([]byte(s.weir("server", "status", "--json")), &state); err != nil || state.PID <= 0 || !strings.Contains(said, state.URL) {
		s.t.Fatalf("%s; then %+v, %v", said, state, err)
	}
	s.url = state.URL
	return state.PID
}

func (s *serverProcess) fails(text string, args ...string) {
	s.t.Helper()
	output, err := s.command(args...).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || !strings.Contains(string(output), text) {
		s.t.Errorf("weir %q: %s, %v; want status 1 and %q", args, output, err, text)
	}
}

func TestServerRunsInTheBackground(t *testing.T) {
	t.Parallel()
	s := newServerProcess(t)
	s.fails("no log", "server", "log")
	pid := s.startInBackground()
	s.must(201, "POST /streams/definitions", streamForm("s", `time --fixed-rate=5ms | transform --expression="'tick'" | file --path=out`, true))
	s.must(201, "POST /streams/definitions", streamForm("own-log", "file --directory=data --mode=lines --settle=0s | out: file --path=copy", true))
	s.await("the data directory to be read", func() bool { return strings.Contains(s.read("copy"), "msg=listening") })
	s.must(200, "DELETE /streams/definitions/own-log", "")
	s.fails("already has a server, running at "+s.url, "server", "start", "--port=0")
	s.fails("is in use", "server", "start", "--data-dir=other", "--port", s.url[strings.LastIndex(s.url, ":")+1:])

	// The runtime's report of a crash reaches the log.
	for _, signal := range []syscall.Signal{syscall.SIGABRT, syscall.SIGKILL} {
		if err := syscall.Kill(pid, signal); err != nil {
			t.Fatal(err)
		}
		s.await("the server to end", func() bool { return s.command("server", "status").Run() != nil })
		s.fails("is stopped", "server", "status")
		if said := s.weir("server", "stop"); !strings.HasPrefix(said, "No server") {
			t.Error(said)
		}
		pid = s.startInBackground()
		s.awaitMore("out", "tick")
	}

	s.weir("server", "stop")
	if status, _ := s.send("GET /about", ""); status != 0 {
		t.Errorf("a stopped server answers %d", status)
	}
	if log := s.weir("server", "log"); strings.Count(log, "msg=listening") != 3 || !strings.Contains(log, "SIGABRT") || !strings.HasSuffix(log, "msg=stopped") {
		t.Errorf("the log is %s", log)
	}
}

func TestServerSpeaksTLSAndStartsWhileItsProviderIsDown(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.NotFoundHandler())
	defer provider.Close()
	s := newServerProcess(t)
	add := s.command("server", "user", "add", "ann", "--role=view")
	add.Stdin = strings.NewReader("correct horse\n")
	if output, err := add.CombinedOutput(); err != nil {
		t.Fatalf("%s, %v", output, err)
	}
	trusted := x509.NewCertPool()
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
	for round, flags := range [][]string{{"--tls"}, {"--tls"}, {"--tls-cert=data/tls/cert.pem", "--tls-key=data/tls/key.pem"}} {
		s.startInBackground(append(flags, "--allow-host=a.example,b.example", "--oidc-issuer="+provider.URL, "--oidc-audience=weir")...)
		if round == 0 {
			trusted.AppendCertsFromPEM([]byte(s.read("data/tls/cert.pem")))
		}
		for _, c := range []struct {
			header, value string
			want          int
		}{
			{"Host", "b.example", 200},
			{"Host", "c.example", 403},
			{"Origin", "https://c.example", 403},
			{"Authorization", "Bearer a.b.c", 503},
			{"Authorization", "", 401},
		} {
			request, _ := http.NewRequest(http.MethodGet, s.url+"/about", nil) // the URL is valid
			request.SetBasicAuth("ann", "correct horse")
			request.Header.Set(c.header, c.value)
			request.Host = request.Header.Get("Host")
			response, err := client.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			reply, err := io.ReadAll(response.Body)
			if response.Body.Close(); response.StatusCode != c.want || response.TLS == nil || (c.want == 401) != (response.Header.Get("WWW-Authenticate") != "") {
				t.Errorf("%s: %s gives %s %v %s, %v", c.header, c.value, response.Status, response.Header, reply, err)
			}
		}
		s.weir("server", "stop")
	}
}

package http

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/intake/intaketest"
	_ "github.com/weir/weir/internal/seeded"
	"github.com/weir/weir/internal/servertest"
)

func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, body string)) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		handle(w, r, string(body))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func openedSink(t *testing.T, options ...string) app.Sink {
	return apptest.Open[app.Sink](t, sink, apptest.Env(t), options...)
}

func TestSinkToSourceKeepsOrder(t *testing.T) {
	cert := intaketest.NewCertificate(t)
	for _, batchSize := range []string{"0", "3"} {
		l := intaketest.Listen(t, source, cert.Options("token=s3cret", "mapped-request-headers=Idempotency-Key")...)
		stop, b := l.Collect(), apptest.Batch(`{"a":1}`, "2", "3", "4", "5")
		if err := openedSink(t, "url=https://"+l.Address, "tls-ca="+cert.CertFile, "token=s3cret", "batch-size="+batchSize).Write(t.Context(), b); err != nil {
			t.Fatal(err)
		}
		got := stop().Records
		wantPayloads(t, got, apptest.Payloads(b.Records)...)
		first, _ := got[0].Header("Idempotency-Key")
		if last, _ := got[4].Header("Idempotency-Key"); first == last || batchSize == "0" && first != b.Records[0].ID().String() {
			t.Errorf("got the keys %v and %v", first, last)
		}
	}
}

func TestFailuresAreTyped(t *testing.T) {
	s := openedSink(t, "token=planted-token", "headers-expression={'X-Key':'planted-header'}", "url="+serve(t, func(w http.ResponseWriter, r *http.Request, body string) {
		status, _ := strconv.Atoi(body)
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		if status == 429 {
			w.Header().Set("Retry-After", "7")
		}
		w.Header().Set("Location", "/login")
		w.WriteHeader(status)
		fmt.Fprint(w, "no good: ", r.URL, r.Header)
	})+"/planted-path?k=planted-query")
	for status, want := range map[string]*app.Outage{
		"400": nil, "404": nil, "413": nil, "422": nil,
		"401": {}, "403": {}, "503": {}, "429": {After: 7 * time.Second}, "500": {Answered: true}, "302": {Answered: true}, "0": {Answered: true},
	} {
		b := apptest.Batch("200", status, "204")
		err := s.Write(t.Context(), b)
		if got, _ := errors.AsType[*app.Outage](err); want == nil && err == nil && len(b.Rejected) == 1 {
			if err = b.Rejected[0].Cause; !strings.Contains(err.Error(), "status "+status) || !strings.Contains(err.Error(), "no good") {
				t.Errorf("%s: the status or the reason is missing from %v", status, err)
			}
		} else if want == nil || got == nil || got.Done != 1 || got.After != want.After || got.Answered != want.Answered || len(b.Rejected) > 0 {
			t.Fatalf("%s: got %#v and %v", status, got, b.Rejected)
		}
		if strings.Contains(err.Error(), "planted") {
			t.Errorf("a secret is in %v", err)
		}
	}
	err := openedSink(t, "url=http://me:planted@"+servertest.UnusedAddress(t)+"/planted").Write(t.Context(), apptest.Batch("a"))
	if got, ok := errors.AsType[*app.Outage](err); !ok || got.Answered || strings.Contains(err.Error(), "planted") {
		t.Errorf("a refused connection gave %#v", err)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2031, 3, 4, 5, 6, 7, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "-1": 0, "2": 2 * time.Second, "99999999999999999999": maxRetryAfter,
		"Tue, 04 Mar 2031 05:07:07 GMT": time.Minute, "Tue, 04 Mar 2031 05:00:00 GMT": 0,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: got %v", header, got)
		}
	}
}

func TestRedirectStaysOnItsServer(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request, string) { t.Error("the other server was asked") })
	url := serve(t, func(w http.ResponseWriter, r *http.Request, body string) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, body, http.StatusTemporaryRedirect)
		}
	})
	got, _ := errors.AsType[*app.Outage](openedSink(t, "url="+url).Write(t.Context(), apptest.Batch("/here", other)))
	if got == nil || got.Done != 1 {
		t.Errorf("got %#v", got)
	}
}

func TestRecordCannotInjectHeaders(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request, string) { t.Error("a request was made") })
	for _, option := range []string{"headers-expression={'X':payload}", "http-method-expression=payload", "url-expression='" + url + "/' + payload"} {
		b := apptest.Batch("a\r\nForged: 1")
		p := apptest.Open[app.Processor](t, processor, apptest.Env(t), "url-expression='"+url+"'", option)
		if _, err := apptest.Process(t.Context(), p, b); err != nil || len(b.Rejected) != 1 {
			t.Errorf("%s: got %v, %v", option, b.Rejected, err)
		}
	}
}

func TestWrongOptionsAreRefused(t *testing.T) {
	const url = "url=http://localhost/"
	for _, options := range [][]string{
		{}, {"url=localhost:80"}, {"url-expression='file:///x'"}, {url, "parallel=0"}, {url, "parallel=2", "batch-size=2"},
		{url, "token=a\nb"}, {url, "headers-expression='text'"}, {"url-expression=payload", "batch-size=2"}, {url, "tls-ca=missing.pem"},
	} {
		if _, err := apptest.TryOpen[app.Sink](t, sink, apptest.Env(t), options...); !errors.As(err, new(*app.Invalid)) {
			t.Errorf("%q: got %v", options, err)
		}
	}
}

// Whichever records are bad or meet outages, each good one is taken once and each bad one is rejected once.
func TestEachRecordIsSettledOnce(t *testing.T) {
	var (
		mu      sync.Mutex
		outages map[string]int
		taken   []string
	)
	url := serve(t, func(w http.ResponseWriter, _ *http.Request, body string) {
		mu.Lock()
		defer mu.Unlock()
		lines := strings.Fields(body)
		if i := slices.IndexFunc(lines, func(line string) bool { return outages[line] > 0 }); i >= 0 {
			outages[lines[i]]--
			w.WriteHeader(http.StatusInternalServerError)
		} else if strings.Contains(body, "bad") {
			w.WriteHeader(http.StatusUnprocessableEntity)
		} else {
			taken = append(taken, lines...)
		}
	})
	rapid.Check(t, func(r *rapid.T) {
		mode := rapid.SampledFrom([]string{"parallel=1", "parallel=4", "batch-size=5"}).Draw(r, "mode")
		var payloads, good, bad, rejected []string
		mu.Lock()
		outages, taken = map[string]int{}, nil
		for i, form := range rapid.SliceOf(rapid.SampledFrom([]string{`"ok%02d"`, `"ok%02d"`, `"bad%02d"`, `bad-json%02d`})).Draw(r, "records") {
			payload := fmt.Sprintf(form, i)
			if payloads, outages[payload] = append(payloads, payload), rapid.IntRange(0, 2).Draw(r, "outages"); strings.Contains(form, "bad") {
				bad = append(bad, payload)
			} else {
				good = append(good, payload)
			}
		}
		mu.Unlock()
		s, b := openedSink(t, "url="+url, mode), apptest.Batch(payloads...)
		defer s.(io.Closer).Close()
		for err := s.Write(t.Context(), b); err != nil; err = s.Write(t.Context(), b) {
			b.Records = b.Records[err.(*app.Outage).Done:] //nolint:errorlint // any other error is a failure
		}
		for _, rejection := range b.Rejected {
			rejected = append(rejected, string(rejection.Record.Payload))
		}
		mu.Lock()
		defer mu.Unlock()
		if mode == "parallel=4" {
			slices.Sort(taken)
		}
		if !slices.Equal(taken, good) || !slices.Equal(rejected, bad) {
			r.Fatalf("taken %q, rejected %q", taken, rejected)
		}
	})
}

func TestOldSuccessDoesNotHideAnOutage(t *testing.T) {
	var passed atomic.Bool
	s := openedSink(t, "parallel=2", "url="+serve(t, func(w http.ResponseWriter, _ *http.Request, body string) {
		if body == "first" || passed.Swap(true) {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	b := apptest.Batch("first", "second")
	if s.Write(t.Context(), b) == nil || s.Write(t.Context(), &app.Batch{Records: b.Records[1:]}) == nil {
		t.Error("a record passed while the server was down")
	}
}

func TestProcessorEmitsInInputOrder(t *testing.T) {
	// Of each three requests, one is answered only once the next has been.
	var turns [6]chan struct{}
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	url := serve(t, func(w http.ResponseWriter, r *http.Request, body string) {
		n, _ := strconv.Atoi(r.URL.Path[1:])
		defer close(turns[n])
		if n%3 < 2 {
			<-turns[n+1]
		}
		fmt.Fprint(w, r.Method, n, body)
	})
	p := apptest.Open[app.Processor](t, processor, apptest.Env(t), "http.request.url-expression='"+url+"/' + payload", "parallel=3")
	got, err := apptest.Process(t.Context(), p, apptest.Batch("0", "1", "2", "3", "4", "5"))
	if wantPayloads(t, got, "GET0", "GET1", "GET2", "GET3", "GET4", "GET5"); err != nil {
		t.Error(err)
	}
}

func TestProcessorOptions(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request, body string) {
		w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
		w.Header().Set("X-Seen", r.Header.Get("Content-Type")+r.Header.Get("X-In"))
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, "\xe9", body)
	})
	for _, c := range []struct {
		options []string
		want    []string
	}{
		{nil, []string{"éhi"}},
		{[]string{"expected-response-type=byte[]"}, []string{"\xe9hi"}},
		{[]string{"body-expression={n: payload.length()}", "headers-expression={'X-In': payload}", "reply-expression=statusCode + body + headers['x-seen'][0]"},
			[]string{`201é{"n":2}application/jsonhi`}},
		{[]string{"max-response-size=2"}, nil},
	} {
		p := apptest.Open[app.Processor](t, processor, apptest.Env(t), append(c.options, "url-expression='"+url+"'", "http-method-expression='POST'")...)
		b := apptest.Batch("hi")
		got, err := apptest.Process(t.Context(), p, b)
		if wantPayloads(t, got, c.want...); err != nil || len(got)+len(b.Rejected) != 1 {
			t.Errorf("%q: got %v, %v", c.options, b.Rejected, err)
		}
	}
}

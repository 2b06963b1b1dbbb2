package http

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/intake/intaketest"
)

// post returns the text of a request. Each header is a whole line.
func post(body string, headers ...string) string {
	return request("POST /", body, headers...)
}

func request(line, body string, headers ...string) string {
	headers = append(headers, fmt.Sprint("Content-Length: ", len(body)))
	return line + " HTTP/1.1\r\nHost: weir\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n" + body
}

func chunked(chunks string) string {
	return "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

type caller struct {
	net.Conn
	t       *testing.T
	answers *bufio.Reader
}

func dial(t *testing.T, l *intaketest.Listener, text string) caller {
	conn := l.Dial("tcp", text)
	return caller{conn, t, bufio.NewReader(conn)}
}

func (c caller) expect(status int) (http.Header, string) {
	c.t.Helper()
	resp, err := http.ReadResponse(c.answers, nil)
	if err != nil {
		c.t.Fatal(err)
	}
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != status || err != nil {
		c.t.Fatalf("got %s %q, %v; want %d", resp.Status, body, err, status)
	}
	return resp.Header, string(body)
}

func wantPayloads(t *testing.T, records []app.Record, want ...string) {
	t.Helper()
	if got := apptest.Payloads(records); !slices.Equal(got, want) {
		t.Fatalf("got %.80q, want %.80q", got, want)
	}
}

func TestAnswerIsTheCommitsResult(t *testing.T) {
	l := intaketest.Listen(t, source)
	c := dial(t, l, post("a"))
	l.Next().Committed(errors.New("the disk is gone"))
	if header, body := c.expect(503); header.Get("Retry-After") == "" || !strings.Contains(body, "the disk is gone") {
		t.Errorf("got %v %q", header, body)
	}
	intaketest.Send(t, c, post("b"))
	wantPayloads(t, l.Take(1).Records, "b")
	c.expect(202)
}

func TestBodies(t *testing.T) {
	large := strings.Repeat("0123456789", 200_000)
	for name, c := range map[string]struct {
		request string
		want    []string
	}{
		"lines stay together": {post("a\nb\n"), []string{"a\nb\n"}},
		"empty":               {post(""), []string{""}},
		"large":               {request("PUT /?q=1", large), []string{large}},
		"ndjson":              {post("1\r\n\n \n2", "content-type: Application/X-NDJSON; charset=utf-8"), []string{"1", "2"}},
		"no lines":            {post("\n", "Content-Type: "+ndjson), nil},
		"gzip":                {post(zipped("1\n")+zipped("2\n"), "Content-Type: "+ndjson, "Content-Encoding: gzip"), []string{"1", "2"}},
		"chunked":             {chunked(fmt.Sprintf("2;x=y\r\nab\r\n%x\r\n%s\r\n0\r\nTrailer: 1\r\n\r\n", len(large), large)), []string{"ab" + large}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := intaketest.Listen(t, source)
			stop, caller := l.Collect(), dial(t, l, c.request+"\r\n"+post("pipelined"))
			caller.expect(202)
			caller.expect(202)
			wantPayloads(t, stop().Records, append(c.want, "pipelined")...)
		})
	}
}

func TestRefusedRequestsLeaveNoRecord(t *testing.T) {
	l := intaketest.Listen(t, source, "max-body-size=1MiB", "request-timeout=0")
	stop := l.Collect()
	for status, requests := range map[int][]string{
		400: {
			"hello\r\n\r\n", "\x16\x03\x01", "POST / HTTP/1.1\nHost: x\n\n", "POST / HTTP/2.0\r\n\r\n",
			post("a", "Content-Length: 1"), post("a", "Transfer-Encoding: chunked"), post("a", "X: 1", " folded"), post("a", "X : 1"),
			"POST / HTTP/1.1\r\nContent-Length: +1\r\n\r\na", "POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
			chunked("1\r\nab\r\n0\r\n\r\n"), chunked("1\na\r\n0\r\n\r\n"), chunked("-1\r\n"),
			post("plain", "Content-Encoding: gzip"), post(zipped("1\n2\n")[:25], "Content-Encoding: gzip", "Content-Type: "+ndjson),
		},
		403: {post("a", "Origin: https://other.example")},
		404: {request("POST /other", "a")},
		405: {request("GET /", "")},
		413: {
			post(strings.Repeat("x", 1<<20+1)), chunked("100001\r\n"), post(zipped(strings.Repeat("x", 8<<20)), "Content-Encoding: gzip"),
			post(strings.Repeat("1\n", maxLines+1), "Content-Type: "+ndjson),
		},
		415: {post("a", "Content-Encoding: br")},
		431: {post("a", "X: "+strings.Repeat("x", maxHeadBytes))},
	} {
		for _, text := range requests {
			t.Run(fmt.Sprintf("%d %.60q", status, text), func(t *testing.T) { dial(t, l, text).expect(status) })
		}
	}
	cut := dial(t, l, strings.TrimSuffix(post("1\n2\n", "Content-Type: "+ndjson), "2\n"))
	_ = cut.Conn.(*net.TCPConn).CloseWrite()
	cut.expect(400)
	dial(t, l, post("good")).expect(202)
	wantPayloads(t, stop().Records, "good")
}

func TestRecordHeaders(t *testing.T) {
	text := request("POST /in/a/b?k=v&token=hunter2", "x", "Content-Type: application/x-www-form-urlencoded", "User-Agent: test",
		"Authorization: bearer s3cret", "Cookie: c=1", "X-Trace-Id: 7", "X-Copy: s3cret", "Id: forged")
	always := map[string]any{"contentType": "application/json", "http_requestMethod": "POST", "http_requestUrl": "http://weir/in/a/b?k=v&token=******"}
	for mapped, want := range map[string]map[string]any{
		"HTTP_REQUEST_HEADERS":            {"host": "weir", "user-agent": "test"},
		"X-Trace-ID,authorization,cookie": {"X-Trace-ID": "7", "cookie": "c=1"},
		"*": {"host": "weir", "user-agent": "test", "x-trace-id": "7", "x-copy": "******",
			"content-type": "application/x-www-form-urlencoded"},
	} {
		l := intaketest.Listen(t, source, "token=s3cret", "http.supplier.path-pattern=/in/**", "mapped-request-headers="+mapped)
		l.Dial("tcp", text)
		maps.Copy(want, always)
		if got := maps.Collect(l.Take(1).Records[0].Headers.All()); !maps.Equal(got, want) {
			t.Errorf("%s: got %v", mapped, got)
		}
	}
}

func TestLookAlikeRequestsShareHeaders(t *testing.T) {
	l := intaketest.Listen(t, source)
	l.Dial("tcp", post("a"))
	first := l.Take(1).Records[0]
	l.Dial("tcp", post("a longer body"))
	if l.Take(1).Records[0].Headers != first.Headers {
		t.Error("the headers were made anew")
	}
}

func TestPathPatterns(t *testing.T) {
	for pattern, paths := range map[string][2]string{
		"/": {"/", "/a"}, "é.v": {"/é.v", "/éxv"}, "/a/*": {"/a/b", "/a/b/c"}, "/a/**": {"/a", "/ab"}, "/{id}/?": {"/7/x", "//x"},
	} {
		if re := compilePathPattern(pattern); !re.MatchString(paths[0]) || re.MatchString(paths[1]) {
			t.Errorf("%s became %s", pattern, re)
		}
	}
}

func TestTokenOverTLS(t *testing.T) {
	cert := intaketest.NewCertificate(t)
	l := intaketest.Listen(t, source, cert.Options("token=s3cret")...)
	stop, client := l.Collect(), &http.Client{Transport: &http.Transport{TLSClientConfig: cert.Client}}
	for authorization, want := range map[string]int{"": 401, "Bearer s3cre": 401, "Basic s3cret": 401, "Bearer s3cret": 202} {
		req, _ := http.NewRequest(http.MethodPost, "https://"+l.Address, strings.NewReader(authorization))
		req.Header.Set("Authorization", authorization)
		resp, err := client.Do(req)
		if err != nil || resp.StatusCode != want {
			t.Fatalf("%q: got %v, %v", authorization, resp, err)
		}
		resp.Body.Close()
	}
	wantPayloads(t, stop().Records, "Bearer s3cret")
	if _, err := apptest.TryOpen[app.Source](t, source, l.Env, "token="); err == nil {
		t.Error("an empty token was accepted")
	}
}

func TestAllowedOrigin(t *testing.T) {
	const origin = "https://shop.example"
	l := intaketest.Listen(t, source, "cors.allowed-origins="+origin, "token=s3cret")
	stop := l.Collect()
	c := dial(t, l, request("OPTIONS /", "", "Origin: "+origin, "Access-Control-Request-Method: POST", "Access-Control-Request-Headers: authorization")+
		post("a", "Origin: "+origin, "Authorization: Bearer s3cret")+post("b", "Origin: "+origin+".other.example", "Authorization: Bearer s3cret"))
	preflight, _ := c.expect(200)
	if allowed, _ := c.expect(202); allowed.Get("Access-Control-Allow-Origin") != origin || preflight.Get("Access-Control-Allow-Headers") != "authorization" {
		t.Errorf("got %v and %v", preflight, allowed)
	}
	c.expect(403)
	wantPayloads(t, stop().Records, "a")
}

func TestFullLogIsTold(t *testing.T) {
	var full atomic.Bool
	env := intaketest.Env(t)
	env.Refusal = func() error {
		if full.CompareAndSwap(false, true) {
			return errors.New("at its quota")
		}
		return nil
	}
	l := intaketest.ListenIn(t, env, source)
	c := dial(t, l, post("a")+post("b"))
	if header, body := c.expect(503); header.Get("Retry-After") == "" || !strings.Contains(body, "at its quota") {
		t.Errorf("got %v %q", header, body)
	}
	wantPayloads(t, l.Take(1).Records, "b")
}

func TestFullBufferGets429AndCloseAnswersTheRest(t *testing.T) {
	l := intaketest.Listen(t, source)
	const requests = bufferBytes / app.MaxRecord // with its overhead, the last does not fit
	statuses, text := make(chan int), post(zipped(strings.Repeat("x", app.MaxRecord)), "Content-Encoding: gzip")
	for range requests {
		c := dial(t, l, text)
		go func() {
			resp, _ := http.ReadResponse(c.answers, nil)
			statuses <- cmp.Or(resp, &http.Response{}).StatusCode
		}()
	}
	got := []int{<-statuses}
	l.Close()
	for range requests - 1 {
		got = append(got, <-statuses)
	}
	if !slices.Equal(got, []int{429, 503, 503, 503}) {
		t.Errorf("got %v", got)
	}
}

func TestExpectContinue(t *testing.T) {
	l := intaketest.Listen(t, source)
	c := dial(t, l, strings.TrimSuffix(post("body", "Expect: 100-continue"), "body"))
	c.expect(100)
	intaketest.Send(t, c, "body")
	wantPayloads(t, l.Take(1).Records, "body")
	c.expect(202)
}

func TestSlowRequestTimesOut(t *testing.T) {
	dial(t, intaketest.Listen(t, source, "request-timeout=20ms"), "POST / HTT").expect(408)
}

func TestStopStillAnswers(t *testing.T) {
	l := intaketest.Listen(t, source)
	c := dial(t, l, post("a"))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	all, err := apptest.ReadAll(stopped, l.Env, l)
	if wantPayloads(t, all.Records, "a"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	c.expect(202)
}

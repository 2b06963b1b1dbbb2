package http

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/secret"
)

const ndjson = "application/x-ndjson"

// A plan is all that a request's head decides, but for the length of its body. Requests share it, so it never changes.
type plan struct {
	// verdict, if set, is the answer whatever the body holds.
	verdict *answer
	headers *app.Headers
	// replyHeaders are whole lines for every answer.
	replyHeaders string

	chunked, gzipped, lines bool
	expectsContinue         bool
	last                    bool // on its connection
	bodilessAnswer          bool
}

func (s *server) plan(h *head) *plan {
	r, err := http.ReadRequest(bufio.NewReaderSize(bytes.NewReader(h.raw), len(h.raw)))
	if err != nil || !wellFormed(r, h) {
		// The parser's own words would quote the request, which may hold a secret.
		return &plan{verdict: refuse(http.StatusBadRequest, "the request is not well-formed HTTP/1.1"), last: true}
	}
	p := &plan{
		chunked: h.hasEncoding, last: r.Close, bodilessAnswer: r.Method == http.MethodHead,
		expectsContinue: r.ProtoMinor > 0 && strings.EqualFold(r.Header.Get("Expect"), "100-continue"),
	}
	if r.ProtoMinor == 0 && !r.Close {
		p.replyHeaders = "Connection: keep-alive\r\n"
	}
	if p.verdict = cmp.Or(s.checkOrigin(r, p), s.checkToken(r), s.checkTarget(r), checkEncoding(r, p)); p.verdict == nil {
		p.headers, p.lines = s.recordHeaders(r)
	}
	return p
}

// wellFormed makes the checks that net/http leaves to its server.
func wellFormed(r *http.Request, h *head) bool {
	for name := range r.Header {
		if strings.Contains(name, " ") {
			return false
		}
	}
	return r.ProtoMajor == 1 && h.hasEncoding == (len(r.TransferEncoding) > 0)
}

// checkOrigin takes every origin for a foreign one, since the source serves no pages.
// That also stops a page whose own host name was pointed at this address.
func (s *server) checkOrigin(r *http.Request, p *plan) *answer {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	if !slices.ContainsFunc(s.AllowedOrigins, func(o string) bool { return o == "*" || strings.EqualFold(strings.TrimSuffix(o, "/"), origin) }) {
		return refuse(http.StatusForbidden, "pages of this origin may not send here; see --cors.allowed-origins")
	}
	p.replyHeaders += "Access-Control-Allow-Origin: " + origin + "\r\nAccess-Control-Expose-Headers: Retry-After\r\nVary: Origin\r\n"
	if s.AllowCredentials {
		p.replyHeaders += "Access-Control-Allow-Credentials: true\r\n"
	}
	if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
		return nil
	}
	allowed := strings.Join(s.AllowedHeaders, ", ")
	if slices.Contains(s.AllowedHeaders, "*") {
		allowed = r.Header.Get("Access-Control-Request-Headers")
	}
	return &answer{status: http.StatusOK,
		headers: "Access-Control-Allow-Methods: POST, PUT\r\nAccess-Control-Max-Age: 1800\r\nAccess-Control-Allow-Headers: " + allowed + "\r\n"}
}

func (s *server) checkToken(r *http.Request) *answer {
	if s.Token == nil {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(*s.Token))
	if subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	return refuse(http.StatusUnauthorized, "the request needs the right token, as Authorization: Bearer").with("WWW-Authenticate: Bearer")
}

func (s *server) checkTarget(r *http.Request) *answer {
	if !s.paths.MatchString(cmp.Or(r.URL.Path, "/")) {
		return refuse(http.StatusNotFound, "the path does not match --path-pattern")
	}
	if r.Method != http.MethodPost && r.Method != http.MethodPut {
		return refuse(http.StatusMethodNotAllowed, "send records with POST or PUT").with("Allow: POST, PUT")
	}
	return nil
}

func checkEncoding(r *http.Request, p *plan) *answer {
	switch strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ",")) {
	case "gzip", "x-gzip":
		p.gzipped = true
	case "", "identity":
	default:
		return refuse(http.StatusUnsupportedMediaType, "the only Content-Encoding understood is gzip").with("Accept-Encoding: gzip")
	}
	return nil
}

// recordHeaders also reports whether the body holds a record per line.
func (s *server) recordHeaders(r *http.Request) (headers *app.Headers, lines bool) {
	contentType := r.Header.Get("Content-Type")
	switch mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";"); strings.TrimSpace(mediaType) {
	case ndjson, "application/ndjson", "application/jsonl", "application/x-jsonlines":
		contentType, lines = appkit.JSON, true
	case "application/x-www-form-urlencoded":
		contentType = appkit.JSON
	}
	if contentType != "" {
		headers = headers.With(app.ContentType, contentType)
	}
	scheme := "http://"
	if s.TLSCert != "" {
		scheme = "https://"
	}
	headers = headers.With("http_requestMethod", r.Method).With("http_requestUrl", s.masked(scheme+r.Host+r.URL.RequestURI()))
	r.Header.Set("Host", r.Host)
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if mapped := s.mappedName(strings.ToLower(name)); mapped != "" {
			headers = headers.With(mapped, s.masked(strings.Join(r.Header[name], ", ")))
		}
	}
	return headers, lines
}

// masked hides the source's token, and the secrets in a URL, wherever a client has put them.
func (s *server) masked(text string) string {
	var secrets []string
	if strings.ContainsAny(text, "=@") {
		secrets = secret.InURL(text)
	}
	if s.Token != nil && strings.Contains(text, string(*s.Token)) {
		secrets = append(secrets, string(*s.Token))
	}
	if secrets == nil {
		return text
	}
	return secret.Masker(secrets)(text)
}

// mappedName returns the record header for a request header in lower case, or "". One that is asked for by name keeps that spelling.
func (s *server) mappedName(name string) (mapped string) {
	switch name {
	case "authorization", "proxy-authorization", // secret
		"content-length", "content-encoding", "connection", "keep-alive", "expect", // not true of the record
		"id", "timestamp": // the record's own
		return ""
	}
	for _, pattern := range s.MappedHeaders {
		matches, _ := path.Match(strings.ToLower(pattern), name)
		if strings.EqualFold(pattern, name) {
			return pattern
		} else if matches && name != "cookie" || pattern == "HTTP_REQUEST_HEADERS" && isStandard(name) {
			mapped = name
		}
	}
	return mapped
}

func isStandard(name string) bool {
	switch name {
	case "accept", "accept-charset", "accept-encoding", "accept-language", "cache-control", "date", "from", "host", "if-match",
		"if-modified-since", "if-none-match", "if-range", "if-unmodified-since", "max-forwards", "pragma", "range", "referer",
		"user-agent", "via", "warning":
		return true
	}
	return false
}

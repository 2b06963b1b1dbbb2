package parse

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// accessEntry is the fields of an access log's line, as written. Those that it lacks are nil.
type accessEntry struct {
	host, logname, user, time, request, status, size, referer, userAgent []byte
}

var space = []byte(" ")

func appendApache(dst, line []byte) ([]byte, error) {
	var e accessEntry
	if what, rest := e.scan(line); what != "" {
		return nil, fmt.Errorf("not an Apache access log line: %w", expected(what, line, rest))
	}
	method, uri, proto := splitRequest(e.request)
	dst = appendText(append(dst, `{"remoteHost":`...), e.host)
	dst = appendText(append(dst, `,"remoteLogname":`...), unescape(e.logname))
	dst = appendText(append(dst, `,"user":`...), unescape(e.user))
	dst = appendText(append(dst, `,"time":`...), e.time)
	dst = appendText(append(dst, `,"method":`...), method)
	dst = appendText(append(dst, `,"uri":`...), unescape(uri))
	dst = appendText(append(dst, `,"proto":`...), unescape(proto))
	dst = appendNumber(append(dst, `,"status":`...), e.status)
	dst = appendNumber(append(dst, `,"bytes":`...), e.size)
	dst = appendText(append(dst, `,"referer":`...), unescape(e.referer))
	dst = appendText(append(dst, `,"userAgent":`...), unescape(e.userAgent))
	return append(dst, '}'), nil
}

// scan fills e, or returns what it expected and the rest of the line from there.
func (e *accessEntry) scan(line []byte) (what string, at []byte) {
	var ok bool
	var rest, next []byte
	if e.host, rest, ok = bytes.Cut(line, space); !ok || len(e.host) == 0 {
		return "the remote host and a space", line
	}
	if e.logname, next, ok = bytes.Cut(rest, space); !ok || len(e.logname) == 0 {
		return "the remote log name and a space", rest
	}
	// A user's name may hold spaces and brackets, but no bare quote, so the time is found from the request backwards.
	userAndTime, _, ok := bytes.Cut(next, []byte(`] "`))
	open := bytes.LastIndexByte(userAndTime, '[')
	if !ok || open < 2 || userAndTime[open-1] != ' ' {
		return "the user, the time in brackets and the request in quotes", next
	}
	e.user, e.time, rest = userAndTime[:open-1], userAndTime[open+1:], next[len(userAndTime)+len("] "):]
	if e.request, next, ok = cutField(rest); !ok {
		return "the request in quotes", rest
	}
	if e.status, rest, _ = bytes.Cut(next, space); len(e.status) != 3 || !isDigits(e.status) {
		return "a status of three digits", next
	}
	if e.size, next, _ = bytes.Cut(rest, space); string(e.size) == "-" {
		e.size = e.size[:0]
	} else if !isDigits(e.size) {
		return "the size in bytes, or -", rest
	}
	if e.referer, rest, ok = cutField(next); !ok && opensQuote(next) {
		return "the referer in quotes", next
	}
	if e.userAgent, _, ok = cutField(rest); !ok && opensQuote(rest) {
		return "the user agent in quotes", rest
	}
	return "", nil
}

// cutField cuts a quoted field, and the space after it, off rest. If there is none, it returns rest whole.
func cutField(rest []byte) (field, after []byte, ok bool) {
	quoted, after, ok := cutQuoted(rest)
	if !ok || len(after) > 0 && after[0] != ' ' {
		return nil, rest, false
	}
	return quoted[1 : len(quoted)-1], after[min(1, len(after)):], true
}

func opensQuote(text []byte) bool { return len(text) > 0 && text[0] == '"' }

func isDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return len(text) > 0
}

// splitRequest gives a request with no method, such as "-" or a TLS greeting, whole as the URI.
func splitRequest(request []byte) (method, uri, proto []byte) {
	method, uri, ok := bytes.Cut(request, space)
	if !ok || !isMethod(method) {
		return nil, request, nil
	}
	if before, last, ok := bytes.CutLast(uri, space); ok && bytes.HasPrefix(last, []byte("HTTP/")) {
		return method, before, last
	}
	return method, uri, nil
}

func isMethod(word []byte) bool {
	for _, c := range word {
		if (c|0x20 < 'a' || c|0x20 > 'z') && c != '-' && c != '_' {
			return false
		}
	}
	return len(word) > 0
}

// appendNumber appends digits without the leading zeros that JSON forbids. No digits give 0.
func appendNumber(dst, digits []byte) []byte {
	if digits = bytes.TrimLeft(digits, "0"); len(digits) == 0 {
		return append(dst, '0')
	}
	return append(dst, digits...)
}

// unescape decodes what servers write for quotes, backslashes and unprintable bytes.
// A field stays as written if it has an unknown escape or would not be UTF-8, so nothing is lost.
func unescape(field []byte) []byte {
	if bytes.IndexByte(field, '\\') < 0 {
		return field
	}
	text, err := strconv.Unquote(`"` + string(field) + `"`)
	if err != nil || !utf8.ValidString(text) {
		return field
	}
	return []byte(text)
}

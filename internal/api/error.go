package api

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/control"
)

// A mistake is the client's. Its name is that of the exception that Data Flow would report.
type mistake struct {
	status        int
	name, message string
}

func (m *mistake) Error() string { return m.message }

func failf(status int, name, format string, args ...any) error {
	return &mistake{status, name, fmt.Sprintf(format, args...)}
}

func badValuef(format string, args ...any) error {
	return failf(http.StatusBadRequest, "MethodArgumentTypeMismatch", format, args...)
}

func unreadablef(format string, args ...any) error {
	return failf(http.StatusBadRequest, "HttpMessageNotReadable", format, args...)
}

var statusOfKind = [...]int{
	control.Invalid:     http.StatusBadRequest,
	control.Forbidden:   http.StatusForbidden,
	control.NotFound:    http.StatusNotFound,
	control.Conflict:    http.StatusConflict,
	control.Unavailable: http.StatusServiceUnavailable,
}

func isNotFound(err error) bool {
	refused, ok := errors.AsType[*control.Error](err)
	return ok && refused.Kind == control.NotFound
}

type errorResource struct {
	Message string `json:"message"`
	Logref  string `json:"logref"`
	resource
}

type errorsResource struct {
	Embedded struct {
		Errors []errorResource `json:"errors"`
	} `json:"_embedded"`
}

// fail answers with an error. Once a reply has begun it breaks the connection, so that a part cannot pass for the whole.
func (c *call) fail(err error) {
	m := c.explain(err)
	if c.begun {
		panic(http.ErrAbortHandler)
	}
	one := errorResource{m.message, m.name + "Exception", c.self("/")}
	var list errorsResource
	list.Embedded.Errors = []errorResource{one}
	var reply any = list
	if m.status == http.StatusForbidden { // where Data Flow's client expects no list
		reply = one
	}
	_ = c.send(m.status, reply) // text always encodes
}

// explain keeps the causes of the server's own failures for its log.
func (c *call) explain(err error) *mistake {
	if m, ok := errors.AsType[*mistake](err); ok {
		return m
	}
	if refused, ok := errors.AsType[*control.Error](err); ok {
		return &mistake{statusOfKind[refused.Kind], refused.Name, refused.Message}
	}
	if refusal, ok := errors.AsType[*auth.Refusal](err); ok {
		if refusal.Challenge != "" {
			c.w.Header().Set("WWW-Authenticate", refusal.Challenge)
			return &mistake{refusal.Status, "Authentication", refusal.Message}
		}
		return &mistake{refusal.Status, "AccessDenied", refusal.Message}
	}
	if c.r.Context().Err() == nil {
		c.server.Log.Error("a request failed", "route", c.r.Pattern, "cause", err)
	}
	return &mistake{http.StatusInternalServerError, "IllegalState", "the server failed; its log has the cause"}
}

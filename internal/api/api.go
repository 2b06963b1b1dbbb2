// Package api is the server's REST API: Spring Cloud Data Flow's routes, and a few of weir's own.
//
// It is thin over package control. The table in routes.go drives the mux, the roles, the checks of parameters
// and the OpenAPI document.
package api

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/control"
)

type api struct {
	server *control.Server
	guard  *auth.Guard
	routes []route
	mux    *http.ServeMux

	mu        sync.Mutex
	shutdowns map[*http.Server]context.Context
}

// New returns the API of a server. Replies that have no end of their own, such as a followed log, end when
// the server closes or the [http.Server] that serves them shuts down.
func New(server *control.Server, guard *auth.Guard) http.Handler {
	return newAPI(server, guard, routes())
}

func newAPI(server *control.Server, guard *auth.Guard, routes []route) *api {
	a := &api{server: server, guard: guard, routes: routes, mux: http.NewServeMux(), shutdowns: map[*http.Server]context.Context{}}
	for _, rt := range routes {
		pattern := rt.method + " " + rt.path
		if rt.path == "/" {
			pattern += "{$}"
		}
		a.mux.Handle(pattern, a.handler(rt))
	}
	a.mux.Handle("/", a.handler(route{run: noRoute}))
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	// Spring ignores a final slash. In a DELETE, that would turn an empty name into all names.
	if trimmed, cut := strings.CutSuffix(r.URL.EscapedPath(), "/"); cut && trimmed != "" && r.Method != http.MethodDelete {
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = strings.TrimSuffix(r.URL.Path, "/"), trimmed
	}
	// So would the mux's redirect to a clean path.
	if given := r.URL.EscapedPath(); given != path.Clean(given) {
		a.handler(route{run: uncleanPath})(w, r)
		return
	}
	a.mux.ServeHTTP(w, r)
}

func (a *api) handler(rt route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{api: a, route: rt, w: w, r: r}
		if err := c.serve(); err != nil {
			c.fail(err)
		}
	}
}

func (c *call) serve() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if c.r, err = c.guard.Identify(c.r); err != nil {
		return err
	}
	if err := c.authorize(); err != nil {
		return err
	}
	if err := c.read(); err != nil {
		return err
	}
	return c.route.run(c)
}

func (c *call) authorize() error {
	sender := c.sender()
	for _, role := range c.route.roles {
		switch {
		case sender.Has(role):
		case sender.Authenticated:
			return failf(http.StatusForbidden, "AccessDenied", "%s lacks %s, which this request needs", sender.Name, role)
		default:
			return &auth.Refusal{Status: http.StatusUnauthorized, Message: "this server needs a user name and password, or a token", Challenge: c.guard.Challenge()}
		}
	}
	return nil
}

func noRoute(c *call) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := c.mux.Handler(&http.Request{Method: method, URL: c.r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return failf(http.StatusNotFound, "NoHandlerFound", "there is nothing at %.200q; /openapi.json lists the routes", c.r.URL.Path)
	}
	c.w.Header().Set("Allow", strings.Join(allowed, ", "))
	return failf(http.StatusMethodNotAllowed, "HttpRequestMethodNotSupported", "%.200q takes %s, not %.20s", c.r.URL.Path, strings.Join(allowed, " or "), c.r.Method)
}

func uncleanPath(c *call) error {
	return failf(http.StatusNotFound, "NoHandlerFound", "there is nothing at %.200q: a part of it is empty, or only dots", c.r.URL.Path)
}

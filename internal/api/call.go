package api

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/control"
)

const (
	jsonType   = "application/json"
	halType    = "application/hal+json"
	ndjsonType = "application/x-ndjson"
	textType   = "text/plain; charset=utf-8"
	formType   = "application/x-www-form-urlencoded"
)

// Logs and headers may hold any bytes.
var replyOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// A call is one request and its reply.
type call struct {
	*api
	route route
	w     http.ResponseWriter
	r     *http.Request

	// params come from the query and a form, and those that the route declares have been checked.
	params url.Values
	// body is nil if it was a form.
	body []byte
	// begun says that the status has been sent.
	begun bool
}

// An action answers a route, and knows the shape of its reply.
type action struct {
	run       func(*call) error
	status    int
	mediaType string
	reply     reflect.Type // nil unless it is JSON
}

// gives answers with a value as JSON.
func gives[T any](status int, get func(*call) (T, error)) action {
	return action{func(c *call) error {
		value, err := get(c)
		if err != nil {
			return err
		}
		return c.send(status, value)
	}, status, jsonType, reflect.TypeFor[T]()}
}

// does answers with no body.
func does(status int, do func(*call) error) action {
	return action{status: status, run: func(c *call) error {
		err := do(c)
		if err == nil {
			c.w.WriteHeader(status)
		}
		return err
	}}
}

func (c *call) send(status int, value any) error {
	data, err := json.Marshal(value, replyOptions)
	if err != nil {
		return err
	}
	mediaType := jsonType
	if accept := c.r.Header.Get("Accept"); strings.Contains(accept, halType) && !strings.Contains(accept, jsonType) {
		mediaType = halType
	}
	c.begin(status, mediaType)
	_, _ = c.w.Write(data) // nobody is left to tell
	return nil
}

func (c *call) begin(status int, mediaType string) {
	c.w.Header().Set("Content-Type", mediaType)
	c.w.WriteHeader(status)
	c.begun = true
}

func (c *call) sender() auth.Identity { return auth.From(c.r.Context()) }

func (c *call) actor() control.Actor {
	return control.Actor{Name: c.sender().Name, MayRunCode: c.sender().Has(auth.Code)}
}

// stream describes the stream that the path names.
func (c *call) stream() (control.Stream, error) { return c.server.Stream(c.text("name")) }

type link struct {
	Href      string `json:"href"`
	Templated bool   `json:"templated,omitzero"`
}

// A resource is what has links.
type resource struct {
	Links map[string]link `json:"_links"`
}

// origin is the server as the client addresses it.
func (c *call) origin() string {
	if c.r.TLS != nil || c.r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + c.r.Host
	}
	return "http://" + c.r.Host
}

// self links a resource to a path, with each name as one more segment.
func (c *call) self(path string, names ...string) resource {
	for _, name := range names {
		path += "/" + url.PathEscape(name)
	}
	return resource{map[string]link{"self": {Href: c.origin() + path}}}
}

// orNull is nil for a zero value, which Data Flow writes as null.
func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

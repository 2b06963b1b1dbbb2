package client

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// An Error is a server's refusal of a request.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Unreachable says that a request got no answer.
type Unreachable struct {
	Host  string
	Cause error
}

func (e *Unreachable) Error() string { return fmt.Sprintf("cannot reach %s: %v", e.Host, e.Cause) }
func (e *Unreachable) Unwrap() error { return e.Cause }

// unreachable leaves out the URL's path and query, which may hold secrets.
func unreachable(base *url.URL, err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return &Unreachable{base.Scheme + "://" + base.Host, err}
}

// refusal reads Data Flow's error format: a list of messages, or a bare one.
func refusal(response *http.Response) *Error {
	var reply struct {
		Message  string `json:"message"`
		Embedded struct {
			Errors []struct {
				Message string `json:"message"`
			} `json:"errors"`
		} `json:"_embedded"`
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the status is enough
	_ = json.Unmarshal(body, &reply)                            // a proxy may answer in any format
	var messages []string
	for _, e := range reply.Embedded.Errors {
		messages = append(messages, e.Message)
	}
	fallback := "the server answered " + response.Status
	if location := response.Header.Get("Location"); location != "" {
		fallback += ", and points to " + location
	} else if text := strings.TrimSpace(string(body)); text != "" && len(text) < 200 {
		fallback += ": " + text
	}
	return &Error{response.StatusCode, cmp.Or(strings.Join(messages, "\n"), reply.Message, fallback)}
}

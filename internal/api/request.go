package api

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxBody = 1 << 20
	// bodyTime is how long a client may take to send a body.
	bodyTime  = 30 * time.Second
	maxFields = 10_000
)

// read takes in the query and the body, and checks the route's parameters.
func (c *call) read() error {
	c.params = url.Values{}
	if c.route.method == "" {
		return nil
	}
	if err := c.addForm(c.r.URL.RawQuery); err != nil {
		return err
	}
	if err := c.readBody(); err != nil {
		return err
	}
	for _, p := range c.route.params {
		if err := p.check(c.text(p.name)); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) readBody() (err error) {
	if c.r.ContentLength == 0 {
		return nil
	}
	connection := http.NewResponseController(c.w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTime)) // not every writer has a connection
	c.body, err = io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return failf(http.StatusRequestEntityTooLarge, "MaxUploadSizeExceeded", "a request's body has at most %d bytes", maxBody)
	} else if err != nil {
		return unreadablef("the body did not arrive whole within %s", bodyTime)
	}
	_ = connection.SetReadDeadline(time.Time{})

	body := c.body
	mediaType, details, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type")) // a body of no known type is taken as JSON
	switch {
	case len(c.route.params) == 0 && c.route.body != nil:
	case mediaType == formType && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")): // curl -d calls JSON a form
		c.body = nil
		return c.addForm(string(body))
	case mediaType == "multipart/form-data":
		c.body = nil
		return c.addParts(multipart.NewReader(bytes.NewReader(body), details["boundary"]))
	}
	return nil
}

// addForm also reads what `curl -d` sends, which url.ParseQuery refuses or mangles. A value that has a space was
// not encoded, so its plus signs are no spaces, and an ampersand may have cut it short.
func (c *call) addForm(form string) error {
	if strings.Count(form, "&") >= maxFields {
		return unreadablef("a query or form has at most %d parameters", maxFields)
	}
	var unencoded string
	for field := range strings.SplitSeq(form, "&") {
		if field == "" {
			continue
		}
		name, value, _ := strings.Cut(field, "=")
		if name = unescape(name); unencoded != "" && !c.route.takes(name) {
			return unreadablef("an & seems to cut %s short; write it as %%26, or use curl --data-urlencode", unencoded)
		}
		if unencoded = ""; !strings.Contains(value, " ") {
			value = strings.ReplaceAll(value, "+", " ")
		} else if c.route.takes(name) {
			unencoded = name
		}
		c.params.Add(name, unescape(value))
	}
	return nil
}

// unescape keeps a percent sign that starts no escape.
func unescape(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		if plain.WriteString(before); !found {
			return plain.String()
		}
		if char, err := url.PathUnescape("%" + after[:min(2, len(after))]); err == nil {
			plain.WriteString(char)
			text = after[2:]
		} else {
			plain.WriteByte('%')
			text = after
		}
	}
}

func (c *call) addParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short gives a wrapped one
			return nil
		}
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		if err != nil {
			return unreadablef("the body is not a whole multipart form")
		}
		c.params.Add(part.FormName(), string(value))
	}
}

// decode reads the body as JSON. No body is the zero value.
func (c *call) decode[T any]() (value T, err error) {
	if len(bytes.TrimSpace(c.body)) == 0 {
		return value, nil
	}
	err = json.Unmarshal(c.body, &value, json.WithUnmarshalers(json.UnmarshalFromFunc(unmarshalText)))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return value, unreadablef("the body is not JSON: %v, after %d bytes", syntax.Err, syntax.ByteOffset)
	} else if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return value, unreadablef("the body%s must be a JSON %s", strings.ReplaceAll(string(wrong.JSONPointer), "/", "."), schemaOf(wrong.GoType)["type"])
	}
	return value, err
}

// unmarshalText takes a number, or any other value that stands for a string, as it was written.
func unmarshalText(decoder *jsontext.Decoder, text *string) error {
	if kind := decoder.PeekKind(); kind == '"' || kind == 'n' {
		return errors.ErrUnsupported
	}
	value, err := decoder.ReadValue()
	*text = string(value)
	return err
}

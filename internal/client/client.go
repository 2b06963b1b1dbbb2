// Package client calls the REST API of a weir server.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// Config says where a server is, and how to sign in to it.
type Config struct {
	// URL may leave out "http://", and may hold a user name and password.
	URL                string
	Token              string
	Username, Password string
	// CAFile holds certificates to trust, as PEM, besides the system's.
	CAFile     string
	SkipVerify bool
	// Proxy replaces the proxy that the environment names.
	Proxy *url.URL
	// FollowRedirects is only for downloads, as a redirect turns a change into a GET that seems to succeed.
	FollowRedirects bool
	// Ask, if set, is called once, when the server wants a login and there is no password or token.
	Ask func(username string) (name, password string, err error)
}

// A Client talks to one server.
type Client struct {
	config Config
	base   *url.URL
	http   *http.Client
}

// New checks the configuration, and sends nothing.
func New(config Config) (*Client, error) {
	if !strings.Contains(config.URL, "://") {
		config.URL = "http://" + config.URL
	}
	base, err := url.Parse(config.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the address is not an http or https URL, such as http://localhost:9393")
	}
	if base.User != nil {
		password, _ := base.User.Password()
		config.Username, config.Password = base.User.Username(), cmp.Or(password, config.Password)
	}
	base.User = nil
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableKeepAlives = true // so a client needs no closing
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: config.SkipVerify}
	if config.CAFile != "" {
		pem, err := os.ReadFile(config.CAFile)
		if err != nil {
			return nil, err
		}
		system, _ := x509.SystemCertPool() // nil if there are none
		transport.TLSClientConfig.RootCAs = cmp.Or(system, x509.NewCertPool())
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate in PEM format", config.CAFile)
		}
	}
	if config.Proxy != nil {
		transport.Proxy = http.ProxyURL(config.Proxy)
	}
	web := &http.Client{Transport: transport}
	if !config.FollowRedirects {
		web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return &Client{config, base, web}, nil
}

// URL returns the server's address, without credentials.
func (c *Client) URL() string { return strings.TrimSuffix(c.base.String(), "/") }

// Get is the request for a path.
func Get(path string) Request { return Request{Method: http.MethodGet, Path: path} }

// Path appends each non-empty name to a route as one segment, whatever characters it has.
func Path(route string, names ...string) string {
	for _, name := range names {
		if name == "." || name == ".." {
			route += "/" + strings.Repeat("%2E", len(name))
		} else if name != "" {
			route += "/" + url.PathEscape(name)
		}
	}
	return route
}

// A Request is one call. Its Body is nil, a form as url.Values, Content, or a value to send as JSON.
type Request struct {
	Method, Path string
	Query        url.Values
	Body         any
}

// Content is a body that is sent as it is.
type Content struct {
	Type string
	Data []byte
}

func encode(body any) (Content, error) {
	switch body := body.(type) {
	case nil:
		return Content{}, nil
	case Content:
		return body, nil
	case url.Values:
		return Content{"application/x-www-form-urlencoded", []byte(body.Encode())}, nil
	}
	data, err := json.Marshal(body, json.Deterministic(true))
	return Content{"application/json", data}, err
}

// Send returns the response, whatever its status.
func (c *Client) Send(ctx context.Context, r Request) (*http.Response, error) {
	content, err := encode(r.Body)
	if err != nil {
		return nil, err
	}
	target := c.base.String()
	if r.Path != "" {
		target = c.URL() + r.Path
	}
	if len(r.Query) > 0 {
		target += "?" + r.Query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, target, bytes.NewReader(content.Data))
	if err != nil {
		return nil, err
	}
	if request.Header.Set("Accept", "application/json, */*"); content.Type != "" {
		request.Header.Set("Content-Type", content.Type)
	}
	if c.config.Password != "" {
		request.SetBasicAuth(c.config.Username, c.config.Password)
	} else if c.config.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.config.Token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unreachable(c.base, err)
	}
	if response.StatusCode != http.StatusUnauthorized || c.config.Ask == nil || c.config.Password+c.config.Token != "" {
		return response, nil
	}
	response.Body.Close()
	if c.config.Username, c.config.Password, err = c.config.Ask(c.config.Username); err != nil {
		return nil, err
	}
	c.config.Ask = nil
	return c.Send(ctx, r)
}

// Open returns the body of a successful response. A refusal is an *Error.
func (c *Client) Open(ctx context.Context, r Request) (io.ReadCloser, error) {
	response, err := c.Send(ctx, r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, refusal(response)
	}
	return response.Body, nil
}

// Download copies what a GET of path gives.
func (c *Client) Download(ctx context.Context, path string, to io.Writer) error {
	return c.Copy(ctx, Get(path), to)
}

// Copy copies the reply to a request.
func (c *Client) Copy(ctx context.Context, r Request, to io.Writer) error {
	body, err := c.Open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(to, body)
	return err
}

package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/weir/weir/internal/control"
)

// fetchTime bounds each request that the server makes for a client.
const fetchTime = 30 * time.Second

func importApps(c *call) (p page[appResource], err error) {
	list := c.text("apps")
	if uri := c.text("uri"); uri != "" {
		if list, err = fetchList(c.r.Context(), uri); err != nil {
			return p, failf(http.StatusBadRequest, "IllegalArgument", "cannot read the list of apps at that uri: %v", err)
		}
	} else if !c.params.Has("apps") {
		return p, failf(http.StatusBadRequest, "MissingServletRequestParameter", "give the list of apps as the parameter apps, or its address as uri")
	}
	registrations, err := control.ParseImport(list)
	if err != nil {
		return p, err
	}
	saved, err := c.server.Register(c.actor(), registrations, c.flag("force"), true)
	if err != nil {
		return p, err
	}
	var described []appResource
	for _, a := range saved {
		described = append(described, c.describeApp(a))
	}
	return c.page(described, window{size: max(len(saved), defaultPageSize)}, len(saved)), nil
}

// fetchList keeps the URI out of its errors, as that may hold a secret.
func fetchList(ctx context.Context, uri string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	source, err := openURI(ctx, uri)
	if withURI, ok := errors.AsType[*url.Error](err); ok {
		return "", withURI.Err
	} else if err != nil {
		return "", err
	}
	defer source.Close()
	list, err := io.ReadAll(io.LimitReader(source, maxBody+1))
	if len(list) > maxBody {
		return "", fmt.Errorf("it has more than %d bytes", maxBody)
	}
	return string(list), err
}

func openURI(ctx context.Context, uri string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, uri, nil)
	switch {
	case err != nil || request.URL.Scheme != "file" && request.URL.Scheme != "http" && request.URL.Scheme != "https":
		return nil, errors.New("it is no http, https or file URI")
	case request.URL.Scheme == "file":
		path := cmp.Or(request.URL.Path, request.URL.Opaque)
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe could keep us waiting
			return nil, errors.New("it is not a plain file")
		}
		return os.Open(path)
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("its server answered with the status %d", response.StatusCode)
	}
	return response.Body, nil
}

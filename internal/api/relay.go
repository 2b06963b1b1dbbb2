package api

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strconv"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/store"
)

// httpAddress returns where an http source takes plain requests, if its options say so. It resolves no name,
// so it can only give an address that the source has bound.
func (c *call) httpAddress(a liveApp) (none netip.AddrPort) {
	if a.Type != app.SourceType || a.Name != "http" {
		return none
	}
	declaration, err := c.server.Catalogue.Find(a.Name, a.Type)
	i := slices.IndexFunc(a.stream.Apps, func(other control.StreamApp) bool { return other.Label == a.Label })
	if err != nil || i < 0 {
		return none
	}
	options := map[string]string{}
	for _, o := range declaration.Options {
		options[o.Name] = o.Default
	}
	for name, value := range a.stream.Apps[i].Options {
		if o := declaration.Option(name); o != nil {
			options[o.Name] = value
		}
	}
	if host := options["host"]; host == "0.0.0.0" || host == "::" {
		options["host"] = "127.0.0.1"
	}
	host, hostErr := netip.ParseAddr(options["host"])
	port, portErr := strconv.ParseUint(options["port"], 10, 16)
	if hostErr != nil || portErr != nil || port == 0 || options["tls-cert"] != "" {
		return none
	}
	return netip.AddrPortFrom(host, uint16(port))
}

// relay passes a request on to an http source, without what identifies its sender to this server.
func relay(c *call) error {
	a, index, err := c.liveInstance()
	if err != nil {
		return err
	}
	address := c.httpAddress(a)
	if !address.IsValid() {
		return failf(http.StatusBadRequest, "ApiNotSupported", "%s takes no request this way: that needs an http source without TLS, whose --port and --host are numbers", a.Label)
	}
	// Otherwise the port may be somebody else's.
	if state := a.Instances[index].State; instanceState(a.Instances[index]) != deployed || state == store.Finished {
		return failf(http.StatusConflict, "IllegalState", "%s does not listen, as its state is %s", a.Label, state)
	}
	ctx, cancel := context.WithTimeout(c.r.Context(), fetchTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address.String(), bytes.NewReader(c.body))
	if err != nil {
		return err
	}
	request.Header = c.r.Header.Clone()
	for _, name := range []string{"Authorization", "Proxy-Authorization", "Cookie", "Origin", "Sec-Fetch-Site", "Connection", "Upgrade", "Expect", "Accept-Encoding"} {
		request.Header.Del(name)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return failf(http.StatusBadGateway, "ResourceAccess", "%s did not answer: %v", a.Label, err)
	}
	defer response.Body.Close()
	if wait := response.Header.Get("Retry-After"); wait != "" {
		c.w.Header().Set("Retry-After", wait)
	}
	c.begin(response.StatusCode, textType)
	_, err = io.Copy(c.w, io.LimitReader(response.Body, maxBody))
	return err
}

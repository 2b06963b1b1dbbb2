package session

import (
	"math"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/weir/weir/app"
)

// Address checks and joins the options host and port.
func Address(host string, port int) (string, error) {
	host = strings.Trim(host, "[]")
	if _, err := netip.ParseAddr(host); err != nil && (host == "" || strings.ContainsAny(host, ":/@ ")) {
		return "", app.Invalidf("host", "--host takes a name or an address alone, with no scheme, user or port")
	}
	if port < 1 || port > math.MaxUint16 {
		return "", app.Invalidf("port", "%d is not a port", port)
	}
	return net.JoinHostPort(host, strconv.Itoa(port)), nil
}

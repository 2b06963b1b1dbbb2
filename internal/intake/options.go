package intake

import (
	"crypto/tls"
	"math"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/tlsconfig"
)

// Options are those of every listener. A source's own options embed them.
type Options struct {
	Host           string `opt:"host" also:"server.address" default:"127.0.0.1" doc:"Address to listen on. 0.0.0.0 lets other machines connect."`
	MaxConnections int    `opt:"max-connections" default:"16384" doc:"Most open connections, up to three quarters of the process's file limit. One more closes a connection that has long been silent."`
	TLSCert        string `opt:"tls-cert,local" also:"server.ssl.certificate" doc:"PEM file with the certificate chain. Turns TLS on."`
	TLSKey         string `opt:"tls-key,local" also:"server.ssl.certificate-private-key" doc:"PEM file with the certificate's private key."`
	TLSClientCA    string `opt:"tls-client-ca,local" doc:"PEM file of authorities. Each client must show a certificate that one of them signed."`
}

// Check refuses options that cannot work, with the port that goes with them.
func (o *Options) Check(port int) error {
	switch {
	case o.Host == "":
		return app.Invalidf("host", "--host is empty; 0.0.0.0 listens on every address")
	case port > math.MaxUint16:
		return app.Invalidf("port", "--port must be at most %d", math.MaxUint16)
	case o.MaxConnections == 0:
		return app.Invalidf("max-connections", "--max-connections must be at least 1")
	case o.TLSClientCA != "" && o.TLSCert == "":
		return app.Invalidf("tls-client-ca", "--tls-client-ca needs --tls-cert and --tls-key")
	}
	return tlsconfig.CheckPair(o.TLSCert, o.TLSKey)
}

// tls returns nil if TLS is off.
func (o *Options) tls() (*tls.Config, error) {
	if o.TLSCert == "" {
		return nil, nil
	}
	return tlsconfig.Server(o.TLSCert, o.TLSKey, o.TLSClientCA)
}

// CheckSize refuses an option that gives a size of nothing, or of more than most.
func CheckSize(option string, size, most app.Size) error {
	if size < 1 || size > most {
		return app.Invalidf(option, "--%s must be between 1 byte and %s", option, most)
	}
	return nil
}

// Package tlsconfig turns the TLS options of apps into settings for servers and clients.
package tlsconfig

import (
	"crypto/tls"
	"crypto/x509"
	"os"

	"github.com/weir/weir/app"
)

// Client holds the options of an app that connects to a server. Its own options embed them.
type Client struct {
	TLSCA   string `opt:"tls-ca,local" doc:"PEM file of the authorities to trust, in place of the system's."`
	TLSCert string `opt:"tls-cert,local" doc:"PEM file with a client certificate, for a server that asks for one."`
	TLSKey  string `opt:"tls-key,local" doc:"PEM file with the client certificate's private key."`
}

// Check does no I/O.
func (c *Client) Check() error { return CheckPair(c.TLSCert, c.TLSKey) }

// Load reads the files.
func (c *Client) Load() (config *tls.Config, err error) {
	if config, err = withCertificate(c.TLSCert, c.TLSKey); err == nil && c.TLSCA != "" {
		config.RootCAs, err = authorities("tls-ca", c.TLSCA)
	}
	return config, err
}

// Server reads a server's files. With a clientCA, clients must show a certificate.
func Server(cert, key, clientCA string) (config *tls.Config, err error) {
	if config, err = withCertificate(cert, key); err == nil && clientCA != "" {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs, err = authorities("tls-client-ca", clientCA)
	}
	return config, err
}

// CheckPair refuses a certificate without a key, and the reverse.
func CheckPair(cert, key string) error {
	if cert != "" && key == "" {
		return app.Invalidf("tls-cert", "--tls-cert needs --tls-key")
	} else if cert == "" && key != "" {
		return app.Invalidf("tls-key", "--tls-key needs --tls-cert")
	}
	return nil
}

func withCertificate(cert, key string) (*tls.Config, error) {
	if cert == "" {
		return &tls.Config{}, nil
	}
	pair, err := tls.LoadX509KeyPair(cert, key)
	if err != nil {
		return nil, app.Invalidf("tls-cert", "load --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}}, nil
}

func authorities(option, path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, app.Invalidf(option, "load --%s: %w", option, err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, app.Invalidf(option, "load --%s: %s holds no PEM certificate", option, path)
	}
	return pool, nil
}

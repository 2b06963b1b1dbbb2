// Package ftp is the file system of an FTP server, in passive mode, with or without explicit TLS.
package ftp

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/jlaffaye/ftp"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/session"
)

// Options say where an FTP server is and how to log in.
type Options struct {
	Host     string     `opt:"host" also:"factory.host" default:"localhost" doc:"Server's name or address."`
	Port     int        `opt:"port" also:"factory.port" default:"21" doc:"Server's port."`
	Username string     `opt:"username" also:"factory.username" default:"anonymous" doc:"User to log in as."`
	Password app.Secret `opt:"password" also:"factory.password" doc:"User's password."`
	TLS      bool       `opt:"tls" doc:"Encrypt the login and the data with explicit TLS, and check the server's certificate."`
	CA       string     `opt:"tls-ca,local" doc:"PEM file of the certificates to trust instead of the system's. Turns TLS on."`
	vfs.Remote
}

// Connect implements [vfs.Connector].
func (o Options) Connect() (vfs.FS, error) {
	address, err := session.Address(o.Host, o.Port)
	if err != nil {
		return nil, err
	}
	var secure *tls.Config
	if o.TLS || o.CA != "" {
		secure = &tls.Config{}
		secure.ServerName, _, _ = net.SplitHostPort(address)
	}
	if o.CA != "" {
		pem, err := os.ReadFile(o.CA)
		if err != nil {
			return nil, app.Invalidf("tls-ca", "%w", err)
		}
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(pem) {
			return nil, app.Invalidf("tls-ca", "%s holds no certificate in PEM form", o.CA)
		}
	}
	return session.New(session.Server{
		URL: "ftp://" + o.Username + "@" + address, Patience: o.Patience(),
		Login: func(dial session.Dial) (session.Session, error) { return o.login(dial, address, secure.Clone()) },
	}), nil
}

func (o Options) login(dial session.Dial, address string, secure *tls.Config) (session.Session, error) {
	var c *ftp.ServerConn
	options := []ftp.DialOption{ftp.DialWithDialFunc(func(_, address string) (net.Conn, error) {
		conn, err := dial(address)
		if carriesData := c != nil; err == nil && carriesData && secure != nil {
			conn = &dataConn{Conn: tls.Client(conn, secure)}
		}
		return conn, err
	})}
	if secure != nil {
		// Servers demand that a data connection resumes the TLS session of its own login.
		secure.ClientSessionCache = tls.NewLRUClientSessionCache(1)
		options = append(options, ftp.DialWithExplicitTLS(secure))
	}
	c, err := ftp.Dial(address, options...)
	if err != nil {
		return nil, err
	}
	if err := c.Login(o.Username, string(o.Password)); err != nil {
		return nil, fmt.Errorf("log in: %w", err)
	}
	home, err := c.CurrentDir()
	return &client{server: c, home: home, listed: map[string]map[string]stamp{}}, err
}

// A dataConn is an encrypted transfer.
type dataConn struct {
	*tls.Conn
	download bool
}

func (c *dataConn) Read(p []byte) (int, error) {
	c.download = true
	return c.Conn.Read(p)
}

// Close lets the server close an upload first. Closing with its session tickets unread would reset
// the connection, and the end of the upload could be lost.
func (c *dataConn) Close() error {
	if !c.download && c.CloseWrite() == nil {
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	return c.NetConn().Close()
}

// Package intaketest drives a listening source in tests.
package intaketest

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/intake"
	"github.com/weir/weir/internal/tlsconfig"
)

// Patience is how long a test waits for what must happen.
const Patience = time.Minute

// A Listener is an opened source on a free port of the loopback address.
type Listener struct {
	*intake.Source
	Env     *app.Env
	Address string
	t       testing.TB
}

// Listen opens a source with options written as name=value. The test's end closes it.
func Listen(t testing.TB, d *app.Declaration, options ...string) *Listener {
	t.Helper()
	return ListenIn(t, Env(t), d, options...)
}

// Env returns the surroundings of a run that waits for input.
func Env(t testing.TB) *app.Env {
	env := apptest.Env(t)
	env.Once = false
	return env
}

// ListenIn is [Listen] in given surroundings.
func ListenIn(t testing.TB, env *app.Env, d *app.Declaration, options ...string) *Listener {
	t.Helper()
	source := apptest.Open[*intake.Source](t, d, env, append([]string{"port=0"}, options...)...)
	return &Listener{Source: source, Env: env, Address: source.Addr().String(), t: t}
}

// Next returns a batch that is not yet committed.
func (l *Listener) Next() *app.Batch {
	l.t.Helper()
	ctx, cancel := context.WithTimeout(l.t.Context(), Patience)
	defer cancel()
	b, err := apptest.Read(ctx, l.Source)
	if err != nil {
		l.t.Fatalf("read: %v", err)
	}
	return b
}

// Take reads and commits until it has at least n records and rejections.
func (l *Listener) Take(n int) *app.Batch {
	l.t.Helper()
	all := new(app.Batch)
	for len(all.Records)+len(all.Rejected) < n {
		b := l.Next()
		all.Records, all.Rejected = append(all.Records, b.Records...), append(all.Rejected, b.Rejected...)
		b.Committed(nil)
	}
	return all
}

// Collect reads and commits in the background. Its result stops the source and returns all that it gave.
func (l *Listener) Collect() (stop func() *app.Batch) {
	ctx, cancel := context.WithCancel(l.t.Context())
	result := make(chan *app.Batch, 1)
	go func() {
		all, err := apptest.ReadAll(ctx, l.Env, l.Source)
		if !errors.Is(err, context.Canceled) {
			l.t.Errorf("the source ended with %v", err)
		}
		result <- all
	}()
	stop = sync.OnceValue(func() *app.Batch {
		cancel()
		return <-result
	})
	l.t.Cleanup(func() { stop() })
	return stop
}

// Dial connects over "tcp" or "udp", and sends text.
func (l *Listener) Dial(network, text string) net.Conn {
	l.t.Helper()
	conn, err := net.Dial(network, l.Address)
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(Patience))
	if text != "" {
		Send(l.t, conn, text)
	}
	return conn
}

// Send writes text.
func Send(t testing.TB, conn net.Conn, text string) {
	t.Helper()
	if _, err := io.WriteString(conn, text); err != nil {
		t.Fatal(err)
	}
}

// A Certificate is self-signed for 127.0.0.1, and serves a server, a client and as their authority.
type Certificate struct {
	CertFile, KeyFile string
	// Client trusts the certificate and shows it.
	Client *tls.Config
}

// NewCertificate writes a certificate and its key to temporary files.
func NewCertificate(t testing.TB) Certificate {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		Subject:     pkix.Name{CommonName: "test"}, IsCA: true, BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)
	dir := t.TempDir()
	c := Certificate{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	check(os.WriteFile(c.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	check(os.WriteFile(c.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	c.Client, err = (&tlsconfig.Client{TLSCA: c.CertFile, TLSCert: c.CertFile, TLSKey: c.KeyFile}).Load()
	check(err)
	return c
}

// Options are those that make an app show the certificate.
func (c Certificate) Options(more ...string) []string {
	return append(more, "tls-cert="+c.CertFile, "tls-key="+c.KeyFile)
}

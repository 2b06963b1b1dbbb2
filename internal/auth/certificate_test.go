package auth

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestACertificateIsKeptWhileItWillDo(t *testing.T) {
	dir := t.TempDir()
	cert, key := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	synctest.Test(t, func(t *testing.T) {
		step := func(when string, config Config, wantNew bool, name string) {
			if made, err := config.SelfSign(cert, key); err != nil || made != wantNew {
				t.Fatalf("%s: made %v, %v", when, made, err)
			}
			pair, err := tls.LoadX509KeyPair(cert, key)
			if err != nil {
				t.Fatal(err)
			}
			trusted := x509.NewCertPool()
			trusted.AddCert(pair.Leaf)
			if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: trusted, DNSName: name}); err != nil || pair.Leaf.IsCA {
				t.Errorf("%s: %v; authority: %v", when, err, pair.Leaf.IsCA)
			}
		}
		step("at first", Config{}, true, "localhost")
		step("on every address", Config{Host: "0.0.0.0"}, false, "::1")
		step("with a new name", Config{AllowHosts: []string{"weir.example"}}, true, "weir.example")
		step("with a new address", Config{Host: "192.0.2.77"}, true, "192.0.2.77")
		time.Sleep(certificateLife - renewalMargin/2)
		step("near its end", Config{}, true, "127.0.0.1")
		if err := os.Remove(key); err != nil {
			t.Fatal(err)
		}
		step("without its key", Config{}, true, "localhost")
	})
}

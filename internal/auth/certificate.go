package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"slices"
	"time"

	"github.com/weir/weir/internal/privatefile"
)

const (
	certificateLife = 820 * 24 * time.Hour // macOS refuses more than 825 days
	renewalMargin   = 90 * 24 * time.Hour
)

// SelfSign makes a certificate for loopback, this machine and the configured names. It keeps one that will still do,
// since clients have been given copies of it.
func (c Config) SelfSign(certFile, keyFile string) (made bool, err error) {
	names := append([]string{"localhost", "127.0.0.1", "::1"}, c.AllowHosts...)
	everywhere := net.ParseIP(c.Host).IsUnspecified()
	if c.Host != "" && !everywhere {
		names = append(names, c.Host)
	}
	if pair, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil && time.Until(pair.Leaf.NotAfter) > renewalMargin &&
		!slices.ContainsFunc(names, func(name string) bool { return pair.Leaf.VerifyHostname(name) != nil }) {
		return false, nil
	}

	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "weir server"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(certificateLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true, // and no authority: trusting it trusts this server alone
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names, machineNames()...)))) {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return false, err
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return false, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return false, err
	}
	if err := privatefile.WriteBytes(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})); err != nil {
		return false, err
	}
	return true, privatefile.WriteBytes(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}))
}

// machineNames returns what the system tells of its name and addresses. They may change, so none is insisted on.
func machineNames() (names []string) {
	if name, err := os.Hostname(); err == nil && isHost(name) {
		names = append(names, name)
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			names = append(names, network.IP.String())
		}
	}
	return names
}

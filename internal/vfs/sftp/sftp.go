// Package sftp is the file system of an SSH server.
package sftp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pkg/sftp"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/session"
)

// Options say where an SFTP server is, and how each side proves who it is.
type Options struct {
	Host             string     `opt:"host" also:"factory.host" default:"localhost" doc:"Server's name or address."`
	Port             int        `opt:"port" also:"factory.port" default:"22" doc:"Server's port."`
	Username         string     `opt:"username,required" also:"factory.username" doc:"User to log in as."`
	Password         app.Secret `opt:"password" also:"factory.password" doc:"User's password."`
	PrivateKey       app.Secret `opt:"private-key,local" also:"factory.private-key" doc:"User's private key: the path of its file, or its text."`
	PassPhrase       app.Secret `opt:"pass-phrase" also:"factory.pass-phrase" doc:"Pass phrase of the private key."`
	KnownHosts       string     `opt:"known-hosts,local" also:"factory.known-hosts" doc:"File that lists the server's key. By default ~/.ssh/known_hosts."`
	AllowUnknownKeys bool       `opt:"allow-unknown-keys" also:"factory.allow-unknown-keys" doc:"Trust a server that is not listed, and so whoever poses as it. A changed key is still refused."`
	vfs.Remote
}

// Connect implements [vfs.Connector].
func (o Options) Connect() (vfs.FS, error) {
	address, err := session.Address(o.Host, o.Port)
	if err != nil {
		return nil, err
	}
	proofs, err := o.proofs()
	if err != nil {
		return nil, err
	}
	if _, err := o.knownHosts(); err != nil {
		return nil, app.Invalidf("known-hosts", "%w", err)
	}
	return session.New(session.Server{
		URL: "sftp://" + o.Username + "@" + address, Patience: o.Patience(),
		Login: func(dial session.Dial) (session.Session, error) { return o.login(dial, address, proofs) },
	}), nil
}

func (o Options) login(dial session.Dial, address string, proofs []ssh.AuthMethod) (session.Session, error) {
	known, err := o.knownHosts() // read anew, so that adding a key needs no restart
	if err != nil {
		return nil, err
	}
	conn, err := dial(address)
	if err != nil {
		return nil, err
	}
	var trusted atomic.Bool
	secured, channels, requests, err := ssh.NewClientConn(conn, address, &ssh.ClientConfig{
		User: o.Username, Auth: proofs, HostKeyAlgorithms: known.HostKeyAlgorithms(address),
		HostKeyCallback: func(host string, remote net.Addr, key ssh.PublicKey) error {
			err := o.judge(host, key, known.HostKeyCallback()(host, remote, key))
			trusted.Store(err == nil)
			return err
		},
	})
	if err != nil && trusted.Load() {
		return nil, fmt.Errorf("log in: the user, password or key was not accepted (%w)", err)
	} else if err != nil {
		return nil, err
	}
	c, err := sftp.NewClient(ssh.NewClient(secured, channels, requests))
	return client{c}, err
}

func (o Options) proofs() (proofs []ssh.AuthMethod, err error) {
	if o.PrivateKey != "" {
		key, err := o.privateKey()
		if err != nil {
			return nil, app.Invalidf("private-key", "cannot use the private key: %w", err)
		}
		proofs = append(proofs, ssh.PublicKeys(key))
	}
	if password := string(o.Password); password != "" {
		answer := func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{password}, len(questions)), nil
		}
		proofs = append(proofs, ssh.Password(password), ssh.KeyboardInteractive(answer))
	}
	if proofs == nil {
		return nil, app.Invalidf("", "give --password or --private-key")
	}
	return proofs, nil
}

func (o Options) privateKey() (ssh.Signer, error) {
	text := []byte(o.PrivateKey)
	if !strings.Contains(string(text), "-----BEGIN") {
		var err error
		if text, err = os.ReadFile(strings.TrimPrefix(string(o.PrivateKey), "file:")); err != nil {
			return nil, errors.Unwrap(err) // without the path, which may be a damaged key
		}
	}
	key, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); !locked {
		return key, err
	}
	if o.PassPhrase == "" {
		return nil, errors.New("it needs --pass-phrase")
	}
	return ssh.ParsePrivateKeyWithPassphrase(text, []byte(o.PassPhrase))
}

func (o Options) knownHosts() (*knownhosts.HostKeyDB, error) {
	if o.KnownHosts != "" {
		return knownhosts.NewDB(o.KnownHosts)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return knownhosts.NewDB()
	}
	known, err := knownhosts.NewDB(filepath.Join(home, ".ssh", "known_hosts"))
	if errors.Is(err, fs.ErrNotExist) {
		return knownhosts.NewDB()
	}
	return known, err
}

// judge turns the finding of the known hosts about a server's key into a decision.
func (o Options) judge(host string, key ssh.PublicKey, finding error) error {
	file := cmp.Or(o.KnownHosts, "~/.ssh/known_hosts")
	switch {
	case knownhosts.IsHostKeyChanged(finding):
		return fmt.Errorf("the server's key %s differs from the one in %s", ssh.FingerprintSHA256(key), file)
	case !knownhosts.IsHostUnknown(finding):
		return finding
	case o.AllowUnknownKeys:
		return nil
	}
	return fmt.Errorf("the server's key %s is unknown; if it is right, add this line to %s: %s",
		ssh.FingerprintSHA256(key), file, knownhosts.Line([]string{host}, key))
}

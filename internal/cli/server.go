package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/privatefile"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/tlsconfig"
)

// serverOptions are the flags of `weir server` and `weir server start`.
type serverOptions struct {
	auth.Config
	port            int
	tlsCert, tlsKey string
	detached        bool
}

func (c *cli) serverCommands() []*cobra.Command {
	command := &cobra.Command{
		Use:   "server",
		Short: "Run the server, which keeps streams running and offers the REST API",
		Long: `Run the server in the foreground. It keeps deployed streams running, and offers the REST API.

On loopback it needs no login until a user or token is added. Any other --host needs users, tokens or OIDC, and TLS.
Ctrl-C or SIGTERM stops it in good order; deployed streams go on when it is started again.`,
		Example: `  weir server
  weir server start
  weir server user add ann --role view,create,deploy,modify && weir server --host 0.0.0.0 --tls`,
		Args: cobra.NoArgs,
	}
	options := serverFlags(command)
	command.Flags().BoolVar(&options.detached, "detached", false, "started by weir server start")
	cobra.CheckErr(command.Flags().MarkHidden("detached"))
	command.RunE = c.atHome(func(command *cobra.Command, home serverHome, _ []string) error {
		if c.session != nil {
			return usagef("the server needs a process of its own; use `server start`")
		}
		return c.serve(command.Context(), home, options)
	})
	command.AddCommand(c.serverStartCommand(), c.serverStopCommand(), c.serverStatusCommand(), c.serverLogCommand(),
		c.userCommand(), c.tokenCommand())
	return []*cobra.Command{command, c.backupCommand(), c.restoreCommand()}
}

func serverFlags(command *cobra.Command) *serverOptions {
	o, flags := new(serverOptions), command.Flags()
	flags.IntVar(&o.port, "port", 9393, "port to listen on; 0 picks a free one")
	flags.StringVar(&o.Host, "host", "localhost", "`address` to listen on; 0.0.0.0 is every one")
	flags.StringSliceVar(&o.AllowHosts, "allow-host", nil, "further `names` that clients call the server by, such as a proxy's")
	flags.BoolVar(&o.TLS, "tls", false, "serve HTTPS with a self-signed certificate, kept in the data directory")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&o.tlsKey, "tls-key", "", "PEM `file` with the certificate's private key")
	flags.BoolVar(&o.PlainHTTP, "plain-http", false, "take credentials unencrypted beyond loopback, as behind a proxy that ends TLS")
	flags.StringVar(&o.OIDC.Issuer, "oidc-issuer", "", "accept bearer tokens of the OpenID Connect provider at this `URL`")
	flags.StringVar(&o.OIDC.Audience, "oidc-audience", "", "`audience` that those tokens must name")
	flags.StringVar(&o.OIDC.RolesClaim, "oidc-roles-claim", "", "take roles from this `claim`, such as realm_access.roles, instead of the scopes")
	command.PreRunE = func(*cobra.Command, []string) error { return o.check() }
	return o
}

func (o *serverOptions) check() error {
	if err := tlsconfig.CheckPair(o.tlsCert, o.tlsKey); err != nil {
		return exit{exitUsage, err}
	} else if o.TLS = o.TLS || o.tlsCert != ""; o.TLS && o.PlainHTTP {
		return usagef("--plain-http contradicts --tls and --tls-cert")
	} else if o.port < 0 || o.port > 65535 {
		return usagef("--port %d is not between 0 and 65535", o.port)
	}
	return nil
}

func (c *cli) serve(ctx context.Context, home serverHome, o *serverOptions) (err error) {
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stopListening()
	// A second signal ends the process at once, and a log that nobody reads does not end it at all.
	context.AfterFunc(ctx, stopListening)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	claim, err := home.claim()
	if err != nil {
		return err
	}
	if err := os.Remove(home.addressFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	var output io.Writer = os.Stderr
	file := &serverLog{path: home.logFile(), limit: serverLogLimit}
	if o.detached {
		output = file
	}
	log := slog.New(slog.NewTextHandler(output, nil))
	o.Log, o.Accounts = log, home.accounts()
	guard, err := auth.New(o.Config)
	if err != nil {
		return exit{exitUsage, err}
	}
	secure, err := o.loadTLS(home)
	if err != nil {
		return err
	}
	// The port comes first, so that a busy one starts no stream.
	front, err := listen(o.Host, o.port, secure)
	if err != nil {
		return err
	}
	defer front.close()
	server, err := control.Open(control.Config{DataDir: string(home), Catalogue: c.catalogue, Log: log, Version: version()})
	if errors.Is(err, store.ErrBusy) {
		return fmt.Errorf("another weir is using the server's store in %s", home)
	} else if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, server.Close()); err == nil {
			log.Info("stopped")
		}
	}()

	failed := front.serve(api.New(server, guard), log)
	defer front.stop()
	if err := privatefile.WriteBytes(home.addressFile(), []byte(front.url+"\n")); err != nil {
		return err
	}
	defer os.Remove(home.addressFile())
	log.Info("listening", "url", front.url, "login", guard.Enabled(), "data", string(home), "pid", os.Getpid(), "version", version())
	if err := claim.reach(serverRunning); err != nil {
		return err
	}
	if o.detached {
		// That closes the pipe on which `weir server start` waits.
		if err := file.takeOverStderr(); err != nil {
			return err
		}
	}
	select {
	case err = <-failed:
	case <-ctx.Done():
		log.Info("stopping")
	}
	return errors.Join(err, claim.reach(serverStopping))
}

// loadTLS returns nil for plain HTTP.
func (o *serverOptions) loadTLS(home serverHome) (*tls.Config, error) {
	if !o.TLS {
		return nil, nil
	}
	cert, key := o.tlsCert, o.tlsKey
	if cert == "" {
		cert, key = home.certificateFile(), home.keyFile()
		if made, err := o.SelfSign(cert, key); err != nil {
			return nil, fmt.Errorf("make a certificate: %w", err)
		} else if made {
			o.Log.Info("made a self-signed certificate; clients need a copy to trust", "file", cert)
		}
	}
	return tlsconfig.Server(cert, key, "")
}

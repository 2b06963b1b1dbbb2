package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/cli/shell"
	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/view"
)

const defaultServer = "http://localhost:9393"

var errNoServer = errors.New("no server is running")

// A connection is the flags that say where the server is, and how to sign in.
type connection struct {
	client.Config
	tokenCommand                           string
	proxyURI, proxyUsername, proxyPassword string
	// asked says that the password was typed at a prompt.
	asked bool
}

// remote gives commands, and those that they hold, the flags of a connection.
func (c *cli) remote(commands ...*cobra.Command) []*cobra.Command {
	for _, command := range commands {
		flags := command.PersistentFlags()
		flags.StringVar(&c.connection.URL, "server", "",
			"the server's `URL` (default $WEIR_SERVER, else the data directory's, else "+defaultServer+")")
		flags.StringVar(&c.connection.Username, "username", "", "sign in with this `name` (default $WEIR_USERNAME; or set $WEIR_TOKEN)")
		flags.StringVar(&c.connection.Password, "password", "", "the password (default $WEIR_PASSWORD, else asked for)")
		flags.StringVar(&c.connection.CAFile, "ca-file", "", "also trust the certificates in this PEM `file` (default $WEIR_CA_FILE)")
		flags.BoolVar(&c.connection.SkipVerify, "skip-ssl-validation", false, "accept any certificate, also an impostor's")
	}
	return commands
}

// shellFlags adds the rarer flags of a connection.
func (to *connection) shellFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&to.tokenCommand, "credentials-provider-command", "", "run this `command` for a bearer token, before each command")
	flags.StringVar(&to.proxyURI, "proxy-uri", "", "go through the proxy at this `URL` (default $HTTPS_PROXY or $HTTP_PROXY)")
	flags.StringVar(&to.proxyUsername, "proxy-username", "", "sign in to the proxy with this `name`")
	flags.StringVar(&to.proxyPassword, "proxy-password", "", "the proxy's password")
}

// inUse returns the command's own connection if that names a server. Within a shell it is otherwise the shell's, as
// amended by the command's flags.
func (c *cli) inUse() *connection {
	if c.session == nil || c.connection.URL != "" {
		return &c.connection
	}
	own, shared := c.connection, &c.session.connection
	if own.Username+own.Password+own.CAFile == "" && !own.SkipVerify {
		return shared
	}
	amended := *shared
	amended.CAFile, amended.SkipVerify = cmp.Or(own.CAFile, shared.CAFile), own.SkipVerify || shared.SkipVerify
	if own.Username+own.Password != "" {
		amended.Username, amended.Password, amended.tokenCommand = cmp.Or(own.Username, shared.Username), own.Password, ""
	}
	return &amended
}

// serverNamed reports whether the user has said where the server is.
func (c *cli) serverNamed() bool { return cmp.Or(c.inUse().URL, os.Getenv("WEIR_SERVER")) != "" }

// asksServer reports whether to ask the server about a run, or about all if it is empty, instead of reading the
// data directory. The server knows only of its own.
func (c *cli) asksServer(run string) bool {
	return !c.dataDirGiven && (c.session != nil || c.serverNamed()) && (run == "" || run == view.ServerRun)
}

// client returns a client of the chosen server. It asks for a password if that turns out to be needed.
func (c *cli) client() (*client.Client, error) {
	to := c.inUse()
	config := to.Config
	local, certificate := c.localServer()
	if local == "" && c.dataDir != "" && !c.serverNamed() { // whatever has the default port is not the one that was meant
		return nil, fmt.Errorf("%w on %s; `weir server start%s` starts one", errNoServer, c.dataDir, c.dataDirFlag())
	}
	config.URL = cmp.Or(config.URL, os.Getenv("WEIR_SERVER"), local, defaultServer)
	if config.CAFile = cmp.Or(config.CAFile, os.Getenv("WEIR_CA_FILE")); config.URL == local {
		config.CAFile = cmp.Or(config.CAFile, certificate)
	}
	if config.Username == "" {
		config.Token = os.Getenv("WEIR_TOKEN")
	}
	if to.tokenCommand != "" {
		output, err := exec.Command("sh", "-c", to.tokenCommand).Output()
		if err != nil {
			return nil, fmt.Errorf("run the credentials provider command: %w", err)
		}
		config.Token = strings.TrimPrefix(strings.TrimSpace(string(output)), "Bearer ")
	}
	if config.Token == "" {
		config.Username, config.Password = cmp.Or(config.Username, os.Getenv("WEIR_USERNAME")), cmp.Or(config.Password, os.Getenv("WEIR_PASSWORD"))
	}
	if to.proxyURI != "" {
		var err error
		if config.Proxy, err = url.Parse(to.proxyURI); err != nil || config.Proxy.Host == "" {
			return nil, usagef("--proxy-uri: want a URL such as http://proxy:3128")
		}
		if to.proxyUsername != "" {
			config.Proxy.User = url.UserPassword(to.proxyUsername, to.proxyPassword)
		}
	}
	if isTerminal(os.Stdin) && !c.completing {
		config.Ask = to.ask
	}
	server, err := client.New(config)
	if err != nil {
		return nil, exit{exitUsage, err}
	}
	return server, nil
}

// ask keeps the answers, for the rest of a shell's commands.
func (to *connection) ask(username string) (_, password string, err error) {
	if username == "" {
		if username, err = shell.Ask("Username: ", false); username == "" {
			return "", "", err
		}
	}
	password, err = shell.Ask("Password: ", true)
	to.Username, to.Password, to.asked = username, password, true
	return username, password, err
}

// localServer returns the address of the data directory's server if that is running, and its self-signed certificate.
func (c *cli) localServer() (address, certificateFile string) {
	dataDir, err := c.dataDirectory()
	if err != nil {
		return "", ""
	}
	home := serverHome(dataDir)
	state, _ := home.state() // a server that cannot be seen is not found
	if _, err := os.Stat(home.certificateFile()); err != nil {
		return state.URL, ""
	}
	return state.URL, home.certificateFile()
}

// serverFailure gives the failure of a request its exit status, and says what to do about it.
func (c *cli) serverFailure(err error) error {
	if silent, ok := errors.AsType[*client.Unreachable](err); ok && errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("%w at %s; `weir server start` starts one, and --server or WEIR_SERVER names another", errNoServer, silent.Host)
	}
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok {
		return err
	}
	switch refusal.Status {
	case http.StatusUnauthorized:
		if to := c.inUse(); to.asked {
			to.Username, to.Password = "", "" // so the next command asks again
		}
		return fmt.Errorf("%w\nSign in with WEIR_TOKEN, or with --username and WEIR_PASSWORD", err)
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return exit{exitUsage, err}
	}
	return err
}

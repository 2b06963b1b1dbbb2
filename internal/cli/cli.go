// Package cli is the weir command line.
package cli

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/manifest"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/suggest"
)

// The exit statuses besides 0.
const (
	exitFailed = 1
	exitUsage  = 2
	exitDead   = 3
)

// An exit ends the program with a status. Its cause is nil if all has been said.
type exit struct {
	status int
	cause  error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }

func usagef(format string, args ...any) error { return exit{exitUsage, fmt.Errorf(format, args...)} }

// cli is the state of one command.
type cli struct {
	catalogue    plan.Catalogue
	dataDir      string
	dataDirGiven bool // on this command's own line
	connection   connection
	session      *session // nil outside the shell
	completing   bool     // so nothing may be asked
}

// Main runs the command that the program's arguments name, and returns its exit status.
func Main(catalogue plan.Catalogue) int {
	return report((&cli{catalogue: catalogue}).execute(context.Background(), os.Args[1:]))
}

// root builds the tree of commands.
func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "weir",
		Short: "Run data pipelines, written source | processor | sink",
		Long: `weir runs data pipelines, written source | processor | sink.

Exit status: 0 done; 1 failed; 2 wrong usage or definition; 3 finished, but some records became dead letters.`,
		Example:       `  weir run "file --path=access.jsonl | filter --expression='payload.status >= 500' | stdout"`,
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVar(&c.dataDir, "data-dir", c.dataDir,
		"`directory` for positions, backlogs and dead letters (default $WEIR_DATA_DIR, else ~/.local/state/weir)")
	root.AddCommand(evalCommand(), httpCommand(), c.purgeCommand(), schemaCommand())
	root.AddCommand(c.remote(c.explainCommand(), c.appCommand(), c.streamCommand(), c.runtimeCommand(), c.dataflowCommand(),
		c.statusCommand(), c.deadCommand())...)
	root.AddCommand(c.runCommand())
	root.AddCommand(c.remote(c.shellCommand())...)
	for _, command := range c.serverCommands() {
		if root.AddCommand(command); command.Name() == "backup" {
			c.remote(command)
		}
	}
	if c.session != nil {
		c.session.adapt(root)
	}
	root.SetGlobalNormalizationFunc(flagName)
	return root
}

// execute runs one command.
func (c *cli) execute(ctx context.Context, args []string) error {
	root, begun := c.root(), false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := checkFlags(command)
		begun, c.dataDirGiven = err == nil, command.Flags().Changed("data-dir")
		return err
	}
	root.SetArgs(joinSwitches(root, args))
	command, err := root.ExecuteContextC(ctx)
	_, hasStatus := errors.AsType[exit](err)
	switch {
	case err == nil || hasStatus:
		return err
	case !begun:
		return usagef("%w\nSee `%s --help`", err, command.CommandPath())
	}
	return c.serverFailure(err)
}

// asExit gives a failure its status.
func asExit(err error) exit {
	if e, ok := errors.AsType[exit](err); ok {
		return e
	} else if _, ok := errors.AsType[plan.Invalid](err); ok {
		return exit{exitUsage, err}
	}
	return exit{exitFailed, err}
}

// report prints a failure, if there is one, and returns the exit status.
func report(err error) int {
	if _, isRequest := errors.AsType[*client.Unreachable](err); err == nil || errors.Is(err, syscall.EPIPE) && !isRequest {
		return 0
	}
	failure := asExit(err)
	if failure.cause != nil {
		fmt.Fprintln(os.Stderr, "weir:", printable(failure.cause.Error()))
	}
	return failure.status
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// group returns a command that only holds others.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Example: example, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	// A slip in a command's name is the news, and not that the group lacks the command's flags.
	command.FParseErrWhitelist.UnknownFlags = true
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		var names []string
		for _, held := range commands {
			names = append(names, held.Name())
		}
		return fmt.Errorf("%s has no command %q%s", use, args[0], suggest.Hint(args[0], names))
	}
	command.AddCommand(commands...)
	return command
}

func (c *cli) dataDirectory() (string, error) {
	for _, dir := range []string{c.dataDir, os.Getenv("WEIR_DATA_DIR")} {
		if dir != "" {
			return filepath.Abs(dir)
		}
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "weir"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", usagef("%w, so give --data-dir or WEIR_DATA_DIR", err)
	}
	return filepath.Join(home, ".local", "state", "weir"), nil
}

func jsonFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print JSON")
}

var jsonOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

func printJSON(w io.Writer, value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsonOptions), value)
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of weir.yaml, for editors", Example: "  weir schema > weir.schema.json",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := command.OutOrStdout().Write(manifest.Schema)
			return err
		},
	}
}

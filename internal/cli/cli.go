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

// cli is what all commands share.
type cli struct {
	catalogue plan.Catalogue
	dataDir   string
	server    client.Config
}

// Main runs the command that the program's arguments name, and returns its exit status.
func Main(catalogue plan.Catalogue) int {
	c := &cli{catalogue: catalogue}
	// Whatever fails before a command's own code starts is a mistake on the command line.
	status := exitUsage
	root := &cobra.Command{
		Use:   "weir",
		Short: "Run data pipelines, written source | processor | sink",
		Long: `weir runs data pipelines, written source | processor | sink.

Exit status: 0 done; 1 failed; 2 wrong usage or definition; 3 finished, but some records became dead letters.`,
		Example:       `  weir run "file --path=access.jsonl | filter --expression='payload.status >= 500' | stdout"`,
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { status = exitFailed },
	}
	root.PersistentFlags().StringVar(&c.dataDir, "data-dir", "",
		"`directory` for positions, backlogs and dead letters (default $WEIR_DATA_DIR, else ~/.local/state/weir)")
	root.AddCommand(c.runCommand(), c.explainCommand(), evalCommand(), c.appCommand(), c.statusCommand(),
		c.deadCommand(), c.purgeCommand(), schemaCommand())
	root.AddCommand(c.serverCommands()...)

	command, err := root.ExecuteContextC(context.Background())
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if e, ok := errors.AsType[exit](err); ok {
		status, err = e.status, e.cause
	} else if _, ok := errors.AsType[plan.Invalid](err); ok {
		status = exitUsage
	} else if status == exitUsage {
		err = fmt.Errorf("%w\nSee `%s --help`", err, command.CommandPath())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "weir:", printable(err.Error()))
	}
	return status
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// group returns a command that only holds others.
func group(use, short, example string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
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

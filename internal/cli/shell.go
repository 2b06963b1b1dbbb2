package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/cli/shell"
	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/plan"
)

const (
	prompt         = "dataflow:>"
	maxScriptDepth = 16
)

// A session is what the commands of one shell share.
type session struct {
	catalogue  plan.Catalogue
	dataDir    string
	connection connection
	depth      int // of scripts within scripts
	over       bool
}

func (c *cli) shellCommand() *cobra.Command {
	command := leaf("shell", "Type commands for a server, with history and completion", "weir shell",
		"weir shell --server https://weir.example.com --username ada", "weir shell --command-file streams.txt")
	command.Long = `Type commands for a server, as in Data Flow's shell: with history, and completion at the tab key. If standard input
is no terminal, its lines are the commands, and the first that fails ends the shell with its status.

Data Flow's --dataflow.uri, --dataflow.username, --dataflow.password and --spring.shell.commandFile work too.`
	c.connection.shellFlags(command)
	files := command.Flags().StringSlice("command-file", nil, "run the commands in these `files`, and exit")
	historySize := command.Flags().Uint16("history-size", 3000, "remember this `number` of commands")
	command.RunE = func(command *cobra.Command, _ []string) error {
		s := &session{catalogue: c.catalogue, dataDir: c.dataDir, connection: c.connection}
		switch {
		case command.Flags().Changed("command-file"):
			return s.runFiles(command.Context(), *files...)
		case !isTerminal(os.Stdin):
			return s.runScript(command.Context(), "stdin", os.Stdin)
		}
		return s.converse(command.Context(), int(*historySize))
	}
	return command
}

// adapt makes a tree of commands the shell's.
func (s *session) adapt(root *cobra.Command) {
	root.Long, root.Example = "Type a command, with or without `weir` before it.", `  stream create ticks --definition "time | log" --deploy`
	root.CompletionOptions.DisableDefaultCmd = true
	// These take over the process's signals and standard input.
	for _, command := range root.Commands() {
		if name := command.Name(); slices.Contains([]string{"run", "shell"}, name) {
			command.Hidden = true
			command.RunE = func(*cobra.Command, []string) error {
				return usagef("`weir %s` needs a process of its own, so run it outside the shell", name)
			}
		}
	}
	root.AddCommand(s.commands()...)
}

// commands returns those that exist only within the shell.
func (s *session) commands() []*cobra.Command {
	script := leaf("script FILE", "Run the commands in a file, up to the first that fails", "script streams.txt")
	path := subject(script, "file", "the file's `path`", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
	script.RunE = func(command *cobra.Command, _ []string) error { return s.runFiles(command.Context(), *path) }

	leave := leaf("exit", "Leave the shell, as Ctrl-D does", "exit")
	leave.Aliases = []string{"quit"}
	leave.Run = func(*cobra.Command, []string) { s.over = true }

	erase := leaf("clear", "Clear the screen, as Ctrl-L does", "clear")
	erase.Run = func(*cobra.Command, []string) {
		if isTerminal(os.Stdout) {
			fmt.Print("\x1b[H\x1b[2J")
		}
	}
	about := leaf("version", "Print weir's version", "version")
	about.Run = func(*cobra.Command, []string) { fmt.Println(version()) }
	return []*cobra.Command{script, leave, erase, about}
}

// cli returns the state for one command, so that no flag outlives its line.
func (s *session) cli() *cli { return &cli{catalogue: s.catalogue, dataDir: s.dataDir, session: s} }

// run runs one line. It may start with "weir", as the examples in the help do.
func (s *session) run(ctx context.Context, line string) error {
	args, err := shell.Split(line)
	if err != nil {
		return exit{exitUsage, err}
	}
	return s.cli().execute(ctx, withoutProgram(args))
}

func withoutProgram(args []string) []string {
	if len(args) > 1 && args[0] == "weir" {
		return args[1:]
	}
	return args
}

func (s *session) runFiles(ctx context.Context, paths ...string) error {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > maxScriptDepth {
		return usagef("scripts run each other more than %d deep", maxScriptDepth)
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return exit{exitUsage, err}
		}
		if err = s.runScript(ctx, path, file); file.Close() != nil || err != nil || s.over {
			return err
		}
	}
	return nil
}

func (s *session) runScript(ctx context.Context, name string, file io.Reader) error {
	for command, err := range shell.Commands(file) {
		if err != nil {
			err = exit{exitUsage, err}
		} else if err = ctx.Err(); err == nil {
			err = s.run(ctx, command.Text)
		}
		if failure := asExit(err); err != nil && failure.cause == nil {
			return exit{failure.status, fmt.Errorf("%s:%d: the command failed", name, command.Line)}
		} else if err != nil {
			return exit{failure.status, fmt.Errorf("%s:%d: %w", name, command.Line, failure.cause)}
		} else if s.over {
			break
		}
	}
	return nil
}

// converse runs what is typed, until the user leaves.
func (s *session) converse(ctx context.Context, historySize int) error {
	dataDir, err := s.cli().dataDirectory()
	if err != nil {
		return err
	}
	history, err := shell.OpenHistory(filepath.Join(dataDir, "history"), historySize, s.isSecret)
	if err != nil {
		report(fmt.Errorf("the history will not be kept: %w", err))
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C between two commands must not end the shell either
	interruptible(ctx, s.greet)
	for editor := shell.NewEditor(prompt, history, s.complete); !s.over; {
		switch line, err := editor.ReadLine(); {
		case errors.Is(err, io.EOF):
			fmt.Fprintln(os.Stderr)
			return nil
		case errors.Is(err, shell.ErrCutOff):
			report(err)
		case err != nil:
			return err
		case !shell.IsComment(line):
			interruptible(ctx, func(ctx context.Context) error { return s.run(ctx, line) })
		}
	}
	return nil
}

// interruptible reports the failure of work, unless Ctrl-C ended it.
func interruptible(ctx context.Context, work func(context.Context) error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if err := work(ctx); ctx.Err() != nil {
		fmt.Fprintln(os.Stderr)
	} else {
		report(err)
	}
}

func (s *session) greet(ctx context.Context) error {
	fmt.Fprintln(os.Stderr, "`help` lists the commands, Tab completes them, and Ctrl-D leaves.")
	c := s.cli()
	server, err := c.client()
	if err == nil {
		err = server.Call(ctx, client.Get("/about"), nil)
	}
	if err == nil {
		fmt.Fprintln(os.Stderr, "Connected to", server.URL())
	}
	return c.serverFailure(err)
}

// isSecret reports whether any app has a secret option with this name.
func (s *session) isSecret(name string) bool {
	return slices.ContainsFunc(s.catalogue, func(d *app.Declaration) bool {
		option := d.Option(name)
		return option != nil && option.Type == "secret"
	})
}

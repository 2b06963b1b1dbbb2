package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/cli/shell"
	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/complete"
	"github.com/weir/weir/internal/dsl"
)

// completionTime is how long the tab key waits for the server.
const completionTime = 2 * time.Second

// fromServer completes with what ask finds out. A failure only means that there are no completions.
func (c *cli) fromServer(command *cobra.Command, ask func(call) []string) ([]string, cobra.ShellCompDirective) {
	c.completing = true
	k, err := c.newCall(command)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(context.Background(), completionTime)
	defer cancel()
	k.ctx = ctx
	return ask(k), cobra.ShellCompDirectiveNoFileComp
}

// listed completes with a word for each item of a list on the server.
func (c *cli) listed[T any](command *cobra.Command, route string, word func(T) string) ([]string, cobra.ShellCompDirective) {
	return c.fromServer(command, func(k call) (words []string) {
		items, _ := k.List[T](k.ctx, client.Get(route))
		for _, item := range items {
			words = append(words, word(item))
		}
		return slices.Compact(slices.Sorted(slices.Values(words)))
	})
}

func described(text, explanation string) string {
	return cobra.CompletionWithDesc(text, oneLine(explanation))
}

func (c *cli) completeRun(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	dirs, _ := c.runs("")
	for _, dir := range dirs {
		names = append(names, dir.Name())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (c *cli) completeStream(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.listed(command, definitionsRoute, func(s streamDefinition) string { return described(s.Name, s.Status+": "+s.DSLText) })
}

func (c *cli) completeAppID(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.listed(command, runtimeAppsRoute, func(a appStatus) string { return a.DeploymentID })
}

func (c *cli) completeRegistered(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.listed(command, appsRoute, func(r registration) string { return r.Name })
}

func (c *cli) completeRegisteredID(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.listed(command, appsRoute, func(r registration) string { return r.Type + ":" + r.Name })
}

// completeAppName needs no server, but includes the apps of one that is set.
func (c *cli) completeAppName(command *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if c.session != nil || c.serverNamed() {
		names, _ = c.completeRegistered(command, args, typed)
	}
	return slices.Compact(slices.Sorted(slices.Values(append(names, c.catalogue.Names("")...)))), cobra.ShellCompDirectiveNoFileComp
}

// completeLabel completes with the apps of the stream that the command names.
func (c *cli) completeLabel(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	name := append(args, command.Flag("name").Value.String())[0]
	return c.fromServer(command, func(k call) (labels []string) {
		var definition streamDefinition
		_ = k.Call(k.ctx, client.Get(client.Path(definitionsRoute, name)), &definition)
		if stream, err := dsl.Parse(name, definition.DSLText); err == nil {
			for _, a := range stream.Apps {
				labels = append(labels, a.Label)
			}
		}
		return labels
	})
}

// completeDefinition completes a command's one argument, with the built-in apps.
func (c *cli) completeDefinition(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return proposed(complete.Stream(c.catalogue, strings.TrimLeft(typed, `'"`)))
}

// completeServerDefinition asks the server, which also knows its registered apps.
func (c *cli) completeServerDefinition(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	typed = strings.TrimLeft(typed, `'"`)
	reply := struct{ Proposals []complete.Proposal }{complete.Stream(c.catalogue, typed)}
	c.fromServer(command, func(k call) []string {
		_ = k.Call(k.ctx, with(client.Get("/completions/stream"), "start", typed), &reply)
		return nil
	})
	return proposed(reply.Proposals)
}

func proposed(proposals []complete.Proposal) (completions []string, _ cobra.ShellCompDirective) {
	for _, p := range proposals {
		completions = append(completions, described(p.Text, p.Explanation))
	}
	return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// complete answers the shell's tab key, through the same command as the completion scripts of bash, zsh and fish.
func (s *session) complete(args []string) []shell.Choice {
	args = withoutProgram(args)
	choices, directive := s.completions(args)
	typed := args[len(args)-1]
	switch {
	case len(choices) > 0 || strings.HasPrefix(typed, "-"):
	case directive&cobra.ShellCompDirectiveNoFileComp == 0:
		return fileChoices(typed)
	case typed == "" && len(args) > 1 && !strings.HasPrefix(args[len(args)-2], "-"):
		choices, _ = s.completions(append(args[:len(args)-1], "--"))
	}
	return choices
}

func (s *session) completions(args []string) (choices []shell.Choice, _ cobra.ShellCompDirective) {
	// Cobra reports a mistake in the line straight to os.Stderr, which would garble the editor's screen.
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = nil
	var out strings.Builder
	root := s.cli().root()
	root.SetOut(&out)
	root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args...))
	_ = root.Execute() // leaves no lines if it fails
	lines, last, _ := strings.CutLast(out.String(), ":")
	number, _ := strconv.Atoi(strings.TrimSpace(last))
	directive := cobra.ShellCompDirective(number)
	if directive&cobra.ShellCompDirectiveFilterFileExt != 0 {
		return nil, directive
	}
	for line := range strings.Lines(lines) {
		text, explanation, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		choice := shell.Choice{Text: text, Explanation: strings.ReplaceAll(explanation, "`", "")}
		if directive&cobra.ShellCompDirectiveNoSpace != 0 {
			choice.Kind = shell.Phrase
		}
		if isShorthand := len(text) == 2 && text[0] == '-'; text == printable(text) && !isShorthand {
			choices = append(choices, choice)
		}
	}
	return choices, directive
}

func fileChoices(typed string) (choices []shell.Choice) {
	dir, _ := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		if path := dir + entry.Name(); entry.IsDir() && path == printable(path) {
			choices = append(choices, shell.Choice{Text: path + "/", Kind: shell.Stem})
		} else if path == printable(path) {
			choices = append(choices, shell.Choice{Text: path})
		}
	}
	return choices
}

package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/complete"
)

func (c *cli) completeRun(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	dirs, _ := c.runs("")
	for _, dir := range dirs {
		names = append(names, dir.Name())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeDefinition completes the last word of a definition: an app, one of its options, or a choice.
func (c *cli) completeDefinition(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) > 0 {
		return nil, directive
	}
	var completions []string
	for _, p := range complete.Stream(c.catalogue, strings.TrimLeft(typed, `'"`)) {
		completions = append(completions, p.Text)
	}
	return completions, directive
}

package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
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
	typed = strings.TrimLeft(typed, `'"`)
	appStart, wordStart := strings.LastIndexAny(typed, "|>")+1, strings.LastIndexAny(typed, "|> ")+1
	fits := func(d *app.Declaration) bool { return (d.Type == app.SourceType) == (appStart == 0) }
	before := slices.DeleteFunc(strings.Fields(typed[appStart:wordStart]), func(word string) bool { return strings.HasSuffix(word, ":") })
	var words []string
	for _, d := range c.catalogue {
		if fits(d) && len(before) == 0 {
			words = append(words, d.Name)
		} else if fits(d) && d.Name == before[0] {
			words = append(words, optionWords(d, typed[wordStart:])...)
		}
	}
	var completions []string
	for _, word := range words {
		if strings.HasPrefix(word, typed[wordStart:]) {
			completions = append(completions, typed[:wordStart]+word)
		}
	}
	return completions, directive
}

func optionWords(d *app.Declaration, typed string) (words []string) {
	for _, o := range d.Options {
		option := "--" + o.Name + "="
		if !strings.HasPrefix(typed, option) {
			words = append(words, option)
			continue
		}
		for _, choice := range o.Enum {
			words = append(words, option+choice)
		}
	}
	return words
}

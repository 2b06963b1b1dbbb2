package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/suggest"
)

var appTypes = []string{string(app.SourceType), string(app.ProcessorType), string(app.SinkType)}

func (c *cli) appCommand() *cobra.Command {
	return group("app", "Read the catalogue of apps", "  weir app list\n  weir app info file", c.appListCommand(), c.appInfoCommand())
}

func typeFlag(command *cobra.Command) *string {
	kind := command.Flags().String("type", "", "only a source, processor or sink")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("type", cobra.FixedCompletions(appTypes, cobra.ShellCompDirectiveNoFileComp)))
	return kind
}

// ofType returns the apps of a type, or all if it is empty, in the order of a stream and then by name.
func ofType(apps plan.Catalogue, kind string) (plan.Catalogue, error) {
	if kind != "" && !slices.Contains(appTypes, kind) {
		return nil, usagef("%q is no type of app: want source, processor or sink", kind)
	}
	apps = slices.DeleteFunc(slices.Clone(apps), func(d *app.Declaration) bool { return kind != "" && string(d.Type) != kind })
	slices.SortFunc(apps, func(a, b *app.Declaration) int {
		return cmp.Or(slices.Index(appTypes, string(a.Type))-slices.Index(appTypes, string(b.Type)), cmp.Compare(a.Name, b.Name))
	})
	return apps, nil
}

func (c *cli) appListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the apps", Example: "  weir app list --type sink",
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions}
	kind, asJSON := typeFlag(command), jsonFlag(command)
	markdown := command.Flags().Bool("markdown", false, "print the reference of each app")
	command.RunE = func(command *cobra.Command, _ []string) error {
		out := command.OutOrStdout()
		apps, err := ofType(c.catalogue, *kind)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(out, apps)
		case *markdown:
			printReference(out, apps, *kind)
			return nil
		}
		t := newTable(out, "TYPE", "NAME", "SUMMARY")
		for _, d := range apps {
			t.row(string(d.Type), d.Name, d.Summary)
		}
		return t.Flush()
	}
	return command
}

func (c *cli) appInfoCommand() *cobra.Command {
	command := &cobra.Command{Use: "info [TYPE:]NAME", Short: "Show an app's options", Example: "  weir app info filter\n  weir app info sink:file",
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.FixedCompletions(slices.Compact(slices.Sorted(slices.Values(c.catalogue.Names("")))), cobra.ShellCompDirectiveNoFileComp)}
	kind, asJSON := typeFlag(command), jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		out, name := command.OutOrStdout(), args[0]
		if prefix, rest, ok := strings.Cut(name, ":"); ok {
			*kind, name = prefix, rest
		}
		apps, err := ofType(c.catalogue.Named(name), *kind)
		switch {
		case err != nil:
			return err
		case len(apps) == 0:
			return usagef("there is no %s %q%s", cmp.Or(*kind, "app"), name, suggest.Hint(name, c.catalogue.Names(app.Type(*kind))))
		case *asJSON:
			return printJSON(out, apps)
		}
		for i, d := range apps {
			if i > 0 {
				fmt.Fprintln(out)
			}
			printApp(out, d)
		}
		return nil
	}
	return command
}

func printApp(out io.Writer, d *app.Declaration) {
	fmt.Fprintf(out, "%s (%s): %s\n", d.Name, d.Type, d.Summary)
	if d.Details != "" {
		fmt.Fprintf(out, "\n%s\n", strings.TrimSpace(d.Details))
	}
	if len(d.Options) > 0 {
		fmt.Fprintln(out, "\nOptions:")
	}
	for _, o := range d.Options {
		line := "  --" + o.Name + "=" + cmp.Or(strings.Join(o.Enum, "|"), strings.ToUpper(o.Type))
		if o.Required {
			line += "  (required)"
		} else if o.Default != "" {
			line += "  (default " + o.Default + ")"
		}
		fmt.Fprintf(out, "%s\n%s\n", line, wrap(optionDoc(o, "%s"), "      "))
	}
	if len(d.Prefixes) > 0 {
		fmt.Fprintf(out, "\n%s\n", wrap(prefixDoc(d, "%s"), ""))
	}
	fmt.Fprintf(out, "\nExamples:\n  %s\n", strings.Join(d.Examples, "\n  "))
}

// optionDoc and prefixDoc write names with the format code.
func optionDoc(o app.Option, code string) string {
	if o.Also == nil {
		return o.Doc
	}
	return o.Doc + " Also " + codeList(o.Also, fmt.Sprintf(code, "--%s")) + "."
}

func prefixDoc(d *app.Declaration, code string) string {
	return "An option may also have the stock app's prefix: " + codeList(d.Prefixes, fmt.Sprintf(code, "%s.")) + "."
}

func codeList(names []string, format string) string {
	var all []string
	for _, name := range names {
		all = append(all, fmt.Sprintf(format, name))
	}
	return strings.Join(all, ", ")
}

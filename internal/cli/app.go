package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/suggest"
)

func (c *cli) appCommand() *cobra.Command {
	return group("app", "Read the catalogue of apps, or register apps with a server", "  weir app list\n  weir app info file",
		c.appListCommand(), c.appInfoCommand(), c.appRegisterCommand(), c.appUnregisterCommand(), c.appAllCommand(),
		c.appDefaultCommand(), c.appImportCommand())
}

// choose returns the apps of a type that have an id: a name, type:name, or nothing for any.
func (c *cli) choose(command *cobra.Command, kind, id string) (apps []entry, err error) {
	if prefix, name, ok := strings.Cut(id, ":"); ok {
		kind, id = prefix, name
	}
	all, err := c.entries(command)
	if err != nil {
		return nil, err
	}
	if apps, err = matching(all, kind, id); err == nil && len(apps) == 0 && id != "" {
		err = usagef("there is no %s %q%s", cmp.Or(kind, "app"), id, suggest.Hint(id, defaults(all).Names(app.Type(kind))))
	}
	return apps, err
}

func typeFlag(command *cobra.Command) *string {
	kind := command.Flags().String("type", "", "only apps of this `type`: "+strings.Join(appTypes, ", "))
	completeFlag(command, "type", oneOf(appTypes...))
	return kind
}

func (c *cli) appListCommand() *cobra.Command {
	command := leaf("list", "List the built-in apps, and those of the server if one is set", "weir app list --type sink")
	kind, asJSON := typeFlag(command), jsonFlag(command)
	id := command.Flags().String("id", "", "only the versions of this app, as `type:name`")
	completeFlag(command, "id", c.completeRegisteredID)
	markdown := command.Flags().Bool("markdown", false, "print the reference of each app")
	command.RunE = func(command *cobra.Command, _ []string) error {
		out := command.OutOrStdout()
		apps, err := c.choose(command, *kind, *id)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(out, apps)
		case *markdown:
			printReference(out, defaults(apps), *kind)
			return nil
		}
		t := newTable(out, "TYPE", "NAME", "SUMMARY")
		for _, e := range apps {
			t.row(string(e.Type), e.Name, e.summary())
		}
		return t.Flush()
	}
	return command
}

func (e entry) summary() string {
	if e.Superseded {
		return "(not the default) " + e.Summary
	}
	return e.Summary
}

func (c *cli) appInfoCommand() *cobra.Command {
	command := leaf("info [TYPE:]NAME", "Show an app's options", "weir app info filter", "weir app info sink:file")
	name, kind, asJSON := subject(command, "name", "the app's `name`", c.completeAppName), typeFlag(command), jsonFlag(command)
	version := command.Flags().String("version", "", "show this `version` instead of the default one")
	exhaustive := command.Flags().Bool("exhaustive", false, "also show the options that a registered app inherits from its framework")
	command.RunE = func(command *cobra.Command, _ []string) error {
		apps, err := c.choose(command, *kind, *name)
		if err != nil {
			return err
		}
		apps = slices.DeleteFunc(apps, func(e entry) bool {
			return *version == "" && e.Superseded || *version != "" && *version != cmp.Or(e.Version, "builtin")
		})
		if len(apps) == 0 {
			return usagef("%s has no %s version; `weir app list --id %[1]s` shows those that it has", *name, cmp.Or(*version, "default"))
		}
		var texts []string
		for _, e := range apps {
			if err := c.describe(command, e, *exhaustive); err != nil {
				return err
			}
			var text strings.Builder
			printApp(&text, e.Declaration)
			texts = append(texts, printable(text.String()))
		}
		if *asJSON {
			return printJSON(command.OutOrStdout(), apps)
		}
		_, err = fmt.Fprint(command.OutOrStdout(), strings.Join(texts, "\n"))
		return err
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
	if len(d.Examples) > 0 {
		fmt.Fprintf(out, "\nExamples:\n  %s\n", strings.Join(d.Examples, "\n  "))
	}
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

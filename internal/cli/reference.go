package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/weir/weir/internal/plan"
)

// printReference writes the reference page of some apps as Markdown.
func printReference(out io.Writer, apps plan.Catalogue, kind string) {
	const code = "`%s`"
	cell := strings.NewReplacer("|", `\|`, "\n", " ").Replace
	title := cmp.Or(kind, "app")
	fmt.Fprintf(out, "# %s%ss\n\n", strings.ToUpper(title[:1]), title[1:])
	fmt.Fprintln(out, "Generated from the apps' declarations by `weir app list --markdown`; `weir app info NAME` shows the same.")
	fmt.Fprint(out, "\n| App | Does |\n|---|---|\n")
	for _, d := range apps {
		fmt.Fprintf(out, "| [%s](#%[1]s-%s) | %s |\n", d.Name, d.Type, cell(d.Summary))
	}
	for _, d := range apps {
		fmt.Fprintf(out, "\n## %s %s\n\n%s\n\n```\n%s\n```\n", d.Name, d.Type, d.Summary, strings.Join(d.Examples, "\n"))
		if d.Details != "" {
			fmt.Fprintf(out, "\n%s\n", strings.TrimSpace(d.Details))
		}
		if len(d.Options) > 0 {
			fmt.Fprint(out, "\n| Option | Value | Default | Meaning |\n|---|---|---|---|\n")
		}
		for _, o := range d.Options {
			var fallback string
			if o.Required {
				fallback = "required"
			} else if o.Default != "" {
				fallback = fmt.Sprintf(code, o.Default)
			}
			fmt.Fprintf(out, "| `--%s` | %s | %s | %s |\n", o.Name, cmp.Or(codeList(o.Enum, code), o.Type), cell(fallback), cell(optionDoc(o, code)))
		}
		if len(d.Prefixes) > 0 {
			fmt.Fprintf(out, "\n%s\n", prefixDoc(d, code))
		}
	}
}

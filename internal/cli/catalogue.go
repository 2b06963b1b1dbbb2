package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/plan"
)

// appTypes are those of Data Flow's registry, in the order of a stream.
var appTypes = []string{string(app.SourceType), string(app.ProcessorType), string(app.SinkType), "task", "app"}

// An entry is a built-in app, or one version of an app that is registered with the server.
type entry struct {
	*app.Declaration
	URI     string `json:"uri,omitempty"`
	Version string `json:"version,omitempty"`
	// Superseded says that streams get another version by default.
	Superseded bool `json:"superseded,omitzero"`
}

// entries returns the built-in apps and, if a server is set, its registered ones, by type and name.
func (c *cli) entries(command *cobra.Command) ([]entry, error) {
	registered, err := c.registered(command)
	var all []entry
	for _, d := range c.catalogue {
		all = append(all, entry{Declaration: d, Superseded: slices.ContainsFunc(registered, func(r registration) bool {
			return r.DefaultVersion && r.Name == d.Name && r.Type == string(d.Type)
		})})
	}
	for _, r := range registered {
		d := app.Foreign(app.Type(r.Type), r.Name, fmt.Errorf("%s is registered with the server, and runs only there", r.Name))
		d.Summary = r.URI
		all = append(all, entry{d, r.URI, r.Version, !r.DefaultVersion})
	}
	slices.SortStableFunc(all, func(a, b entry) int {
		return cmp.Or(slices.Index(appTypes, string(a.Type))-slices.Index(appTypes, string(b.Type)), cmp.Compare(a.Name, b.Name))
	})
	return all, err
}

func (c *cli) registered(command *cobra.Command) ([]registration, error) {
	if c.session == nil && !c.serverNamed() {
		return nil, nil
	}
	var all []registration
	k, err := c.newCall(command)
	if err == nil {
		all, err = k.List[registration](k.ctx, client.Get(appsRoute))
	}
	if failure := c.serverFailure(err); errors.Is(failure, errNoServer) {
		report(fmt.Errorf("only the built-in apps are known, as %w", failure))
		return nil, nil
	}
	return slices.DeleteFunc(all, registration.isBuiltIn), err
}

// defaults returns the version of each app that a stream would get.
func defaults(entries []entry) (apps plan.Catalogue) {
	for _, e := range entries {
		if !e.Superseded {
			apps = append(apps, e.Declaration)
		}
	}
	return apps
}

// matching returns the entries with a type and a name, either of which may be empty for any.
func matching(entries []entry, kind, name string) ([]entry, error) {
	if kind != "" && !slices.Contains(appTypes, kind) {
		return nil, usagef("%q is no type of app: want source, processor, sink, task or app", kind)
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		return kind != "" && string(e.Type) != kind || name != "" && e.Name != name
	}), nil
}

// describe fills in what the server knows of a registered app.
func (c *cli) describe(command *cobra.Command, e entry, exhaustive bool) error {
	if e.URI == "" {
		return nil
	}
	k, err := c.newCall(command)
	if err != nil {
		return err
	}
	var detail struct {
		ShortDescription string
		Options          []struct {
			Name, Type, Description string
			DefaultValue            any
		}
	}
	err = k.Call(k.ctx, with(client.Get(client.Path(appsRoute, string(e.Type), e.Name, e.Version)), "exhaustive", exhaustive), &detail)
	e.Details = detail.ShortDescription
	for _, o := range detail.Options {
		e.Options = append(e.Options, app.Option{Name: o.Name, Type: o.Type, Doc: o.Description, Default: textOf(o.DefaultValue)})
	}
	return err
}

package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/manifest"
	"github.com/weir/weir/internal/plan"
)

// maxName leaves room in a file name for a label.
const maxName = 100

// A definition is the flags and the argument that say which streams a command is about.
type definition struct {
	name, file      string
	set, properties []string
}

func (c *cli) definitionFlags(command *cobra.Command, nameUsage string) *definition {
	d := new(definition)
	flags := command.Flags()
	flags.StringVar(&d.name, "name", "", nameUsage)
	flags.StringVarP(&d.file, "file", "f", "", "take the streams from a `weir.yaml`")
	flags.StringArrayVar(&d.set, "set", nil, "fill ${key} with a value, as `key=value`; may be repeated")
	flags.StringArrayVar(&d.properties, "property", nil, "set a deployment property, as `key=value`; may be repeated")
	cobra.CheckErr(command.MarkFlagFilename("file", "yaml", "yml"))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("name", c.completeRun))
	command.ValidArgsFunction = c.completeDefinition
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > 1:
			return fmt.Errorf("the definition must be one argument, so put it in quotes: %q", strings.Join(args, " "))
		case len(args) == 0 && d.file == "":
			return fmt.Errorf("give a definition, such as %q, or -f weir.yaml", "stdin | stdout")
		case len(args) == 1 && d.file != "":
			return fmt.Errorf("give a definition or -f %s, not both", d.file)
		}
		return nil
	}
	return d
}

// load reads the streams. One that is given on the command line is called name.
func (d *definition) load(name string, args []string) (m *manifest.Manifest, err error) {
	if !dsl.IsStreamName(name) || len(name) > maxName {
		return nil, usagef("--name %q: a name starts with a letter, and has up to %d letters, digits, '-' and '_'", name, maxName)
	}
	set, err := pairs("set", d.set)
	if err != nil {
		return nil, err
	}
	properties, err := pairs("property", d.properties)
	if err != nil {
		return nil, err
	}
	if d.file != "" {
		m, err = manifest.Load(d.file, set)
	} else {
		m, err = manifest.Inline(name, args[0], set)
	}
	if err != nil {
		return nil, exit{exitUsage, err}
	}
	for key, value := range properties {
		for _, s := range concerned(m.Streams, key) {
			s.SetProperty(key, value)
		}
	}
	return m, nil
}

// concerned returns the streams that have the app which a property labels. If none has, all are
// returned, so that planning reports the mistake.
func concerned(streams []*manifest.Stream, key string) []*manifest.Stream {
	_, rest, _ := strings.Cut(key, ".")
	label, _, _ := strings.Cut(rest, ".")
	some := slices.DeleteFunc(slices.Clone(streams), func(s *manifest.Stream) bool {
		return !slices.ContainsFunc(s.Apps, func(a dsl.App) bool { return a.Label == label })
	})
	if len(some) == 0 {
		return streams
	}
	return some
}

func pairs(flag string, given []string) (map[string]string, error) {
	all := map[string]string{}
	for _, pair := range given {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, usagef("--%s %s: want key=value", flag, pair)
		}
		all[key] = value
	}
	return all, nil
}

func (d *definition) plan(name string, args []string, catalogue plan.Catalogue) (*plan.Plan, error) {
	m, err := d.load(name, args)
	if err != nil {
		return nil, err
	}
	return plan.Build(m.Streams, catalogue)
}

// ownName names a run after what it does and where. Quotas and counts are left out, so that they can be
// changed between a stop and a resume.
func (d *definition) ownName(args []string) (string, error) {
	m, err := d.load("run", args)
	if err != nil {
		return "", err
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	words := []string{dir}
	for _, s := range m.Streams {
		from, to := cmp.Or(s.From, new(dsl.Destination)), cmp.Or(s.To, new(dsl.Destination))
		words = append(words, s.Name, from.Name, from.Group, to.Name)
		for _, a := range s.Apps {
			words = append(words, "|", a.Label, a.Name)
			for _, o := range a.Options {
				words = append(words, o.Name, o.Value)
			}
		}
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			if strings.HasPrefix(key, "app.") {
				words = append(words, key, s.Properties[key])
			}
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return fmt.Sprintf("run-%x", sum[:5]), nil
}

package plan

import (
	"fmt"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/suggest"
)

// A Catalogue is the apps that definitions may use.
type Catalogue []*app.Declaration

// Names lists the apps of a type, or of all types if it is empty.
func (c Catalogue) Names(kind app.Type) (names []string) {
	for _, d := range c {
		if kind == "" || d.Type == kind {
			names = append(names, d.Name)
		}
	}
	return names
}

// Named returns the apps that have a name, of whatever type.
func (c Catalogue) Named(name string) (found Catalogue) {
	for _, d := range c {
		if d.Name == name {
			found = append(found, d)
		}
	}
	return found
}

// Find returns the app for a place in a stream.
func (c Catalogue) Find(name string, kind app.Type) (*app.Declaration, error) {
	var others []string
	for _, d := range c.Named(name) {
		if d.Type == kind {
			return d, nil
		}
		others = append(others, "a "+string(d.Type))
	}
	if others == nil {
		hint := suggest.Hint(name, c.Names(kind))
		if hint == "" {
			hint = "; `weir app list` shows the apps"
		}
		return nil, fmt.Errorf("there is no %s %q%s", kind, name, hint)
	}
	rule := map[app.Type]string{
		app.SourceType:    "a stream starts with a source, such as `stdin |`, or with `:name >`",
		app.ProcessorType: "only a processor can stand between two others",
		app.SinkType:      "a stream ends with a sink, such as `| stdout`, or with `> :name`",
	}
	return nil, fmt.Errorf("%s is %s, but %s", name, strings.Join(others, " or "), rule[kind])
}

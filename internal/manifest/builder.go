package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/suggest"
)

// builder expands the chains in streams and fills their placeholders.
type builder struct {
	*filler
	chains map[string]pipeline
	apps   int // In all streams so far.

	// Of the stream being built:
	parts   []part
	secrets []string
}

// part is a stream's own definition, or one use of a chain in it.
type part struct {
	pipeline
	start int // Of its text in the stream's Text.

	// Of a chain:
	user *part
	use  dsl.App // In user.
	args *arguments
}

// explain adds, to an error inside a chain, how the stream came to use it.
func (p part) explain(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		for ; p.user != nil; p = *p.user {
			e.Cause.Message += fmt.Sprintf(" (in %q, used at %s)", p.use.Name, p.user.text.at(p.use.Pos))
		}
	}
	return err
}

func (p part) errorf(pos int, format string, args ...any) error {
	return p.explain(p.text.at(pos).errorf(format, args...))
}

func (b *builder) stream(spec streamSpec) (*Stream, error) {
	own, err := parsePipeline(spec.name.value, spec.definition, b.budget)
	if err != nil {
		return nil, err
	}
	b.parts, b.secrets = nil, nil
	expanded, err := b.expand(part{pipeline: own})
	if err != nil {
		return nil, err
	}
	texts := make([]string, len(b.parts))
	for i, p := range b.parts {
		texts[i] = p.Text
	}
	expanded.Text = strings.Join(texts, "\n")
	expanded.Derive()

	s := &Stream{Stream: expanded, Properties: map[string]string{}, parts: b.parts, keys: map[string]place{}}
	for _, p := range spec.properties {
		value, err := b.fill(p.value, nil)
		if err == nil {
			err = b.budget.spend(len(p.key.value), p.key)
		}
		if err != nil {
			return nil, err
		}
		s.Properties[p.key.value], s.keys[p.key.value] = value.value, p.key.at(0)
		b.secrets = append(b.secrets, value.secrets...)
	}
	s.Secrets = sortedSet(b.secrets)
	return s, nil
}

// expand returns p's apps and destinations with chains replaced, values filled, and positions in the stream's Text.
func (b *builder) expand(p part) (*dsl.Stream, error) {
	if len(b.parts) > 0 {
		last := b.parts[len(b.parts)-1]
		p.start = last.start + len(last.Text) + len("\n")
	}
	b.parts = append(b.parts, p)

	out := &dsl.Stream{Name: p.Name, InlineName: p.InlineName, Unbound: p.Unbound}
	var err error
	if out.From, err = b.destination(p, p.From); err != nil {
		return nil, err
	}
	labels := map[string]bool{}
	for i, app := range p.Apps {
		inner, err := b.app(p, app)
		if err != nil {
			return nil, err
		}
		if err := p.splice(out, i, inner, labels); err != nil {
			return nil, err
		}
	}
	if p.To != nil {
		out.To, err = b.destination(p, p.To)
	}
	return out, err
}

// splice appends to out what p's app at index i stands for.
func (p part) splice(out *dsl.Stream, i int, inner *dsl.Stream, labels map[string]bool) error {
	use := p.Apps[i]
	switch {
	case p.Unbound && (len(inner.Apps) > 1 || inner.From != nil || inner.To != nil):
		return p.errorf(use.Pos, `%q is more than one app, so it cannot stand in a "||" list`, use.Name)
	case inner.From != nil && (i > 0 || p.From != nil):
		return p.errorf(use.Pos, "%q reads a destination, so nothing can come before it", use.Name)
	case inner.To != nil && (i < len(p.Apps)-1 || p.To != nil):
		return p.errorf(use.Pos, "%q writes a destination, so nothing can come after it", use.Name)
	}
	if inner.From != nil {
		out.From = inner.From
	}
	out.To = inner.To
	for _, app := range inner.Apps {
		// A label depends only on the way to its app, so editing the rest of a stream does not orphan its state.
		if len(inner.Apps) == 1 {
			app.Label = use.Label
		} else {
			app.Label = use.Label + "-" + app.Label
		}
		switch {
		case labels[app.Label]:
			return p.errorf(use.Pos, "two apps are called %q once processors are expanded; give this one another label", app.Label)
		case len(app.Label) > maxKeyLength:
			return p.errorf(use.Pos, "this gives a label longer than the limit of %d bytes", maxKeyLength)
		}
		labels[app.Label] = true
		out.Apps = append(out.Apps, app)
	}
	return nil
}

// app returns what one app of p stands for: itself, or the chain that it names.
func (b *builder) app(p part, app dsl.App) (*dsl.Stream, error) {
	if b.apps++; b.apps > maxApps {
		return nil, p.errorf(app.Pos, "the streams expand to more than the limit of %d apps", maxApps)
	}
	options, err := b.options(p, app.Options)
	if err != nil {
		return nil, err
	}
	chain, ok := b.chains[app.Name]
	if !ok {
		return &dsl.Stream{Apps: []dsl.App{{Name: app.Name, Options: options, Pos: p.start + app.Pos}}}, nil
	}
	if err := b.budget.spend(len(chain.Text), chain.text); err != nil {
		return nil, err
	}
	args := &arguments{values: map[string]string{}, asked: map[string]bool{}}
	for _, o := range options {
		args.values[o.Name] = o.Value
	}
	inner, err := b.expand(part{pipeline: chain, user: &p, use: app, args: args})
	if err != nil {
		return nil, err
	}
	for _, o := range app.Options {
		if !args.asked[o.Name] {
			hint := suggest.Hint(o.Name, slices.Collect(maps.Keys(args.asked)))
			return nil, p.errorf(o.Pos, "processor %q does not use ${%s}%s", app.Name, o.Name, hint)
		}
	}
	return inner, nil
}

func (b *builder) destination(p part, d *dsl.Destination) (out *dsl.Destination, err error) {
	if d != nil {
		out = &dsl.Destination{Name: d.Name, Pos: p.start + d.Pos}
		out.Options, err = b.options(p, d.Options)
	}
	return out, err
}

func (b *builder) options(p part, written []dsl.Option) ([]dsl.Option, error) {
	var options []dsl.Option
	for _, o := range written {
		value, err := b.fill(text{p.text.source, o.Value, func(i int) place { return p.text.at(p.PosInValue(o, i)) }}, p.args)
		if err != nil {
			return nil, p.explain(err)
		}
		b.secrets = append(b.secrets, value.secrets...)
		options = append(options, dsl.Option{Name: o.Name, Value: value.value, Pos: p.start + o.Pos, ValuePos: p.start + o.ValuePos})
	}
	return options, nil
}

package app

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
)

// A Setting is an option as the user wrote it.
type Setting struct{ Name, Value string }

// Bound is a declaration with checked options, ready to open.
type Bound struct {
	*Declaration
	// Fingerprint changes when an option changes that gives positions and state their meaning.
	Fingerprint string
	// Local says that the app, with these options, reaches the files of its machine.
	Local bool
	// Ignored names the settings that change nothing here.
	Ignored []string

	values any
}

// Spring settings that tune a JVM or its framework and cannot change a result.
var harmless = []string{"logging.", "management.", "spring.main.", "spring.jmx.", "spring.application.", "spring.output."}

// Bind checks settings, of which the last wins, against the declaration. It does no I/O.
// The error is an [*Invalid].
func (d *Declaration) Bind(settings []Setting, scope *Scope) (*Bound, error) {
	bound := &Bound{Declaration: d, Local: d.local}
	given := map[string]Setting{}
	for _, s := range settings {
		if option := d.Option(s.Name); option != nil {
			given[option.Name], bound.Local = s, bound.Local || option.local
		} else if err := d.Check(s.Name); err != nil {
			return nil, err
		} else {
			bound.Ignored = append(bound.Ignored, s.Name)
		}
	}
	if err := bound.fill(given, scope); err != nil {
		return nil, err
	}
	return bound, nil
}

func (b *Bound) fill(given map[string]Setting, scope *Scope) error {
	values := reflect.New(b.options)
	fingerprint := fnv.New64a()
	fmt.Fprintf(fingerprint, "%s\n", b.Name)
	for _, option := range b.Options {
		s, ok := given[option.Name]
		if option.Required && s.Value == "" {
			return Invalidf(s.Name, "%s needs --%s: %s", b.Name, option.Name, option.Doc)
		}
		if !ok {
			if s = (Setting{option.Name, option.Default}); s.Value == "" {
				continue
			}
		}
		if err := option.set(values.Elem(), s.Value, scope); err != nil {
			return Invalidf(s.Name, "%s --%s: %w", b.Name, s.Name, err)
		}
		// Leaving defaults out keeps stored fingerprints valid when an app gains an option.
		if option.identity && s.Value != option.Default {
			fmt.Fprintf(fingerprint, "%s=%q\n", option.Name, s.Value)
		}
	}
	b.values, b.Fingerprint = values.Interface(), fmt.Sprintf("%016x", fingerprint.Sum64())
	validator, ok := b.values.(interface{ Validate(*Scope) error })
	if !ok {
		return nil
	}
	err := validator.Validate(scope)
	if err == nil {
		return nil
	}
	var culprit string
	if invalid, ok := errors.AsType[*Invalid](err); ok {
		culprit = invalid.Option
	}
	return Invalidf(culprit, "%s: %w", b.Name, err)
}

// Open returns a new [Source], [Processor] or [Sink], by the declaration's type.
func (b *Bound) Open(ctx context.Context, env *Env) (any, error) { return b.open(ctx, env, b.values) }

// Option finds an option by any of its spellings, or returns nil.
func (d *Declaration) Option(name string) *Option {
	for i, option := range d.Options {
		if d.spells(name, option.Name) || d.spells(name, option.Also...) {
			return &d.Options[i]
		}
	}
	return nil
}

// spells reports whether written is one of names, with or without a prefix.
func (d *Declaration) spells(written string, names ...string) bool {
	written = loose(written)
	return slices.ContainsFunc(names, func(name string) bool {
		prefix, ok := strings.CutSuffix(written, loose(name))
		return ok && (prefix == "" || slices.ContainsFunc(d.Prefixes, func(p string) bool { return loose(p)+"." == prefix }))
	})
}

func (d *Declaration) ignores(name string) bool {
	return d.foreign || d.spells(name, d.ignored...) || slices.ContainsFunc(harmless, func(p string) bool { return strings.HasPrefix(name, p) })
}

// Check returns an [*Invalid] unless the app takes or ignores an option of that name.
func (d *Declaration) Check(name string) error {
	if d.Option(name) != nil || d.ignores(name) {
		return nil
	}
	for _, refused := range slices.Sorted(maps.Keys(d.refused)) {
		if d.spells(name, refused) {
			return Invalidf(name, "%s does not support --%s: %s", d.Name, name, d.refused[refused])
		}
	}
	var names []string
	for _, option := range d.Options {
		names = append(names, option.Name)
	}
	hint := suggest.Hint(name[strings.LastIndexByte(name, '.')+1:], names)
	if hint == "" {
		hint = fmt.Sprintf("; `weir app info %s` lists its options", d.Name)
	}
	return Invalidf(name, "the %s %s has no option %q%s", d.Name, d.Type, name, hint)
}

// Package manifest reads weir.yaml: its imports, properties, reusable chains and streams.
package manifest

import (
	_ "embed" // For Schema.
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/internal/dsl"
)

// Schema is the JSON Schema of weir.yaml, for editors.
//
//go:embed weir.schema.json
var Schema []byte

// Manifest is a set of streams that are ready to plan.
type Manifest struct {
	Streams []*Stream // In file order, those of an import before those of its importer.
}

// Stream is a definition with its chains expanded and its placeholders filled. Its Text is the definition as
// written, followed by the text of each chain that it uses, so unlike String it holds no secret.
type Stream struct {
	*dsl.Stream
	Properties map[string]string // Deployment properties; never nil.
	Secrets    []string          // What env: and file: placeholders gave, sorted, for masking.

	parts []part
	keys  map[string]place // Where each of Properties is set.
}

// Load reads the file at path and all that it imports. The properties in set beat those of every file.
// A mistake in a file is an *Error.
func Load(path string, set map[string]string) (*Manifest, error) {
	l := newLoader(set)
	root, err := l.load(path, place{})
	if err != nil {
		return nil, err
	}
	if err := l.checkImportPaths(); err != nil {
		return nil, err
	}
	streams, err := l.streams()
	if err != nil {
		return nil, err
	}
	if len(streams) == 0 {
		return nil, root.start.errorf("there are no streams in this file or its imports").
			hint("add `streams:` and, indented below it, a line such as `ticks: time | log`")
	}
	return l.build(streams)
}

// Inline makes a manifest of one definition. A mistake in the definition is a *dsl.Error.
func Inline(name, definition string, set map[string]string) (*Manifest, error) {
	m, err := newLoader(set).build([]streamSpec{{name: literal("", name), definition: literal("", definition)}})
	return m, plain(err)
}

// Deployed makes the stream of a definition and its deployment properties, with their placeholders filled.
func Deployed(name, definition string, properties map[string]string) (*Stream, error) {
	spec := streamSpec{name: literal("", name), definition: literal("", definition)}
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		spec.properties = append(spec.properties, setting{literal("", key), literal("", properties[key])})
	}
	m, err := newLoader(nil).build([]streamSpec{spec})
	if err != nil {
		return nil, plain(err)
	}
	clear(m.Streams[0].keys) // they are in no file
	return m.Streams[0], nil
}

func (l *loader) build(specs []streamSpec) (*Manifest, error) {
	chains, err := l.chains()
	if err != nil {
		return nil, err
	}
	b := builder{filler: l.newFiller(), chains: chains}
	m := &Manifest{}
	for _, spec := range specs {
		s, err := b.stream(spec)
		if err != nil {
			return nil, err
		}
		m.Streams = append(m.Streams, s)
	}
	if err := l.set.checkUsed(); err != nil {
		return nil, err
	}
	return m, nil
}

// Errorf returns an error at the place where pos, the Pos of an app, option or destination of s, was written.
func (s *Stream) Errorf(pos int, format string, args ...any) error {
	return s.Locate(s.Stream.Errorf(pos, format, args...))
}

// Locate moves a *dsl.Error that was made by s.Stream.Errorf to its place in a file, with its hint.
// It returns any other error as it is.
func (s *Stream) Locate(err error) error {
	cause, ok := errors.AsType[*dsl.Error](err)
	if !ok || cause.Text != s.Text {
		return err
	}
	in := s.parts[0]
	for _, p := range s.parts {
		if p.start <= cause.Pos {
			in = p
		}
	}
	return plain(in.explain(in.text.at(cause.Pos - in.start).report(cause)))
}

// SetProperty sets a deployment property from outside the file.
func (s *Stream) SetProperty(key, value string) {
	s.Properties[key] = value
	delete(s.keys, key)
}

// PropertyErrorf returns an error at the place where the deployment property key is set.
func (s *Stream) PropertyErrorf(key string, format string, args ...any) error {
	if at, ok := s.keys[key]; ok {
		return at.errorf(format, args...)
	}
	return fmt.Errorf("property %s: %w", key, fmt.Errorf(format, args...))
}

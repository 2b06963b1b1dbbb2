package manifest

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/suggest"
)

// file is what one YAML or .properties file says, with nothing expanded.
type file struct {
	start      place
	properties map[string]text
	imports    []text
	processors []setting
	streams    []streamSpec

	info     fs.FileInfo
	imported map[*file]bool // Directly or not.
}

type setting struct{ key, value text }

type streamSpec struct {
	name, definition text
	properties       []setting
}

// reader fills in a file from its nodes.
type reader struct {
	*file
	budget *budget
}

func readFile(src *source, b *budget) (*file, error) {
	f := &file{start: place{src, 0}, properties: map[string]text{}, imported: map[*file]bool{}}
	var err error
	if strings.EqualFold(filepath.Ext(src.path), ".properties") {
		f.properties, err = parseProperties(src)
		return f, err
	}
	root, err := parseYAML(src)
	if err != nil {
		return nil, err
	}
	return f, readKeys(root, "the file", reader{f, b}.fileKeys())
}

// keys maps each key that a mapping may have to what reads its value.
type keys map[string]func(*node) error

func readKeys(n *node, what string, known keys) error {
	if err := n.want(mapping, what); err != nil {
		return err
	}
	for _, e := range n.entries {
		read, ok := known[e.key.value]
		if !ok {
			names := slices.Sorted(maps.Keys(known))
			err := e.key.at(0).errorf("unknown key %q%s", e.key.value, suggest.Hint(e.key.value, names))
			if strings.Contains(e.value.text.value, "|") && known["definition"] != nil {
				return err.hint("if this is an app's label, %s", quoteOrBlock)
			}
			return err.hint("the keys of %s are %s", what, strings.Join(names, ", "))
		}
		if err := read(e.value); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) fileKeys() keys {
	return keys{
		"properties": r.readProperties,
		"imports":    r.readImports,
		"processors": r.readProcessors,
		"streams":    r.readStreams,
	}
}

func (r reader) streamKeys(s *streamSpec) keys {
	return keys{
		"definition": func(n *node) (err error) {
			s.definition, err = definition(n)
			return err
		},
		"properties": func(n *node) (err error) {
			s.properties, err = r.flatten(n)
			return err
		},
	}
}

func (r reader) readProperties(n *node) error {
	settings, err := r.flatten(n)
	for _, s := range settings {
		r.properties[s.key.value] = s.value
	}
	return err
}

func (r reader) readImports(n *node) error {
	for _, item := range n.oneOrMany() {
		if !item.isText || item.text.value == "" {
			return item.start.errorf("an import must be the path of a file")
		}
		r.imports = append(r.imports, item.text)
	}
	return nil
}

func (r reader) readProcessors(n *node) error {
	if err := n.want(mapping, "processors"); err != nil {
		return err
	}
	for _, e := range n.entries {
		if !dsl.IsIdentifier(e.key.value) {
			return e.key.at(0).errorf("%q is not a valid name for a processor", e.key.value).
				hint(`use ASCII letters, digits, "_" and, after the first character, "-"`)
		}
		chain, err := definition(e.value)
		if err != nil {
			return err
		}
		r.processors = append(r.processors, setting{e.key, chain})
	}
	return nil
}

func (r reader) readStreams(n *node) error {
	if err := n.want(mapping, "streams"); err != nil {
		return err
	}
	for _, e := range n.entries {
		s := streamSpec{name: e.key}
		var err error
		switch {
		case !dsl.IsStreamName(e.key.value):
			err = e.key.at(0).errorf("%q is not a valid stream name", e.key.value).hint("%s", dsl.StreamNameRule)
		case e.value.shape == mapping:
			err = readKeys(e.value, "a stream", r.streamKeys(&s))
		default:
			s.definition, err = definition(e.value)
		}
		if err != nil {
			return err
		}
		if s.definition.at == nil {
			return e.key.at(0).errorf("stream %q has no definition", e.key.value)
		}
		r.streams = append(r.streams, s)
	}
	return nil
}

func definition(n *node) (text, error) {
	switch {
	case n.shape != scalar:
		return text{}, n.start.errorf("a definition must be text, not %s", n.shape).
			hint("join apps with \"|\"; if there is a label, %s", quoteOrBlock)
	case n.null || countVisible(n.text.value) == 0:
		return text{}, n.start.errorf("the definition is missing")
	case !n.isText:
		return text{}, n.start.errorf("a definition must be text, not %s", n.text.value)
	}
	return n.text, nil
}

// flatten turns nested keys into dotted ones.
func (r reader) flatten(n *node) ([]setting, error) {
	if err := n.want(mapping, "properties"); err != nil {
		return nil, err
	}
	var settings []setting
	seen := map[string]text{}
	var walk func(prefix string, n *node) error
	walk = func(prefix string, n *node) error {
		for _, e := range n.entries {
			key := text{e.key.source, prefix + e.key.value, e.key.at}
			err := r.budget.spend(len(key.value), key)
			switch first, again := seen[key.value]; {
			case err != nil:
			case e.value.shape == mapping:
				err = walk(key.value+".", e.value)
			case e.value.shape == list:
				err = e.value.start.errorf("a property cannot be a list").hint("write one value, such as a,b,c")
			case again:
				err = repeated(key, first.at(0))
			default:
				seen[key.value] = key
				settings = append(settings, setting{key, e.value.text})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	err := walk("", n)
	return settings, err
}

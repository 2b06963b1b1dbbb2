package manifest

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

type shape string

const (
	scalar  shape = "a single value"
	mapping shape = "a mapping"
	list    shape = "a list"
)

// node is a YAML value with its aliases and merges resolved. Scalars keep their written text.
type node struct {
	shape   shape
	start   place
	text    text    // Of a scalar.
	isText  bool    // A scalar that YAML takes for neither a number, a boolean nor null.
	null    bool    // A scalar that also passes for an empty mapping or list.
	entries []entry // Of a mapping or, without keys, of a list.

	size, height int // With aliases expanded.
}

type entry struct {
	key   text
	value *node
}

// parseYAML returns the one document in src.
func parseYAML(src *source) (*node, error) {
	tokens := tokenize(src.content)
	layout, err := newLayout(src, tokens)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, layout.syntaxError(err)
	}
	var body ast.Node
	for _, doc := range parsed.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			body = doc.Body
		}
	}
	r := resolver{layout: layout, anchors: map[string]*node{}}
	return r.node(body, place{src, 0})
}

// resolver turns the parser's tree into nodes.
type resolver struct {
	*layout
	anchors map[string]*node
}

// node converts n. A value that is left out is placed at owner.
func (r *resolver) node(n ast.Node, owner place) (*node, error) {
	if n == nil || n.GetToken().Type == token.ImplicitNullType {
		return &node{shape: scalar, start: owner, text: written("", owner, unescaped), null: true}, nil
	}
	at := r.place(n.GetToken())
	switch n := n.(type) {
	case *ast.MappingNode:
		return r.mapping(n, at)
	case *ast.SequenceNode:
		return r.list(n, at)
	case *ast.AnchorNode:
		value, err := r.node(n.Value, at)
		r.anchors[n.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if value := r.anchors[name]; value != nil {
			return value, nil
		}
		return nil, at.errorf("no anchor &%s is complete before this alias", name).
			hint(`quote a value that starts with "*"`)
	case *ast.TagNode:
		if n.Start.Value == "!!str" {
			return r.node(n.Value, at)
		}
		return nil, at.errorf("YAML tags are not supported").hint(`quote a value that starts with "!"`)
	case *ast.LiteralNode:
		return &node{shape: scalar, start: at, text: r.text(n.Value.Token), isText: true}, nil
	case *ast.StringNode:
		return &node{shape: scalar, start: at, text: r.text(n.Token), isText: true}, nil
	case *ast.MappingKeyNode:
		return r.node(n.Value, at)
	}
	return &node{shape: scalar, start: at, text: r.text(n.GetToken()), null: n.Type() == ast.NullType}, nil
}

func (r *resolver) list(n *ast.SequenceNode, at place) (*node, error) {
	result := &node{shape: list, start: at}
	for _, item := range n.Values {
		value, err := r.node(item, at)
		if err != nil {
			return nil, err
		}
		if err := result.add(entry{value: value}, at); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (r *resolver) mapping(n *ast.MappingNode, at place) (*node, error) {
	if !n.IsFlowStyle && len(n.Values) > 0 {
		at = r.place(n.Values[0].Key.GetToken())
	}
	result := &node{shape: mapping, start: at}
	seen := map[string]place{}
	var merged []*node
	for _, pair := range n.Values {
		key, value, err := r.pair(pair, at)
		if err != nil {
			return nil, err
		}
		if first, ok := seen[key.text.value]; ok {
			return nil, repeated(key.text, first)
		}
		seen[key.text.value] = key.start
		if pair.Key.IsMergeKey() {
			merged = value.oneOrMany()
		} else if err := result.add(entry{key.text, value}, key.start); err != nil {
			return nil, err
		}
	}
	return result, result.merge(merged, seen)
}

func (r *resolver) pair(pair *ast.MappingValueNode, owner place) (key, value *node, err error) {
	if key, err = r.node(pair.Key, owner); err != nil {
		return nil, nil, err
	}
	if err := key.want(scalar, "a key"); err != nil {
		return nil, nil, err
	}
	value, err = r.node(pair.Value, key.start)
	return key, value, err
}

// merge adds the entries of others whose keys are not yet seen, as YAML's "<<" does.
func (n *node) merge(others []*node, seen map[string]place) error {
	for _, other := range others {
		if err := other.want(mapping, `what "<<" merges`); err != nil {
			return err
		}
		for _, e := range other.entries {
			if _, ok := seen[e.key.value]; ok {
				continue
			}
			seen[e.key.value] = other.start
			if err := n.add(e, n.start); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *node) add(e entry, at place) error {
	n.entries = append(n.entries, e)
	n.size += 1 + e.value.size
	n.height = max(n.height, 1+e.value.height)
	switch {
	case n.size > maxNodes:
		return at.errorf("aliases expand to more than the limit of %d values", maxNodes)
	case n.height > maxDepth:
		return tooDeep(at)
	}
	return nil
}

// want checks the shape of n, which the message calls what.
func (n *node) want(s shape, what string) error {
	if n.shape == s || n.null {
		return nil
	}
	return n.start.errorf("%s must be %s, not %s", what, s, n.shape)
}

// oneOrMany returns the items of a list, or else n itself.
func (n *node) oneOrMany() []*node {
	if n.shape != list && !n.null {
		return []*node{n}
	}
	items := make([]*node, 0, len(n.entries))
	for _, e := range n.entries {
		items = append(items, e.value)
	}
	return items
}

func repeated(key text, first place) error {
	return key.at(0).errorf("%q is given twice; the first is at %s", key.value, first)
}

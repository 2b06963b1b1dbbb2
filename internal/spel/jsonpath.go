package spel

import (
	"github.com/weir/weir/internal/spel/jayway"
	"github.com/weir/weir/internal/spel/syntax"
)

var jsonPaths = cache[*jayway.Path]{compile: jayway.Parse}

func (c *compiler) jsonPath(n *syntax.Node) code {
	source, text := c.compile(withoutDecoding(n.Args[0])), c.compile(n.Args[1])
	var fixed *jayway.Path
	if text.constant {
		var err error
		if fixed, err = jayway.Parse(text.value.String()); err != nil {
			return c.failing(n.Args[1].Pos, failure("%v", err))
		}
	}
	scope, isPayload := c.scope, source.field != nil && len(source.field.steps) == 0
	general := func(m *Machine) Value {
		var doc []byte
		if m.at = n.Pos; isPayload {
			doc = m.document(scope)
		} else {
			v := source.eval(m)
			m.at = n.Pos
			doc = m.jsonOf(v)
		}
		path := fixed
		if path == nil {
			v := text.eval(m)
			m.at = n.Pos
			path = must(jsonPaths.get(v.toString()))
		}
		return m.query(path, doc, doc)
	}
	if isPayload && fixed != nil {
		return code{eval: jsonPathField(scope, fixed, n.Pos, general)}
	}
	return c.fold(general, source, text)
}

// withoutDecoding sees through new String(payload), which makes no difference to #jsonPath.
func withoutDecoding(n *syntax.Node) *syntax.Node {
	if n.Op == syntax.New && (n.Text == "String" || n.Text == classNames[kindString]) && len(n.Args) == 1 {
		if name, ok := n.Args[0].BareName(); ok && name == "payload" {
			return n.Args[0]
		}
	}
	return n
}

// jsonPathField leaves the fixed start of a path to the Scope's scan.
func jsonPathField(scope *Scope, path *jayway.Path, pos int, general evaluator) evaluator {
	start, rest := path.Split()
	slot := scope.paths.Add(start...)
	return func(m *Machine) Value {
		m.at = pos
		m.needSpans(scope)
		found := m.message.Payload[m.spans[slot].Start:m.spans[slot].End]
		switch {
		case len(found) == 0:
			return general(m)
		case rest != nil:
			return m.query(rest, m.document(scope), found)
		case m.message.Kind == Parsed: // Jayway then returns the payload's own lists
			return m.decode(found, 0)
		}
		return m.decode(found, formJayway)
	}
}

// jsonOf returns the validated JSON that v holds or stands for.
func (m *Machine) jsonOf(v Value) []byte {
	switch {
	case v.kind == kindString, v.kind == kindBytes:
		return v.toJSON()
	case !v.kind.isCollection():
		panic(mismatch("JSON text, a Map or a List", v))
	case v.has(formRaw):
		return v.bytes()
	}
	return m.finish(v.AppendJSON(m.begin())).bytes()
}

func (m *Machine) query(path *jayway.Path, doc, from []byte) Value {
	result := m.finish(must(m.finder.Append(m.begin(), path, doc, from)))
	return m.decode(result.bytes(), formJayway)
}

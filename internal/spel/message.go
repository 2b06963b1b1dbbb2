package spel

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/spel/syntax"
	"github.com/weir/weir/internal/suggest"
)

// A field is a fixed place in the payload, which the Scope's one pass over the JSON can find.
type field struct {
	steps      []jsonscan.Step
	onlyParsed bool // it starts with an index, which on text picks a character
}

// maxFieldDepth bounds what one path adds to a Scope. Deeper steps are taken one by one.
const maxFieldDepth = 16

func (c *compiler) root() code {
	scope := c.scope
	if scope == nil {
		return code{eval: func(m *Machine) Value { return m.root }}
	}
	return code{eval: func(m *Machine) Value {
		return m.collectionOf(kindMap, stringValue("payload"), scope.payload(m), stringValue("headers"), m.headers())
	}}
}

// messagePart compiles a name or method of the message itself, if n is one.
func (c *compiler) messagePart(n *syntax.Node) (code, bool) {
	isPayload := n.Text == "payload" || n.Text == "getPayload"
	isHeaders := n.Text == "headers" || n.Text == "getHeaders"
	indexesByRoot := c.inIndex && n.Args[0].Op == syntax.Implicit && (isPayload || isHeaders)
	switch scope := c.scope; {
	case scope == nil || !c.isRoot(n.Args[0]) && !indexesByRoot:
		return code{}, false
	case isPayload && len(n.Args) == 1:
		return code{field: &field{}, eval: func(m *Machine) Value {
			m.at = n.Pos
			return scope.payload(m)
		}}, true
	case isHeaders && len(n.Args) == 1:
		return code{headers: true, eval: (*Machine).headers}, true
	case n.Op == syntax.Call:
		return c.failing(n.Pos, failure("a message has no method %s; did you mean payload.%[1]s(...)?", n.Text)), true
	}
	hint := suggest.Hint(n.Text, []string{"payload", "headers"})
	if library().classes[n.Text] != nil && n.Text != strings.ToLower(n.Text) {
		hint = "; the Java type is written T(" + n.Text + ")"
	} else if hint == "" {
		hint = `; a field is payload.` + n.Text + `, and a string literal in a stream definition needs '''` +
			n.Text + `''' or "'` + n.Text + `'"`
	}
	return c.failing(n.Pos, failure("unknown name %q: a message has only payload and headers%s", n.Text, hint)), true
}

func (s *Scope) payload(m *Machine) Value {
	v := bytesValue(m.message.Payload)
	switch m.message.Kind {
	case Text:
		return v.as(kindString)
	case Bytes:
		return v
	default:
		return m.decode(m.document(s), 0)
	}
}

func (m *Machine) headers() Value {
	mark := m.mark()
	if m.message.Headers != nil {
		for name, value := range m.message.Headers.All() {
			m.push(stringValue(name))
			m.push(m.fromGo(value))
		}
	}
	return m.collect(kindMap, mark)
}

func (m *Machine) header(name Value) (Value, bool) {
	if m.message.Headers == nil || name.kind != kindString {
		return Value{}, false
	}
	value, ok := m.message.Headers.Header(name.str())
	return m.fromGo(value), ok
}

// needSpans scans the payload unless this evaluation has done so.
func (m *Machine) needSpans(scope *Scope) {
	if m.spans != nil {
		return
	}
	if err := m.scan(scope); err != nil {
		panic(failure("the payload is not JSON: %v", err))
	}
}

// document returns the whole payload as validated JSON.
func (m *Machine) document(scope *Scope) []byte {
	m.needSpans(scope)
	return bytes.TrimSpace(m.message.Payload)
}

// fieldOf compiles a step into a field, given the general code for it. The general code still handles whatever is not
// simply there, so that results and errors are the same either way.
func (c *compiler) fieldOf(parent *field, step jsonscan.Step, n *syntax.Node, general evaluator) code {
	if parent == nil || len(parent.steps) == maxFieldDepth {
		return code{eval: general}
	}
	f := &field{append(slices.Clip(parent.steps), step), parent.onlyParsed || len(parent.steps) == 0 && n.Op == syntax.Index}
	scope, slot, pos := c.scope, c.scope.paths.Add(f.steps...), n.Pos
	inTop, onlyParsed := len(parent.steps) == 0, f.onlyParsed
	return code{field: f, eval: func(m *Machine) Value {
		payload, origin := m.message.Payload, form(0)
		if m.message.Kind != Parsed {
			if m.message.Kind == Bytes || onlyParsed || opening(payload) != '{' {
				return general(m)
			}
			origin = formNode
		}
		if m.at = pos; m.spans == nil && m.scan(scope) != nil {
			return general(m)
		}
		if span := m.spans[slot]; span.End != 0 {
			return m.decode(payload[span.Start:span.End], origin)
		}
		if inTop && origin == formNode { // spares a second pass over the whole record
			return Value{}
		}
		return general(m)
	}}
}

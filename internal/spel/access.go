package spel

import (
	"bytes"
	"strings"

	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/spel/syntax"
)

func (c *compiler) property(n *syntax.Node) code {
	if part, ok := c.messagePart(n); ok {
		return part
	}
	receiver := c.compile(n.Args[0])
	if static, ok := c.staticField(receiver, n); ok {
		return static
	}
	target, key, getters := receiver.eval, stringValue(n.Text), gettersOf(n.Text)
	general := func(m *Machine) Value {
		v := target(m)
		if m.at = n.Pos; v.kind == kindNull && n.Safe {
			return v
		}
		return m.property(v, key, getters)
	}
	switch {
	case receiver.headers:
		return code{eval: func(m *Machine) Value {
			if v, ok := m.header(key); ok {
				return v
			}
			return general(m)
		}}
	case receiver.field != nil:
		return c.fieldOf(receiver.field, jsonscan.Key(n.Text), n, general)
	}
	return c.fold(general, receiver)
}

// property reads a key of a map or of JSON text, or else calls a Java getter.
func (m *Machine) property(v, key Value, getters *dispatch) Value {
	if v.kind == kindString && opening(v.bytes()) == '{' && jsonscan.Validate(v.bytes()) == nil {
		v = m.decode(bytes.TrimSpace(v.bytes()), formNode)
	}
	if v.kind == kindMap {
		if value, ok := m.lookup(v, key); ok || v.has(formNode) {
			return value
		}
	}
	if getter := getters[v.kind]; getter != nil {
		return getter(m, v, nil)
	}
	switch name := key.str(); v.kind {
	case kindMap:
		panic(m.missingKey(v, name))
	case kindNull:
		panic(failure("cannot read %q of null; ?.%[1]s gives null instead", name))
	case kindString:
		panic(failure("cannot read %q of %s, which is not a JSON object%s", name, v.brief(), whyNotJSON(v)))
	case kindBytes:
		panic(failure("cannot read %q of bytes; use new String(payload).%[1]s or #jsonPath(payload, '$.%[1]s')", name))
	default:
		panic(failure("%s has no property %q", v.brief(), name))
	}
}

func whyNotJSON(text Value) string {
	if err := jsonscan.Validate(text.bytes()); err != nil {
		return ": " + err.Error()
	}
	return ""
}

func (c *compiler) index(n *syntax.Node) code {
	receiver := c.compile(n.Args[0])
	fault, inIndex := c.fault, c.inIndex
	c.inIndex = true
	index := c.compile(n.Args[1])
	c.inIndex = inIndex

	// A bare word is the key itself if the receiver turns out to be a map, so it is no fault.
	key := index
	if word, ok := n.Args[1].BareName(); ok {
		key, c.fault = constant(prequoted(word)), fault
	}
	if receiver.headers {
		return code{eval: func(m *Machine) Value {
			v, _ := m.header(key.eval(m))
			return v
		}}
	}
	general := func(m *Machine) Value {
		v := receiver.eval(m)
		switch {
		case v.kind == kindNull && n.Safe:
			return v
		case v.kind == kindMap:
			v, _ = m.lookup(v, key.eval(m))
			return v
		}
		i := index.eval(m)
		m.at = n.Pos
		return m.index(v, i)
	}
	switch {
	case receiver.field != nil && key.constant && key.value.kind == kindString:
		return c.fieldOf(receiver.field, jsonscan.Key(key.value.str()), n, general)
	case receiver.field != nil && key.constant && key.value.kind == kindInt:
		return c.fieldOf(receiver.field, jsonscan.Index(key.value.toInt()), n, general)
	}
	return c.fold(general, receiver, index)
}

func (m *Machine) index(v, i Value) Value {
	switch {
	case v.kind.isSequence(), v.kind == kindBytes:
		return m.element(v, i.toInt())
	case v.kind != kindString:
		panic(failure("cannot index %s", v.brief()))
	case i.kind == kindString && strings.Trim(i.str(), "0123456789") != "":
		panic(failure("a String is indexed by number; read a JSON field with a dot, or with #jsonPath(payload, \"$['%s']\")", i))
	}
	runeAt(v.str(), i.toInt()) // for its error
	return substring(v, i.toInt(), i.toInt()+1)
}

// iteration compiles a projection or a selection.
func (c *compiler) iteration(n *syntax.Node) code {
	receiver := c.compile(n.Args[0]).eval
	inElement, inIndex := c.inElement, c.inIndex
	c.inElement, c.inIndex = true, false
	body := c.compile(n.Args[1]).eval
	c.inElement, c.inIndex = inElement, inIndex
	return code{eval: func(m *Machine) Value {
		v := receiver(m)
		if m.at = n.Pos; v.kind == kindNull && n.Safe {
			return v
		}
		if v.kind == kindString && opening(v.bytes()) == '[' {
			panic(failure("cannot step through a String; #jsonPath(payload, '$') reads JSON text as a list"))
		}
		outer, items := m.this, m.entries(v)
		m.charge(len(items) * valueSize)
		if n.Op == syntax.Project {
			v = m.project(v, items, body)
		} else {
			v = m.selectFrom(v, items, body, n)
		}
		m.this = outer
		return v
	}}
}

func (m *Machine) project(v Value, items []Value, body evaluator) Value {
	results := m.allocate(len(items))
	for i, item := range items {
		m.this = item
		results[i] = body(m)
	}
	if v.kind == kindArray {
		return m.collection(kindArray, results)
	}
	return m.collection(kindList, results)
}

func (m *Machine) selectFrom(v Value, items []Value, body evaluator, n *syntax.Node) Value {
	mark := m.mark()
	for _, item := range items {
		m.this = item
		keep := body(m)
		if m.at = n.Pos; !keep.to(kindBool).toBool() {
			continue
		}
		if n.Op == syntax.Last {
			m.stack = m.stack[:mark]
		}
		if v.kind == kindMap {
			m.stack = append(m.stack, item.held()...)
		} else {
			m.push(item)
		}
		if n.Op == syntax.First {
			break
		}
	}
	switch chosen := m.pop(mark); {
	case n.Op != syntax.Select && len(chosen) == 0:
		return Value{}
	case n.Op != syntax.Select && v.kind != kindMap:
		return chosen[0]
	case v.kind == kindBytes:
		return m.collection(kindArray, chosen)
	default:
		return m.collection(v.kind, chosen)
	}
}

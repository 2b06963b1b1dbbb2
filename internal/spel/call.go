package spel

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/spel/syntax"
	"github.com/weir/weir/internal/suggest"
)

// class resolves the type that n names. An unknown one stops compilation.
func (c *compiler) class(n *syntax.Node) *class {
	classes := library().classes
	if found := classes[n.Text]; found != nil {
		return found
	}
	if element, ok := strings.CutSuffix(n.Text, "[]"); ok && classes[element] != nil {
		return classes[classNames[kindArray]]
	}
	names := slices.Collect(maps.Keys(classes))
	hint := cmp.Or(suggest.Hint(n.Text, names), suggest.Hint(simpleName(n.Text), names),
		"; expressions can use only a fixed set of Java types")
	c.refusal = cmp.Or(c.refusal, &Error{evalPhase, n.Pos, "unknown type " + n.Text + hint})
	return &class{name: n.Text}
}

func classOf(receiver code) (*class, bool) {
	if receiver.constant && receiver.value.kind == kindType {
		return receiver.value.object[class](), true
	}
	return nil, false
}

func (c *compiler) staticField(receiver code, n *syntax.Node) (code, bool) {
	owner, ok := classOf(receiver)
	if !ok || gettersOf(n.Text)[kindType] != nil {
		return code{}, false
	}
	if v, ok := owner.fields[n.Text]; ok {
		return constant(v), true
	}
	for _, name := range getterNames(n.Text) {
		if len(library().static[owner].taking(name, 0)) > 0 {
			return c.static(owner, name, n.Pos, nil), true
		}
	}
	hint := suggest.Hint(n.Text, slices.Collect(maps.Keys(owner.fields)))
	return c.failing(n.Pos, failure("%s has no field %s%s", simpleName(owner.name), n.Text, hint)), true
}

func (c *compiler) construct(n *syntax.Node) code { return c.static(c.class(n), "new", n.Pos, n.Args) }

func (c *compiler) static(owner *class, name string, pos int, nodes []*syntax.Node) code {
	statics, args := library().static[owner], c.arguments(name, nodes)
	found, label := statics.taking(name, len(args)), simpleName(owner.name)
	switch {
	case len(found) > 0:
	case name == "new" && statics[name] == nil:
		return c.failing(pos, failure("%s has no constructor", label))
	case statics[name] == nil:
		return c.failing(pos, failure("%s has no static method %s%s", label, name, suggest.Hint(name, statics.names())))
	case name == "new":
		return c.failing(pos, failure("new %s takes %s, not %d", label, statics.arities(name), len(args)))
	default:
		return c.failing(pos, failure("%s.%s takes %s, not %d", label, name, statics.arities(name), len(args)))
	}
	call, evals := found[0].call, evaluators(args)
	eval := func(m *Machine) Value { return m.invoke(call, Value{}, evals, pos) }
	if found[0].varies {
		return code{eval: eval}
	}
	return c.fold(eval, args...)
}

func (c *compiler) call(n *syntax.Node) code {
	if part, ok := c.messagePart(n); ok {
		return part
	}
	receiver, instance := c.compile(n.Args[0]), library().instance
	found := instance.taking(n.Text, len(n.Args)-1)
	table := dispatchOf(found)
	if owner, ok := classOf(receiver); ok && (table[kindType] == nil || len(library().static[owner].taking(n.Text, len(n.Args)-1)) > 0) {
		return c.static(owner, n.Text, n.Pos, n.Args[1:])
	}
	args := c.arguments(n.Text, n.Args[1:])
	switch {
	case instance[n.Text] == nil:
		return c.failing(n.Pos, failure("there is no method %s%s", n.Text, suggest.Hint(n.Text, instance.names())))
	case len(found) == 0:
		return c.failing(n.Pos, failure("%s takes %s, not %d", n.Text, instance.arities(n.Text), len(args)))
	case receiver.constant && table[receiver.value.kind] == nil && !n.Safe:
		return c.failing(n.Pos, noMethod(receiver.value, n))
	case receiver.headers && (n.Text == "get" || n.Text == "containsKey"):
		return headerCall(args[0].eval, n.Text == "get")
	}
	target, evals, pos := receiver.eval, evaluators(args), n.Pos
	eval := func(m *Machine) Value {
		v := target(m)
		if call := table[v.kind]; call != nil {
			return m.invoke(call, v, evals, pos)
		}
		if m.at = pos; v.kind != kindNull || !n.Safe {
			panic(noMethod(v, n))
		}
		return v
	}
	if slices.ContainsFunc(found, func(m method) bool { return m.varies }) {
		return code{eval: eval}
	}
	return c.fold(eval, append(args, receiver)...)
}

func headerCall(name evaluator, wantsValue bool) code {
	return code{eval: func(m *Machine) Value {
		v, ok := m.header(name(m))
		if wantsValue {
			return v
		}
		return boolValue(ok)
	}}
}

func (m *Machine) invoke(call function, v Value, args []evaluator, pos int) Value {
	mark := m.mark()
	m.pushAll(args)
	m.at = pos
	v = call(m, v, m.stack[mark:])
	m.stack = m.stack[:mark]
	if v.size > MaxBuilt { // a method that builds outside the arena can still be nested to double a string
		m.afford(v.weight())
	}
	return v
}

func noMethod(v Value, n *syntax.Node) *Error {
	name, hint := n.Text, ""
	switch table := dispatchOf(library().instance[name]); {
	case v.kind == kindNull:
		return failure("cannot call %s on null; ?.%[1]s(...) gives null instead", name)
	case table[v.kind] != nil:
		return failure("%s of %s does not take %d arguments", name, v.brief(), len(n.Args)-1)
	case v.kind == kindBytes && table[kindString] != nil:
		hint = "; make text of them with new String(payload)"
	case v.kind == kindString && table[kindMap] != nil && opening(v.bytes()) == '{':
		hint = "; to use JSON text as a Map, write #jsonPath(payload, '$')." + name + "(...)"
	case v.kind == kindArray && name == "size":
		hint = "; use .length"
	}
	return failure("cannot call %s on %s%s", name, v.brief(), hint)
}

// takesPattern lists the methods whose first argument is a regular expression.
var takesPattern = []string{"matches", "replaceAll", "replaceFirst", "split"}

func (c *compiler) arguments(method string, nodes []*syntax.Node) []code {
	args := c.compileAll(nodes)
	// Matcher's replace methods take only a replacement, so there the count tells.
	if len(args) > 0 && slices.Contains(takesPattern, method) && (len(args) == 2 || !strings.HasPrefix(method, "replace")) {
		args[0] = c.prepare(args[0], nodes[0].Pos, toPatternValue)
	}
	return args
}

// prepare converts a constant argument once, instead of for every record.
func (c *compiler) prepare(arg code, pos int, convert func(Value) Value) code {
	if !arg.constant {
		return arg
	}
	return c.fold(func(m *Machine) Value {
		m.at = pos
		return convert(arg.value)
	})
}

// array compiles new T[]{...} and new T[n].
func (c *compiler) array(n *syntax.Node) code {
	element, args := c.class(n), c.compileAll(n.Args)
	convert, zero := func(_ *Machine, _ Value, args []Value) Value { return args[0] }, Value{}
	if valueOf := library().static[element].taking("valueOf", 1); len(valueOf) > 0 {
		convert = valueOf[0].call
	}
	isPrimitive := n.Text == strings.ToLower(n.Text)
	fill := func(m *Machine, _ Value, given []Value) Value {
		count := len(given)
		if n.Op == syntax.Sized {
			if count, given = given[0].toInt(), nil; count < 0 {
				panic(failure("an array cannot have %d items", count))
			}
		}
		items := m.allocate(count)
		for i := range items {
			if items[i] = optional(given, i, zero); items[i].kind == kindNull && isPrimitive {
				items[i] = intValue(0)
			}
			if items[i].kind != kindNull {
				items[i] = convert(m, Value{}, items[i:i+1])
			}
		}
		if n.Text != "byte" {
			return m.collection(kindArray, items)
		}
		b := m.begin()
		for _, item := range items {
			b = append(b, byte(item.bits))
		}
		return m.finish(b).as(kindBytes)
	}
	evals := evaluators(args)
	return c.fold(func(m *Machine) Value { return m.invoke(fill, Value{}, evals, n.Pos) }, args...)
}

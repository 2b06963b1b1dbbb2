package spel

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weir/weir/internal/spel/syntax"
	"github.com/weir/weir/internal/suggest"
)

type evaluator func(m *Machine) Value

// code is a compiled node, with what the compiler knows about its result.
type code struct {
	eval     evaluator
	constant bool
	value    Value  // if constant
	headers  bool   // it is the message's headers
	field    *field // if it is the payload or a fixed place inside it
}

type compiler struct {
	scope     *Scope // nil when the root is not a message
	inElement bool   // bare names mean the element of a projection or selection
	inIndex   bool   // but payload and headers mean the root's, as Spring evaluates an index against the root
	folder    Machine
	refusal   *Error // stops compilation
	fault     *Error // for Lint
}

func constant(v Value) code {
	return code{eval: func(*Machine) Value { return v }, constant: true, value: v}
}

// fold evaluates an operation now if all its inputs are constant.
func (c *compiler) fold(eval evaluator, inputs ...code) code {
	if slices.ContainsFunc(inputs, func(input code) bool { return !input.constant }) {
		return code{eval: eval}
	}
	v, err := c.folder.run(eval)
	if fault, ok := errors.AsType[*Error](err); ok {
		return c.failing(fault.Pos, fault)
	}
	return constant(v)
}

// failing notes a certain failure for Lint, and returns code that fails in that way.
func (c *compiler) failing(pos int, fault *Error) code {
	fault.Pos = pos
	first := cmp.Or(c.fault, fault) // later faults often follow from it
	c.fault = first
	return code{eval: func(*Machine) Value { panic(new(*first)) }}
}

func (c *compiler) compileAll(nodes []*syntax.Node) []code {
	codes := make([]code, len(nodes))
	for i, n := range nodes {
		codes[i] = c.compile(n)
	}
	return codes
}

func evaluators(codes []code) []evaluator {
	evals := make([]evaluator, len(codes))
	for i := range codes {
		evals[i] = codes[i].eval
	}
	return evals
}

func (c *compiler) compile(n *syntax.Node) code {
	switch n.Op {
	case syntax.Literal:
		return constant(literal(n.Value))
	case syntax.Implicit, syntax.Variable:
		return c.variable(n)
	case syntax.Function:
		return c.function(n)
	case syntax.Type:
		return constant(objectValue(kindType, c.class(n)))
	case syntax.New:
		return c.construct(n)
	case syntax.NewArray, syntax.Sized:
		return c.array(n)
	case syntax.List, syntax.Map:
		return c.inline(n)
	case syntax.Unary:
		return c.unary(n)
	case syntax.Binary:
		return c.binary(n)
	case syntax.Ternary:
		return c.ternary(n)
	case syntax.Property:
		return c.property(n)
	case syntax.Call:
		return c.call(n)
	case syntax.Index:
		return c.index(n)
	case syntax.Project, syntax.Select, syntax.First, syntax.Last:
		return c.iteration(n)
	case syntax.Bean:
		return c.failing(n.Pos, failure("there are no Spring beans here, so @%s has no value", n.Text))
	default:
		return c.failing(n.Pos, failure("%s assigns, but an expression cannot change anything; == compares", n.Text))
	}
}

func literal(value any) Value {
	switch value := value.(type) {
	case string:
		return prequoted(value)
	case int32:
		return intValue(value)
	case int64:
		return longValue(value)
	case float32:
		return floatValue(value)
	}
	return scratch().fromGo(value)
}

func isThis(n *syntax.Node) bool {
	return n.Op == syntax.Implicit || n.Op == syntax.Variable && n.Text == "this"
}

func (c *compiler) isRoot(n *syntax.Node) bool {
	return n.Op == syntax.Variable && n.Text == "root" || isThis(n) && !c.inElement
}

func (c *compiler) variable(n *syntax.Node) code {
	switch {
	case c.isRoot(n):
		return c.root()
	case isThis(n):
		return code{eval: func(m *Machine) Value { return m.this }}
	}
	return constant(Value{})
}

func (c *compiler) function(n *syntax.Node) code {
	switch {
	case n.Text != "jsonPath":
		hint := cmp.Or(suggest.Hint(n.Text, []string{"jsonPath"}), "; the only one is #jsonPath")
		return c.failing(n.Pos, failure("there is no function #%s%s", n.Text, hint))
	case len(n.Args) != 2:
		return c.failing(n.Pos, failure("#jsonPath takes a document and a path, as in #jsonPath(payload, '$.id')"))
	}
	return c.jsonPath(n)
}

func (c *compiler) inline(n *syntax.Node) code {
	k, codes := kindList, make([]code, len(n.Args))
	if n.Op == syntax.Map {
		k = kindMap
	}
	var keys []Value
	for i, arg := range n.Args {
		isKey := k == kindMap && i%2 == 0
		if name, ok := arg.BareName(); ok && isKey {
			codes[i] = constant(prequoted(name))
		} else {
			codes[i] = c.compile(arg)
		}
		if isKey && codes[i].constant {
			keys = append(keys, codes[i].value)
		}
	}
	mayRepeat := k == kindMap && len(distinct(keys, 1)) < len(codes)/2
	return c.fold(func(m *Machine) Value {
		m.at = n.Pos
		items := m.allocate(len(codes))
		for i := range items {
			if part := &codes[i]; part.constant {
				items[i] = part.value
			} else {
				items[i] = part.eval(m)
			}
		}
		if mayRepeat {
			items = distinct(items, 2)
		}
		return m.collection(k, items)
	}, codes...)
}

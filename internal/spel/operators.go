package spel

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/spel/syntax"
)

// test evaluates an operand that must act as a boolean.
func (m *Machine) test(operand evaluator, pos int) bool {
	v := operand(m)
	m.at = pos
	return v.toBool()
}

func (c *compiler) unary(n *syntax.Node) code {
	operand := c.compile(n.Args[0])
	eval, pos := operand.eval, n.Pos
	if n.Text == "!" {
		return c.fold(func(m *Machine) Value { return boolValue(!m.test(eval, pos)) }, operand)
	}
	minus := n.Text == "-"
	return c.fold(func(m *Machine) Value {
		v := eval(m)
		if m.at = pos; minus || !v.kind.isNumber() {
			return m.negate(v)
		}
		return v
	}, operand)
}

func (c *compiler) ternary(n *syntax.Node) code {
	parts := c.compileAll(n.Args)
	condition, then, otherwise, pos := parts[0].eval, parts[1].eval, parts[2].eval, n.Pos
	return c.fold(func(m *Machine) Value {
		if m.test(condition, pos) {
			return then(m)
		}
		return otherwise(m)
	}, parts...)
}

func (c *compiler) binary(n *syntax.Node) code {
	if n.Text == "+" {
		return c.sum(n)
	}
	left, right := c.compile(n.Args[0]), c.compile(n.Args[1])
	if n.Text == "matches" {
		right = c.prepare(right, n.Args[1].Pos, toPatternValue)
	}
	x, y, pos := left.eval, right.eval, n.Pos
	var eval evaluator
	switch n.Text {
	case "||":
		eval = func(m *Machine) Value { return boolValue(m.test(x, pos) || m.test(y, pos)) }
	case "&&":
		eval = func(m *Machine) Value { return boolValue(m.test(x, pos) && m.test(y, pos)) }
	case "?:":
		eval = func(m *Machine) Value {
			if v := x(m); v.kind != kindNull && (v.kind != kindString || v.size > 0) {
				return v
			}
			return y(m)
		}
	case "-", "*", "/", "%", "^":
		op := n.Text[0]
		eval = func(m *Machine) Value {
			a, b := x(m), y(m)
			m.at = pos
			return m.arithmetic(op, a, b)
		}
	case "<", "<=", ">", ">=":
		eval = ordering(n.Text, x, y, pos)
	default:
		relation := relations[n.Text]
		eval = func(m *Machine) Value {
			a, b := x(m), y(m)
			m.at = pos
			return boolValue(relation(m, a, b))
		}
	}
	return c.fold(eval, left, right)
}

func ordering(op string, x, y evaluator, pos int) evaluator {
	holds := [3]bool{op[0] == '<', len(op) == 2, op[0] == '>'} // when x is less, equal and greater
	return func(m *Machine) Value {
		a, b := x(m), y(m)
		if a.kind.isInteger() && b.kind.isInteger() {
			return boolValue(holds[1+cmp.Compare(a.int(), b.int())])
		}
		if m.at = pos; a.kind.isNumber() && b.kind.isNumber() {
			order, ordered := compareNumbers(a, b)
			return boolValue(ordered && holds[1+order])
		}
		return boolValue(holds[1+cmp.Compare(compare(a, b), 0)])
	}
}

var relations = map[string]func(m *Machine, x, y Value) bool{
	"==": func(_ *Machine, x, y Value) bool { return same(x, y) },
	"!=": func(_ *Machine, x, y Value) bool { return !same(x, y) },
	"matches": func(_ *Machine, x, y Value) bool {
		return y.toPattern().Matches(x.toString())
	},
	"instanceof": func(_ *Machine, x, y Value) bool {
		return y.to(kindType).object[class]().holds(x)
	},
	"between": func(m *Machine, x, y Value) bool {
		if y.kind != kindList || m.count(y) != 2 {
			panic(mismatch("a list of two bounds, such as {1, 5}", y))
		}
		return compare(x, m.element(y, 0)) >= 0 && compare(x, m.element(y, 1)) <= 0
	},
}

// sum compiles a whole chain of +, so that a string is built once however many parts it has.
func (c *compiler) sum(n *syntax.Node) code {
	var nodes []*syntax.Node
	var positions []int
	for ; n.Op == syntax.Binary && n.Text == "+"; n = n.Args[0] {
		nodes, positions = append(nodes, n.Args[1]), append(positions, n.Pos)
	}
	nodes = append(nodes, n)
	slices.Reverse(nodes)
	slices.Reverse(positions)
	terms := c.compileAll(nodes)
	first, rest := terms[0].eval, evaluators(terms[1:])
	return c.fold(func(m *Machine) Value {
		total := first(m)
		for i, term := range rest {
			next := term(m)
			if total.kind != kindString && next.kind != kindString {
				m.at = positions[i]
				total = m.arithmetic('+', total, next)
				continue
			}
			mark := m.mark()
			m.stack = append(m.stack, total, next)
			m.pushAll(rest[i+1:])
			m.at = positions[i]
			total, m.stack = m.join(m.stack[mark:]...), m.stack[:mark]
			break
		}
		return total
	}, terms...)
}

func (m *Machine) pushAll(evals []evaluator) {
	for _, eval := range evals {
		v := eval(m) // may move the stack
		m.stack = append(m.stack, v)
	}
}

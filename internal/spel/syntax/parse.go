package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// Parse returns the tree of src, or the first fault in it.
func Parse(src string) (*Node, *Error) {
	if len(src) > MaxLength {
		return nil, errorAt(0, "the expression is %d bytes long; the limit is %d", len(src), MaxLength)
	}
	tokens, err := lex(src)
	if err != nil {
		return nil, err
	}
	if len(tokens) == 1 {
		return nil, errorAt(0, "the expression is empty")
	}
	p := parser{tokens: tokens}
	tree := p.expression()
	if p.peek().kind != endToken {
		p.unexpected("an operator or the end of the expression")
	}
	if p.err != nil {
		return nil, p.err
	}
	return tree, nil
}

// After a fault the parser sees only the end token, so every rule unwinds without further checks.
type parser struct {
	tokens []token
	last   token // the one that was taken before them
	depth  int
	err    *Error
}

func (p *parser) fail(pos int, format string, args ...any) *Node {
	if p.err == nil {
		p.err = errorAt(pos, format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return &Node{}
}

func (p *parser) unexpected(want string) *Node {
	t := p.peek()
	switch {
	case t.kind == endToken:
		return p.fail(t.pos, "the expression ends where %s should follow", want)
	case p.at("&"):
		return p.fail(t.pos, `a single "&" is not an operator; write "&&" or "and"`)
	case p.at(">") && p.last.kind == symbolToken && p.last.text == "-":
		return p.fail(p.last.pos, "there are no lambdas; filter a list with .?[#this > 1] and map it with .![#this * 2]")
	case t.kind == wordToken && t.text == "in":
		return p.fail(t.pos, `there is no operator "in"; write {1, 2}.contains(x)`)
	case t.kind == wordToken && p.last.kind == stringToken:
		return p.fail(t.pos, `expected %s, found %q; a quote inside '...' is written twice, or put the whole in "..."`, want, t.text)
	case p.at(comparisons...):
		return p.fail(t.pos, `expected %s, found %q; comparisons take one value on each side and are joined with "and"`, want, t.text)
	}
	return p.fail(t.pos, "expected %s, found %q", want, t.text)
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endToken {
		p.last, p.tokens = t, p.tokens[1:]
	}
	return t
}

var wordOperators = map[string]string{
	"or": "||", "and": "&&", "not": "!", "div": "/", "mod": "%",
	"lt": "<", "gt": ">", "le": "<=", "ge": ">=", "eq": "==", "ne": "!=",
	"between": "between", "instanceof": "instanceof", "matches": "matches",
}

// symbol is the token's meaning as punctuation or an operator, or "".
func (t token) symbol() string {
	if t.kind == symbolToken {
		return t.text
	}
	if t.kind == wordToken {
		return wordOperators[strings.ToLower(t.text)]
	}
	return ""
}

func (p *parser) at(symbols ...string) bool { return slices.Contains(symbols, p.peek().symbol()) }

func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected(strconv.Quote(symbol))
	}
}

func (p *parser) word() string {
	if p.peek().kind != wordToken {
		p.unexpected("a name")
	}
	return p.next().text
}

func (p *parser) nested(rule func() *Node) *Node {
	if p.depth >= MaxDepth {
		return p.fail(p.peek().pos, "the expression nests deeper than %d levels", MaxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	return rule()
}

func (p *parser) expression() *Node { return p.nested(p.conditional) }

func (p *parser) conditional() *Node {
	left := p.binary(0)
	switch pos := p.peek().pos; {
	case p.accept("="):
		return &Node{Op: Assign, Pos: pos, Text: "=", Args: []*Node{left, p.binary(0)}}
	case p.accept("?:"):
		return &Node{Op: Binary, Pos: pos, Text: "?:", Args: []*Node{left, p.expression()}}
	case p.accept("?"):
		then := p.expression()
		p.expect(":")
		return &Node{Op: Ternary, Pos: pos, Args: []*Node{left, then, p.expression()}}
	}
	return left
}

var comparisons = []string{"==", "!=", "<", "<=", ">", ">=", "between", "instanceof", "matches"}

// levels holds the binary operators, loosest first.
var levels = []struct {
	operators []string
	chains    bool
}{
	{[]string{"||"}, true},
	{[]string{"&&"}, true},
	{comparisons, false},
	{[]string{"+", "-"}, true},
	{[]string{"*", "/", "%"}, true},
	{[]string{"^"}, false},
}

func (p *parser) binary(level int) *Node {
	if level == len(levels) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for p.at(levels[level].operators...) {
		t := p.next()
		left = &Node{Op: Binary, Pos: t.pos, Text: t.symbol(), Args: []*Node{left, p.binary(level + 1)}}
		if !levels[level].chains {
			break
		}
	}
	return left
}

func (p *parser) unary() *Node {
	if p.at("+", "-", "!", "++", "--") {
		t, op := p.next(), Unary
		if len(t.symbol()) == 2 {
			op = Assign
		}
		return &Node{Op: op, Pos: t.pos, Text: t.symbol(), Args: []*Node{p.nested(p.unary)}}
	}
	n := p.primary()
	for {
		switch t := p.peek(); {
		case p.at(".", "?."):
			p.next()
			n = p.member(n)
			n.Safe = t.text == "?."
		case p.at("["):
			n = p.member(n)
		case p.at("++", "--"):
			return &Node{Op: Assign, Pos: t.pos, Text: p.next().text, Args: []*Node{n}}
		default:
			return n
		}
	}
}

var brackets = map[string]Op{"[": Index, "![": Project, "?[": Select, "^[": First, "$[": Last}

func (p *parser) member(receiver *Node) *Node {
	t := p.peek()
	if op, ok := brackets[t.symbol()]; ok {
		p.next()
		n := &Node{Op: op, Pos: t.pos, Args: []*Node{receiver, p.expression()}}
		p.expect("]")
		return n
	}
	n := &Node{Op: Property, Pos: t.pos, Text: p.word(), Args: []*Node{receiver}}
	if p.accept("(") {
		n.Op, n.Args = Call, append(n.Args, p.list(")")...)
	}
	return n
}

// list reads expressions with commas between them, up to and including the closing symbol.
func (p *parser) list(closing string) []*Node {
	var items []*Node
	for p.err == nil && !p.accept(closing) {
		if len(items) > 0 && !p.accept(",") {
			p.unexpected(`"," or ` + strconv.Quote(closing))
		}
		items = append(items, p.expression())
	}
	return items
}

func (p *parser) primary() *Node {
	t := p.peek()
	switch {
	case t.kind == stringToken:
		return &Node{Op: Literal, Pos: t.pos, Value: p.next().text}
	case t.kind == numberToken:
		return p.number(p.next())
	case t.kind == wordToken:
		return p.keywordOrName()
	case p.accept("("):
		n := p.expression()
		p.expect(")")
		return n
	case p.accept("{"):
		return p.inline(t.pos)
	case p.accept("#"):
		n := &Node{Op: Variable, Pos: t.pos, Text: p.word()}
		if p.accept("(") {
			n.Op, n.Args = Function, p.list(")")
		}
		return n
	case p.accept("@"):
		if p.peek().kind == stringToken {
			return &Node{Op: Bean, Pos: t.pos, Text: p.next().text}
		}
		return &Node{Op: Bean, Pos: t.pos, Text: p.word()}
	case p.at("[", "![", "?[", "^[", "$["):
		return p.member(&Node{Op: Implicit, Pos: t.pos})
	}
	return p.unexpected("a value")
}

var keywords = map[string]any{"true": true, "false": false, "null": nil}

func (p *parser) keywordOrName() *Node {
	t, after := p.peek(), p.tokens[1]
	if value, ok := keywords[strings.ToLower(t.text)]; ok {
		return &Node{Op: Literal, Pos: p.next().pos, Value: value}
	}
	if t.text == "T" && after.symbol() == "(" {
		p.next()
		p.next()
		n := &Node{Op: Type, Pos: p.peek().pos, Text: p.typeName()}
		for p.accept("[") {
			p.expect("]")
			n.Text += "[]"
		}
		p.expect(")")
		return n
	}
	if strings.EqualFold(t.text, "new") && after.kind == wordToken {
		p.next()
		return p.constructor()
	}
	return p.member(&Node{Op: Implicit, Pos: t.pos})
}

func (p *parser) typeName() string {
	parts := []string{p.word()}
	for p.accept(".") {
		parts = append(parts, p.word())
	}
	return strings.Join(parts, ".")
}

func (p *parser) constructor() *Node {
	n := &Node{Op: New, Pos: p.peek().pos}
	n.Text = p.typeName()
	switch {
	case !p.accept("["):
		p.expect("(")
		n.Args = p.list(")")
	case p.accept("]"):
		p.expect("{")
		n.Op, n.Args = NewArray, p.list("}")
	default:
		n.Op, n.Args = Sized, []*Node{p.expression()}
		p.expect("]")
		if p.accept("{") {
			n.Op, n.Args = NewArray, p.list("}")
		}
	}
	return n
}

func (p *parser) inline(pos int) *Node {
	n := &Node{Op: List, Pos: pos}
	if p.accept(":") {
		n.Op = Map
	} else if !p.at("}") {
		n.Args = []*Node{p.expression()}
		if p.accept(":") {
			n.Op, n.Args = Map, append(n.Args, p.expression())
		}
		for p.accept(",") {
			n.Args = append(n.Args, p.expression())
			if n.Op == Map {
				p.expect(":")
				n.Args = append(n.Args, p.expression())
			}
		}
	}
	p.expect("}")
	return n
}

func (p *parser) number(t token) *Node {
	n := &Node{Op: Literal, Pos: t.pos}
	text, base := strings.ToLower(t.text), 10
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		text, base = digits, 16
	}
	var err error
	switch {
	case strings.HasSuffix(text, "l"):
		n.Value, err = strconv.ParseInt(text[:len(text)-1], base, 64)
	case base == 10 && strings.HasSuffix(text, "f"):
		var f float64
		f, err = strconv.ParseFloat(text[:len(text)-1], 32)
		n.Value = float32(f)
	case base == 10 && strings.ContainsAny(text, ".ed"):
		n.Value, err = strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64)
	default:
		var i int64
		if i, err = strconv.ParseInt(text, base, 64); err == nil && i != int64(int32(i)) {
			return p.fail(t.pos, "%s is too large for an int; write %[1]sL", t.text)
		}
		n.Value = int32(i)
	}
	if err != nil {
		return p.fail(t.pos, "%s is not a number that fits its type", t.text)
	}
	return n
}

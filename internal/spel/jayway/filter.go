package jayway

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/spel/decimal"
	"github.com/weir/weir/internal/spel/javaregex"
)

// A condition tests the item that "@" stands for.
type condition func(f *Finder, item []byte) bool

// An operand gives JSON, or nil if it is absent.
type operand func(f *Finder, item []byte) []byte

func (p *parser) or() condition {
	left := p.and()
	if !p.accept("||") {
		return left
	}
	right := p.or()
	return func(f *Finder, item []byte) bool { return left(f, item) || right(f, item) }
}

func (p *parser) and() condition {
	left := p.term()
	if !p.accept("&&") {
		return left
	}
	right := p.and()
	return func(f *Finder, item []byte) bool { return left(f, item) && right(f, item) }
}

var (
	operator     = regexp.MustCompile(`^(?:[=!<>~]+|[A-Za-z]+)`)
	regexLiteral = regexp.MustCompile(`^/((?:[^/\\]|\\.)*)/([idmsuxU]*)`)
)

func (p *parser) term() condition {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxDepth:
		p.fail(fmt.Errorf("filters nest deeper than %d levels", maxDepth))
		return nil
	case p.accept("!"):
		inner := p.term()
		return func(f *Finder, item []byte) bool { return !inner(f, item) }
	case p.accept("("):
		inner := p.or()
		p.expect(")")
		return inner
	}
	left := p.operand()
	p.skipSpace()
	name := strings.ToLower(p.take(len(operator.FindString(p.rest))))
	switch {
	case name == "":
		return func(f *Finder, item []byte) bool { return left(f, item) != nil }
	case name == "=~":
		return p.matching(left)
	case relations[name] == nil:
		p.fail(fmt.Errorf("a filter has no operator %q", name))
	}
	relation, right := relations[name], p.operand()
	return func(f *Finder, item []byte) bool { return relation(left(f, item), right(f, item)) }
}

func (p *parser) matching(left operand) condition {
	p.skipSpace()
	parts := regexLiteral.FindStringSubmatch(p.rest)
	if parts == nil {
		p.expected("a regular expression between slashes")
		return nil
	}
	p.take(len(parts[0]))
	re, err := javaregex.Compile("(?" + parts[2] + ")" + parts[1])
	if err != nil {
		p.fail(err)
	}
	matches := func(raw []byte) bool { return raw != nil && re.Matches(string(textOf(raw))) }
	return func(f *Finder, item []byte) bool {
		raw := left(f, item)
		if is(raw, '[') {
			return some(raw, matches)
		}
		return matches(raw)
	}
}

func (p *parser) operand() operand {
	if p.skipSpace(); strings.HasPrefix(p.rest, "@") || strings.HasPrefix(p.rest, "$") {
		path := p.path(".[() \t\r\n=!<>~&|]")
		return func(f *Finder, item []byte) []byte {
			raw, _ := f.evaluate(path, item, nil) // what is absent fails the test, not the query
			return raw
		}
	}
	raw := p.literal(0)
	return func(*Finder, []byte) []byte { return raw }
}

// literal reads a string, number, true, false, null or list, and returns it as JSON.
func (p *parser) literal(depth int) []byte {
	if p.atQuote() {
		return jsonscan.AppendQuoted(nil, []byte(p.quoted()))
	}
	if depth < maxDepth && p.accept("[") {
		var items [][]byte
		for p.err == nil && !p.accept("]") {
			if len(items) > 0 {
				p.expect(",")
			}
			items = append(items, p.literal(depth+1))
		}
		return appendArray(nil, items)
	}
	before := p.rest
	raw := []byte(p.takeAll("+-.0123456789Eaeflnrstu"))
	if jsonscan.Validate(raw) != nil {
		p.rest = before
		p.expected("a path, a quoted string, a number, true, false, null or a list")
	}
	return raw
}

var relations = map[string]func(x, y []byte) bool{
	"==":       equal,
	"!=":       func(x, y []byte) bool { return !equal(x, y) },
	"===":      identical,
	"!==":      func(x, y []byte) bool { return !identical(x, y) },
	"<":        ordered(func(order int) bool { return order < 0 }),
	"<=":       ordered(func(order int) bool { return order <= 0 }),
	">":        ordered(func(order int) bool { return order > 0 }),
	">=":       ordered(func(order int) bool { return order >= 0 }),
	"in":       in,
	"nin":      func(x, y []byte) bool { return !in(x, y) },
	"anyof":    overlap,
	"noneof":   func(x, y []byte) bool { return is(x, '[') && !overlap(x, y) },
	"subsetof": subset,
	"all":      func(x, y []byte) bool { return subset(y, x) },
	"contains": func(x, y []byte) bool {
		return in(y, x) || is(x, '"') && is(y, '"') && bytes.Contains(unquoted(x), unquoted(y))
	},
	"size":  func(x, y []byte) bool { return sizeOf(x) >= 0 && strconv.Itoa(sizeOf(x)) == string(y) },
	"empty": func(x, y []byte) bool { return sizeOf(x) >= 0 && strconv.FormatBool(sizeOf(x) == 0) == string(y) },
}

func is(raw []byte, opening byte) bool { return len(raw) > 0 && raw[0] == opening }

func isNumber(raw []byte) bool { return len(raw) > 0 && (raw[0] == '-' || raw[0]-'0' <= 9) }

func textOf(raw []byte) []byte {
	if is(raw, '"') {
		return unquoted(raw)
	}
	return raw
}

func sizeOf(raw []byte) int {
	switch {
	case is(raw, '"'):
		return len(utf16.Encode(bytes.Runes(unquoted(raw))))
	case is(raw, '['):
		return count(raw)
	}
	return -1
}

func some(array []byte, test func(item []byte) bool) bool {
	for item := range jsonscan.Elements(array) {
		if test(item) {
			return true
		}
	}
	return false
}

func in(x, array []byte) bool { return some(array, func(item []byte) bool { return equal(x, item) }) }

func overlap(x, y []byte) bool { return some(x, func(item []byte) bool { return in(item, y) }) }

func subset(x, y []byte) bool {
	return is(x, '[') && is(y, '[') && !some(x, func(item []byte) bool { return !in(item, y) })
}

func identical(x, y []byte) bool { return is(x, '"') == is(y, '"') && equal(x, y) }

// equal takes a number and a string that spells it to be the same, as Jayway does.
func equal(x, y []byte) bool {
	switch {
	case x == nil || y == nil:
		return false
	case isNumber(x) || isNumber(y):
		order, ok := compareNumbers(textOf(x), textOf(y))
		return ok && order == 0
	case is(x, '"') && is(y, '"'):
		return bytes.Equal(unquoted(x), unquoted(y))
	case x[0] == y[0] && (x[0] == '[' || x[0] == '{'):
		return bytes.Equal(jsonscan.AppendCompact(nil, x), jsonscan.AppendCompact(nil, y))
	}
	return bytes.Equal(x, y)
}

func ordered(holds func(order int) bool) func(x, y []byte) bool {
	return func(x, y []byte) bool {
		if is(x, '"') && is(y, '"') {
			return holds(bytes.Compare(unquoted(x), unquoted(y)))
		}
		order, ok := compareNumbers(x, y)
		return ok && holds(order)
	}
}

// compareNumbers is exact: it turns to decimals where doubles cannot tell two spellings apart.
func compareNumbers(x, y []byte) (order int, ok bool) {
	if !isNumber(x) || !isNumber(y) {
		return 0, false
	}
	a, errA := strconv.ParseFloat(string(x), 64)
	b, errB := strconv.ParseFloat(string(y), 64)
	if errA == nil && errB == nil && (a != b || bytes.Equal(x, y)) {
		return cmp.Compare(a, b), true
	}
	c, errC := decimal.Parse(string(x))
	d, errD := decimal.Parse(string(y))
	if errC != nil || errD != nil {
		return 0, false
	}
	return c.Cmp(d), true
}

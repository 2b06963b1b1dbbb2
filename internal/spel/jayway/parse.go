// Package jayway evaluates JSONPath as Jayway's Java library does, directly on validated JSON text.
package jayway

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/format/jsonscan"
)

// Limits on the text of a path.
const (
	MaxLength = 4096
	maxDepth  = 32
)

// Path is a parsed path, safe for concurrent use.
type Path struct {
	source   string
	relative bool // it starts at the @ of a filter
	steps    []step
	function string
	argument int // of index()
}

// A step picks by exactly one of names, indexes, slice and filter, or else picks every child.
type step struct {
	deep    bool // written after ".."
	names   []string
	indexes []int
	slice   *[2]int
	filter  condition
}

func (s *step) definite() bool { return !s.deep && len(s.names)+len(s.indexes) == 1 }

// Parse reads a path. The leading "$." may be left out.
func Parse(text string) (*Path, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the JSON path is %d bytes long; the limit is %d", len(text), MaxLength)
	}
	p := parser{rest: strings.TrimSpace(text)}
	switch {
	case strings.HasPrefix(p.rest, "$"), strings.HasPrefix(p.rest, "@"):
	case strings.HasPrefix(p.rest, "["):
		p.rest = "$" + p.rest
	default:
		p.rest = "$." + p.rest
	}
	path := p.path(".[( ")
	if p.rest != "" {
		p.expected(`"." or "["`)
	}
	if p.err != nil {
		return nil, fmt.Errorf("JSON path %s: %w", text, p.err)
	}
	return path, nil
}

// Split returns the plain keys and indexes that p begins with, for a jsonscan.Scanner to find, and the path that
// leads on from there, which is nil if nothing is left to do.
func (p *Path) Split() (start []jsonscan.Step, rest *Path) {
	for _, s := range p.steps {
		if !s.definite() || s.indexes != nil && s.indexes[0] < 0 {
			break
		}
		if s.names != nil {
			start = append(start, jsonscan.Key(s.names[0]))
		} else {
			start = append(start, jsonscan.Index(s.indexes[0]))
		}
	}
	if len(start) == len(p.steps) && p.function == "" {
		return start, nil
	}
	rest = new(*p)
	rest.relative, rest.steps = true, p.steps[len(start):]
	return start, rest
}

// After a fault a parser has nothing left to read.
type parser struct {
	rest  string
	depth int
	err   error
}

func (p *parser) fail(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) expected(what string) {
	if p.rest == "" {
		p.fail(fmt.Errorf("expected %s at the end", what))
	}
	p.fail(fmt.Errorf("expected %s at %.20q", what, p.rest))
}

func (p *parser) cut(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *parser) accept(symbol string) bool {
	p.skipSpace()
	return p.cut(symbol)
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(strconv.Quote(symbol))
	}
}

func (p *parser) take(n int) (taken string) {
	taken, p.rest = p.rest[:n], p.rest[n:]
	return taken
}

func (p *parser) takeAll(set string) string {
	return p.take(len(p.rest) - len(strings.TrimLeft(p.rest, set)))
}

// path reads from a "$" or "@". A name after a dot ends at any of stops.
func (p *parser) path(stops string) *Path {
	start := p.rest
	path := &Path{relative: p.take(1) == "@"}
	for path.function == "" {
		deep := p.cut("..")
		dotted := deep || p.cut(".")
		if p.cut("[") {
			path.steps = append(path.steps, p.bracket(deep))
		} else if dotted {
			p.dotted(path, deep, stops)
		} else {
			break
		}
	}
	path.source = start[:len(start)-len(p.rest)]
	return path
}

func (p *parser) dotted(path *Path, deep bool, stops string) {
	switch name := p.take(strings.IndexAny(p.rest+stops, stops)); {
	case name == "":
		p.expected("a name")
	case name == "*":
		path.steps = append(path.steps, step{deep: deep})
	case !p.cut("("):
		path.steps = append(path.steps, step{deep: deep, names: []string{name}})
	case functions[name] == nil:
		p.fail(fmt.Errorf("there is no function %s()", name))
	default:
		if path.function = name; name == "index" {
			path.argument = p.integer()
		}
		p.expect(")")
	}
}

func (p *parser) bracket(deep bool) step {
	s := step{deep: deep}
	switch {
	case p.accept("*"):
	case p.accept("?"):
		p.expect("(")
		s.filter = p.or()
		p.expect(")")
	case p.atQuote():
		for s.names = []string{p.quoted()}; p.accept(","); {
			s.names = append(s.names, p.quoted())
		}
	case p.accept(":"):
		s.slice = &[2]int{0, p.integer()}
	default:
		first := p.integer()
		if !p.accept(":") {
			for s.indexes = []int{first}; p.accept(","); {
				s.indexes = append(s.indexes, p.integer())
			}
			break
		}
		s.slice = &[2]int{first, math.MaxInt}
		if p.skipSpace(); !strings.HasPrefix(p.rest, "]") {
			s.slice[1] = p.integer()
		}
	}
	p.expect("]")
	return s
}

func (p *parser) integer() int {
	p.skipSpace()
	before := p.rest
	n, err := strconv.ParseInt(p.takeAll("-0123456789"), 10, 32)
	if err != nil {
		p.rest = before
		p.expected("an index, a quoted name, * or a filter")
	}
	return int(n)
}

func (p *parser) atQuote() bool {
	p.skipSpace()
	return strings.HasPrefix(p.rest, "'") || strings.HasPrefix(p.rest, `"`)
}

func (p *parser) quoted() string {
	if !p.atQuote() {
		p.expected("a quoted name")
		return ""
	}
	var text strings.Builder
	for quote := p.take(1); !p.cut(quote); {
		if p.rest == "" {
			p.expected("a closing quote")
			break
		}
		if r, _, rest, err := strconv.UnquoteChar(p.rest, quote[0]); err == nil {
			text.WriteRune(r)
			p.rest = rest
		} else {
			p.take(1) // a backslash before a character that needs none
		}
	}
	return text.String()
}

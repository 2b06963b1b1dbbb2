package parquet

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/weir/weir/internal/format/jsonscan"
)

// Limits on a schema, which bound memory. What lies beyond them is kept as JSON text.
const (
	maxColumns      = 1000 // at the top level
	maxNestedFields = 1000 // in all objects below it
	maxFields       = 200  // in one such object; with more it is probably a map
	maxDepth        = 12
	// otherFields is the column for the top-level fields that got none of their own.
	otherFields = "_other"
)

// A kind is a sort of JSON value, or a set of them.
type kind uint16

const (
	boolean     kind = 1 << iota
	integer          // that a double holds exactly
	wideInteger      // that only an int64 holds
	double
	numeral // a number that neither holds
	text
	object
	array
	anyJSON
)

// A node is a place in the rows: a field, or the elements of an array.
type node struct {
	name    string
	key     []byte // the name as a JSON string, to match a field without decoding it
	seen    kind
	fields  []*node
	index   map[string]int
	element *node

	// settle sets the type, which is one kind, and the columns that lie under the node.
	stored      kind
	first, last int
}

type schema struct {
	root    node
	selects bool
	nested  int
	crowded bool  // some top-level fields have no column
	other   *node // where they go
	leaves  int
}

func newSchema(columns []string) *schema {
	s := &schema{selects: columns != nil}
	for _, name := range columns {
		s.root.addField(name)
	}
	return s
}

func (n *node) addField(name string) int {
	if n.index == nil {
		n.index = map[string]int{}
	}
	n.index[name] = len(n.fields)
	n.fields = append(n.fields, &node{name: name, key: jsonscan.AppendQuoted(nil, []byte(name))})
	return len(n.fields) - 1
}

// find returns the number of the field with a raw key. It tries the guess first, since rows tend to look alike.
func (n *node) find(key []byte, guess int) (int, bool) {
	if guess < len(n.fields) && bytes.Equal(key, n.fields[guess].key) {
		return guess, true
	}
	i, ok := n.index[string(jsonscan.AppendUnquoted(make([]byte, 0, 64), key))]
	return i, ok
}

func (s *schema) learn(row []byte) { s.learnFields(&s.root, row, 0) }

func (s *schema) learnFields(n *node, value []byte, depth int) {
	next := 0
	for key, member := range jsonscan.Members(value) {
		i, known := n.find(key, next)
		switch {
		case known:
		case depth == 0 && (s.selects || len(n.fields) == maxColumns):
			s.crowded = !s.selects
			continue
		case depth > 0 && (len(n.fields) == maxFields || s.nested == maxNestedFields):
			n.seen |= anyJSON
			return
		default:
			i, s.nested = n.addField(string(jsonscan.AppendUnquoted(nil, key))), s.nested+min(depth, 1)
		}
		s.learnValue(n.fields[i], member, depth+1)
		next = i + 1
	}
}

func (s *schema) learnValue(n *node, value []byte, depth int) {
	k := kindOf(value)
	if n.seen |= k; k&(object|array) == 0 || n.seen != k {
		return
	}
	switch {
	case depth > maxDepth:
		n.seen |= anyJSON
	case k == object:
		s.learnFields(n, value, depth)
	default:
		if n.element == nil {
			n.element = new(node)
		}
		for element := range jsonscan.Elements(value) {
			s.learnValue(n.element, element, depth+1)
		}
	}
}

func kindOf(value []byte) kind {
	switch value[0] {
	case 'n':
		return 0
	case 't', 'f':
		return boolean
	case '"':
		return text
	case '{':
		return object
	case '[':
		return array
	}
	if !bytes.ContainsAny(value, ".eE") {
		switch i, err := strconv.ParseInt(string(value), 10, 64); {
		case err != nil:
			return numeral
		case i > 1<<53 || i < -1<<53:
			return wideInteger
		}
		return integer
	}
	// Seventeen digits are what a program prints for a double. More were meant exactly.
	const maxDigits, minNormal = 17, 0x1p-1022
	digits := significantDigits(value)
	if f, err := strconv.ParseFloat(string(value), 64); err != nil || digits > maxDigits || digits > 0 && math.Abs(f) < minNormal {
		return numeral
	}
	return double
}

func significantDigits(number []byte) int {
	if exponent := bytes.IndexAny(number, "eE"); exponent >= 0 {
		number = number[:exponent]
	}
	number = bytes.Trim(number, "-0.")
	return len(number) - bytes.Count(number, []byte("."))
}

// settle gives each node its type and columns.
func (s *schema) settle() *parquet.Schema {
	fields := s.root.fields
	if s.crowded || len(fields) == 0 {
		s.other = &node{name: otherFields, seen: anyJSON}
		for slices.ContainsFunc(fields, func(n *node) bool { return n.name == s.other.name }) {
			s.other.name += "_"
		}
		fields = append(slices.Clip(fields), s.other)
	}
	return parquet.NewSchema("record", s.group(fields))
}

func (s *schema) group(fields []*node) parquet.Node {
	g := ordered{Group: parquet.Group{}}
	for _, field := range fields {
		g.Group[field.name] = s.settleNode(field)
		g.fields = append(g.fields, parquet.Group{field.name: g.Group[field.name]}.Fields()...)
	}
	return g
}

func (s *schema) settleNode(n *node) parquet.Node {
	var stored parquet.Node
	n.first = s.leaves
	switch only := func(kinds kind) bool { return n.seen != 0 && n.seen&^kinds == 0 }; {
	case only(object) && len(n.fields) > 0:
		n.stored, stored = object, s.group(n.fields)
	case only(array):
		n.stored, stored = array, parquet.List(s.settleNode(n.element))
	case n.seen&(object|array|anyJSON) != 0:
		n.stored, stored = anyJSON, parquet.JSON()
	case only(boolean):
		n.stored, stored = boolean, parquet.Leaf(parquet.BooleanType)
	case only(integer | wideInteger):
		n.stored, stored = integer, parquet.Int(64)
	case only(integer | double):
		n.stored, stored = double, parquet.Leaf(parquet.DoubleType)
	default:
		n.stored, stored = text, parquet.String()
	}
	if stored.Leaf() {
		s.leaves++
	}
	n.last = s.leaves
	return parquet.Optional(stored)
}

// ordered is a group that keeps the order of its fields, which the library's own sorts by name.
type ordered struct {
	parquet.Group
	fields []parquet.Field
}

func (o ordered) Fields() []parquet.Field { return o.fields }

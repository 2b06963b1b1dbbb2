package parquet

import (
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/weir/weir/internal/format/jsonscan"
)

// A shredder takes rows apart into the values of each column, with the levels that say how they nest.
type shredder struct {
	*schema
	columns [][]parquet.Value
	text    []byte // holds the values' bytes
	values  int
}

// levels say where a value stands: in which list it continues an element, how many of its ancestors are there,
// and how many lists are around it.
type levels struct{ repeats, defined, lists int }

func newShredder(s *schema) *shredder {
	return &shredder{schema: s, columns: make([][]parquet.Value, s.leaves)}
}

func (s *shredder) add(row []byte) {
	other := s.addFields(&s.root, row, levels{})
	if s.other != nil {
		s.addValue(s.other, other, levels{})
	}
}

// addFields returns the members that have no field, as an object, if there is a column for those.
func (s *shredder) addFields(n *node, value []byte, at levels) (other []byte) {
	var room [32][]byte
	members := slices.Grow(room[:0], len(n.fields))[:len(n.fields)]
	next := 0
	for key, member := range jsonscan.Members(value) {
		if i, ok := n.find(key, next); ok {
			members[i], next = member, i+1
		} else if s.other != nil {
			other = append(append(append(append(other, ','), key...), ':'), member...)
		}
	}
	for i, field := range n.fields {
		s.addValue(field, members[i], at)
	}
	if other != nil {
		other = append(other, '}')
		other[0] = '{'
	}
	return other
}

func (s *shredder) addValue(n *node, value []byte, at levels) {
	if value == nil || value[0] == 'n' {
		s.addNulls(n, at)
		return
	}
	at.defined++
	switch n.stored {
	case object:
		s.addFields(n, value, at)
	case array:
		inner, empty := levels{at.repeats, at.defined + 1, at.lists + 1}, true
		for element := range jsonscan.Elements(value) {
			s.addValue(n.element, element, inner)
			inner.repeats, empty = inner.lists, false
		}
		if empty {
			s.addNulls(n, at)
		}
	default:
		s.put(n.first, s.scalar(n.stored, value), at)
	}
}

func (s *shredder) addNulls(n *node, at levels) {
	for column := n.first; column < n.last; column++ {
		s.put(column, parquet.NullValue(), at)
	}
}

func (s *shredder) put(column int, v parquet.Value, at levels) {
	s.columns[column] = append(s.columns[column], v.Level(at.repeats, at.defined, column))
	s.values++
}

// scalar converts a value that the schema has seen, and that therefore fits.
func (s *shredder) scalar(stored kind, value []byte) parquet.Value {
	start := len(s.text)
	switch {
	case stored == boolean:
		return parquet.BooleanValue(value[0] == 't')
	case stored == integer:
		i, _ := strconv.ParseInt(string(value), 10, 64)
		return parquet.Int64Value(i)
	case stored == double:
		f, _ := strconv.ParseFloat(string(value), 64)
		return parquet.DoubleValue(f)
	case stored == text && value[0] == '"':
		s.text = jsonscan.AppendUnquoted(s.text, value)
	default:
		s.text = jsonscan.AppendCompact(s.text, value)
	}
	return parquet.ByteArrayValue(s.text[start:])
}

func (s *shredder) full() bool { return s.values >= 16<<10 || len(s.text) >= 256<<10 }

func (s *shredder) flush(w *parquet.GenericWriter[any]) error {
	for i, column := range w.ColumnWriters() {
		if len(s.columns[i]) > 0 {
			if _, err := column.WriteRowValues(s.columns[i]); err != nil {
				return err
			}
		}
		s.columns[i] = s.columns[i][:0]
	}
	s.text, s.values = s.text[:0], 0
	return nil
}

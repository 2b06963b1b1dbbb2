package jayway

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/format/jsonscan"
)

// MaxWork is how many bytes one query may pass over. Every ".." and nested filter multiplies the passes.
const MaxWork = 1 << 30

// Finder is the scratch memory of one goroutine's queries. The zero value is ready to use.
type Finder struct {
	root  []byte
	found [][]byte
	work  int
}

// maxResult bounds the bytes that one query finds, since deep scans find the same text many times.
const maxResult = 128 << 20

// Append appends the result of p on doc, which must be valid JSON without surrounding space. A definite path gives one
// value and fails if that is absent; any other gives an array. from is doc, or for the rest of a path that was Split,
// the part of doc that its start led to.
func (f *Finder) Append(dst []byte, p *Path, doc, from []byte) ([]byte, error) {
	f.root, f.found, f.work = doc, f.found[:0], 0
	result, err := f.evaluate(p, from, dst[len(dst):])
	if f.work > MaxWork {
		err = fmt.Errorf("it passes over more than %d MiB", MaxWork>>20)
	}
	if err != nil {
		return dst, fmt.Errorf("JSON path %s: %w", p.source, err)
	}
	return append(dst, result...), nil
}

var (
	errAbsent   = errors.New("nothing is there")
	errTooLarge = fmt.Errorf("it finds more than %d MiB", maxResult>>20)
)

// evaluate returns a part of the document, or a value that it builds in buffer.
func (f *Finder) evaluate(p *Path, current, buffer []byte) ([]byte, error) {
	if !p.relative {
		current = f.root
	}
	mark := len(f.found)
	present := f.walk(p.steps, current)
	found := f.found[mark:]
	f.found = f.found[:mark]
	definite := p.definite()
	size := 0
	for _, raw := range found {
		size += len(raw)
	}
	switch {
	case !present || definite && len(found) == 0:
		return nil, errAbsent
	case size > maxResult:
		return nil, errTooLarge
	case p.function != "":
		return p.apply(buffer, found)
	case definite:
		return found[0], nil
	}
	return appendArray(buffer, found), nil
}

func (p *Path) definite() bool {
	for i := range p.steps {
		mergesNames := i == len(p.steps)-1 && !p.steps[i].deep && p.steps[i].names != nil
		if !p.steps[i].definite() && !mergesNames {
			return false
		}
	}
	return true
}

func appendArray(dst []byte, items [][]byte) []byte {
	dst = append(dst, '[')
	for i, raw := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, raw...)
	}
	return append(dst, ']')
}

// walk collects what steps lead to. It reports false if their definite beginning does not fit the document.
func (f *Finder) walk(steps []step, raw []byte) bool {
	const costOfAStep = 64
	switch f.work += len(raw) + costOfAStep; {
	case f.work > MaxWork:
	case len(steps) == 0:
		f.found = append(f.found, raw)
	case steps[0].deep:
		f.descend(steps, raw)
	default:
		return f.pick(&steps[0], steps[1:], raw)
	}
	return true
}

func (f *Finder) descend(steps []step, raw []byte) {
	if f.work += len(raw); f.work > MaxWork || raw[0] != '{' && raw[0] != '[' {
		return
	}
	if steps[0].filter == nil || raw[0] == '{' { // an array's objects get their turn below
		f.pick(&steps[0], steps[1:], raw)
	}
	children(raw, func(child []byte) { f.descend(steps, child) })
}

func (f *Finder) pick(s *step, rest []step, raw []byte) bool {
	switch {
	case s.names != nil:
		return raw[0] == '{' && f.pickNames(s, rest, raw)
	case s.indexes != nil || s.slice != nil:
		return raw[0] == '[' && f.pickIndexes(s, rest, raw)
	case s.filter != nil && raw[0] != '[':
		if raw[0] == '{' && s.filter(f, raw) {
			f.walk(rest, raw)
		}
		return raw[0] == '{'
	}
	children(raw, func(child []byte) {
		if s.filter == nil || s.filter(f, child) {
			f.walk(rest, child)
		}
	})
	return true
}

func (f *Finder) pickNames(s *step, rest []step, object []byte) bool {
	if len(s.names) == 1 {
		child := Member(object, s.names[0])
		return child != nil && f.walk(rest, child)
	}
	// Several names at the end of a path give one object with those members.
	var members [][]byte
	for _, name := range s.names {
		if child := Member(object, name); child != nil && len(rest) > 0 {
			f.walk(rest, child)
		} else if child != nil {
			members = append(members, slices.Concat(jsonscan.AppendQuoted(nil, []byte(name)), []byte(":"), child))
		}
	}
	if len(rest) == 0 && (!s.deep || len(members) == len(s.names)) {
		f.walk(nil, slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")))
	}
	return true
}

func (f *Finder) pickIndexes(s *step, rest []step, array []byte) bool {
	length := count(array)
	fromStart := func(i int) int {
		if i < 0 {
			return length + i
		}
		return i
	}
	present := true
	visit := func(from, to int) {
		i := 0
		children(array, func(child []byte) {
			if from <= i && i < to {
				present = f.walk(rest, child)
			}
			i++
		})
	}
	if s.slice != nil {
		visit(fromStart(s.slice[0]), fromStart(s.slice[1]))
	}
	for _, i := range s.indexes {
		visit(fromStart(i), fromStart(i)+1)
	}
	return present || !s.definite()
}

// children visits the elements of an array or the values of an object.
func children(raw []byte, visit func(child []byte)) {
	for child := range jsonscan.Elements(raw) {
		visit(child)
	}
	for _, child := range jsonscan.Members(raw) {
		visit(child)
	}
}

func count(raw []byte) (n int) {
	children(raw, func([]byte) { n++ })
	return n
}

// Member returns the value of the last member of a validated object that has this name, or nil.
func Member(object []byte, name string) (value []byte) {
	for key, raw := range jsonscan.Members(object) {
		if len(key) >= len(name)+len(`""`) && string(unquoted(key)) == name {
			value = raw
		}
	}
	return value
}

func unquoted(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return jsonscan.AppendUnquoted(nil, quoted)
}

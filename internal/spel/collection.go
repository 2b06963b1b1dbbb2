package spel

import (
	"slices"

	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/spel/jayway"
	"github.com/weir/weir/internal/suggest"
)

// items returns the contents of a collection or of bytes, for reading only. A map gives keys and values in turn.
func (a *arena) items(v Value) []Value {
	mark := a.mark()
	switch {
	case v.kind == kindBytes:
		items := a.allocate(int(v.size))
		for i, b := range v.bytes() {
			items[i] = byteValue(b)
		}
		return items
	case !v.has(formRaw):
		return v.held()
	case v.kind == kindList:
		for raw := range jsonscan.Elements(v.bytes()) {
			a.push(a.decode(raw, v.form))
		}
		return a.pop(mark)
	}
	for key, raw := range jsonscan.Members(v.bytes()) {
		a.push(a.decode(key, 0))
		a.push(a.decode(raw, v.form))
	}
	return distinct(a.pop(mark), 2)
}

// distinct drops, in place, each group of width items whose first item came before. As in a LinkedHashMap, the
// first place and the last value count.
func distinct(items []Value, width int) []Value {
	const fewEnoughToSearch = 64
	var places map[int32][]int
	if len(items) > fewEnoughToSearch {
		places = map[int32][]int{}
	}
	kept := items[:0]
	for group := range slices.Chunk(items, width) {
		at := -1
		if places == nil {
			at = find(kept, width, group[0])
		} else {
			hash := group[0].spread()
			if i := slices.IndexFunc(places[hash], func(i int) bool { return kept[i].equals(group[0]) }); i >= 0 {
				at = places[hash][i]
			} else {
				places[hash] = append(places[hash], len(kept))
			}
		}
		if at >= 0 {
			copy(kept[at:], group)
		} else {
			kept = append(kept, group...)
		}
	}
	return kept
}

// find returns the index of key among every width-th item, or -1.
func find(items []Value, width int, key Value) int {
	for i := 0; i < len(items); i += width {
		if items[i].equals(key) {
			return i
		}
	}
	return -1
}

// count returns the number of items in a list, array or bytes, or of entries in a map.
func (a *arena) count(v Value) int {
	switch {
	case v.kind == kindMap:
		return len(a.items(v)) / 2
	case !v.has(formRaw):
		return int(v.size)
	}
	n := 0
	for range jsonscan.Elements(v.bytes()) {
		n++
	}
	return n
}

// lookup finds a key in a map.
func (a *arena) lookup(v, key Value) (Value, bool) {
	if !v.has(formRaw) {
		if i := find(v.held(), 2, key); i >= 0 {
			return v.held()[i+1], true
		}
		return Value{}, false
	}
	if key.kind == kindString {
		if raw := jayway.Member(v.bytes(), key.str()); raw != nil {
			return a.decode(raw, v.form), true
		}
	}
	return Value{}, false
}

// element returns item i of a list, an array or bytes.
func (a *arena) element(v Value, i int) Value {
	switch {
	case v.has(formNode) && i < 0 && i >= -a.count(v): // Spring's view of a JSON array counts these from the end
		return a.element(v, a.count(v)+i)
	case v.has(formRaw):
		n := 0
		for raw := range jsonscan.Elements(v.bytes()) {
			if n++; n > i && i >= 0 {
				return a.decode(raw, v.form)
			}
		}
	case uint(i) >= uint(v.size):
	case v.kind == kindBytes:
		return byteValue(v.bytes()[i])
	default:
		return v.held()[i]
	}
	panic(failure("index %d is outside %s of size %d", i, v.brief(), a.count(v)))
}

// entries returns a map's entries, or the items of anything else that can be stepped through.
func (a *arena) entries(v Value) []Value {
	if v.kind != kindMap {
		return a.toItems(v)
	}
	pairs := a.items(v)
	entries := a.allocate(len(pairs) / 2)
	for i := range entries {
		entries[i] = a.collection(kindEntry, pairs[2*i:][:2])
	}
	return entries
}

func (a *arena) missingKey(v Value, key string) *Error {
	var keys []string
	for pair := range slices.Chunk(a.items(v), 2) {
		keys = append(keys, pair[0].String())
	}
	if hint := suggest.Hint(key, keys); hint != "" {
		return failure("there is no key %q%s", key, hint)
	}
	return failure("there is no key %q; ['%[1]s'] gives null for a missing key", key)
}

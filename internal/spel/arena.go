package spel

import (
	"math"
	"unsafe"
)

// MaxBuilt is how many bytes of strings, lists and maps one evaluation may build or step through.
const MaxBuilt = 128 << 20

const (
	valueSize     = int(unsafe.Sizeof(Value{}))
	maxTextChunk  = 1 << 20
	maxValueChunk = 1 << 16
)

// An arena hands out memory that is never written twice before release. A full chunk is left to the collector.
type arena struct {
	text   []byte
	values []Value
	stack  []Value // arguments, and lists under construction
	spent  int
}

// scratch returns an arena with no limit, for the methods of Value, which have no Machine and cannot fail.
func scratch() *arena { return &arena{spent: math.MinInt / 2} }

// release makes all memory free again, and gives up what one huge record made it take.
func (a *arena) release() {
	clear(a.values)
	a.text, a.values = a.text[:0], a.values[:0]
	if max(cap(a.stack), cap(a.values)) > maxValueChunk {
		a.stack, a.values = nil, nil
	}
}

// afford fails unless n more bytes are within the limit.
func (a *arena) afford(n int) {
	if n > MaxBuilt-a.spent {
		tooLarge()
	}
}

func tooLarge() {
	panic(failure("the expression builds more than the limit of %d MiB", MaxBuilt>>20))
}

func (a *arena) charge(n int) {
	a.afford(n)
	a.spent += n
}

// begin returns an empty buffer to append a string to. Nothing else may build a string until finish.
func (a *arena) begin() []byte { return a.text[len(a.text):] }

func (a *arena) finish(b []byte) Value {
	a.charge(len(b))
	if end := len(a.text) + len(b); end <= cap(a.text) {
		a.text = a.text[:end]
	} else {
		a.text = make([]byte, 0, min(2*end+64, maxTextChunk))
	}
	return stringValue(view(b))
}

func (a *arena) allocate(n int) []Value {
	a.charge(n * valueSize)
	if len(a.values)+n > cap(a.values) {
		a.values = make([]Value, 0, max(n, min(2*cap(a.values)+8, maxValueChunk)))
	}
	start := len(a.values)
	a.values = a.values[:start+n]
	return a.values[start : start+n : start+n]
}

func (a *arena) mark() int { return len(a.stack) }

func (a *arena) push(v Value) {
	a.afford(len(a.stack) * valueSize)
	a.stack = append(a.stack, v)
}

// pop moves what was pushed since mark into lasting memory.
func (a *arena) pop(mark int) []Value {
	items := a.allocate(len(a.stack) - mark)
	copy(items, a.stack[mark:])
	a.stack = a.stack[:mark]
	return items
}

// collection makes a list, array, map or entry of items, which it keeps. A map's items are keys and values in turn.
// One value may be in many places, so the size of the whole when written out is limited too.
func (a *arena) collection(k kind, items []Value) Value {
	weight := len(items)
	for i := range items {
		weight += items[i].weight()
	}
	a.afford(weight)
	return Value{tag{kind: k}, uint32(len(items)), uint64(weight), unsafe.Pointer(unsafe.SliceData(items))}
}

func (a *arena) collect(k kind, mark int) Value { return a.collection(k, a.pop(mark)) }

// collectionOf is collection for items that belong to someone else.
func (a *arena) collectionOf(k kind, items ...Value) Value {
	own := a.allocate(len(items))
	copy(own, items)
	return a.collection(k, own)
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// bytesOf returns the bytes of s, for reading only.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

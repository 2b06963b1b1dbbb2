package app

import (
	"slices"
	"sync"
)

type chunk [BatchBytes]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// An Arena hands out memory that lives as long as its batch, with no allocation per record.
type Arena struct {
	free []byte // empty; its capacity is the rest of the newest chunk
	used []*chunk
}

// Alloc returns n bytes that may hold anything.
func (a *Arena) Alloc(n int) []byte {
	if n > BatchBytes {
		return make([]byte, n)
	}
	if n > cap(a.free) {
		a.grow()
	}
	p := a.free[:n:n]
	a.free = a.free[n:n]
	return p
}

// Copy returns a copy of p.
func (a *Arena) Copy(p []byte) []byte { return append(a.Alloc(len(p))[:0], p...) }

// Buffer returns an empty slice to append a payload of any size to. Pass the result to [Arena.Keep]
// before the arena is used again, or drop it.
func (a *Arena) Buffer() []byte {
	if cap(a.free) < 2<<10 {
		a.grow()
	}
	return a.free
}

// Keep reserves p, which was built on [Arena.Buffer].
func (a *Arena) Keep(p []byte) []byte {
	if len(p) <= cap(a.free) {
		a.free = a.free[len(p):len(p)]
	} else if len(p) <= BatchBytes/2 {
		a.free = nil // p moved to the heap; the next of its size gets a new chunk
	}
	return slices.Clip(p)
}

// Reset takes back all that was handed out.
func (a *Arena) Reset() {
	for _, c := range a.used {
		chunks.Put(c)
	}
	clear(a.used)
	a.free, a.used = nil, a.used[:0]
}

func (a *Arena) grow() {
	c := chunks.Get().(*chunk)
	a.free, a.used = c[:0], append(a.used, c)
}

package intake

import (
	"container/list"
	"sync"
)

const (
	// partialBytes is what all the unfinished frames of one source may hold.
	partialBytes = 128 << 20
	// freeBytes is what each connection may hold besides, so that ordinary lines and requests never compete.
	freeBytes = 2 << 10
)

// An allowance shares out the memory for unfinished frames. When it runs out, the frames that were begun longest ago
// lose theirs. So nobody waits for memory, and slow clients cannot keep it from quick ones.
type allowance struct {
	mu     sync.Mutex
	left   int
	claims list.List // of *claim, oldest first
}

// A claim is one connection's part of an allowance.
type claim struct {
	revoke func() // must not block
	size   int
	place  *list.Element
}

// set changes the size of c, which keeps its age until it is set to 0.
func (a *allowance) set(c *claim, size int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.resize(c, size)
	for a.left < 0 {
		oldest := a.claims.Front().Value.(*claim)
		a.resize(oldest, 0)
		oldest.revoke()
	}
}

func (a *allowance) resize(c *claim, size int) {
	a.left, c.size = a.left+c.size-size, size
	if size > 0 && c.place == nil {
		c.place = a.claims.PushBack(c)
	} else if size == 0 && c.place != nil {
		a.claims.Remove(c.place)
		c.place = nil
	}
}

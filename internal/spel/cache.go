package spel

import (
	"strings"
	"sync"
)

// A cache keeps what was compiled from text that only became known during evaluation. Such text may come from
// records, so the cache takes no long keys and starts over when it is full.
type cache[T any] struct {
	compile func(string) (T, error)
	mu      sync.RWMutex
	entries map[string]T
}

const (
	maxCacheEntries = 256
	maxCacheKey     = 1024
)

func (c *cache[T]) get(source string) (T, error) {
	c.mu.RLock()
	compiled, ok := c.entries[source]
	c.mu.RUnlock()
	if ok {
		return compiled, nil
	}
	source = strings.Clone(source)
	compiled, err := c.compile(source)
	if err != nil || len(source) > maxCacheKey {
		return compiled, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) == maxCacheEntries {
		c.entries = map[string]T{}
	}
	c.entries[source] = compiled
	return compiled, nil
}

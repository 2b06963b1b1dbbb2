package engine

import (
	"container/heap"
	"time"
)

// timers holds one time per key. Its exported methods are for container/heap.
type timers struct {
	queue []timer
	index map[string]int
}

type timer struct {
	key string
	at  time.Time
}

// set replaces the key's time. The zero time clears it.
func (t *timers) set(key string, at time.Time) {
	if i, ok := t.index[key]; ok {
		heap.Remove(t, i)
	}
	if !at.IsZero() {
		heap.Push(t, timer{key, at})
	}
}

func (t *timers) earliest() time.Time {
	if len(t.queue) == 0 {
		return time.Time{}
	}
	return t.queue[0].at
}

func (t *timers) due(now time.Time) (key string, ok bool) {
	if len(t.queue) == 0 || t.queue[0].at.After(now) {
		return "", false
	}
	return t.queue[0].key, true
}

func (t *timers) Len() int           { return len(t.queue) }
func (t *timers) Less(i, j int) bool { return t.queue[i].at.Before(t.queue[j].at) }

func (t *timers) Swap(i, j int) {
	t.queue[i], t.queue[j] = t.queue[j], t.queue[i]
	t.index[t.queue[i].key], t.index[t.queue[j].key] = i, j
}

func (t *timers) Push(x any) {
	if t.index == nil {
		t.index = map[string]int{}
	}
	t.index[x.(timer).key], t.queue = len(t.queue), append(t.queue, x.(timer))
}

func (t *timers) Pop() any {
	last := t.queue[len(t.queue)-1]
	t.queue = t.queue[:len(t.queue)-1]
	delete(t.index, last.key)
	return last
}

package engine

import (
	"sync"
	"time"
)

// A meter finds the rate of the last few seconds, and does nothing between calls.
type meter struct {
	mu      sync.Mutex
	seconds [5]struct{ second, records int64 }
}

func (m *meter) add(records int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now().Unix()
	slot := &m.seconds[now%int64(len(m.seconds))]
	if slot.second != now {
		slot.second, slot.records = now, 0
	}
	slot.records += records
}

// rate is in records a second, over the time that the meter remembers or since start.
func (m *meter) rate(start time.Time) float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	first := now.Unix() - int64(len(m.seconds)) + 1
	var records int64
	for _, slot := range m.seconds {
		if slot.second >= first {
			records += slot.records
		}
	}
	return float64(records) / max(min(now.Sub(time.Unix(first, 0)), now.Sub(start)), time.Second).Seconds()
}

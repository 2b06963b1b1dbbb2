package apptest

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/app"
)

// State is an [app.State] in memory. Its timers never fire by themselves.
type State struct {
	Values map[string][]byte
	Timers map[string]time.Time
}

// NewState returns an empty state.
func NewState() *State { return &State{map[string][]byte{}, map[string]time.Time{}} }

func (s *State) Get(key string) ([]byte, error) { return s.Values[key], nil }
func (s *State) Put(key string, value []byte)   { s.Values[key] = append([]byte{}, value...) }
func (s *State) Delete(key string)              { delete(s.Values, key) }

func (s *State) Scan(prefix string) iter.Seq2[app.Entry, error] {
	return func(yield func(app.Entry, error) bool) {
		for _, key := range slices.Sorted(maps.Keys(s.Values)) {
			if strings.HasPrefix(key, prefix) && !yield(app.Entry{Key: key, Value: s.Values[key]}, nil) {
				return
			}
		}
	}
}

func (s *State) SetTimer(key string, at time.Time) {
	if s.Timers[key] = at; at.IsZero() {
		delete(s.Timers, key)
	}
}

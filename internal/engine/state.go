package engine

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/app"
)

// A state is a processor's [app.State]: the store's entries, under the changes of the rounds not yet committed.
type state struct {
	stage              *stage
	owner, timersOwner string
	timers             timers
}

func (st *state) loadTimers(label string) error {
	stored, err := st.stage.load(label, st.timersOwner)
	for key, value := range stored {
		micros, _ := binary.Varint(value)
		st.timers.set(key, time.UnixMicro(micros))
	}
	return err
}

// uncommitted returns the changes that the store may not have yet, newest first.
func (st *state) uncommitted() [2]map[string][]byte {
	changes := [2]map[string][]byte{st.stage.next.Entries[st.owner]}
	if r := st.stage.committing; r != nil {
		changes[1] = r.Entries[st.owner]
	}
	return changes
}

func (st *state) Get(key string) ([]byte, error) {
	for _, changes := range st.uncommitted() {
		if value, ok := changes[key]; ok {
			return value, nil
		}
	}
	return st.stage.store.Entry(st.owner, key)
}

func (st *state) Put(key string, value []byte) {
	if value == nil {
		value = []byte{}
	}
	st.stage.next.put(st.owner, key, value)
}

func (st *state) Delete(key string) { st.stage.next.put(st.owner, key, nil) }

func (st *state) Scan(prefix string) iter.Seq2[app.Entry, error] {
	return func(yield func(app.Entry, error) bool) {
		changes, layers := map[string][]byte{}, st.uncommitted()
		for _, layer := range slices.Backward(layers[:]) {
			for key, value := range layer {
				if strings.HasPrefix(key, prefix) {
					changes[key] = value
				}
			}
		}
		changed := slices.Sorted(maps.Keys(changes))
		yieldChanged := func(wanted func(key string) bool) bool {
			for ; len(changed) > 0 && wanted(changed[0]); changed = changed[1:] {
				if value := changes[changed[0]]; value != nil && !yield(app.Entry{Key: changed[0], Value: value}, nil) {
					return false
				}
			}
			return true
		}
		for stored, err := range st.stage.store.Entries(st.owner, prefix) {
			if err != nil {
				yield(app.Entry{}, err)
				return
			}
			if !yieldChanged(func(key string) bool { return key <= stored.Key }) {
				return
			}
			if _, replaced := changes[stored.Key]; !replaced && !yield(stored, nil) {
				return
			}
		}
		yieldChanged(func(string) bool { return true })
	}
}

func (st *state) SetTimer(key string, at time.Time) {
	var stored []byte
	if st.timers.set(key, at); !at.IsZero() {
		stored = binary.AppendVarint(nil, at.UnixMicro())
	}
	st.stage.next.put(st.timersOwner, key, stored)
}

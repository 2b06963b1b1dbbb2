package store

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store/frame"
)

// A Reader reads a member's share of a destination, ahead of what the member has committed.
type Reader struct {
	// Next is the number of the first record that has not been handed out.
	Next int64

	store  *Store
	member Member
	// earlier are the cursors that the group had at other sizes.
	earlier map[Member]int64
}

// Reader starts at the cursor of a member that [Store.Begin] was told of.
func (s *Store) Reader(m Member) *Reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.logs[m.Destination]
	r := &Reader{Next: l.cursors[m], store: s, member: m, earlier: map[Member]int64{}}
	for other, next := range l.cursors {
		if other.Group == m.Group && other.Count != m.Count {
			r.earlier[other] = next
		}
	}
	return r
}

// Read returns about a batch of frames, in the memory of an arena.
// If there are none, it returns a channel that is closed when there are.
func (r *Reader) Read(arena *app.Arena) ([]Frame, <-chan struct{}, error) {
	frames, held, more := r.cached(arena)
	if frames == nil && more == nil {
		var size int
		for f, err := range rows(r.store.sql, func(f *Frame) []any { return []any{&f.First, &f.Records, &f.Sealed} },
			`SELECT id - ?1, records, data FROM frames WHERE id >= ?2 AND id < ?3 ORDER BY id`,
			held.frameID(0), held.frameID(r.Next), held.frameID(held.next)) {
			if err != nil {
				return nil, nil, r.store.describe(fmt.Errorf("read destination %s from record %d: %w", r.member.Destination, r.Next, err))
			}
			frames = append(frames, f)
			if size += len(f.Sealed); size >= app.BatchBytes/8 { // compressed
				break
			}
		}
		if frames == nil { // dropped meanwhile
			r.Next = held.next
			return r.Read(arena)
		}
	}
	if n := len(frames); n > 0 {
		r.Next = frames[n-1].First + frames[n-1].Records
	}
	return frames, more, nil
}

func (r *Reader) cached(arena *app.Arena) (frames []Frame, held extent, more <-chan struct{}) {
	r.store.mu.Lock()
	defer r.store.mu.Unlock()
	l := r.store.logs[r.member.Destination]
	if r.Next = max(r.Next, l.first); r.Next == l.next {
		return nil, l.extent, l.appended.next().Done()
	}
	i, found := slices.BinarySearchFunc(l.tail, r.Next, func(f Frame, first int64) int { return cmp.Compare(f.First, first) })
	for size := 0; found && i < len(l.tail) && size < app.BatchBytes/2; i++ {
		f := l.tail[i]
		f.Body = arena.Copy(f.Body) // the original is recycled when it leaves the tail
		frames, size = append(frames, f), size+len(f.Body)
	}
	return frames, l.extent, nil
}

// Decode appends the member's records of f to b. It may be called from any goroutine.
// A damaged frame gives no records, and is rejected as it was found.
func (r *Reader) Decode(b *app.Batch, f Frame) {
	var err error
	if f.Sealed != nil {
		f.Body, err = frame.Unseal(f.Sealed, b.Alloc)
	}
	if err == nil {
		b.Records, err = frame.Decode(b.Records, f.Body, r.share(f))
	}
	if err != nil {
		b.Reject(app.Record{Payload: f.Sealed}, fmt.Errorf("the frame with records %d to %d of destination %s is damaged: %w",
			f.First, f.First+f.Records-1, r.member.Destination, err))
	}
}

func (r *Reader) share(f Frame) func(index int, key int64) bool {
	if r.member.Count == 1 && len(r.earlier) == 0 {
		return nil
	}
	return func(index int, key int64) bool {
		if key == frame.NoKey {
			key = f.First + int64(index)
		}
		if !r.member.owns(key) {
			return false
		}
		for member, next := range r.earlier {
			if f.First < next && member.owns(key) {
				return false
			}
		}
		return true
	}
}

func (m Member) owns(key int64) bool { return key%int64(m.Count) == int64(m.Index) }

// Drained reports whether, at one moment, each member had committed all that its destination holds.
func (s *Store) Drained(members []Member) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(members, func(m Member) bool {
		l := s.logs[m.Destination]
		return l.cursors[m] < l.next
	})
}

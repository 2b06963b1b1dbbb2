package intake

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"
	"uuid"

	"golang.org/x/sync/semaphore"

	"github.com/weir/weir/app"
)

// Reasons why a parcel is not taken in.
var (
	ErrFull    = errors.New("the intake buffer is full")
	ErrStopped = errors.New("the stream is stopping")
)

// recordOverhead is about what a record costs besides its payload, so that tiny ones also fill the inbox.
const recordOverhead = 64

// A Parcel is frames of one sender that are committed together. It only borrows their bytes.
type Parcel struct {
	headers *app.Headers

	frames   [][]byte
	rejected []app.Rejection
	size     int64
}

// Add appends a frame that becomes a record.
func (p *Parcel) Add(frame []byte) {
	p.frames = append(p.frames, frame)
	p.size += int64(len(frame)) + recordOverhead
}

// Reject appends a frame that becomes a dead letter.
func (p *Parcel) Reject(frame []byte, cause error) {
	p.rejected = append(p.rejected, app.Rejection{Record: app.Record{Payload: bytes.Clone(frame)}, Cause: cause})
	p.size += int64(len(frame)) + recordOverhead
}

func (p *Parcel) reset() {
	clear(p.frames)
	*p = Parcel{frames: p.frames[:0]}
}

// A Receipt tells the senders in one batch what became of it. A nil one stands for nothing, which is always committed.
type Receipt struct {
	done chan struct{}
	err  error
}

// Wait returns nil once the batch is committed, or why it may not be.
func (r *Receipt) Wait() error {
	if r == nil {
		return nil
	}
	<-r.done
	return r.err
}

// A load is the parcels that will be read as one batch.
type load struct {
	arena    app.Arena
	records  []app.Record
	rejected []app.Rejection
	origin   *app.Origin
	receipt  *Receipt
	size     int64
}

var loads = sync.Pool{New: func() any { return new(load) }}

func (l *load) add(p *Parcel) {
	record := app.Record{Headers: p.headers, Origin: l.origin, Line: int64(len(l.records) + len(l.rejected))}
	for _, frame := range p.frames {
		record.Line++
		record.Payload = l.arena.Copy(frame)
		l.records = append(l.records, record)
	}
	for _, r := range p.rejected {
		record.Line++
		record.Payload = r.Record.Payload
		l.rejected = append(l.rejected, app.Rejection{Record: record, Cause: r.Cause})
	}
}

// unload gives b the records, and ends the life of l.
func (l *load) unload(b *app.Batch) {
	b.Records = append(b.Records, l.records...)
	clear(l.records)
	*l = load{arena: l.arena, records: l.records[:0]}
	loads.Put(l)
}

// An inbox holds what was received until it is read. Senders that wait for room are served in turn.
type inbox struct {
	capacity int64
	room     *semaphore.Weighted
	arrived  chan struct{}

	mu        sync.Mutex
	waiting   []*load
	unsettled map[*Receipt]struct{} // nil once the inbox is closed
}

func newInbox(capacity int64) *inbox {
	return &inbox{
		capacity: capacity, room: semaphore.NewWeighted(capacity),
		arrived: make(chan struct{}, 1), unsettled: map[*Receipt]struct{}{},
	}
}

// put copies p in and empties it. Without room it waits until ctx ends, or fails at once if it may not wait.
func (in *inbox) put(ctx context.Context, p *Parcel, wait bool) (*Receipt, error) {
	defer p.reset()
	size := min(p.size, in.capacity)
	if size == 0 {
		return nil, nil
	}
	if !wait && !in.room.TryAcquire(size) {
		return nil, ErrFull
	} else if wait && in.room.Acquire(ctx, size) != nil {
		return nil, ErrStopped
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.unsettled == nil {
		in.room.Release(size)
		return nil, ErrStopped
	}
	if n := len(in.waiting); n == 0 || in.waiting[n-1].size+size > app.BatchBytes {
		in.startLoad()
	}
	l := in.waiting[len(in.waiting)-1]
	l.add(p)
	l.size += size
	return l.receipt, nil
}

func (in *inbox) startLoad() {
	l := loads.Get().(*load)
	l.origin = &app.Origin{Key: uuid.New().String(), Time: time.Now()}
	l.receipt = &Receipt{done: make(chan struct{})}
	in.waiting, in.unsettled[l.receipt] = append(in.waiting, l), struct{}{}
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

// take returns the oldest load, or nil.
func (in *inbox) take() *load {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.waiting) == 0 {
		return nil
	}
	l := in.waiting[0]
	in.waiting[0], in.waiting = nil, in.waiting[1:]
	in.room.Release(l.size)
	return l
}

func (in *inbox) settle(r *Receipt, err error) {
	in.mu.Lock()
	_, open := in.unsettled[r]
	delete(in.unsettled, r)
	in.mu.Unlock()
	if open {
		r.err = err
		close(r.done)
	}
}

// close fails all that is not committed yet.
func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for r := range in.unsettled {
		r.err = ErrStopped
		close(r.done)
	}
	in.waiting, in.unsettled = nil, nil
}

package store

import (
	"errors"
	"sync"
	"time"

	"github.com/weir/weir/internal/store/frame"
)

var sealing = sync.Pool{New: func() any { return new([]byte) }}

// ErrReplaced refuses the commit of a stage that has been started again since.
var ErrReplaced = errors.New("a newer instance has taken over this stage")

// A Lease is one start of a stage: the right to commit for it, and what its sink last committed.
type Lease struct {
	Stage string
	Epoch int64
	Token []byte
	// Continues is false until the stage has committed, and again when its run starts afresh.
	Continues bool

	counted time.Time
}

// A Commit moves one stage forward. All of it happens, or none.
type Commit struct {
	Lease *Lease
	// Read and Written count the stage's records since it started.
	Read, Written int64
	// Entries are positions, state and timers, by owner and key. A nil value deletes.
	Entries map[string]map[string][]byte
	// Cursors say how far members have read.
	Cursors map[Member]int64
	// Frames are appended to destinations. Their bodies belong to the store from then on.
	Frames map[string][]*frame.Builder
	Dead   []DeadLetter
	// Replayed are the ids of dead letters that have been through their app again.
	Replayed []int64
	// Token replaces the sink's, unless it is nil.
	Token []byte
}

// Commit returns once c is durable. A lease has one commit under way at a time.
// An [*app.Outage] means that it may be tried again.
func (s *Store) Commit(c *Commit) error {
	// Compressing here keeps that work off the one writer.
	sealed := map[string][]Frame{}
	for destination, builders := range c.Frames {
		for _, b := range builders {
			scratch := sealing.Get().(*[]byte)
			defer sealing.Put(scratch)
			*scratch = frame.Seal(*scratch, b.Body)
			sealed[destination] = append(sealed[destination], Frame{Records: int64(b.Records), Body: b.Body, Sealed: *scratch})
		}
	}
	// The counts only feed the status, and would double the pages that a small commit writes.
	const countEvery = 50 * time.Millisecond
	counting := c.Token != nil || time.Since(c.Lease.counted) >= countEvery
	if counting {
		c.Lease.counted = time.Now()
	}
	return s.do(func(tx *transaction) error {
		var epoch int64
		if tx.scan(`SELECT epoch FROM stages WHERE name = ?`, []any{c.Lease.Stage}, &epoch); epoch != c.Lease.Epoch {
			return ErrReplaced
		}
		if counting {
			tx.exec(`UPDATE stages SET read = ?, written = ?, token = coalesce(?, token), continues = 1 WHERE name = ?`,
				c.Read, c.Written, c.Token, c.Lease.Stage)
		}
		for owner, entries := range c.Entries {
			tx.putEntries(owner, entries)
		}
		for member, next := range c.Cursors {
			tx.log(member.Destination).advance(tx, member, next)
		}
		for destination, frames := range sealed {
			tx.log(destination).append(tx, frames)
		}
		tx.bury(c.Dead, c.Replayed)
		return nil
	})
}

// A State is how a stage is doing.
type State string

// The states that a stage reports. One whose process is gone is stopped, whatever it said last.
const (
	Running  State = "running"
	Retrying State = "retrying"
	Full     State = "full"
	Paused   State = "paused"
	Failed   State = "failed"
	Stopped  State = "stopped"
	Finished State = "finished"
)

// Report records a stage's state. A cause replaces its last error.
func (s *Store) Report(lease *Lease, state State, cause string) error {
	return s.do(func(tx *transaction) error {
		tx.exec(`UPDATE stages SET state = ?1, error = iif(?2 = '', error, ?2), error_time = iif(?2 = '', error_time, ?3)
			WHERE name = ?4 AND epoch = ?5`, string(state), cause, time.Now().UnixMilli(), lease.Stage, lease.Epoch)
		return nil
	})
}

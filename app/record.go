package app

import (
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"strconv"
	"time"
	"uuid"

	"github.com/weir/weir/internal/spel"
)

// A Record is payload bytes with headers. To derive one record from another, copy it and replace
// Payload or Headers: that keeps its place and id.
type Record struct {
	Payload []byte
	Headers *Headers
	// Origin, Line and Part say where the record came from, and make its id.
	Origin *Origin
	// Line numbers the record within its origin, from 1: for a file, the line on which it starts.
	Line int64
	// Part tells apart the records that were made from one; see [Record.Child].
	Part uint64

	memo spel.Memo
}

// An Origin is the file, connection or generator that records came from. They share it, so it never changes.
type Origin struct {
	// Name is the file to show with a dead letter. It is empty where lines mean nothing to a user.
	Name string
	// Key differs between origins and stays the same when one is read again.
	Key string
	// Time is when the records were taken in.
	Time time.Time
}

// Child returns the nth of several records made from r, with an id of its own.
func (r Record) Child(n int, payload []byte) Record {
	const spread = 0x9e3779b97f4a7c15 // keeps the children of different parts apart
	r.Payload, r.Part = payload, r.Part*spread+uint64(n)+1
	return r
}

// Place returns "file:line", or "" for a record that came from no file.
func (r *Record) Place() string {
	if r.Origin == nil || r.Origin.Name == "" {
		return ""
	}
	return r.Origin.Name + ":" + strconv.FormatInt(r.Line, 10)
}

// ID is the same each time the record is read, so a receiver can drop repeats by it.
func (r *Record) ID() uuid.UUID {
	place := binary.BigEndian.AppendUint64(make([]byte, 0, 128), uint64(r.Line))
	place = binary.BigEndian.AppendUint64(place, r.Part)
	if r.Origin != nil {
		place = append(place, r.Origin.Key...)
	}
	sum := sha256.Sum256(place)
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80 // version 8 of RFC 9562
	return uuid.UUID(sum[:16])
}

// Header returns a header, or the "id" or "timestamp" that every record has.
func (r *Record) Header(name string) (any, bool) {
	switch {
	case name == "id":
		return r.ID().String(), true
	case name == "timestamp" && r.Origin != nil:
		return r.Origin.Time.UnixMilli(), true
	}
	return r.Headers.Get(name)
}

// All yields what [Record.Header] finds.
func (r *Record) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		all := r.Headers
		for _, name := range []string{"id", "timestamp"} {
			if value, ok := r.Header(name); ok {
				all = all.With(name, value)
			}
		}
		all.All()(yield)
	}
}

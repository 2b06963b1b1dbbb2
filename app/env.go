package app

import (
	"io"
	"iter"
	"log/slog"
	"os"
	"time"
)

// Env is what an app gets from its host.
type Env struct {
	Stream, Label string
	// Instance is this copy's number, from 0, among the app's Instances.
	Instance, Instances int
	// Once asks a source to end when it has nothing more, instead of waiting.
	Once bool
	// Interrupted says that the run before this one stopped short of its end, and that this one resumes it.
	Interrupted bool
	Log         *slog.Logger
	// Stdin and Stdout are the run's own. Streams share Stdout, so write whole lines in one call.
	Stdin  io.Reader
	Stdout io.Writer
	// Dir is the path of a private directory that lasts across restarts. An app that needs it creates it,
	// and leaves it empty when it holds nothing back.
	Dir string

	// Positions are a source's last committed positions, by key.
	Positions map[string][]byte
	// Direct tells a source that a record which has been committed has gone no further than its sink or a dead letter:
	// no destination follows it.
	Direct bool
	// Refusal tells a source why no records can be taken in just now, such as a full quota, or returns nil.
	// It is cheap, and any goroutine may call it.
	Refusal func() error

	// Socket gives a source the socket that listens at an address, such as "tcp 127.0.0.1:80", for it to close.
	// The host calls open unless it has kept one from the stream's last release, so that no client is refused between them.
	Socket func(address string, open func() (*os.File, error)) (*os.File, error)

	// State is a processor's own, unless it is [Stateless].
	State State

	// Fresh tells a [Preparer] that the run starts from the beginning and does not continue an earlier one.
	Fresh bool
	// IsInput tells a sink whether its own stream reads the file at location, a local path or a URL.
	IsInput func(location string) bool
	// Send copies records to a named destination, in the commit of the current batch.
	// Only Write of a sink declared with [Routes] may call it. It fails only if the name is not allowed,
	// which a call with no records checks.
	Send func(destination string, records ...Record) error
}

// State is keyed values and timers. Changes commit together with the input that caused them.
// Only Process, Wake and End may use it.
type State interface {
	// Get returns nil for a key that has no value. The caller must not change the value.
	Get(key string) ([]byte, error)
	// Put keeps a copy of value.
	Put(key string, value []byte)
	Delete(key string)
	// Scan yields the entries whose key starts with prefix, in key order.
	Scan(prefix string) iter.Seq2[Entry, error]
	// SetTimer has [Waker.Wake] called at a time, replacing the key's earlier timer. The zero time clears it.
	SetTimer(key string, at time.Time)
}

// An Entry is one key of a [State].
type Entry struct {
	Key   string
	Value []byte
}

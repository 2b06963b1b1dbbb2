// Package app is the contract between the engine and the sources, processors and sinks that it runs.
//
// An app is only its own subject: retries, dead letters, ordering and commits belong to the engine.
// It is declared once, with [NewSource], [NewProcessor] or [NewSink]. An opened app that is an
// [io.Closer] is closed when its stage ends, also after a failure; Close must not publish anything.
//
// A failure is one of three kinds. A bad record goes to [Batch.Reject] and becomes a dead letter.
// An [*Outage] is retried. An [*Invalid] definition is refused before anything starts.
// Any other error stops the run, which resumes from its last commit when started again.
package app

import (
	"context"
	"time"
)

// A Source reads from the outside world, starting at [Env.Positions]. Opening it must change nothing outside.
type Source interface {
	// Read waits for records and appends to the empty batch b what is ready, up to about [BatchBytes],
	// with the positions that follow them. A batch of positions or rejections alone is fine.
	// It returns io.EOF once the source is used up. With any error, b is discarded.
	// When ctx ends it returns what it has already taken in, over as many calls as that needs, and then ctx's error.
	// One goroutine calls Read, and runs ahead of what is committed.
	Read(ctx context.Context, b *Batch) error
}

// A Measurer is a source that knows how far it has come. Progress may be called from any goroutine.
type Measurer interface {
	Progress() (doneBytes, totalBytes int64)
}

// A FileReader is a source that reads files, and lets [Env.IsInput] keep a sink from writing to them.
type FileReader interface {
	// Reads reports whether a file at location, a local path or a URL, is or would become input.
	Reads(location string) bool
}

// A Processor turns records into records. One goroutine calls it, in the source's order, unless it is [Stateless].
type Processor interface {
	// Process hands results to out as it makes them. It must neither change in's payloads nor keep them.
	Process(ctx context.Context, in *Batch, out *Emitter) error
}

// A Waker is a processor that sets timers with [State.SetTimer].
type Waker interface {
	// Wake is called when the timer of key is due, which clears it.
	Wake(ctx context.Context, key string, out *Emitter) error
}

// An Ender is a processor that is told when one of its inputs is used up; a stop is not an end.
// After a restart it may be told again.
type Ender interface {
	End(ctx context.Context, input int, out *Emitter) error
}

// Stateless is a processor whose result depends on one record alone, so batches run on all cores at once.
// An error or a panic rejects the record and takes back what was emitted for it.
type Stateless func(in *Batch, r *Record, out *Emitter) error

// A Sink writes to the outside world. One goroutine calls it, in the source's order. Opening it must write nothing.
type Sink interface {
	// Write returns nil once b is durable or, for a [Preparer], accepted. It must not keep b's payloads.
	Write(ctx context.Context, b *Batch) error
}

// An Encoder is a sink with work that is better done on all cores, before Write.
type Encoder interface {
	// Encoder returns the step that the engine puts in front of the sink, or nil.
	Encoder() Stateless
}

// A Preparer is a sink that holds data back, to deliver each record exactly once.
//
// The engine calls Recover and then Publish with the last committed token. From then on it repeats
// Prepare, the function that Prepare returned, the commit, and Publish, one round at a time. The first round
// comes before any Write. Write may run during all of a round but Prepare itself, and is held up once about
// [MaxUncommitted] bytes wait for the next round. All but Prepare are tried again after an [*Outage].
type Preparer interface {
	Sink
	// Recover discards whatever token does not cover. A nil token means that nothing was ever committed.
	// The token may come from the same label with other options.
	Recover(ctx context.Context, token []byte) error
	// Prepare marks the end of what this round commits, and returns quickly.
	// On the last round, at a stop or the end of input, nothing may stay held back.
	Prepare(last bool) Sync
	// Publish makes visible what token covers. It is idempotent, and not called with a nil token.
	Publish(ctx context.Context, token []byte) error
}

// Sync makes what was prepared durable, and returns the non-nil token that commits with the input's position.
type Sync func(ctx context.Context) (token []byte, err error)

// A Deadliner is a [Preparer] that needs a round at a certain time even if no record comes.
type Deadliner interface {
	// Deadline is asked after each Write and Prepare. The zero time means none.
	Deadline() time.Time
}

// Limits that apps and the engine share.
const (
	// BatchBytes is the size that a source aims for. It fits a core's own cache.
	BatchBytes = 256 << 10
	// MaxRecord is the largest payload. A source rejects a larger one without holding it in memory.
	MaxRecord = 16 << 20
	// MaxUncommitted is about the most that a stage writes between two commits.
	MaxUncommitted = 8 << 20
)

package app

import "github.com/weir/weir/internal/spel"

// A Batch is the records that travel together. One goroutine owns it at a time.
type Batch struct {
	// Arena holds the payloads that a source reads or decodes.
	Arena
	Records []Record
	// Input numbers the input that the records came by, for a processor with several.
	Input int
	// Rejected is filled by [Batch.Reject].
	Rejected []Rejection

	// Positions are set by a source, and commit with the batch's results. A nil value forgets its key.
	Positions []Position
	// Decode, if a source sets it, appends the records later, on any core, while Read goes on.
	Decode func(b *Batch)
	// Committed, if a source sets it, is called once: with nil, in the order of reading, when the batch has been
	// committed and published, or with the reason why the engine gave up on it. It holds up the next commit.
	Committed func(err error)

	// Refused, if a source sets it, is called before Committed if an app of its stage made a dead letter of the batch.
	Refused func()

	machine spel.Machine
	message spel.Message
}

// A Position says how far one file or partition has been read.
type Position struct {
	Key   string
	Value []byte
}

// A Rejection is a bad record and what is wrong with it.
type Rejection struct {
	Record Record
	Cause  error
}

// Reject makes r a dead letter. It stands even if the call that made it then returns an [*Outage],
// so reject only among the records that [Outage.Done] counts.
func (b *Batch) Reject(r Record, cause error) {
	b.Rejected = append(b.Rejected, Rejection{r, cause})
}

// Reset empties b for reuse, which ends the life of its payloads.
func (b *Batch) Reset() {
	b.Arena.Reset()
	b.machine.Reset()
	clear(b.Rejected)
	b.Records, b.Rejected, b.Positions = b.Records[:0], b.Rejected[:0], b.Positions[:0]
	b.Input, b.Decode, b.Committed, b.Refused = 0, nil, nil, nil
}

// An Emitter takes a processor's results.
type Emitter struct {
	// Arena holds new payloads. A record may also point into the payloads of the input.
	Arena
	// Outputs has the records emitted so far, by output.
	Outputs [][]Record
	// Drain, if the host sets it, is called for each MiB that is emitted, and may empty Outputs.
	// To stop the processor, it ends the processor's context.
	Drain func()

	pending  int
	deferred bool
}

// Emit sends r to the first output.
func (e *Emitter) Emit(r Record) { e.EmitTo(0, r) }

// EmitTo sends r to a numbered output.
func (e *Emitter) EmitTo(output int, r Record) {
	e.Outputs[output] = append(e.Outputs[output], r)
	const overhead = 64 // so that tiny records also fill a batch
	if e.pending += len(r.Payload) + overhead; !e.deferred && e.full() {
		e.drain()
	}
}

func (e *Emitter) full() bool { return e.pending >= 4*BatchBytes && e.Drain != nil }

func (e *Emitter) drain() {
	e.Drain()
	// The processor may still be using the arena, so its memory is left to the collector.
	e.Arena, e.pending = Arena{}, 0
}

// Reset empties e for reuse, which ends the life of its payloads.
func (e *Emitter) Reset() {
	e.Arena.Reset()
	for i := range e.Outputs {
		e.Outputs[i] = e.Outputs[i][:0]
	}
	e.pending = 0
}

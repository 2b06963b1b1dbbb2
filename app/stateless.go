package app

import (
	"context"
	"fmt"
)

// Process applies f to each record of in. It fails only if ctx ends when out is drained.
func (f Stateless) Process(ctx context.Context, in *Batch, out *Emitter) error {
	// What is emitted for a record must stay in reach, to be taken back, so out is drained only between records.
	out.deferred = true
	defer func() { out.deferred = false }()
	for next := 0; next < len(in.Records); {
		if next = f.processFrom(next, in, out); out.full() {
			if out.drain(); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return nil
}

// processFrom returns where to go on: the end of in, or the record after one that panicked or filled out.
func (f Stateless) processFrom(i int, in *Batch, out *Emitter) (next int) {
	var emitted int
	reject := func(cause error) {
		out.Outputs[0] = out.Outputs[0][:emitted]
		in.Reject(in.Records[i], cause)
	}
	defer func() {
		if p := recover(); p != nil {
			reject(fmt.Errorf("panic: %v", p))
			next = i + 1
		}
	}()
	for ; i < len(in.Records) && !out.full(); i++ {
		emitted = len(out.Outputs[0])
		if err := f(in, &in.Records[i], out); err != nil {
			reject(err)
		}
	}
	return i
}

package app

import (
	"context"
	"fmt"
)

// Process applies f to each record of in. It never fails.
func (f Stateless) Process(_ context.Context, in *Batch, out *Emitter) error {
	// What is emitted must stay in reach, to be taken back.
	defer func(drain func()) { out.Drain = drain }(out.Drain)
	out.Drain = nil
	for next := 0; next < len(in.Records); {
		next = f.processFrom(next, in, out)
	}
	return nil
}

// processFrom returns where to go on: the end of in, or the record after one that panicked.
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
	for ; i < len(in.Records); i++ {
		emitted = len(out.Outputs[0])
		if err := f(in, &in.Records[i], out); err != nil {
			reject(err)
		}
	}
	return i
}

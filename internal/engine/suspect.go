package engine

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/weir/weir/app"
)

// A record that the other side keeps failing on is either a bad record or the first to meet an outage.
// Only another record can tell which, at the price of going ahead of it, so that is tried late.
const (
	// suspectAfter failures, about six seconds, make a record a suspect.
	suspectAfter = 7
	// suspectAgainAfter failures do so once the app has had a bad record of this kind.
	suspectAgainAfter = 3
	// A suspect with fewer records than this behind it waits for later batches.
	witnesses = 16
)

// suspects reports whether the record that met the outage may be its cause.
func (t *trouble) suspects(outage *app.Outage) bool {
	return outage.Answered && outage.After == 0 && (t.failures >= suspectAfter || t.convicted && t.failures >= suspectAgainAfter)
}

// examine tries another record of b and, if that passes, the first once more. It reports whether the
// first is out of the way: delivered, or a dead letter.
func (s *stage) examine(ctx context.Context, n *node, b *app.Batch) (cleared bool, err error) {
	if len(b.Records) < 2 {
		return false, nil
	}
	witness := 1
	if n.trouble.examined { // the next one may be bad too
		witness += rand.IntN(len(b.Records) - 1)
	}
	n.trouble.examined = true
	alone := func(i int) (*app.Outage, error) {
		return s.attempt(ctx, n, &app.Batch{Records: slices.Clone(b.Records[i : i+1]), Input: b.Input})
	}
	refused := n.refused
	if outage, err := alone(witness); outage != nil || err != nil {
		return false, err
	}
	// Other apps may share the slice.
	b.Records = slices.Concat(b.Records[:witness], b.Records[witness+1:])
	if n.refused > refused { // a bad record of its own, which proves nothing
		return false, nil
	}
	outage, err := alone(0)
	if err != nil || outage != nil && !outage.Answered {
		return false, err
	}
	if outage != nil {
		n.trouble.convicted = true
		err = s.reject(n, b.Input, 1, []app.Rejection{{Record: b.Records[0], Cause: fmt.Errorf("kept failing while other records passed: %w", outage)}})
	}
	b.Records = b.Records[1:]
	return true, err
}

// hold keeps a copy of b's records for n's next push. Nothing commits meanwhile.
func (n *node) hold(b *app.Batch) {
	n.held = &app.Batch{Records: slices.Clone(b.Records), Input: b.Input}
	for i := range n.held.Records {
		n.held.Records[i].Payload = bytes.Clone(n.held.Records[i].Payload)
	}
}

// takeHeld returns the held records, followed by those of b.
func (n *node) takeHeld(b *app.Batch) *app.Batch {
	all := n.held
	n.held, all.Records = nil, append(all.Records, b.Records...)
	return all
}

// settle keeps trying the held records, as no others will come.
func (s *stage) settle(ctx context.Context) error {
	for _, n := range s.nodes {
		for n.held != nil {
			if err := s.backOff(ctx, &n.trouble); err != nil {
				return err
			}
			if err := s.push(ctx, n, new(app.Batch)); err != nil {
				return err
			}
		}
	}
	return nil
}

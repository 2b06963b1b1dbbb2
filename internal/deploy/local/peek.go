package local

import (
	"bytes"
	"context"
	"iter"
	"sync"

	"github.com/weir/weir/app"
)

// peekAhead is how many records wait for a watcher. It misses those that come while that many do.
const peekAhead = 64

// peeks are those who watch a stream's records go by.
type peeks struct {
	mu       sync.Mutex
	watchers map[chan app.Record]string // with the label that each watches
}

// Peek yields copies of what an app of a running stream emits from now on, or of what a sink takes. It never holds
// the stream up, and ends with ctx or the stream. The caller must end ctx.
func (d *Deployer) Peek(ctx context.Context, name, label string) iter.Seq[app.Record] {
	records := make(chan app.Record, peekAhead)
	s := d.stream(name)
	if s == nil {
		return func(func(app.Record) bool) {}
	}
	s.peeks.add(records, label)
	context.AfterFunc(ctx, func() { s.peeks.remove(records) })
	return func(yield func(app.Record) bool) {
		for r := range records {
			if !yield(r) {
				return
			}
		}
	}
}

func (p *peeks) add(records chan app.Record, label string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watchers == nil {
		p.watchers = map[chan app.Record]string{}
	}
	p.watchers[records] = label
}

func (p *peeks) remove(records chan app.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, watching := p.watchers[records]; watching {
		delete(p.watchers, records)
		close(records)
	}
}

func (p *peeks) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for records := range p.watchers {
		close(records)
	}
	clear(p.watchers)
}

func (p *peeks) show(label string, all []app.Record) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for records, watched := range p.watchers {
		if watched != label {
			continue
		}
		for _, r := range all[:min(len(all), cap(records)-len(records))] {
			r.Payload = bytes.Clone(r.Payload)
			records <- r
		}
	}
}

package source

import (
	"context"
	"errors"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/cut"
)

// errIdle says that there is nothing to read just now.
var errIdle = errors.New("no input is waiting")

// A producer is the part of a source that differs between files, followed files and standard input.
type producer interface {
	// step adds a little to the batch, or fails with errIdle, io.EOF or another error. It fails again if called again
	// before anything changes.
	step(ctx context.Context, out *filling) error
	// wait returns when a step may succeed.
	wait(ctx context.Context) error
}

// fill is [app.Source.Read] for a producer.
func fill(ctx context.Context, p producer, b *app.Batch) error {
	out := &filling{Batch: b}
	for out.size == 0 || out.size < app.BatchBytes/2 && out.reserved < 4*app.BatchBytes {
		err := p.step(ctx, out)
		if err == nil {
			continue
		} else if out.size > 0 {
			break
		} else if !errors.Is(err, errIdle) {
			return err
		}
		b.Arena.Reset()
		out.reserved = 0
		if err := p.wait(ctx); err != nil {
			return err
		}
	}
	if out.pieces != nil {
		b.Decode = out.decode
	}
	if out.afterCommit != nil {
		b.Committed, b.Refused = out.committed, func() { out.refused = true }
	}
	return nil
}

// A filling is a batch while it is being read into.
type filling struct {
	*app.Batch
	size        int64 // of what it holds; 0 only if that is nothing
	reserved    int   // bytes of its arena, which may be mostly unused
	pieces      []piece
	finished    []file // to be deleted or moved
	afterCommit []func()
	refused     bool // an app made a dead letter of it
}

func (f *filling) setPosition(key string, p *position) {
	const cost = 256 // so that empty files also fill a batch
	f.size += cost
	saved := app.Position{Key: key}
	if p != nil {
		saved.Value = encode(p)
	}
	f.Positions = append(f.Positions, saved)
}

func (f *filling) decode(b *app.Batch) {
	for i := range f.pieces {
		p := &f.pieces[i]
		p.Batch = b
		p.decode(p)
	}
}

func (f *filling) committed(err error) {
	if err != nil {
		return
	}
	for _, action := range f.afterCommit {
		action()
	}
}

// A subject is what the records of one input have in common.
type subject struct {
	name    string
	headers *app.Headers
}

// record returns a record without a payload.
func (s subject) record(origin string, line int64) app.Record {
	return app.Record{Headers: s.headers, Origin: &app.Origin{Name: s.name, Key: origin, Time: time.Now()}, Line: line}
}

// A piece is text that waits to be decoded, and the [cut.Output] that takes its records.
type piece struct {
	*app.Batch
	first  app.Record
	decode func(cut.Output)
}

func (p *piece) Record(at cut.Place, payload []byte) {
	p.Records = append(p.Records, p.first)
	p.place(&p.Records[len(p.Records)-1], at, payload)
}

func (p *piece) Reject(at cut.Place, text []byte, cause error) {
	r := p.first
	p.place(&r, at, text)
	p.Batch.Reject(r, cause)
}

func (p *piece) place(r *app.Record, at cut.Place, payload []byte) {
	r.Payload, r.Line, r.Part = payload, r.Line+int64(at.Line), at.Part
}

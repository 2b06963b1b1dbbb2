package http

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"uuid"

	"github.com/weir/weir/app"
)

// A window makes a request per record, several at a time, and settles them in the records' order.
type window struct {
	*client
	size int
	// ahead holds the calls that succeeded or were refused behind one that met an outage.
	// Their records come again, and are then not sent twice.
	ahead map[callKey]*call
	// troubled says that the last run ended in an outage.
	troubled bool
}

// A call is one record's request. Its results are set once done is closed.
type call struct {
	done     chan struct{}
	response *response
	err      error
}

type callKey struct {
	id      uuid.UUID
	payload [sha256.Size]byte
}

func keyOf(r *app.Record) callKey { return callKey{r.ID(), sha256.Sum256(r.Payload)} }

func newWindow(c *client, size int) *window {
	return &window{client: c, size: size, ahead: map[callKey]*call{}}
}

// run hands each response to use, whose error rejects the record. It returns an outage once no request is under way.
func (w *window) run(ctx context.Context, b *app.Batch, use func(*app.Record, *response) error) error {
	var calls []*call // of the records from i on
	for i := range b.Records {
		for len(calls) < w.size && i+len(calls) < len(b.Records) {
			calls = append(calls, w.start(ctx, b, &b.Records[i+len(calls)]))
		}
		c := calls[0]
		calls[0], calls = nil, calls[1:]
		<-c.done
		if outage, ok := errors.AsType[*app.Outage](c.err); ok {
			outage.Done, w.troubled = i, true
			w.remember(b.Records[i+1:], calls, outage)
			return cmp.Or(ctx.Err(), error(outage))
		}
		if len(w.ahead) > 0 {
			delete(w.ahead, keyOf(&b.Records[i]))
		}
		if c.err == nil {
			c.err = use(&b.Records[i], c.response)
		}
		if c.err != nil {
			b.Reject(b.Records[i], c.err)
		}
	}
	w.troubled = false
	return nil
}

func (w *window) start(ctx context.Context, b *app.Batch, r *app.Record) *call {
	// During an outage the engine tries a lone record to learn whether others pass. An old success must not say so,
	// or the record that met the outage would be taken for a bad one.
	isProbe := w.troubled && len(b.Records) == 1
	if len(w.ahead) > 0 && !isProbe {
		if c, ok := w.ahead[keyOf(r)]; ok {
			return c
		}
	}
	c := &call{done: make(chan struct{})}
	req, err := w.template.request(b, r)
	if c.err = err; err != nil {
		close(c.done)
		return c
	}
	go func() {
		defer close(c.done)
		c.response, c.err = w.do(ctx, req)
	}()
	return c
}

// remember waits for the calls behind an outage, which is then as long as the longest that any of them was asked to wait.
func (w *window) remember(records []app.Record, calls []*call, first *app.Outage) {
	for i, c := range calls {
		<-c.done
		if outage, ok := errors.AsType[*app.Outage](c.err); ok {
			first.After = max(first.After, outage.After)
		} else {
			w.ahead[keyOf(&records[i])] = c
		}
	}
}

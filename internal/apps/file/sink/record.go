package sink

import (
	"context"
	"errors"

	"github.com/weir/weir/app"
)

// eachRecord calls write for the records of b in order, until one meets an outage or a fatal error.
// Any other error is the record's own, and rejects it.
func eachRecord(b *app.Batch, write func(*app.Record) error) error {
	for i := range b.Records {
		if err := write(&b.Records[i]); err != nil {
			if err := judge(b, i, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// judge rejects the record at index i for err, or else returns the error that ends the batch there.
func judge(b *app.Batch, i int, err error) error {
	if o, ok := errors.AsType[*app.Outage](err); ok {
		o.Done = i
		return o
	}
	if _, ok := errors.AsType[fatal](err); ok || errors.Is(err, context.Canceled) {
		return err
	}
	b.Reject(b.Records[i], err)
	return nil
}

// blame sorts the failure to reach one record's file into the record's fault and the file system's.
func blame(err error) error {
	if invalid, ok := errors.AsType[*app.Invalid](err); ok {
		return invalid.Cause
	} else if isBadName(err) {
		return err
	}
	err = outage(err)
	if o, ok := errors.AsType[*app.Outage](err); ok {
		o.Answered = !isFull(err)
	}
	return err
}

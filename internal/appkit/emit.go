// Package appkit holds the small pieces that several built-in apps share.
package appkit

import (
	"fmt"

	"github.com/weir/weir/app"
)

// The content types that apps give their results.
const (
	Text   = "text/plain"
	JSON   = "application/json"
	Binary = "application/octet-stream"
)

// ErrTooLarge is the cause of rejecting a record whose result is over [app.MaxRecord].
var ErrTooLarge = fmt.Errorf("the result is over the limit of %d MiB for a record", app.MaxRecord>>20)

// Emit emits r with a payload that was built on out.Buffer. The content type is a string, or nil to keep r's.
func Emit(out *app.Emitter, r app.Record, payload []byte, contentType any) error {
	if len(payload) > app.MaxRecord {
		return ErrTooLarge
	}
	r.Payload = out.Keep(payload)
	if contentType != nil {
		if current, _ := r.Headers.Get(app.ContentType); current != contentType {
			r.Headers = With(out, r.Headers, app.ContentType, contentType)
		}
	}
	out.Emit(r)
	return nil
}

// With is h.With(name, value), but shares the set with a recently emitted record that has it already.
// Records that arrive with the same headers therefore leave with the same, at one allocation a batch and no lock.
func With(out *app.Emitter, h *app.Headers, name string, value any) *app.Headers {
	const lookBack = 8 // enough for results that alternate between a few values
	switch value.(type) {
	case string, int64, bool:
		emitted := out.Outputs[0]
		for i := len(emitted) - 1; i >= max(0, len(emitted)-lookBack); i-- {
			for set := emitted[i].Headers; set != nil && set != h; {
				lastName, lastValue, rest := set.Last()
				if rest == h && lastName == name && lastValue == value {
					return set
				}
				set = rest
			}
		}
	}
	return h.With(name, value)
}

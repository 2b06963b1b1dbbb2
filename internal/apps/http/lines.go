package http

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/jsonscan"
)

// A lineSink sends several records in one request. When one of them may be what a request failed on,
// it halves the requests until that record stands alone, and doubles them again as they pass.
type lineSink struct {
	*client
	most, size int
}

func (s *lineSink) Write(ctx context.Context, b *app.Batch) error {
	for done := 0; done < len(b.Records); {
		n, err := s.send(ctx, b, b.Records[done:])
		outage, isOutage := errors.AsType[*app.Outage](err)
		switch {
		case err == nil:
			done, s.size = done+n, min(2*s.size, s.most)
		case isOutage:
			if outage.Done = done; outage.Answered && n > 1 {
				outage.Answered, s.size = false, n/2
			}
			return cmp.Or(ctx.Err(), err)
		case n > 1:
			s.size = n / 2
		default:
			b.Reject(b.Records[done], err)
			done++
		}
	}
	return nil
}

// send makes one request, and returns how many of the records its result is about.
func (s *lineSink) send(ctx context.Context, b *app.Batch, records []app.Record) (n int, err error) {
	// The request is that of one record, whose id is made from the ids of all.
	all := app.Record{Headers: (*app.Headers)(nil).With(app.ContentType, ndjson)}
	var ids []byte
	for ; n < min(len(records), s.size) && len(all.Payload) < 4*app.BatchBytes; n++ {
		r := &records[n]
		if err := jsonscan.Validate(r.Payload); err != nil && n == 0 {
			return 1, fmt.Errorf("--batch-size needs JSON: %w", err)
		} else if err != nil {
			break
		}
		id := r.ID()
		all.Payload, ids = append(jsonscan.AppendCompact(all.Payload, r.Payload), '\n'), append(ids, id[:]...)
	}
	all.Origin = &app.Origin{Key: string(ids)}
	req, err := s.template.request(b, &all)
	if err == nil {
		_, err = s.do(ctx, req)
	}
	return n, err
}

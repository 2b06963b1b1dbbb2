package generate

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

type loadOptions struct {
	Producers    int64    `opt:"producers" default:"1" doc:"Number of producers, each of which gives message-count records."`
	MessageSize  app.Size `opt:"message-size" default:"1000" doc:"Size of each payload, up to 16MiB."`
	MessageCount int64    `opt:"message-count" default:"1000" doc:"Records for each producer."`
}

var loadGenerator = app.NewSource("load-generator", "Emits a fixed number of records as fast as the stream takes them.", openLoad,
	app.Prefix("load-generator"),
	app.Ignores("generate-timestamp"),
	app.Details("Each payload is zero bytes of type `application/octet-stream`, which compress well, so a destination stores little of them. "+
		"The source ends after `producers` times `message-count` records, and an interrupted run goes on where it stopped."),
	app.Example(`load-generator --message-count=1000000 --message-size=100 | throughput`))

func (o *loadOptions) Validate(*app.Scope) error {
	if o.MessageSize > app.MaxRecord {
		return app.Invalidf("message-size", "--message-size is over the limit of %v for a record", app.Size(app.MaxRecord))
	}
	if o.Producers > 0 && o.MessageCount > math.MaxInt64/o.Producers/max(int64(o.MessageSize), 1) {
		return app.Invalidf("message-count", "--producers, --message-count and --message-size multiply to more than 8 EiB")
	}
	return nil
}

const sentKey = "sent"

type load struct {
	key     string
	payload []byte // all records share it
	headers *app.Headers
	total   int64
	sent    atomic.Int64
}

func openLoad(_ context.Context, env *app.Env, o *loadOptions) (app.Source, error) {
	l := &load{
		key:     fmt.Sprintf("load-generator:%s.%s.%d", env.Stream, env.Label, env.Instance),
		payload: make([]byte, o.MessageSize),
		headers: (*app.Headers)(nil).With(app.ContentType, appkit.Binary),
		total:   o.Producers * o.MessageCount,
	}
	if position, ok := env.Positions[sentKey]; ok {
		sent, err := strconv.ParseInt(string(position), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("read the stored position: %w", err)
		}
		l.sent.Store(sent)
	}
	return l, nil
}

func (l *load) Read(ctx context.Context, b *app.Batch) error {
	const overhead = 64 // so that empty payloads also fill a batch
	sent := l.sent.Load()
	if sent >= l.total {
		return io.EOF
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	origin := &app.Origin{Key: l.key, Time: time.Now()}
	for range min(l.total-sent, int64(app.BatchBytes/(len(l.payload)+overhead))+1) {
		sent++
		b.Records = append(b.Records, app.Record{Payload: l.payload, Headers: l.headers, Origin: origin, Line: sent})
	}
	l.sent.Store(sent)
	b.Positions = append(b.Positions, app.Position{Key: sentKey, Value: strconv.AppendInt(nil, sent, 10)})
	return nil
}

func (l *load) Progress() (doneBytes, totalBytes int64) {
	size := int64(len(l.payload))
	return min(l.sent.Load(), l.total) * size, l.total * size
}

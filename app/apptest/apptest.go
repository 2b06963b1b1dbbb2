// Package apptest opens and drives one app in memory, as the engine would.
package apptest

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/app"
)

// Env returns the surroundings of a fresh --once run.
func Env(t testing.TB) *app.Env {
	return &app.Env{
		Stream: "test", Label: "app", Instances: 1, Once: true, Fresh: true, Direct: true,
		Log:   slog.New(slog.NewTextHandler(t.Output(), nil)),
		Stdin: strings.NewReader(""), Stdout: t.Output(), Dir: t.TempDir() + "/app",
		Positions: map[string][]byte{}, State: NewState(),
		Refusal: func() error { return nil },
		Socket:  func(_ string, open func() (*os.File, error)) (*os.File, error) { return open() },
		IsInput: func(string) bool { return false },
	}
}

// TryOpen opens an app with options written as name=value. A is [app.Source], [app.Processor], [app.Sink]
// or one of their extensions. The test's end closes the app.
func TryOpen[A any](t testing.TB, d *app.Declaration, env *app.Env, options ...string) (opened A, err error) {
	var settings []app.Setting
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		settings = append(settings, app.Setting{Name: name, Value: value})
	}
	bound, err := d.Bind(settings, app.NewScope())
	if err != nil {
		return opened, err
	}
	instance, err := bound.Open(t.Context(), env)
	if err != nil {
		return opened, err
	}
	if closer, ok := instance.(io.Closer); ok {
		t.Cleanup(func() { closer.Close() })
	}
	return instance.(A), nil
}

// Open is [TryOpen] for options that must be accepted.
func Open[A any](t testing.TB, d *app.Declaration, env *app.Env, options ...string) A {
	t.Helper()
	opened, err := TryOpen[A](t, d, env, options...)
	if err != nil {
		t.Fatalf("open %s: %v", d.Name, err)
	}
	return opened
}

// Batch returns a record for each payload.
func Batch(payloads ...string) *app.Batch {
	b, origin := new(app.Batch), &app.Origin{Name: "test", Key: "test", Time: time.Now()}
	for i, payload := range payloads {
		b.Records = append(b.Records, app.Record{Payload: []byte(payload), Origin: origin, Line: int64(i + 1)})
	}
	return b
}

// Payloads returns the payloads of records as text.
func Payloads(records []app.Record) (payloads []string) {
	for _, r := range records {
		payloads = append(payloads, string(r.Payload))
	}
	return payloads
}

// Read reads and decodes one batch.
func Read(ctx context.Context, source app.Source) (*app.Batch, error) {
	b := new(app.Batch)
	err := source.Read(ctx, b)
	if err == nil && b.Decode != nil {
		b.Decode(b)
	}
	return b, err
}

// Commit stores b's positions in env, for a source that is opened with it later, and tells b's source.
func Commit(env *app.Env, b *app.Batch) {
	for _, p := range b.Positions {
		if p.Value == nil {
			delete(env.Positions, p.Key)
		} else {
			env.Positions[p.Key] = bytes.Clone(p.Value)
		}
	}
	if b.Committed != nil {
		b.Committed(nil)
	}
}

// ReadAll reads and commits to the source's end, and returns all its records and rejections.
func ReadAll(ctx context.Context, env *app.Env, source app.Source) (*app.Batch, error) {
	all := new(app.Batch)
	for {
		b, err := Read(ctx, source)
		if err == io.EOF { //nolint:errorlint // as for the engine, a wrapped one is a failure
			return all, nil
		} else if err != nil {
			return all, err
		}
		all.Records, all.Rejected = append(all.Records, b.Records...), append(all.Rejected, b.Rejected...)
		Commit(env, b)
	}
}

// Process returns what a processor emits for in. Its rejections are in in.Rejected.
func Process(ctx context.Context, p app.Processor, in *app.Batch) ([]app.Record, error) {
	out := &app.Emitter{Outputs: make([][]app.Record, 1)}
	err := p.Process(ctx, in, out)
	return out.Outputs[0], err
}

// Write passes b through the sink's encoder, if it has one, and writes it.
func Write(ctx context.Context, sink app.Sink, b *app.Batch) (err error) {
	if e, ok := sink.(app.Encoder); ok && e.Encoder() != nil {
		if b.Records, err = Process(ctx, e.Encoder(), b); err != nil {
			return err
		}
	}
	return sink.Write(ctx, b)
}

// Round prepares and publishes what sink holds, and returns the token that the engine would have committed.
func Round(ctx context.Context, sink app.Preparer, last bool) ([]byte, error) {
	token, err := sink.Prepare(last)(ctx)
	if err != nil {
		return nil, err
	}
	return token, sink.Publish(ctx, token)
}

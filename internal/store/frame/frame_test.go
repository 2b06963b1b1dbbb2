package frame

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	_ "github.com/weir/weir/internal/seeded"
)

func allocate(n int) []byte { return make([]byte, n) }

func describe(r app.Record, key int64) string {
	return fmt.Sprintf("%q %#v %v %d %d %d %v", r.Payload, maps.Collect(r.Headers.All()), *r.Origin, r.Line, r.Part, key, r.Headers.Textual())
}

func TestRecordsSurviveSealing(t *testing.T) {
	values := rapid.SampledFrom([]any{nil, true, false, int64(-1 << 63), 0.1, "", "image/png", []byte{0, 255},
		[]any{int64(1), []any{}}, map[string]any{"a": map[string]any{"b": nil}}})
	rapid.Check(t, func(t *rapid.T) {
		sets := []*app.Headers{nil}
		for range rapid.IntRange(0, 8).Draw(t, "sets") {
			name := rapid.SampledFrom([]string{"a", "b", app.ContentType}).Draw(t, "name")
			sets = append(sets, rapid.SampledFrom(sets).Draw(t, "parent").With(name, values.Draw(t, "value")))
		}
		origins := []*app.Origin{{Name: "a", Key: "1", Time: time.UnixMilli(5)}, {Key: "2", Time: time.UnixMilli(-5)}}
		var b Builder
		var want []string
		for range rapid.IntRange(1, 30).Draw(t, "records") {
			r := app.Record{
				Payload: rapid.SliceOf(rapid.ByteMax(2)).Draw(t, "payload"), Headers: rapid.SampledFrom(sets).Draw(t, "headers"),
				Origin: rapid.SampledFrom(origins).Draw(t, "origin"), Line: rapid.Int64Min(0).Draw(t, "line"), Part: rapid.Uint64().Draw(t, "part"),
			}
			key := rapid.Int64Range(NoKey, 1<<31-1).Draw(t, "key")
			b.Add(&r, key)
			want = append(want, describe(r, key))
		}
		sealed := Seal(nil, b.Body)
		body, err := Unseal(sealed, allocate)
		if err != nil {
			t.Fatal(err)
		}
		var keys []int64
		records, err := Decode(nil, body, func(_ int, key int64) bool { keys = append(keys, key); return true })
		var got []string
		for i, r := range records {
			got = append(got, describe(r, keys[i]))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v\nwant %v", got, err, want)
		}

		sealed[rapid.IntRange(0, len(sealed)-1).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if _, err := Unseal(sealed, allocate); err == nil {
			t.Fatal("a flipped bit went unnoticed")
		}
	})
}

func TestSharedHeadersAreStoredOnce(t *testing.T) {
	r := app.Record{Payload: []byte("x"), Headers: new(app.Record).Headers.With("file_name", "a-long-name.csv"), Origin: &app.Origin{Key: "k"}}
	var b Builder
	for r.Line = 1; r.Line <= 1000; r.Line++ {
		b.Add(&r, NoKey)
	}
	if len(b.Body) > 3*1000+64 {
		t.Errorf("1,000 records of one byte take %d", len(b.Body))
	}
}

func FuzzDecode(f *testing.F) {
	var b Builder
	b.Add(&app.Record{Payload: []byte("x"), Headers: new(app.Record).Headers.With("a", []any{map[string]any{"b": 1.5}}), Origin: &app.Origin{}, Part: 3}, 7)
	f.Add(b.Body)
	f.Fuzz(func(t *testing.T, body []byte) {
		if records, err := Decode(nil, body, nil); err != nil && len(records) > 0 || len(records) > len(body) {
			t.Errorf("%d records and the error %v", len(records), err)
		}
	})
}

func TestBodiesOfAnySizeSurviveSealing(t *testing.T) {
	var scratch []byte
	for _, size := range []int{0, 1, 100, 70_000, app.BatchBytes, 8 << 20, app.MaxRecord + 100} {
		body := bytes.Repeat([]byte("weir "), size/5+1)[:size]
		scratch = Seal(scratch, body)
		if got, err := Unseal(scratch, allocate); err != nil || !bytes.Equal(got, body) || size == app.BatchBytes && len(scratch) > size/10 {
			t.Errorf("%d bytes were sealed as %d, and came back as %d: %v", size, len(scratch), len(got), err)
		}
	}
}

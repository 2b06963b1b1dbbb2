package main

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"strings"
	"testing"

	"github.com/weir/weir/internal/format/jsonscan"
)

var jsonInputs = []input{accessInput, spacedInput, wideInput, mixedInput, floatInput, escapedInput, unicodeInput, longInput}

// eachRecord runs a benchmark per JSON input, with one record as an operation.
// There are too many records for the processor to learn their branches.
func eachRecord(b *testing.B, start func() func(record []byte) error) {
	for _, in := range jsonInputs {
		b.Run(strings.TrimSuffix(in.name, ".jsonl"), func(b *testing.B) {
			var text bytes.Buffer
			if err := in.sized(in.records/50).write(b.Context(), &text); err != nil {
				b.Fatal(err)
			}
			records := bytes.Split(bytes.TrimSpace(text.Bytes()), []byte("\n"))
			b.SetBytes(int64(text.Len() / len(records)))
			b.ReportAllocs()
			do := start()
			for i := 0; b.Loop(); i++ {
				if i == len(records) {
					i = 0
				}
				if err := do(records[i]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkScan finds the fields that the access workload reads.
func BenchmarkScan(b *testing.B) {
	var paths jsonscan.Paths
	for _, name := range []string{"status", "latency_ms", "ts", "path", "bytes"} {
		paths.Add(jsonscan.Key(name))
	}
	paths.Add(jsonscan.Key("user"), jsonscan.Key("name"))
	eachRecord(b, func() func([]byte) error {
		s, spans := jsonscan.NewScanner(&paths), make([]jsonscan.Span, paths.Len())
		return func(record []byte) error { return s.Scan(record, spans) }
	})
}

func BenchmarkValidate(b *testing.B) {
	eachRecord(b, func() func([]byte) error { return jsonscan.Validate })
}

// BenchmarkJSONText is the library's validating pass, which finds no fields.
func BenchmarkJSONText(b *testing.B) {
	eachRecord(b, func() func([]byte) error {
		return func(record []byte) error {
			if !jsontext.Value(record).IsValid(jsontext.AllowDuplicateNames(true)) {
				return errors.New("invalid record")
			}
			return nil
		}
	})
}

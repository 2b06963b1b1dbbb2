package jsonscan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Benchmarks of Scan on whole inputs are in bench/, with the inputs.

func BenchmarkAppendQuoted(b *testing.B) {
	for _, longest := range []int{8, 40, 2000} {
		b.Run(fmt.Sprint("up to ", longest), func(b *testing.B) {
			rng, text := rand.New(rand.NewPCG(1, 1)), []byte(strings.Repeat("plain text", 200))
			lengths := make([]uint16, 1<<17)
			for i := range lengths {
				lengths[i] = uint16(1 + rng.IntN(longest))
			}
			var out []byte
			for i := 0; b.Loop(); i++ {
				out = AppendQuoted(out[:0], text[:lengths[i&(1<<17-1)]])
			}
		})
	}
}

// BenchmarkKeysThatNeverRepeat is the worst case for learning.
func BenchmarkKeysThatNeverRepeat(b *testing.B) {
	docs := make([][]byte, 1<<15)
	for i := range docs {
		docs[i] = fmt.Appendf(nil, `{"id":%[1]d,"scores":{"a%[1]d":1,"b%[1]d":2,"c%[1]d":3,"d%[1]d":{"n":4},"e%[1]d":5},"ok":true}`, i)
	}
	s, spans := NewScanner(pathsOf([]Step{Key("id")})), make([]Span, 1)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if err := s.Scan(docs[i%len(docs)], spans); err != nil {
			b.Fatal(err)
		}
	}
}

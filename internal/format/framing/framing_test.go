package framing

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

var kinds = []Kind{CRLF, LF, Null, STXETX, Raw, L1, L2, L4, Syslog}

// results has each frame, with a "!" before one that was rejected.
type results []string

func (r *results) Add(frame []byte)             { *r = append(*r, string(frame)) }
func (r *results) Reject(start []byte, _ error) { *r = append(*r, "!"+string(start)) }

// cut feeds the stream in pieces of a size, and also returns the most bytes that were left unused.
func cut(kind Kind, limit int, stream string, piece int, end error) (got results, held int) {
	cutter := NewCutter(kind, limit)
	var data []byte
	for next := range slices.Chunk([]byte(stream), piece) {
		data = append(data, next...)
		data = data[cutter.Cut(data, &got):]
		held = max(held, len(data))
	}
	cutter.End(data, end, &got)
	return got, held
}

func TestCut(t *testing.T) {
	for _, c := range []struct {
		kind   Kind
		stream string
		want   results
	}{
		{CRLF, "a\nb\r\n\r\nlast", results{"a\nb", "", "last"}},
		{LF, "a\r\n0123456789\n0123456789abcdef\nb\n", results{"a\r", "0123456789", "!0123456789", "b"}},
		{Null, "a\x00b\x00", results{"a", "b"}},
		{STXETX, "\x02a\x03junk\x03\x020123456789\x03\x02cut", results{"a", "!junk", "0123456789", "!\x02cut"}},
		{Raw, "a\nb", results{"a\nb"}},
		{Raw, "0123456789abcdef", results{"!0123456789"}},
		{L1, "\x01a\x00\x0c0123456789ab\x01b\x05cut", results{"a", "", "!0123456789", "b", "!\x05cut"}},
		{L2, "\x00\x01a\x00", results{"a", "!\x00"}},
		{L4, "\xff\xff\xff\xff0123456789abc", results{"!0123456789"}},
		{Syslog, "6 <1>a\nb<2>c\r\n\n4 <3>d\n<4>last", results{"<1>a\nb", "<2>c", "<3>d", "<4>last"}},
		{Syslog, "404 gone\n12\n4 <1>a3 raw", results{"404 gone", "12", "<1>a", "raw"}},
		{Syslog, "13 <1>3456789abc<2>b\n9 <3>cut", results{"!<1>3456789", "<2>b", "!9 <3>cut"}},
	} {
		for piece := 1; piece <= len(c.stream); piece++ {
			if got, _ := cut(c.kind, 10, c.stream, piece, io.EOF); !slices.Equal(got, c.want) {
				t.Errorf("%s %q in pieces of %d: got %q, want %q", c.kind, c.stream, piece, got, c.want)
			}
		}
	}
}

func TestBrokenConnectionLeavesNoHalfRecord(t *testing.T) {
	for _, kind := range kinds {
		if got, _ := cut(kind, 100, "half", 1, errors.New("reset")); !slices.Equal(got, results{"!half"}) {
			t.Errorf("%s: got %q", kind, got)
		}
	}
}

func TestAppendRefusesWhatWouldNotComeBack(t *testing.T) {
	for kind, payload := range map[Kind]string{
		LF: "a\nb", CRLF: "a\r\nb", Null: "a\x00", STXETX: "\x03", L1: strings.Repeat("x", 256), L2: strings.Repeat("x", 65536),
	} {
		if frames, err := kind.Append(nil, []byte(payload)); err == nil || len(frames) > 0 {
			t.Errorf("%s took the payload", kind)
		}
	}
}

func TestAppendedFramesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom(slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return k == Raw })).Draw(t, "kind")
		var stream []byte
		var want results
		for _, payload := range rapid.SliceOf(rapid.StringMatching("<[a1 \r\n\x00\x02\x03]{0,12}")).Draw(t, "payloads") {
			var err error
			if stream, err = kind.Append(stream, []byte(payload)); err == nil && len(payload) > 8 {
				want = append(want, "!"+payload[:8])
			} else if err == nil {
				want = append(want, payload)
			}
		}
		if got, _ := cut(kind, 8, string(stream), rapid.IntRange(1, 40).Draw(t, "piece"), io.EOF); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzSplitMakesNoDifference(f *testing.F) {
	f.Add("6 <1>a\nb<2>c\r\n\x02a\x03", uint8(8), uint8(3), uint8(5))
	f.Add("0123456789\r\nab\r\r\n", uint8(0), uint8(0), uint8(2))
	f.Fuzz(func(t *testing.T, stream string, kindIndex, piece, size uint8) {
		kind, limit := kinds[int(kindIndex)%len(kinds)], int(size)+1
		want, _ := cut(kind, limit, stream, len(stream)+1, io.EOF)
		got, held := cut(kind, limit, stream, int(piece)+1, io.EOF)
		if !slices.Equal(got, want) || held > limit+12 {
			t.Fatalf("%s: got %q and held %d bytes, want %q", kind, got, held, want)
		}
	})
}

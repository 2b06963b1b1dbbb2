package http

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"testing"
)

// A request that is taken must end where net/http ends it, and be taken with any other length too.
func FuzzHead(f *testing.F) {
	f.Add(post("abc", "Content-Type: text/plain", "Origin: a"))
	f.Add(chunked("0\r\n\r\n"))
	s := &server{sourceOptions: &sourceOptions{AllowedOrigins: []string{"*"}, MappedHeaders: []string{"*"}}, paths: compilePathPattern("/**")}
	f.Fuzz(func(t *testing.T, text string) {
		h, refused := cutHead([]byte(text))
		if refused != nil || h.raw == nil {
			return
		}
		p := s.plan(&h)
		reply := cmp.Or(p.verdict, accepted).appendTo(nil, p, false)
		if resp, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(reply)), nil); err != nil || resp.Header.Get("Date") == "" {
			t.Fatalf("the answer %q gives %v", reply, err)
		}
		if p.verdict != nil {
			return
		}
		in := bufio.NewReader(strings.NewReader(text))
		want, err := http.ReadRequest(in)
		if rest, _ := io.ReadAll(in); err != nil || len(rest) != len(text)-len(h.raw) ||
			p.chunked != (want.ContentLength < 0) || !p.chunked && h.length != want.ContentLength {
			t.Fatalf("got %+v, want %+v, %v", h, want, err)
		}
		if h.hasLength {
			if other, _ := cutHead(slices.Concat(h.before, []byte("77"), h.after)); other.length != 77 || s.plan(&other).verdict != nil {
				t.Fatalf("another length gives %+v", other)
			}
		}
	})
}

func FuzzChunks(f *testing.F) {
	f.Add("2;x\r\nab\r\nA\r\n0123456789\r\n0\r\nT: 1\r\n\r\n", uint8(3))
	f.Fuzz(func(t *testing.T, stream string, piece uint8) {
		run := func(piece int) (chunkStatus, string) {
			d := dechunker{limit: 64}
			var data []byte
			for next := range slices.Chunk([]byte(stream), piece) {
				data = append(data, next...)
				if status := d.advance(data); status != chunksGoOn {
					return status, string(data[:d.written])
				}
			}
			return chunksGoOn, ""
		}
		status, body := run(len(stream) + 1)
		if splitStatus, splitBody := run(int(piece) + 1); splitStatus != status || splitBody != body {
			t.Fatalf("got %v %q in pieces, and %v %q whole", splitStatus, splitBody, status, body)
		}
		if want, err := io.ReadAll(httputil.NewChunkedReader(strings.NewReader(stream))); status == chunksEnded && (err != nil || string(want) != body) {
			t.Fatalf("got %q, want %q, %v", body, want, err)
		}
	})
}

package http

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/weir/weir/internal/intake"
)

// readBody returns the body, which lasts until the connection is next used.
func (e *exchange) readBody(length int) ([]byte, *answer) {
	chunks := dechunker{limit: int(e.MaxBodySize)}
	for {
		data := e.conn.Buffered()
		if !e.plan.chunked && len(data) >= length {
			e.conn.Discard(length)
			return data[:length], nil
		}
		if e.plan.chunked {
			switch chunks.advance(data) {
			case chunksEnded:
				e.conn.Discard(chunks.read)
				return data[:chunks.written], nil
			case chunksTooLarge:
				return nil, e.tooLarge()
			case chunksMalformed:
				return nil, refuse(http.StatusBadRequest, "the body's chunks are malformed")
			}
		}
		if refused := e.fill(); refused != nil {
			return nil, refused
		}
	}
}

// unpack adds the body's records to p. After a refusal p must not be handed over.
func (e *exchange) unpack(body []byte, p *intake.Parcel) *answer {
	if e.plan.gzipped {
		var err error
		if body, err = gunzip(body, int64(e.MaxBodySize)+1); err != nil {
			return refuse(http.StatusBadRequest, "the body is not valid gzip: %v", err)
		} else if len(body) > int(e.MaxBodySize) {
			return e.tooLarge()
		}
	}
	if !e.plan.lines {
		p.Add(body)
		return nil
	}
	var count int
	for line := range bytes.Lines(bytes.TrimPrefix(body, []byte("\uFEFF"))) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if count++; count > maxLines {
			return refuse(http.StatusRequestEntityTooLarge, "the body has more than %d lines", maxLines)
		}
		p.Add(bytes.TrimRight(line, "\r\n"))
	}
	return nil
}

var unzippers = sync.Pool{New: func() any { return new(gzip.Reader) }}

// gunzip returns at most the first most bytes.
func gunzip(body []byte, most int64) ([]byte, error) {
	r := unzippers.Get().(*gzip.Reader)
	defer unzippers.Put(r)
	if err := r.Reset(bytes.NewReader(body)); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, most))
}

type chunkStatus int

const (
	chunksGoOn chunkStatus = iota
	chunksEnded
	chunksTooLarge
	chunksMalformed
)

// A dechunker undoes the chunked encoding in place, so the body stays in the memory that its connection accounts for.
type dechunker struct {
	limit         int
	read, written int // offsets
	inTrailer     bool
}

// advance goes on through data, which has grown since the last call.
func (d *dechunker) advance(data []byte) chunkStatus {
	const maxLine = 4 << 10
	for d.read-d.written <= d.limit+maxHeadBytes { // what is not body has a limit too
		rest := data[d.read:]
		n := bytes.IndexByte(rest[:min(len(rest), maxLine)], '\n')
		if n < 0 && len(rest) < maxLine {
			return chunksGoOn
		} else if n < 1 || bytes.IndexByte(rest[:n], '\r') != n-1 {
			return chunksMalformed
		}
		line, rest := rest[:n-1], rest[n+1:]
		if d.inTrailer {
			if d.read += n + 1; len(line) == 0 {
				return chunksEnded
			}
			continue
		}
		digits, _, _ := bytes.Cut(bytes.TrimRight(line, " \t"), []byte(";"))
		size, err := strconv.ParseUint(string(digits), 16, 62)
		switch {
		case err != nil || len(digits) > 16:
			return chunksMalformed
		case size > uint64(d.limit-d.written):
			return chunksTooLarge
		case size == 0:
			d.read, d.inTrailer = d.read+n+1, true
		case len(rest) < int(size)+2:
			return chunksGoOn
		case string(rest[size:size+2]) != "\r\n":
			return chunksMalformed
		default:
			d.written += copy(data[d.written:], rest[:size])
			d.read += n + 1 + int(size) + 2
		}
	}
	return chunksTooLarge
}

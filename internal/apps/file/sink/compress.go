package sink

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"
)

// A compression is "gzip", "zstd", or "" for none.
type compression string

const (
	gzipped   compression = "gzip"
	zstandard compression = "zstd"
)

func (c compression) extension() string {
	switch c {
	case gzipped:
		return ".gz"
	case zstandard:
		return ".zst"
	}
	return ""
}

// cutCompression takes the extension of a compression off a file's name.
func cutCompression(name string) (string, compression) {
	extension := path.Ext(name)
	switch rest := strings.TrimSuffix(name, extension); strings.ToLower(extension) {
	case ".gz", ".gzip":
		return rest, gzipped
	case ".zst", ".zstd":
		return rest, zstandard
	}
	return name, ""
}

func (c compression) reader(r io.Reader) (io.ReadCloser, error) {
	switch c {
	case gzipped:
		return gzip.NewReader(r)
	case zstandard:
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	}
	return io.NopCloser(r), nil
}

// A packer is the writer of either library. It writes to memory, which cannot fail.
type packer interface {
	io.WriteCloser
	Flush() error
	Reset(io.Writer)
}

func (c compression) newPacker(checksum bool) packer {
	if c == gzipped {
		return gzip.NewWriter(nil)
	}
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(checksum), zstd.WithZeroFrames(true), // the options are valid
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(pieceSize))
	return w
}

var packers = map[compression]*sync.Pool{
	gzipped:   {New: func() any { return gzipped.newPacker(true) }},
	zstandard: {New: func() any { return zstandard.newPacker(true) }},
}

// pieceSize is how much one core compresses at a time.
const pieceSize = 1 << 20

// whole returns head and data as complete streams, made on all cores. Readers take such a series as one text.
func (c compression) whole(head, data []byte) []byte {
	if len(head) > 0 {
		data = slices.Concat(head, data)
	}
	if c == "" {
		return data
	}
	streams := make([][]byte, max(1, (len(data)+pieceSize-1)/pieceSize))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range streams {
		group.Go(func() error {
			w, out := packers[c].Get().(packer), new(bytes.Buffer)
			defer packers[c].Put(w)
			w.Reset(out)
			_, _ = w.Write(data[i*pieceSize : min((i+1)*pieceSize, len(data))])
			err := w.Close()
			streams[i] = out.Bytes()
			return err
		})
	}
	_ = group.Wait()
	return slices.Concat(streams...)
}

// A compressor makes a file in instalments. Small ones continue a stream, so that slow input also compresses well.
// After each, a few bytes would end the stream, and keeping those lets a file that was cut back
// to an instalment's end be finished without the compressor.
type compressor struct {
	kind      compression
	w         packer // of the stream that is under way, or nil
	out       bytes.Buffer
	sum, size uint32 // of that stream's plain text, for gzip
}

// next returns the instalment that holds data. If ends is set, it leaves no stream under way.
func (z *compressor) next(data []byte, ends bool) (instalment []byte) {
	if z.kind == "" {
		return data
	}
	if len(data) >= 2*pieceSize || len(data) > 0 && ends && z.w == nil {
		return append(z.end(), z.kind.whole(nil, data)...)
	}
	if len(data) > 0 {
		instalment = z.flush(data)
	}
	if ends {
		return append(instalment, z.end()...)
	}
	return instalment
}

func (z *compressor) flush(data []byte) []byte {
	if z.w == nil {
		z.w = z.kind.newPacker(false) // zstd does not give out its checksum, so the trailer could not have it
		z.w.Reset(&z.out)
	}
	if z.kind == gzipped {
		z.sum, z.size = crc32.Update(z.sum, crc32.IEEETable, data), z.size+uint32(len(data))
	}
	_, _ = z.w.Write(data)
	_ = z.w.Flush()
	instalment := z.out.Bytes()
	z.out = bytes.Buffer{}
	return instalment
}

func (z *compressor) end() []byte {
	trailer := z.trailer()
	*z = compressor{kind: z.kind}
	return trailer
}

// trailer returns what would end the stream now: an empty last block, and gzip's checksum and length.
func (z *compressor) trailer() []byte {
	switch {
	case z.w == nil:
		return nil
	case z.kind == gzipped:
		return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte{3, 0}, z.sum), z.size)
	}
	return []byte{1, 0, 0}
}

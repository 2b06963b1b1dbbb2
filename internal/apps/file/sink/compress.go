package sink

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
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

// whole returns the parts as one complete stream. Such streams may follow each other in a file.
func (c compression) whole(head, data []byte) []byte {
	if c == "" && len(head) == 0 {
		return data
	}
	if c == zstandard && len(head)+len(data) == 0 {
		return []byte("\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00") // the library starts no frame until it has data
	}
	z := compressor{kind: c}
	return append(z.flush(head, data), z.trailer()...)
}

// A compressor makes one stream in instalments. After each, a few bytes would end the stream,
// and keeping those lets a file that was cut back to an instalment's end be finished without the compressor.
type compressor struct {
	kind compression
	w    interface {
		io.Writer
		Flush() error
	}
	out       bytes.Buffer
	sum, size uint32 // of the plain text, for gzip
}

// flush returns the next instalment, which holds all of parts.
func (z *compressor) flush(parts ...[]byte) []byte {
	switch {
	case z.kind == "":
		return bytes.Join(parts, nil)
	case z.w != nil:
	case z.kind == gzipped:
		z.w = gzip.NewWriter(&z.out)
	default:
		// The library does not give out its checksum, so a frame that had one could not be finished.
		z.w, _ = zstd.NewWriter(&z.out, zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	}
	for _, part := range parts {
		_, _ = z.w.Write(part) // writing to memory cannot fail
		if z.kind == gzipped {
			z.sum, z.size = crc32.Update(z.sum, crc32.IEEETable, part), z.size+uint32(len(part))
		}
	}
	_ = z.w.Flush()
	instalment := z.out.Bytes()
	z.out = bytes.Buffer{}
	return instalment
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

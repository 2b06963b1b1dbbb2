// Package text turns stored bytes into UTF-8: it undoes gzip and zstd, drops a byte-order mark and decodes a charset.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Charset is an encoding of text. The zero value is UTF-8.
type Charset struct{ encoding encoding.Encoding }

// UnmarshalText looks a charset up by name.
func (c *Charset) UnmarshalText(name []byte) error {
	found, err := htmlindex.Get(string(name))
	if err != nil || found == encoding.Replacement {
		return errors.New("want an encoding such as utf-8, utf-16le, windows-1252, iso-8859-2, shift_jis or gbk")
	}
	if c.encoding = found; found == unicode.UTF8 {
		c.encoding = nil // decoding would replace bad bytes, and hide them from those who check
	}
	return nil
}

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdSkippable opens the output of parallel compressors.
	zstdSkippable = "\x50\x2a\x4d\x18"
)

// A Reader reads UTF-8. Unless its input is compressed, it can be read again after an error, as a growing file needs.
type Reader struct {
	io.Reader
	// Plain says that the text is the input, byte for byte.
	Plain bool
	// Compressed says that the input is gzip or zstd.
	Compressed bool

	zstd *zstd.Decoder
}

// NewReader looks at the first bytes of r, and reads no further than it must to know what they are.
// A byte-order mark overrules charset.
func NewReader(r io.Reader, charset Charset) (*Reader, error) {
	in, t := bufio.NewReaderSize(r, 16), new(Reader)
	compression, err := startsWith(in, gzipMagic, zstdMagic, zstdSkippable)
	if err != nil {
		return nil, err
	}
	if t.Compressed = compression != ""; t.Compressed {
		r = bufio.NewReaderSize(in, 64<<10)
		if compression == gzipMagic {
			r, err = gzip.NewReader(r)
		} else {
			t.zstd, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
			r = t.zstd
		}
		if err != nil {
			return nil, err
		}
		in = bufio.NewReaderSize(r, 16)
	}
	mark, err := startsWith(in, "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff")
	if err != nil {
		t.Close()
		return nil, err
	}
	t.Reader = in
	switch {
	case charset.encoding != nil:
		t.Reader = newDecoder(in, unicode.BOMOverride(charset.encoding.NewDecoder()))
	case len(mark) == 2:
		t.Reader = newDecoder(in, unicode.BOMOverride(transform.Nop))
	default:
		t.Plain = mark == "" && !t.Compressed
		_, err = in.Discard(len(mark))
	}
	return t, err
}

// Close frees the reader's memory. It does not close the input.
func (t *Reader) Close() {
	if t.zstd != nil {
		t.zstd.Close()
	}
}

// startsWith returns the prefix that in starts with, if any, and leaves it unread.
func startsWith(in *bufio.Reader, prefixes ...string) (string, error) {
	for _, prefix := range prefixes {
		for n := 1; ; n++ {
			seen, err := in.Peek(n)
			if err != nil && err != io.EOF {
				return "", err
			} else if err != nil || !strings.HasPrefix(prefix, string(seen)) {
				break
			} else if n == len(prefix) {
				return prefix, nil
			}
		}
	}
	return "", nil
}

// A decoder is a [transform.Reader] that does not take an error for the end.
type decoder struct {
	in      io.Reader
	decode  *transform.Writer
	decoded bytes.Buffer
	ended   bool
}

func newDecoder(in io.Reader, t transform.Transformer) *decoder {
	d := &decoder{in: in}
	d.decode = transform.NewWriter(&d.decoded, t)
	return d
}

func (d *decoder) Read(p []byte) (int, error) {
	for d.decoded.Len() == 0 && !d.ended && len(p) > 0 {
		n, readErr := d.in.Read(p)
		_, err := d.decode.Write(p[:n])
		if d.ended = readErr == io.EOF; d.ended && err == nil {
			err = d.decode.Close()
		} else if err == nil && d.decoded.Len() == 0 {
			err = readErr
		}
		if err != nil {
			return 0, err
		}
	}
	return d.decoded.Read(p)
}

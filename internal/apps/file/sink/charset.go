package sink

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A charset is the encoding of written text. The zero value is UTF-8.
type charset struct {
	name     string
	encoding encoding.Encoding
	mark     string // the byte-order mark that starts each file
}

func (c *charset) UnmarshalText(text []byte) error {
	name := strings.ToUpper(string(text))
	switch name {
	case "UTF-8", "UTF8":
		*c = charset{}
		return nil
	case "UTF-16", "UTF16":
		*c = charset{name, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "\xfe\xff"}
		return nil
	}
	e, _ := ianaindex.IANA.Encoding(name)
	if e == nil {
		e, _ = htmlindex.Get(name)
	}
	if e == nil || e == encoding.Replacement {
		return errors.New("want an encoding such as UTF-8, UTF-16, ISO-8859-1 or windows-1252")
	}
	*c = charset{name: name, encoding: e}
	return nil
}

func (c *charset) isUTF8() bool { return c.encoding == nil }

// encodeTail converts dst[start:] from UTF-8. With an error it returns dst[:start].
func (c *charset) encodeTail(dst []byte, start int) ([]byte, error) {
	if c.isUTF8() {
		return dst, nil
	}
	if !utf8.Valid(dst[start:]) {
		return dst[:start], fmt.Errorf("the payload is not UTF-8, so it cannot be converted to %s", c.name)
	}
	encoded, n, err := transform.Bytes(c.encoding.NewEncoder(), dst[start:])
	if err != nil {
		r, _ := utf8.DecodeRune(dst[start+n:])
		return dst[:start], fmt.Errorf("%s has no character %q", c.name, r)
	}
	return append(dst[:start], encoded...), nil
}

func (c *charset) newline() []byte {
	newline, _ := c.encodeTail([]byte{'\n'}, 0) // every encoding has one
	return newline
}

func (c *charset) decoded(r io.Reader) io.Reader {
	if c.isUTF8() {
		return r
	}
	return c.encoding.NewDecoder().Reader(r)
}

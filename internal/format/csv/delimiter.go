package csv

import (
	"bytes"
	"errors"
	"unicode"
)

// A Delimiter is the option that names the character between fields. Zero is none given.
type Delimiter byte

// UnmarshalText takes one character, or for a tab also the word and \t.
func (d *Delimiter) UnmarshalText(text []byte) error {
	switch {
	case len(text) == 0:
		*d = 0
	case bytes.EqualFold(text, []byte("tab")) || string(text) == `\t`:
		*d = '\t'
	case len(text) > 1 || text[0] > unicode.MaxASCII || bytes.ContainsAny(text, "\x00\"\r\n"):
		return errors.New("want tab, or one ASCII character other than a quote or a line end")
	default:
		*d = Delimiter(text[0])
	}
	return nil
}

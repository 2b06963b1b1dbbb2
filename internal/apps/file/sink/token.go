package sink

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// formatVersion is carried by all that is stored: tokens and the entries of journals.
const formatVersion = 1

// A token is what a round commits. Its size does not grow with what was written before.
type token struct {
	Version int `json:"version"`
	// Round names the commit. A journal entry that follows it was not committed.
	Round string `json:"round,omitempty"`
	// Retired are the journals that this commit makes needless.
	Retired []string `json:"retired,omitempty"`

	// Kept are uncommitted appends that had to stay, and whose replay is still to be skipped.
	Kept []span `json:"kept,omitempty"`
	// Ignoring says that --mode=IGNORE found its file when the run began.
	Ignoring bool `json:"ignoring,omitzero"`
	// Output is the last append of a --once run to its only file.
	Output span `json:"output,omitzero"`

	// Spools are the rolling files that may not be published yet, and Directory the --directory that they were named under.
	Spools    []spool `json:"spools,omitempty"`
	Directory string  `json:"directory,omitempty"`
	// Stamp is the time in the newest rolling file's name, in microseconds.
	Stamp int64 `json:"stamp,omitzero"`

	// Placed has the paths of whole files whose records are still to be replayed, by record id.
	Placed map[string]string `json:"placed,omitempty"`

	refused string // from a journal; see [intent]
}

func (t token) encode() ([]byte, error) {
	t.Version = formatVersion
	return encodeStored(t)
}

// A path need not be UTF-8, as JSON must. Such a one is stored in Go's quoting, after a NUL, which no path has.
const quotedMark = "\x00"

func encodeStored(v any) ([]byte, error) {
	return json.Marshal(v, json.Deterministic(true), json.WithMarshalers(json.MarshalToFunc(func(e *jsontext.Encoder, s string) error {
		if !utf8.ValidString(s) {
			s = quotedMark + strconv.Quote(s)
		}
		return e.WriteToken(jsontext.String(s))
	})))
}

func decodeString(d *jsontext.Decoder, s *string) error {
	t, err := d.ReadToken()
	if err != nil {
		return err
	}
	*s = t.String()
	if quoted, ok := strings.CutPrefix(*s, quotedMark); ok {
		*s, err = strconv.Unquote(quoted)
	}
	return err
}

func decodeToken(data []byte) (t token, err error) {
	if data == nil {
		return t, nil
	}
	err = decodeStored(data, "token", &t)
	return t, err
}

func decodeStored(data []byte, what string, into any) error {
	var stored struct {
		Version int `json:"version"`
	}
	err := json.Unmarshal(data, &stored)
	if err == nil && stored.Version != formatVersion {
		err = fmt.Errorf("its format is version %d, and this weir reads version %d", stored.Version, formatVersion)
	}
	if err == nil {
		err = json.Unmarshal(data, into, json.WithUnmarshalers(json.UnmarshalFromFunc(decodeString)))
	}
	if err != nil {
		return fatal{fmt.Errorf("read the file sink's stored %s: %w", what, err)}
	}
	return nil
}

package source

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/cut"
)

const positionVersion = 1

// A stamp is what shows that a file changed without reading it. Times are Unix nanoseconds.
type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	Born     int64 `json:"born,omitzero"` // where the file system tells
}

func (s stamp) modTime() time.Time { return time.Unix(0, s.Modified) }

// A mark is a place between two records. It counts in decoded text, so it is the same in any encoding.
type mark struct {
	Offset int64 `json:"offset,omitzero"`
	Lines  int64 `json:"lines,omitzero"`
	// Sum is the CRC of all the text before the mark. A file that has this text is the same file, grown.
	Sum    uint32         `json:"sum,omitzero"`
	Cutter jsontext.Value `json:"cutter,omitzero"`
}

// A position is what is remembered of one file.
type position struct {
	Version int `json:"v"`
	// Origin makes the ids of the file's records.
	Origin string `json:"origin"`
	Stamp  stamp  `json:"stamp"`
	At     mark   `json:"at,omitzero"`
	// Before is the mark before a last record that more text could prolong, in the way that Ending says.
	Before *mark      `json:"before,omitzero"`
	Ending cut.Ending `json:"ending,omitzero"`
	// Plain says that offsets are also those of the stored bytes.
	Plain bool `json:"plain,omitzero"`
	Done  bool `json:"done,omitzero"`
	// Lossy says that part of the file is in no record or dead letter, so the file must stay.
	Lossy bool `json:"lossy,omitzero"`
	// Fault sums up why the rest of the file could not be read.
	Fault    string    `json:"fault,omitzero"`
	Followed *followed `json:"followed,omitzero"`
}

func newPosition(s stamp, origin ...any) *position {
	return &position{Version: positionVersion, Origin: digest(origin...), Stamp: s}
}

func (p *position) partlyRead() bool { return !p.Done && p.Fault == "" && p.At.Offset > 0 }

func loadPositions(env *app.Env) (map[string]*position, error) {
	positions := make(map[string]*position, len(env.Positions))
	for key, value := range env.Positions {
		p := new(position)
		if err := json.Unmarshal(value, p); err != nil || p.Version != positionVersion {
			return nil, app.Invalidf("", "the position in %s is damaged or from a newer weir; --fresh starts over", key)
		}
		positions[key] = p
	}
	return positions, nil
}

// encode marshals one of this package's own types, or a cutter, none of which can fail to.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:12])
}

// isMine shares files out among the copies of an app.
func isMine(env *app.Env, key string) bool {
	if env.Instances <= 1 {
		return true
	}
	sum := sha256.Sum256([]byte(key))
	return (int(sum[0])<<8|int(sum[1]))%env.Instances == env.Instance
}

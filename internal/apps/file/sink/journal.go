package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/weir/weir/internal/vfs"
)

const journalPrefix = "journal-"

// An intent is noted before files are changed, so that a crash before the commit can be put right.
type intent struct {
	Version int `json:"version"`
	// After is the committed round that the appends follow.
	After   string            `json:"after"`
	Appends []appended        `json:"appends,omitempty"`
	Placed  map[string]string `json:"placed,omitempty"`
	// Refused is a file whose earlier content stopped the run. The run must not append to it when it resumes.
	Refused string `json:"refused,omitempty"`
}

// A journal is a file of intents, each after its length and checksum. A new round writes over the old one's,
// which is cheaper to sync than a file that changes its size.
type journal struct {
	*ledger
	name    string
	after   string
	end     int64
	created bool
}

func (l *ledger) newJournal() *journal { return &journal{ledger: l, name: journalPrefix + rand.Text()} }

func checksum(p []byte) uint32 { return crc32.Checksum(p, crc32.MakeTable(crc32.Castagnoli)) }

// note makes an intent durable. After a failure, the next note takes its place.
func (j *journal) note(i intent) error {
	if i.Version = formatVersion; i.After != j.after {
		j.after, j.end = i.After, 0
	}
	body, err := encodeStored(i)
	if err != nil {
		return fatal{err}
	}
	frame := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(body))), checksum(body))
	if err := vfs.MkdirAll(j.env.Dir, 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(j.private(j.name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	n, err := f.WriteAt(append(frame, body...), j.end)
	if err == nil {
		err = syncData(f)
	}
	if err == nil && !j.created {
		err = vfs.SyncDir(j.env.Dir)
	}
	if err == nil {
		j.end, j.created = j.end+int64(n), true
	}
	return err
}

// intents returns the whole intents that start a journal and follow the same round. A torn one was never acted on.
func (l *ledger) intents(name string) (all []intent, err error) {
	data, err := os.ReadFile(l.private(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for len(data) >= 8 {
		size, sum, rest := int(binary.BigEndian.Uint32(data)), binary.BigEndian.Uint32(data[4:]), data[8:]
		if size == 0 || size > len(rest) || checksum(rest[:size]) != sum {
			break
		}
		var i intent
		if err := decodeStored(rest[:size], "journal", &i); err != nil {
			return nil, err
		}
		if len(all) > 0 && i.After != all[0].After {
			break
		}
		all, data = append(all, i), rest[size:]
	}
	return all, nil
}

// recoverJournals takes back the appends that t does not cover, and adds to t what the replay must know.
// The journals stay until the next token retires them.
func (l *ledger) recoverJournals(ctx context.Context, t *token) error {
	names, err := l.privateFiles(journalPrefix)
	if err != nil {
		return err
	}
	l.retired, t.Placed = names, maps.Collect(maps.All(t.Placed))
	var uncommitted []appended
	for _, name := range names {
		if slices.Contains(t.Retired, name) {
			continue
		}
		intents, err := l.intents(name)
		if err != nil {
			return err
		}
		for _, i := range intents {
			if i.After == t.Round {
				uncommitted = append(uncommitted, i.Appends...)
			}
			maps.Copy(t.Placed, i.Placed)
			t.refused = cmp.Or(i.Refused, t.refused)
		}
	}
	kept, err := takeBack(ctx, uncommitted)
	t.Kept = append(t.Kept, kept...)
	return err
}

// retire has a journal removed once the next token is committed.
func (l *ledger) retire(j *journal) { l.retired = append(l.retired, j.name) }

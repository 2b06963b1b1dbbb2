package sink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// blockSize is the unit in which a write is torn, by a kill or a power cut.
const blockSize = 4096

// A span is bytes that were appended to a file.
type span struct {
	Path string `json:"path"`
	// Rotated is the file's name now, if it is no longer at Path.
	Rotated string `json:"rotated,omitempty"`
	Offset  int64  `json:"offset"`
	Length  int64  `json:"length"`
	// Skip counts the bytes at its start, once decompressed, that no record will replay: a header, or records seen again.
	Skip int `json:"skip,omitzero"`
}

// An appended is a span with the proof that it is ours.
type appended struct {
	span
	Inode uint64 `json:"inode"`
	// Sums has a checksum for the span's part of each block of the file.
	Sums []byte `json:"sums"`
}

// blocks cuts content, which lies at offset in a file, where the file's blocks end.
func blocks(offset int64, content []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for i, size := 0, int(blockSize-offset%blockSize); len(content) > 0; i, size = i+1, blockSize {
			size = min(size, len(content))
			if !yield(i, content[:size]) {
				return
			}
			content = content[size:]
		}
	}
}

func sums(offset int64, content []byte) (all []byte) {
	for _, block := range blocks(offset, content) {
		all = binary.BigEndian.AppendUint32(all, checksum(block))
	}
	return all
}

// examine compares what the file has in a's place with the proof. It counts the bytes that are intact,
// and says whether the rest are ours too: intact, or zeros that stand for a block that never reached the disk.
func (a *appended) examine(found []byte) (intact int64, ours bool) {
	unbroken := true
	for i, block := range blocks(a.Offset, found) {
		matches := checksum(block) == binary.BigEndian.Uint32(a.Sums[4*i:])
		if unbroken = unbroken && matches; unbroken {
			intact += int64(len(block))
		}
		if !matches && len(bytes.TrimLeft(block, "\x00")) > 0 {
			return intact, false
		}
	}
	return intact, true
}

// takeBack undoes appends, newest first. It returns, oldest first, those that must stay because others' bytes follow.
func takeBack(ctx context.Context, appends []appended) (kept []span, err error) {
	redone := map[string]int64{} // by path, where the newer append starts
	for _, a := range slices.Backward(appends) {
		if newer, ok := redone[a.Path]; ok && newer <= a.Offset {
			continue // it failed, was taken back then, and was made again
		}
		redone[a.Path] = a.Offset
		if a.Length, err = a.takeBack(ctx); err != nil {
			return nil, err
		} else if a.Length > 0 {
			kept = append(kept, a.span)
		}
	}
	slices.Reverse(kept)
	return kept, nil
}

// takeBack trims a's file if all from a's offset on is provably ours.
// Otherwise it says how many bytes to compare with the replay.
func (a *appended) takeBack(ctx context.Context) (kept int64, err error) {
	f, err := a.open()
	if f == nil {
		return 0, err
	}
	defer f.Close()
	if err := lock(ctx, f); err != nil {
		return 0, err
	}
	found, err := io.ReadAll(io.NewSectionReader(f, a.Offset, a.Length))
	if len(found) == 0 || err != nil {
		return 0, err
	}
	intact, ours := a.examine(found)
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	if a.Rotated != "" || inode(info) != a.Inode {
		ours = intact == int64(len(found)) // zeros prove nothing about what may be another file
	}
	switch {
	case ours && info.Size() == a.Offset+int64(len(found)):
		return 0, truncate(f, a.Offset)
	case intact == 0:
		return 0, nil
	}
	return int64(len(found)), f.Sync() // the replay will count on these bytes
}

// open finds a's file, also under the new name that a rotation gave it. It returns nil if the file is gone.
func (a *appended) open() (*os.File, error) {
	isOurs := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && inode(info) == a.Inode
	}
	if !isOurs(a.Path) {
		entries, _ := os.ReadDir(filepath.Dir(a.Path)) // without them, the name is all there is to go by
		for _, entry := range entries {
			if sibling := filepath.Join(filepath.Dir(a.Path), entry.Name()); isOurs(sibling) {
				a.Rotated = sibling
			}
		}
	}
	f, err := os.OpenFile(cmp.Or(a.Rotated, a.Path), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) || isBadName(err) || a.Rotated != "" && errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return f, err
}

// An echo is the records of a kept span that the replay has not brought yet.
type echo struct {
	span
	records []byte
}

// readEcho returns as much of a span as can be read. A record that it lacks is written again.
func readEcho(s span, c compression) echo {
	e := echo{span: s}
	f, err := os.Open(cmp.Or(s.Rotated, s.Path))
	if err != nil {
		return e
	}
	defer f.Close()
	plain, err := c.reader(io.NewSectionReader(f, s.Offset, s.Length))
	if err != nil {
		return e
	}
	defer plain.Close()
	all, _ := io.ReadAll(plain)
	e.records = all[min(s.Skip, len(all)):]
	return e
}

// echoes are those of one file, in order.
type echoes []echo

// skip reports whether the file has this record already. Once the replay differs from a span, the rest of it is no guide.
func (e *echoes) skip(record []byte) bool {
	for ; len(*e) > 0; *e = (*e)[1:] {
		first := &(*e)[0]
		if rest, ok := bytes.CutPrefix(first.records, record); ok {
			if first.records, first.Skip = rest, first.Skip+len(record); len(rest) == 0 {
				*e = (*e)[1:]
			}
			return true
		}
	}
	return false
}

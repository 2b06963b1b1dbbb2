package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/weir/weir/internal/format/csv"
	"github.com/weir/weir/internal/vfs"
)

// maxOpenFiles bounds the descriptors of one sink.
const maxOpenFiles = 64

// An appendRound makes the appends of one round. After a failure it can be run again, for those that are left.
type appendRound struct {
	journal *journal
	after   string
	todo    []*addition
}

// An addition is what one round adds to one file. The file is opened anew each round, and so may be rotated at any time.
type addition struct {
	path    string
	layout  *layout // only for what never changes: Write goes on using it
	head    []byte
	table   *csv.Writer
	records []byte

	file    *os.File // open and locked
	content []byte
	note    appended
	moved   bool
	done    bool
}

func (r *appendRound) run(ctx context.Context) error {
	for len(r.todo) > 0 {
		group, err := lockSome(ctx, r.todo)
		if err == nil {
			err = r.appendAll(group)
		}
		for _, a := range group {
			a.file.Close()
		}
		left := slices.DeleteFunc(slices.Clone(group), func(a *addition) bool { return a.done })
		r.todo = r.todo[len(group)-len(left):]
		if copy(r.todo, left); err != nil {
			return err
		}
	}
	return nil
}

// lockSome opens and locks the first of the files. It waits only while it holds no lock, so writers cannot deadlock.
func lockSome(ctx context.Context, todo []*addition) (_ []*addition, err error) {
	todo = todo[:min(len(todo), maxOpenFiles)]
	for i, a := range todo {
		if a.file, err = openForAppend(a.path); err != nil {
			return todo[:i], err
		}
		if i == 0 {
			if err := lock(ctx, a.file); err != nil {
				return todo[:1], err
			}
		} else if !tryLock(a.file) {
			return todo[:i], a.file.Close()
		}
	}
	return todo, nil
}

func (r *appendRound) appendAll(group []*addition) error {
	if err := inParallel(group, (*addition).plan); err != nil {
		return err
	}
	if err := r.note(group, func(a *addition) bool { return len(a.content) > 0 }); err != nil {
		return err
	}
	err := inParallel(group, (*addition).write)
	return errors.Join(err, r.note(group, func(a *addition) bool { return a.done && a.moved }))
}

func (r *appendRound) note(group []*addition, wanted func(*addition) bool) error {
	i := intent{After: r.after}
	for _, a := range group {
		if wanted(a) {
			i.Appends = append(i.Appends, a.note)
		}
	}
	if i.Appends == nil {
		return nil
	}
	return r.journal.note(i)
}

// plan works out the bytes to append, from the file as it is now.
func (a *addition) plan() error {
	info, err := a.file.Stat()
	if err != nil {
		return err
	}
	lead, err := a.lead(info.Size())
	if err != nil {
		return err
	}
	if a.content = nil; len(a.records) > 0 || info.Size() == 0 {
		a.content = a.layout.compressionOf(a.path).whole(lead, a.records)
	}
	a.note = appended{
		Path: a.path, Offset: info.Size(), Length: int64(len(a.content)), Skip: len(lead),
		Inode: inode(info), Sums: sums(info.Size(), a.content),
	}
	return nil
}

// lead returns what must come before the records: the head of a new file, or the end of an unfinished line.
func (a *addition) lead(size int64) ([]byte, error) {
	if size == 0 || a.layout.Binary {
		return a.head, nil
	}
	var lead []byte
	if a.layout.compressionOf(a.path) == "" {
		newline := a.layout.Charset.newline()
		if size != int64(len(a.layout.Charset.mark)) && !a.has(newline, size-int64(len(newline))) {
			lead = newline
		}
	}
	if a.table == nil || a.has(a.head, 0) {
		return lead, nil
	}
	existing, err := a.layout.readHeader(a.path, a.file, size)
	switch {
	case err != nil:
		return nil, err
	case existing == nil:
		return slices.Concat(lead, a.head[len(a.layout.Charset.mark):]), nil
	case !existing.matches(a.table) || len(existing.cells) > 1 && existing.delimiter != a.layout.style.Delimiter:
		return nil, fatal{fmt.Errorf("another writer gave %s a different header; start again to write under that one", a.path)}
	}
	return lead, nil
}

func (a *addition) has(want []byte, offset int64) bool {
	found := make([]byte, len(want))
	n, _ := a.file.ReadAt(found, offset)
	return bytes.Equal(found[:n], want)
}

// write appends in one call, so that no other writer's bytes land among ours. If it fails, it takes them back.
func (a *addition) write() error {
	n, err := a.file.Write(a.content)
	end, seekErr := a.file.Seek(0, io.SeekCurrent)
	if err == nil {
		err = syncData(a.file)
	}
	if err == nil && a.note.Offset == 0 {
		err = vfs.SyncDir(filepath.Dir(a.path))
	}
	if a.done = err == nil; n == 0 {
		return err
	}
	start := end - int64(n)
	if a.done {
		uncacheBefore(a.file, start, n)
		// A program that takes no lock may have appended while the note was synced.
		if a.moved = seekErr == nil && start != a.note.Offset; a.moved {
			a.note.Offset, a.note.Sums = start, sums(start, a.content)
		}
		return nil
	}
	if info, statErr := a.file.Stat(); seekErr != nil || statErr != nil || info.Size() != end || a.file.Truncate(start) != nil {
		return fatal{fmt.Errorf("%w, and the part that was written cannot be taken back now", err)}
	}
	return err
}

package sink

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/weir/weir/internal/format/parquet"
	"github.com/weir/weir/internal/vfs"
)

const spoolPrefix = "spool-"

// A spool is the local file that holds a rolling file until it is published.
type spool struct {
	// ID names it in [app.Env.Dir]. It is gone from there once it has been published.
	ID string `json:"id"`
	// Path is where it is published.
	Path string `json:"path"`
	// Beside says that it is hidden next to Path, to be renamed, and that ID names only a link by which to find it.
	Beside bool  `json:"beside,omitzero"`
	Size   int64 `json:"size"`
	// Trailer would end the compressed stream at Size.
	Trailer []byte `json:"trailer,omitempty"`
	Closed  bool   `json:"closed,omitzero"`
	// Parquet, if it is set, says how to convert the spool's JSON lines.
	Parquet *parquet.Settings `json:"parquet,omitzero"`
}

func (l *ledger) fileOf(s *spool) string {
	if s.Beside {
		return filepath.Join(filepath.Dir(s.Path), vfs.TempName(filepath.Base(s.Path)))
	}
	return l.private(s.ID)
}

// extend writes content at the spool's end, durably. After a failure it can be called again.
func (l *ledger) extend(s *spool, content []byte) error {
	file, flags, mode := l.fileOf(s), os.O_WRONLY, fs.FileMode(0o600)
	if s.Size == 0 {
		if err := l.makeRoomFor(s); err != nil {
			return err
		}
		if flags |= os.O_CREATE; s.Beside {
			mode = 0o666
		}
	}
	f, err := os.OpenFile(file, flags, mode)
	if errors.Is(err, fs.ErrNotExist) && s.Size > 0 {
		return fatal{fmt.Errorf("the open file %s was removed, with the records in it", file)}
	} else if err != nil {
		return err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil {
		return err
	} else if info.Size() < s.Size {
		return fatal{fmt.Errorf("%s has %d bytes of the %d that were committed; move it away to go on without it", file, info.Size(), s.Size)}
	} else if info.Size() > s.Size {
		if err := f.Truncate(s.Size); err != nil {
			return err
		}
	}
	if _, err := f.WriteAt(content, s.Size); err != nil {
		return err
	}
	if s.Beside {
		uncacheBefore(f, s.Size, len(content))
	}
	if err := syncData(f); err != nil || s.Size > 0 {
		return err
	}
	return vfs.SyncDir(filepath.Dir(file))
}

// makeRoomFor creates the directories of a new spool, and the link by which a recovery finds it if it is never committed.
func (l *ledger) makeRoomFor(s *spool) error {
	if err := vfs.MkdirAll(l.env.Dir, 0o700); err != nil || !s.Beside {
		return err
	}
	if err := os.Symlink(l.fileOf(s), l.private(s.ID)); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := vfs.SyncDir(l.env.Dir); err != nil {
		return err
	}
	return vfs.MkdirAll(filepath.Dir(s.Path), 0o777)
}

// recoverSpools removes the spools that t does not name, and closes and publishes the others as they were committed.
func (l *ledger) recoverSpools(ctx context.Context, t token) error {
	ids, err := l.privateFiles(spoolPrefix)
	if err != nil {
		return err
	}
	committed := map[string]bool{}
	for _, s := range t.Spools {
		committed[s.ID] = true
	}
	for _, id := range ids {
		if committed[id] {
			continue
		}
		if hidden, err := os.Readlink(l.private(id)); err == nil {
			if err := remove(hidden); err != nil {
				return err
			}
		}
		if err := remove(l.private(id)); err != nil {
			return err
		}
	}
	for _, s := range t.Spools {
		if _, err := os.Lstat(l.fileOf(&s)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := l.extend(&s, s.Trailer); err != nil {
			return err
		}
	}
	return l.publishSpools(ctx, t.Directory, t.Spools)
}

// publishSpools publishes spools that were named under a directory, which the options may since have corrected.
// The files of one directory appear in the order of their names, so a reader may remember only the last that it saw.
func (l *ledger) publishSpools(ctx context.Context, directory string, spools []spool) error {
	var queues [][]spool
	queueOf := map[string]int{}
	for _, s := range spools {
		if !s.Beside && directory != l.directory && (directory == "." && !path.IsAbs(s.Path) || within(directory, s.Path)) {
			s.Path = path.Join(l.directory, strings.TrimPrefix(s.Path, directory+"/"))
		}
		i, ok := queueOf[path.Dir(s.Path)]
		if !ok {
			i, queues = len(queues), append(queues, nil)
			queueOf[path.Dir(s.Path)] = i
		}
		queues[i] = append(queues[i], s)
	}
	return inParallel(queues, func(queue []spool) error {
		for _, s := range queue {
			if err := l.publishSpool(ctx, &s); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *ledger) publishSpool(ctx context.Context, s *spool) error {
	_, err := os.Lstat(l.private(s.ID))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case s.Beside:
		err = l.reveal(ctx, s)
	case s.Parquet != nil:
		err = l.convert(ctx, s)
	default:
		err = l.upload(ctx, s.Path, l.fileOf(s))
	}
	if err != nil {
		return err
	}
	return remove(l.private(s.ID))
}

func (l *ledger) reveal(ctx context.Context, s *spool) error {
	err := vfs.Local.Rename(ctx, l.fileOf(s), s.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(s.Path); err != nil {
		l.env.Log.Warn("a committed file is gone under both its names; its records are lost unless a reader took it", "file", s.Path)
		return nil
	}
	return vfs.SyncDir(filepath.Dir(s.Path)) // an earlier try renamed it, and may not have got this far
}

// convert publishes a spool as Parquet. The converted file is kept while its upload is tried again.
func (l *ledger) convert(ctx context.Context, s *spool) error {
	converted := l.private(s.ID + ".parquet") // no token names it, so a recovery removes it
	if _, err := os.Stat(converted); err != nil {
		l.converting.Lock()
		err := parquet.ConvertFile(ctx, converted, l.fileOf(s), *s.Parquet)
		l.converting.Unlock()
		if err != nil {
			return err
		}
	}
	if err := l.upload(ctx, s.Path, converted); err != nil {
		return err
	}
	return remove(converted)
}

// upload stores a closed file. If its committed name is refused for good, it gets a plain one, the same on every try.
func (l *ledger) upload(ctx context.Context, name, localFile string) error {
	err := vfs.PutFile(ctx, l.fs, name, localFile)
	if !isBadName(err) {
		return err
	}
	plain := path.Join(l.directory, withStem("renamed", path.Base(name)))
	if err := vfs.PutFile(ctx, l.fs, plain, localFile); err != nil {
		return err
	}
	l.env.Log.Warn("a file's name was refused, so it is stored under another", "name", name, "file", l.fs.Location(plain), "cause", err)
	return nil
}

package sink

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
)

// A ledger is what the writers share: their surroundings, and the way back to the last commit.
type ledger struct {
	env       *app.Env
	fs        vfs.FS
	directory string
	retired   []string // for the next token

	converting sync.Mutex // one Parquet file at a time bounds the memory
}

// nextToken starts the token of the round that is being prepared.
func (l *ledger) nextToken() token {
	t := token{Retired: l.retired}
	l.retired = nil
	return t
}

func (l *ledger) local() bool { return l.fs == vfs.Local }

func (l *ledger) private(name string) string { return filepath.Join(l.env.Dir, name) }

// privateFiles returns the names in [app.Env.Dir] that have a prefix.
func (l *ledger) privateFiles(prefix string) (names []string, err error) {
	entries, err := os.ReadDir(l.env.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (l *ledger) refuseInput(file string) error {
	location := l.fs.Location(file)
	if l.env.IsInput(location) || l.local() && l.env.IsInput(realPath(location)) {
		return fmt.Errorf("%s is also the input of this stream, which would read its own output", location)
	}
	return nil
}

// recover settles all that the last run left, whichever writer it had. It returns the token to go on from.
// If it fails or is cut short, it can be run again.
func (l *ledger) recover(ctx context.Context, data []byte) (token, error) {
	t, err := decodeToken(data)
	if err != nil {
		return t, err
	}
	if !l.local() {
		if _, err := l.fs.Stat(ctx, path.Join(l.directory, vfs.TempName("weir"))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return t, err
		}
	}
	if err := l.recoverSpools(ctx, t); err != nil {
		return t, err
	}
	if err := l.recoverJournals(ctx, &t); err != nil {
		return t, err
	}
	if l.env.Fresh {
		t = token{Stamp: t.Stamp} // nothing is replayed
	}
	return t, nil
}

// Publish shows the closed spools, and clears away the journals that have served.
func (l *ledger) Publish(ctx context.Context, data []byte) error {
	t, err := decodeToken(data)
	if err != nil {
		return err
	}
	for _, name := range t.Retired {
		if err := remove(l.private(name)); err != nil {
			return outage(err)
		}
	}
	return outage(l.publishSpools(ctx, t.Directory, slices.DeleteFunc(t.Spools, func(s spool) bool { return !s.Closed })))
}

func (l *ledger) Close() error { return l.fs.Close() }

package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/weir/weir/internal/vfs"
)

var (
	// ErrBusy says that another process runs the store.
	ErrBusy = errors.New("it is in use by another weir")
	// ErrGone says that a store was deleted, as that of a run which ends with nothing to keep is.
	ErrGone = errors.New("the store is gone")
)

// A Dir is the directory of one store.
type Dir string

const (
	// bellFile is a named pipe that the running process reads. It shows others that the store is in use,
	// and lets them announce a change.
	bellFile = "bell"
	// settledFile spares others from opening a store to learn that it has no backlog.
	settledFile = "settled"
	// finishedFile says that the last run reached its end.
	finishedFile = "finished"
	appsDir      = "apps"
)

// RunDir returns where the data directory keeps the store of a named run.
func RunDir(dataDir, name string) Dir { return Dir(filepath.Join(dataDir, "runs", name)) }

// ServerDir returns where the data directory keeps the store of its server, and the server's other files.
func ServerDir(dataDir string) Dir { return Dir(filepath.Join(dataDir, "server")) }

// Runs lists the stores of a data directory, the server's first.
func Runs(dataDir string) ([]Dir, error) {
	entries, err := os.ReadDir(string(RunDir(dataDir, "")))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dirs := []Dir{ServerDir(dataDir)}
	for _, entry := range entries {
		dirs = append(dirs, RunDir(dataDir, entry.Name()))
	}
	return slices.DeleteFunc(dirs, func(dir Dir) bool { return !dir.Exists() || dir.Name()[0] == '.' }), nil
}

// Exists reports whether the directory holds a store.
func (d Dir) Exists() bool { return d.has(dbFile) }

// Name is what --name calls the store.
func (d Dir) Name() string { return filepath.Base(string(d)) }

// AppDir returns the path of an app's private directory.
func (d Dir) AppDir(name string) string { return filepath.Join(d.path(appsDir), name) }

// Running reports whether a process has the store open to run it.
func (d Dir) Running() bool { return d.ring(nil) }

// Settled reports whether the last run left no backlog.
func (d Dir) Settled() bool { return d.has(settledFile) }

// Inspect opens the store's database, whether or not it is running.
func (d Dir) Inspect() (*DB, error) {
	db, err := openDB(d, false)
	if err != nil && !d.has(dbFile) {
		return nil, ErrGone
	}
	return db, err
}

// HeldBytes returns the size of what apps hold back in their directories.
func (d Dir) HeldBytes() (total int64) {
	_ = filepath.WalkDir(d.path(appsDir), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// Holders names the streams whose apps have a directory.
func (d Dir) Holders() (streams []string) {
	dirs, _ := os.ReadDir(d.path(appsDir)) // there may be none
	for _, dir := range dirs {
		stream, _, _ := strings.Cut(dir.Name(), ".")
		streams = append(streams, stream)
	}
	return streams
}

// CopyHeld copies what apps hold back into another store's directory.
func (d Dir) CopyHeld(to string) error {
	if !d.has(appsDir) {
		return nil
	}
	return os.CopyFS(Dir(to).path(appsDir), os.DirFS(d.path(appsDir)))
}

// Remove deletes a store that is not running, with all that it holds.
func (d Dir) Remove() error {
	lock, err := d.lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	return d.remove()
}

// remove takes the store away in one step, so that a crash cannot leave half of it in use.
func (d Dir) remove() error {
	trash := filepath.Join(filepath.Dir(string(d)), "."+rand.Text())
	if err := os.Rename(string(d), trash); err != nil {
		return err
	}
	return os.RemoveAll(trash)
}

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

func (d Dir) has(name string) bool {
	_, err := os.Stat(d.path(name))
	return err == nil
}

// ring writes to the bell, and reports whether anybody listens.
func (d Dir) ring(sound []byte) bool {
	bell, err := unix.Open(d.path(bellFile), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(bell)
	_, _ = unix.Write(bell, sound) // a full pipe has rung already
	return true
}

func (d Dir) listen() (*os.File, error) {
	if err := unix.Mkfifo(d.path(bellFile), 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("create %s: %w", d.path(bellFile), err)
	}
	return os.OpenFile(d.path(bellFile), os.O_RDWR, 0)
}

// lock creates the directory and holds it until the result is closed or the process ends.
func (d Dir) lock() (*os.File, error) {
	for {
		if err := os.MkdirAll(string(d), 0o700); err != nil {
			return nil, err
		}
		dir, err := os.Open(string(d))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
			dir.Close()
			if errors.Is(err, unix.EWOULDBLOCK) {
				err = ErrBusy
			}
			return nil, fmt.Errorf("store %s: %w", d.Name(), err)
		}
		// The last holder may have removed the directory meanwhile.
		locked, _ := dir.Stat()
		if current, err := os.Stat(string(d)); err == nil && os.SameFile(locked, current) {
			return dir, nil
		}
		dir.Close()
	}
}

// syncPath makes the directories that lead to a new store durable: its own, runs, and the data directory.
func (d Dir) syncPath() error {
	runs := filepath.Dir(string(d))
	return errors.Join(vfs.SyncDir(runs), vfs.SyncDir(filepath.Dir(runs)))
}

// Spare returns how many more bytes the store's disk can take before intake stops. The reserve, a tenth of
// the disk but at most 256 MiB, leaves room to drain.
func (d Dir) Spare() int64 {
	var disk unix.Statfs_t
	if unix.Statfs(string(d), &disk) != nil {
		return 0
	}
	block := int64(disk.Bsize) //nolint:unconvert // its type depends on the system
	return int64(disk.Bavail)*block - min(int64(disk.Blocks)*block/10, 256<<20)
}

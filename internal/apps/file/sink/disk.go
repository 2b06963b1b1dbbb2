package sink

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/app"
)

// parallelFiles is how many files are written or sent at once. Their syncs share the disk's flushes.
const parallelFiles = 8

// inParallel calls do for every item, also after a failure, and returns the first error.
func inParallel[T any](items []T, do func(T) error) error {
	if len(items) == 1 {
		return do(items[0])
	}
	var group errgroup.Group
	group.SetLimit(parallelFiles)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// A fatal error is one that trying again cannot mend, though a restart may.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// outage marks a failure of a disk or a server as worth trying again.
func outage(err error) error {
	_, isFatal := errors.AsType[fatal](err)
	_, isInvalid := errors.AsType[*app.Invalid](err)
	if err == nil || isFatal || isInvalid || errors.Is(err, context.Canceled) {
		return err
	}
	return &app.Outage{Cause: err}
}

// tryLock takes the lock that weir's writers hold while they change a file. Closing the file gives it up.
// It succeeds on a file system that has no locks.
func tryLock(f *os.File) bool {
	return !errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// lock waits for tryLock, and gives up in time for the status to show why nothing is written.
func lock(ctx context.Context, f *os.File) error {
	for start := time.Now(); !tryLock(f); {
		if time.Since(start) > 10*time.Second {
			return &fs.PathError{Op: "lock", Path: f.Name(), Err: errors.New("another program holds the lock")}
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

// pause parts two tries of a system call whose blocking form could not be interrupted.
func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(2 * time.Millisecond):
		return nil
	}
}

func truncate(f *os.File, size int64) error {
	if err := f.Truncate(size); err != nil {
		return err
	}
	return f.Sync()
}

// remove is content with a file that is gone already.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// realPath returns where an absolute path leads, through links, whether or not the file exists.
func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return path
	}
	parent := realPath(filepath.Dir(path))
	link, err := os.Readlink(path)
	switch {
	case err != nil:
		return filepath.Join(parent, filepath.Base(path))
	case filepath.IsAbs(link):
		return realPath(link)
	}
	return realPath(filepath.Join(parent, link))
}

// checkWritable says why the file or directory at an absolute path could not be written or created. It changes nothing.
func checkWritable(path string) error {
	const mayWrite = 2
	err := syscall.Access(path, mayWrite)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		return checkWritable(filepath.Dir(path))
	} else if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

package sink

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/weir/weir/app"
)

// syncData makes the content of f durable, without the journal commit that its times alone would cost.
func syncData(f *os.File) error {
	if err := syscall.Fdatasync(int(f.Fd())); err != nil {
		return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
	}
	return nil
}

// uncacheBefore frees the cached pages that precede a large write at offset. The next writes then reuse that memory,
// which is much cheaper than fresh memory in a virtual machine, and a long output pushes nothing else out of the cache.
// The write's own pages stay, for a reader that follows the file.
func uncacheBefore(f *os.File, offset int64, written int) {
	if start := max(0, offset-4*app.MaxUncommitted); written >= app.BatchBytes && start < offset {
		_ = unix.Fadvise(int(f.Fd()), start, offset-start, unix.FADV_DONTNEED) // only advice
	}
}

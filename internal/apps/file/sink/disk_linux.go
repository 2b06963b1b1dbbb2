package sink

import (
	"io/fs"
	"os"
	"syscall"
)

// syncData makes the content of f durable, without the journal commit that its times alone would cost.
func syncData(f *os.File) error {
	if err := syscall.Fdatasync(int(f.Fd())); err != nil {
		return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
	}
	return nil
}

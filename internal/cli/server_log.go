package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
)

const (
	serverLogLimit = 8 << 20
	olderLogSuffix = ".1"
)

// A serverLog is a file that is set aside when it is full, in place of the one set aside before.
type serverLog struct {
	path  string
	limit int64

	mu       sync.Mutex
	file     *os.File
	isStderr bool
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.makeRoom(int64(len(p))); err != nil {
		return 0, err
	}
	return l.file.Write(p)
}

// takeOverStderr makes the log receive standard error too, and so the runtime's last words in a crash.
func (l *serverLog) takeOverStderr() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isStderr = true
	return l.reopen()
}

// makeRoom asks the file system each time, since standard error also writes there, and a user may delete the file.
func (l *serverLog) makeRoom(size int64) error {
	info, err := os.Stat(l.path)
	if err == nil && info.Size() > 0 && info.Size()+size > l.limit {
		if err := os.Rename(l.path, l.path+olderLogSuffix); err != nil {
			return err
		}
	} else if err == nil && l.file != nil {
		return nil
	}
	return l.reopen()
}

func (l *serverLog) reopen() error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if l.file != nil {
		l.file.Close()
	}
	if l.file = file; l.isStderr {
		return unix.Dup2(int(file.Fd()), unix.Stderr)
	}
	return nil
}

func (c *cli) serverLogCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "log", Aliases: []string{"logs"},
		Short:   "Print the log of the server that runs in the background",
		Example: "  weir server log\n  weir server log --follow",
		Args:    cobra.NoArgs,
	}
	follow := command.Flags().BoolP("follow", "f", false, "go on printing what is added")
	command.RunE = c.atHome(func(command *cobra.Command, home serverHome, _ []string) error {
		out := command.OutOrStdout()
		if err := copyLog(command.Context(), out, home.logFile()+olderLogSuffix, false); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		err := copyLog(command.Context(), out, home.logFile(), *follow)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s has no log: `weir server start` keeps one, while `weir server` writes to standard error", home)
		}
		return err
	})
	return command
}

// copyLog follows the path from one file to the next.
func copyLog(ctx context.Context, out io.Writer, path string, follow bool) error {
	for {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		for replaced := false; err == nil && !replaced; {
			replaced = !follow || isReplaced(file) // asked first, so that the copy gets a replaced file's last lines
			if _, err = io.Copy(out, file); err == nil && !replaced {
				select {
				case <-ctx.Done():
					follow = false
				case <-time.After(100 * time.Millisecond):
				}
			}
		}
		if file.Close(); err != nil || !follow {
			return err
		}
	}
}

func isReplaced(file *os.File) bool {
	open, _ := file.Stat()
	named, err := os.Stat(file.Name())
	return err == nil && !os.SameFile(open, named)
}

package cli

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/privatefile"
)

func (c *cli) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Save a consistent copy of a running server",
		Long: `Save a consistent copy of a running server as a tar.gz file, which only you can read.

An earlier FILE is replaced only by a complete backup. Users, tokens and certificates are not part of it.`,
		Example: "  weir backup weir-monday.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := c.client()
			if err != nil {
				return err
			}
			// An interruption must remove the unfinished file.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			var size int64
			if err := privatefile.Write(args[0], func(file *os.File) (err error) {
				if err := server.Download(ctx, "/backup", file); err != nil {
					return err
				}
				if size, err = file.Seek(0, io.SeekCurrent); err != nil {
					return err
				}
				if err := checkArchive(io.NewSectionReader(file, 0, size)); err != nil {
					return fmt.Errorf("what %s sent is not a complete archive: %w", server.URL(), err)
				}
				return nil
			}); err != nil {
				return fmt.Errorf("no backup was saved: %w", err)
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "Saved %s (%s)\n", args[0], humanize.IBytes(uint64(size)))
			return err
		},
	}
}

// checkArchive reads a tar.gz to its end mark and its checksum.
func checkArchive(compressed io.Reader) error {
	const endMark = 2 * 512
	unzipped, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	counted := &io.LimitedReader{R: unzipped, N: math.MaxInt64}
	for archive, files := tar.NewReader(counted), 0; ; files++ {
		before := counted.N
		if _, err := archive.Next(); errors.Is(err, io.EOF) {
			// The reader also takes a cut between two files for the end.
			if files == 0 || before-counted.N < endMark {
				return io.ErrUnexpectedEOF
			}
			_, err = io.Copy(io.Discard, unzipped)
			return err
		} else if err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return err
		}
	}
}

func (c *cli) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Bring a backup back, into a data directory that has no server",
		Long: `Bring a backup back, into a data directory that has no server.

At the next start, the streams that were deployed go on from where the backup was taken.`,
		Example: "  weir restore weir-monday.tar.gz --data-dir /srv/weir\n  weir server start --data-dir /srv/weir",
		Args:    cobra.ExactArgs(1),
		RunE: c.atHome(func(command *cobra.Command, home serverHome, args []string) error {
			archive, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer archive.Close()
			if err := control.Restore(string(home), archive); err != nil {
				return fmt.Errorf("restore %s: %w", args[0], err)
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "Restored into %s; `weir server start%s` runs it\n", home, c.dataDirFlag())
			return err
		}),
	}
}

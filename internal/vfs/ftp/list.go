package ftp

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/jlaffaye/ftp"

	"github.com/weir/weir/internal/vfs"
)

// A stamp remembers the exact answer for a line of a listing, which gives only the minute, in the server's zone.
type stamp struct {
	line      ftp.Entry
	firstSeen time.Time
	exact     vfs.Info
	// final says that the line's minute had passed when exact was asked for, so any later change shows in the line.
	final bool
}

// List enters the directory first: LIST takes its argument for a pattern, and finds a missing directory empty.
func (c *client) List(dir string) ([]vfs.Info, error) {
	dir = c.abs(dir)
	if err := c.server.ChangeDir(dir); unavailable(err) {
		return nil, fmt.Errorf("%w, or is forbidden: %w", fs.ErrNotExist, err)
	} else if err != nil {
		return nil, badName(err)
	}
	entries, err := c.server.List("")
	if err != nil {
		return nil, err
	}
	var infos []vfs.Info
	stamps := map[string]stamp{}
	for _, entry := range entries {
		info := vfs.Info{Name: entry.Name, Size: int64(entry.Size), ModTime: entry.Time, Dir: entry.Type == ftp.EntryTypeFolder}
		vague := !c.server.IsTimePreciseInList() && c.server.IsGetTimeSupported()
		if entry.Type == ftp.EntryTypeLink || entry.Type == ftp.EntryTypeFile && vague {
			s, err := c.refresh(dir, entry)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
				continue
			} else if err != nil {
				return nil, err
			}
			stamps[entry.Name], info = s, s.exact
		}
		infos = append(infos, info)
	}
	c.listed[dir] = stamps
	return infos, nil
}

func (c *client) refresh(dir string, entry *ftp.Entry) (s stamp, err error) {
	if s = c.listed[dir][entry.Name]; s.line != *entry {
		s = stamp{line: *entry, firstSeen: time.Now()}
	}
	if !s.final {
		// A link's line says nothing of its target.
		s.final = entry.Type == ftp.EntryTypeFile && time.Since(s.firstSeen) > time.Minute
		s.exact, err = c.Stat(path.Join(dir, entry.Name))
	}
	return s, err
}

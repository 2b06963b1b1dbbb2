package source

import (
	"errors"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
)

var errRefused = errors.New("its record became a dead letter, which holds only a path")

// lends reports whether a record is the path of a file that is taken away after the commit: a download, or the original.
func (s *files) lends() bool {
	o := s.options
	return o.mode() == modeRef && !o.ListOnly && o.LocalDir == "" && (s.fs != vfs.Local || o.disposes())
}

// checkLending refuses to lend files to records that outlive their commit.
func (s *files) checkLending() error {
	switch {
	case !s.lends() || s.env.Direct:
		return nil
	case s.fs != vfs.Local:
		return app.Invalidf("mode", "--mode=ref sends the path of a download, which would be gone before it is read from the destination or tap; give --local-dir to keep the downloads")
	}
	return app.Invalidf("mode", "--mode=ref sends only a path, so the only copy would be gone before it is read from the destination or tap; leave out --delete and --move-to, or use --mode=contents")
}

package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/vfs"
)

var errContentsTooLarge = fmt.Errorf("%w; cut it up with --mode=lines, csv or json, or copy a file with --mode=ref", cut.ErrTooLarge)

// readWhole adds the one record that stands for a file, and returns io.EOF if it did.
func (s *files) readWhole(in *input, f file, out *filling) (err error) {
	r := in.record(in.Origin, 1)
	switch {
	case s.options.ListOnly:
		r.Payload, r.Headers = []byte(f.path), r.Headers.With(app.ContentType, modeRef.contentType())
	case s.options.mode() == modeContents && f.stamp.Size > app.MaxRecord:
		err = errContentsTooLarge
	case s.options.mode() == modeContents:
		r.Payload, err = readContents(in, f.stamp.Size, out)
		if err == nil && int64(len(r.Payload)) != f.stamp.Size && s.watching() {
			err = errChanged
		}
	case s.fs == vfs.Local:
		r.Payload = []byte(s.fs.Location(f.path))
	default:
		var local string
		local, err = s.download(in, f, out)
		r.Payload, r.Headers = []byte(local), r.Headers.With("file_originalFile", local)
	}
	if err != nil {
		return s.blame(in, err)
	}
	out.Records = append(out.Records, r)
	if out.size += max(in.offset, 1); s.lends() {
		out.size += app.BatchBytes // a batch of its own, so that a refusal keeps no other file
	}
	return io.EOF
}

// readContents reads all of r, which is expected to have size bytes.
func readContents(r io.Reader, size int64, out *filling) ([]byte, error) {
	data := out.Alloc(int(size))
	n, err := io.ReadFull(r, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return data[:n], errChanged
	} else if err != nil {
		return nil, err
	}
	more, err := io.ReadAll(io.LimitReader(r, app.MaxRecord+1-size))
	if n+len(more) > app.MaxRecord {
		return nil, errContentsTooLarge
	}
	return append(data, more...), err
}

// download makes a durable local copy of a remote file, and returns its absolute path.
// Unless the user named a directory for it, the copy lasts until the commit, or stays for a dead letter.
func (s *files) download(in *input, f file, out *filling) (string, error) {
	own := filepath.Join(s.env.Dir, in.Origin)
	target := vfs.Local.Location(filepath.Join(cmp.Or(s.options.LocalDir, own), filepath.FromSlash(f.relative)))
	temp := filepath.Join(filepath.Dir(target), vfs.TempName(filepath.Base(target)))
	err := s.writeCopy(temp, in, f)
	if err == nil {
		err = vfs.Local.Rename(s.life, temp, target)
	}
	if err != nil {
		_ = os.Remove(temp) // the next try replaces it otherwise
		if errors.Is(err, errChanged) {
			return "", err
		}
		return "", &app.Outage{Cause: err}
	}
	if s.options.LocalDir == "" {
		out.afterCommit = append(out.afterCommit, func() {
			if !out.refused {
				_ = os.RemoveAll(own) // a copy that stays only takes up room
			}
		})
	}
	return target, nil
}

func (s *files) writeCopy(name string, in *input, f file) error {
	if err := vfs.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	_ = os.Remove(name) // if it stays, creating it fails
	local, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	n, err := io.Copy(local, in)
	if err == nil && n != f.stamp.Size && s.watching() {
		err = errChanged
	}
	if err == nil && s.options.PreserveTime {
		err = os.Chtimes(name, f.stamp.modTime(), f.stamp.modTime())
	}
	if err == nil {
		err = local.Sync()
	}
	return errors.Join(err, local.Close())
}

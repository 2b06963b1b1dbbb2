package sftp

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/pkg/sftp"

	"github.com/weir/weir/internal/vfs"
)

// readAhead is fetched by many requests at once, so that a distant server is not asked for one piece at a time.
const readAhead = 2 << 20

type download struct {
	io.Reader
	io.Closer
}

// A client is a session.
type client struct{ *sftp.Client }

// List follows links and leaves out what is neither file nor directory, as [vfs.Local] does.
func (c client) List(dir string) ([]vfs.Info, error) {
	entries, err := c.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var infos []vfs.Info
	for _, entry := range entries {
		if entry.Mode().Type() == fs.ModeSymlink {
			entry, err = c.Client.Stat(path.Join(dir, entry.Name()))
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		if entry.IsDir() || entry.Mode().IsRegular() {
			infos = append(infos, vfs.InfoOf(entry))
		}
	}
	return infos, nil
}

func (c client) Stat(name string) (vfs.Info, error) {
	info, err := c.Client.Stat(name)
	if err != nil {
		return vfs.Info{}, err
	}
	return vfs.InfoOf(info), nil
}

func (c client) Open(name string, offset int64) (io.ReadCloser, error) {
	f, err := c.Client.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	_, err = f.Seek(offset, io.SeekStart)
	return download{bufio.NewReaderSize(f, int(min(max(info.Size(), 32<<10), readAhead))), f}, err
}

func (c client) Create(name string, content *io.SectionReader) error {
	f, err := c.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = f.ReadFromWithConcurrency(content, 0)
	if err == nil && c.can("fsync") {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func (c client) Rename(from, to string) error {
	if c.can("posix-rename") {
		return c.PosixRename(from, to)
	}
	return c.Client.Rename(from, to)
}

func (c client) can(extension string) bool {
	version, _ := c.HasExtension(extension + "@openssh.com")
	return version == "1"
}

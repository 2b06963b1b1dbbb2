package ftp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"
	"path"

	"github.com/jlaffaye/ftp"

	"github.com/weir/weir/internal/vfs"
)

// A client is a session. It sends only absolute paths, so its working directory does not matter.
type client struct {
	server *ftp.ServerConn
	home   string
	listed map[string]map[string]stamp // by directory and name
}

func (c *client) abs(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(c.home, name)
}

func (c *client) Stat(name string) (info vfs.Info, err error) {
	name = c.abs(name)
	info.Name = path.Base(name)
	if info.Size, err = c.server.FileSize(name); unavailable(err) {
		if c.server.ChangeDir(name) == nil {
			return vfs.Info{Name: info.Name, Dir: true}, nil
		}
		return vfs.Info{}, fs.ErrNotExist
	}
	if err != nil {
		return vfs.Info{}, badName(err)
	}
	if c.server.IsGetTimeSupported() {
		if info.ModTime, err = c.server.GetTime(name); unavailable(err) {
			err = fs.ErrNotExist
		}
	}
	return info, err
}

func (c *client) Open(name string, offset int64) (io.ReadCloser, error) {
	transfer, err := c.server.RetrFrom(c.abs(name), uint64(offset))
	if err != nil {
		return nil, c.explain(name, err)
	}
	return download{transfer}, nil
}

// A download ends only when the server confirms it, since a broken transfer looks like the end of the file.
type download struct{ *ftp.Response }

func (d download) Read(p []byte) (int, error) {
	n, err := d.Response.Read(p)
	if errors.Is(err, io.EOF) {
		if err := d.Close(); err != nil {
			return n, fmt.Errorf("the transfer broke off: %w", err)
		}
	}
	return n, err
}

// Create checks the size, since a server too takes a broken transfer for the end of the file.
func (c *client) Create(name string, content *io.SectionReader) error {
	if err := c.server.Stor(c.abs(name), content); err != nil {
		return badName(err)
	}
	size, err := c.server.FileSize(c.abs(name))
	if err == nil && size != content.Size() {
		return fmt.Errorf("the server kept %d of %d bytes", size, content.Size())
	}
	return err
}

func (c *client) MkdirAll(dir string) error {
	dir = c.abs(dir)
	if err := c.server.ChangeDir(dir); !unavailable(err) || dir == path.Dir(dir) {
		return badName(err)
	}
	if err := c.MkdirAll(path.Dir(dir)); err != nil {
		return err
	}
	if err := c.server.MakeDir(dir); err != nil && c.server.ChangeDir(dir) != nil {
		return fmt.Errorf("create directory %s: %w", dir, err)
	}
	return nil
}

func (c *client) Rename(from, to string) error {
	return badName(c.server.Rename(c.abs(from), c.abs(to)))
}

func (c *client) Remove(name string) error { return c.explain(name, c.server.Delete(c.abs(name))) }
func (c *client) Close() error             { return c.server.Quit() }

// unavailable reports FTP's one answer for both a missing file and a forbidden one.
func unavailable(err error) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && reply.Code == ftp.StatusFileUnavailable
}

// explain tells those two apart.
func (c *client) explain(name string, err error) error {
	if unavailable(err) {
		if _, err := c.Stat(name); err != nil {
			return err
		}
	}
	return badName(err)
}

func badName(err error) error {
	if errors.Is(err, ftp.ErrInvalidCommand) {
		return vfs.BadName("a name on FTP cannot hold a line break")
	}
	return err
}

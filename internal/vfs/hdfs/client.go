package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/internal/vfs"
)

// A client is a session. A killed writer's lease is no obstacle, since it goes when its file is removed.
type client struct {
	hdfs     *hdfs.Client
	patience time.Duration
}

func (c client) List(dir string) ([]vfs.Info, error) {
	entries, err := c.hdfs.ReadDir(dir)
	infos := make([]vfs.Info, len(entries))
	for i, entry := range entries {
		infos[i] = vfs.InfoOf(entry)
	}
	return infos, explain(err)
}

func (c client) Stat(path string) (vfs.Info, error) {
	info, err := c.hdfs.Stat(path)
	if err != nil {
		return vfs.Info{}, explain(err)
	}
	return vfs.InfoOf(info), nil
}

func (c client) Open(path string, offset int64) (io.ReadCloser, error) {
	f, err := c.hdfs.Open(path)
	if err == nil {
		_, err = f.Seek(offset, io.SeekStart)
	}
	return f, explain(err)
}

func (c client) Create(path string, content *io.SectionReader) error {
	defaults, err := c.hdfs.ServerDefaults()
	if err != nil {
		return explain(err)
	}
	f, err := c.hdfs.Create(path)
	if err != nil {
		return explain(err)
	}
	if err = copyDurably(f, content, defaults.BlockSize); err == nil {
		err = c.complete(f)
	}
	if err != nil {
		_ = f.Abandon() // ends the writer's goroutines
	}
	return explain(err)
}

// copyDurably syncs each block once it is full, since closing a block does not put it on disk.
func copyDurably(f *hdfs.FileWriter, content *io.SectionReader, blockSize int64) error {
	for left := content.Size(); left > 0; left -= blockSize {
		if _, err := io.CopyN(f, content, min(left, blockSize)); err != nil {
			return err
		}
		if err := f.Sync(); err != nil {
			return err
		}
	}
	return nil
}

// complete waits for the namenode to hear of the last block from a datanode.
func (c client) complete(f *hdfs.FileWriter) error {
	_, err := backoff.Retry(context.Background(), func() (struct{}, error) {
		err := f.Close()
		if !errors.Is(err, hdfs.ErrReplicating) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(c.patience),
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: time.Millisecond, Multiplier: 2, MaxInterval: 250 * time.Millisecond}))
	return err
}

func (c client) MkdirAll(dir string) error    { return explain(c.hdfs.MkdirAll(dir, 0o755)) }
func (c client) Rename(from, to string) error { return explain(c.hdfs.Rename(from, to)) }
func (c client) Remove(path string) error     { return explain(c.hdfs.Remove(path)) }
func (c client) Close() error                 { return c.hdfs.Close() }

// explain gives a Java exception's own words, such as why the namenode is in safe mode, without its stack.
func explain(err error) error {
	var remote hdfs.Error
	if !errors.As(err, &remote) {
		return err
	}
	words, _, _ := strings.Cut(remote.Message(), "\n")
	switch remote.Exception() {
	case "org.apache.hadoop.fs.InvalidPathException", "org.apache.hadoop.hdfs.protocol.FSLimitException$PathComponentTooLongException":
		return vfs.BadName(words)
	}
	return fmt.Errorf("%s: %s", remote.Exception(), words)
}

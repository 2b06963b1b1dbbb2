package session

import (
	"context"
	"io"
	"io/fs"
)

// A reader holds its session until it is closed.
type reader struct {
	ctx  context.Context
	from *fileSystem
	name string
	link *link
	file io.ReadCloser
	err  error
}

func (r *reader) Read(p []byte) (n int, err error) {
	if r.err != nil {
		return 0, r.err
	}
	r.err = r.link.during(r.ctx, func() (err error) {
		n, err = r.file.Read(p)
		return err
	})
	if r.err != io.EOF { //nolint:errorlint // an error that wraps io.EOF is a lost connection
		r.err = r.from.describe("read", r.name, r.err)
	}
	return n, r.err
}

// Close never fails, since nothing was written.
func (r *reader) Close() error {
	if r.link == nil {
		return nil
	}
	healthy := r.err == nil || r.err == io.EOF //nolint:errorlint // as in Read
	if healthy && r.link.during(r.ctx, r.file.Close) == nil {
		r.from.release(r.link)
	} else {
		r.link.close()
	}
	r.link, r.err = nil, fs.ErrClosed
	return nil
}

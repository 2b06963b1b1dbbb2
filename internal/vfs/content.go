package vfs

import (
	"context"
	"errors"
	"io"
)

// ErrShortContent says that a Put was given fewer bytes than its size.
var ErrShortContent = errors.New("the content is shorter than its stated size")

// Content reads the arguments of a Put. It fails if the content is shorter than size, or once ctx ends.
func Content(ctx context.Context, content io.ReaderAt, size int64) *io.SectionReader {
	return io.NewSectionReader(exactReader{ctx, content}, 0, size)
}

type exactReader struct {
	ctx     context.Context
	content io.ReaderAt
}

func (r exactReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	n, err := r.content.ReadAt(p, offset)
	if n < len(p) && err == io.EOF {
		err = ErrShortContent
	}
	return n, err
}

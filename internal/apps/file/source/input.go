package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
)

var errCutShort = errors.New("the transfer ended before the end of the file")

// An input is the file at the head of the queue, while it is being read.
type input struct {
	*reader
	stored  io.ReadCloser
	cancel  context.CancelFunc
	offset  int64 // in the stored bytes
	counted int64 // of offset, in the source's progress
	// promised is the size of a remote file, where an early end may be a broken transfer.
	promised int64
	// failure is the file system's own error, which decoders would blur with theirs.
	failure error
}

// Read reads the stored bytes.
func (in *input) Read(p []byte) (int, error) {
	n, err := in.stored.Read(p)
	if in.offset += int64(n); err == io.EOF && in.offset < in.promised || err != io.EOF && errors.Is(err, io.EOF) {
		err = errCutShort
	}
	if err != nil && err != io.EOF {
		in.failure = err
	}
	return n, err
}

func (in *input) close() {
	if in == nil {
		return
	}
	if in.reader.close(); in.stored != nil {
		in.stored.Close()
	}
	in.cancel()
}

// readNext reads on in the first file of the queue.
func (s *files) readNext(ctx context.Context, out *filling) (err error) {
	f, size := &s.queue[0], out.size
	if s.current == nil {
		err = s.begin(ctx, f)
	}
	in := s.current
	if err == nil {
		stop := context.AfterFunc(ctx, in.cancel)
		err = s.readInput(*f, out)
		stop()
	}
	if in != nil {
		s.done.Add(in.offset - in.counted)
		in.counted = in.offset
	}
	if err != nil {
		err = s.finish(ctx, *f, out, err)
	}
	if in != nil && (out.size > size || in.Done) {
		out.setPosition(f.relative, in.position)
	}
	return err
}

func (s *files) readInput(f file, out *filling) error {
	switch in := s.current; {
	case in.Done:
		return io.EOF
	case s.options.ListOnly || s.options.mode().whole():
		return s.readWhole(in, f, out)
	default:
		return s.blame(in, in.read(out, false))
	}
}

// begin opens f where its reading stopped, or at its start if it is new or was replaced.
func (s *files) begin(ctx context.Context, f *file) error {
	if time.Since(s.watch.began) > time.Second {
		now, err := s.stat(ctx, f.path)
		if err == nil && now.stamp != f.stamp && s.watching() {
			return errChanged
		} else if err == nil {
			f.stamp = now.stamp
		}
	}
	err := errChanged
	if p := s.positions[f.relative]; p != nil && (p.Stamp == f.stamp || p.At.Offset > 0) {
		s.current, err = s.openInput(ctx, *f, p)
	}
	if errors.Is(err, errChanged) {
		s.current.close()
		s.positions[f.relative] = newPosition(f.stamp, s.fs.Location(f.path), f.stamp)
		s.current, err = s.openInput(ctx, *f, s.positions[f.relative])
	}
	return err
}

// openInput opens f at p, and brings p up to date if f has only grown. The input is never nil.
func (s *files) openInput(ctx context.Context, f file, p *position) (_ *input, err error) {
	in := &input{reader: s.options.newReader(s.options.mode(), s.subject(f), p, s.env.Log)}
	life, cancel := context.WithCancel(s.life)
	if in.cancel = cancel; s.fs != vfs.Local {
		in.promised = f.stamp.Size
	}
	defer context.AfterFunc(ctx, cancel)()
	unchanged := p.Stamp == f.stamp
	if unchanged && p.Done || s.options.ListOnly || s.options.mode() == modeRef && s.fs == vfs.Local {
		return in, nil
	}
	seek := unchanged && p.Plain && p.At.Offset > 0 && p.Before == nil
	if seek {
		in.offset = p.At.Offset
	}
	if in.stored, in.failure = s.fs.Open(life, f.path, in.offset); in.failure != nil {
		in.stored = nil
		return in, s.blame(in, in.failure)
	}
	if seek {
		err = in.resumeAt(in)
	} else if !s.options.mode().whole() {
		err = in.resume(life, in, s.options.Charset)
	}
	if err != nil {
		return in, s.blame(in, err)
	}
	p.Stamp, p.Done = f.stamp, false
	if in.expected = f.stamp.Size - p.At.Offset; !p.Plain {
		in.expected = 8 * f.stamp.Size
	}
	return in, nil
}

// blame makes an outage of an error that is the file system's and not the file's.
func (s *files) blame(in *input, err error) error {
	switch {
	case err == nil || in.failure == nil:
		return err
	case errors.Is(in.failure, fs.ErrNotExist), errors.Is(in.failure, fs.ErrInvalid),
		errors.Is(in.failure, fs.ErrPermission) && s.fs == vfs.Local:
		return in.failure
	}
	return &app.Outage{Cause: in.failure}
}

// finish closes the input, whose reading ended with err, and takes f off the queue unless it is to be tried again.
func (s *files) finish(ctx context.Context, f file, out *filling, err error) error {
	in := s.current
	in.close()
	if s.current = nil; in != nil {
		s.done.Add(-in.counted)
	}
	switch {
	case errors.Is(err, io.EOF) && !isOutage(err):
		in.Done, in.Fault = true, ""
		delete(s.failed, f.relative)
		s.disposeAfterCommit(f, in.position, out)
	case ctx.Err() != nil:
		return ctx.Err()
	case isOutage(err):
		return err
	case s.watching() && (errors.Is(err, errChanged) || errors.Is(err, fs.ErrNotExist)):
		s.lookAgain(f)
	default:
		in.Stamp, in.Done = f.stamp, false
		in.giveUp(out, err)
		s.failed[f.relative], in.Plain = true, false // the next try checks the text from its start
	}
	s.done.Add(f.stamp.Size)
	s.queue = s.queue[1:]
	return nil
}

func (s *selection) subject(f file) subject {
	location := s.fs.Location(f.path)
	var headers *app.Headers
	headers = headers.With("file_name", path.Base(f.path)).With("file_originalFile", location).With("file_relativePath", f.relative)
	if s.fs == vfs.Local {
		return subject{f.path, headers}
	}
	return subject{location, headers.With("file_remoteDirectory", path.Dir(f.path)).With("file_remoteFile", path.Base(f.path))}
}

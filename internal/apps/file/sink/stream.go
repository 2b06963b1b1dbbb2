package sink

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/vfs"
)

// A stream is a plain sink for what cannot take bytes back: standard output, a device or a named pipe.
type stream struct {
	layout  *layout
	name    string
	write   func(ctx context.Context, p []byte) error
	started bool
	buf     []byte
}

func newStream(f *formatting, name string, write func(context.Context, []byte) error) (*stream, error) {
	l, err := f.newLayout(name, nil)
	return &stream{layout: l, name: name, write: write}, err
}

func openStdout(_ context.Context, env *app.Env, f *formatting) (app.Sink, error) {
	if err := appkit.CheckStdout(env); err != nil {
		return nil, err
	}
	return newStream(f, "", func(_ context.Context, p []byte) error {
		_, err := env.Stdout.Write(p)
		return err
	})
}

func (s *stream) Encoder() app.Stateless {
	return s.layout.encoder(s.name, func() *layout { return s.layout })
}

func (s *stream) Write(ctx context.Context, b *app.Batch) (err error) {
	s.buf = reserve(s.buf[:0], b)
	for i := range b.Records {
		if s.buf, err = s.layout.append(s.buf, &b.Records[i]); err != nil {
			b.Reject(b.Records[i], err)
		}
	}
	if len(s.buf) == 0 {
		return nil
	}
	if !s.started {
		s.buf, s.started = slices.Insert(s.buf, 0, s.layout.head...), true
	}
	return s.write(ctx, s.layout.compressionOf(s.name).whole(nil, s.buf))
}

func isStdout(path string) bool {
	return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1"
}

// isDevice reports whether path is a device, a pipe, or one of the process's descriptors, whatever that leads to.
func isDevice(path string) bool {
	if path = filepath.Clean(path); path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// A device is a stream that opens its file at the first write, since a pipe may have no reader before that.
type device struct {
	*stream
	file *os.File
}

func openDevice(env *app.Env, path string, f *formatting) (_ app.Sink, err error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeDevice == 0 && env.IsInput(vfs.Local.Location(path)) {
		return nil, app.Invalidf("path", "%s is also the input of this stream", path)
	}
	d := new(device)
	d.stream, err = newStream(f, path, d.send)
	return d, err
}

func (d *device) connect() (err error) {
	if d.file == nil {
		d.file, err = os.OpenFile(d.name, os.O_WRONLY|os.O_APPEND|syscall.O_NONBLOCK, 0)
	}
	return err
}

func (d *device) send(ctx context.Context, p []byte) error {
	err := d.connect()
	for errors.Is(err, syscall.ENXIO) && isPipe(d.name) {
		if err = pause(ctx); err == nil {
			err = d.connect()
		}
	}
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = d.file.SetWriteDeadline(time.Now()) })()
	_, err = d.file.Write(p)
	return err
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// Close gives a pipe's reader its end of file, also if nothing was written.
func (d *device) Close() error {
	if d.connect() != nil {
		return nil
	}
	return d.file.Close()
}

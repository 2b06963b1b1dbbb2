package source

import (
	"context"
	"io"
	"sync"

	"github.com/weir/weir/app"
)

// A feed makes a reader that blocks into one that fails with errIdle. Its goroutine starts at the first read,
// and ends at the first chance after stop.
type feed struct {
	start, stop func()
	full        chan chunk
	free        chan []byte
	arrived     chan struct{}
	current     chunk
	read        int // of current
}

type chunk struct {
	data []byte
	err  error
}

func newFeed(open func() (io.Reader, error)) *feed {
	const buffers = 8
	f := &feed{full: make(chan chunk, buffers), free: make(chan []byte, buffers), arrived: make(chan struct{}, 1)}
	for range buffers {
		f.free <- nil
	}
	ctx, stop := context.WithCancel(context.Background())
	f.stop, f.start = stop, sync.OnceFunc(func() {
		if ctx.Err() == nil {
			go f.pump(ctx, open)
		}
	})
	return f
}

func (f *feed) pump(ctx context.Context, open func() (io.Reader, error)) {
	r, err := open()
	for first := true; (first || err == nil) && ctx.Err() == nil; first = false {
		var data []byte
		select {
		case data = <-f.free:
		case <-ctx.Done():
			return
		}
		if data == nil {
			data = make([]byte, app.BatchBytes/2)
		}
		n := 0
		if err == nil {
			n, err = r.Read(data[:cap(data)])
		}
		f.full <- chunk{data[:n], err}
		select {
		case f.arrived <- struct{}{}:
		default:
		}
	}
}

func (f *feed) Read(p []byte) (int, error) {
	f.start()
	for f.read == len(f.current.data) {
		if f.current.err != nil {
			return 0, f.current.err
		} else if f.current.data != nil {
			f.free <- f.current.data
		}
		select {
		case f.current = <-f.full:
			f.read = 0
		default:
			f.current, f.read = chunk{}, 0
			return 0, errIdle
		}
	}
	n := copy(p, f.current.data[f.read:])
	f.read += n
	return n, nil
}

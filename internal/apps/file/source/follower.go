package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
)

// followed is the part of a position that finds a followed file again. Names are bytes, as they need not be UTF-8.
type followed struct {
	// Name is the path that was followed, and Path where the file is now, if it still has a name.
	Name     []byte `json:"name"`
	Path     []byte `json:"path"`
	Relative []byte `json:"relative"`
	ID       string `json:"id"`
	// Written is the file's modification time when text was last read from it, in Unix nanoseconds.
	Written int64 `json:"written"`
	// Order puts a rotated file before the one that took its place.
	Order int64 `json:"order"`
}

// A follower reads one growing file, under whatever name it has.
type follower struct {
	key string
	*position
	reader  *reader // nil while the file is closed
	growing *growing
	now     stamp // at the last look
	seen    sighting

	rotated  bool // the file no longer has a name that is followed
	unread   bool // it is worth reading before the next look
	replaced bool // it turned out not to hold the text that was read from it
}

func (f *follower) name() string { return string(f.Followed.Name) }
func (f *follower) path() string { return string(f.Followed.Path) }

func (f *follower) close() {
	if f.reader != nil {
		f.reader.close()
		f.growing.file.Close()
		f.reader = nil
	}
}

// open opens the file at the follower's position, or fails with errChanged.
func (t *tail) open(ctx context.Context, f *follower, at file) error {
	opened, err := os.Open(at.path)
	if err != nil {
		return err
	}
	g := &growing{file: opened, atEnd: io.EOF}
	r := t.options.newReader(t.options.mode(), t.subject(file{path: f.name(), relative: string(f.Followed.Relative)}), f.position, t.env.Log)
	if id, _ := identify(at.path); id != at.id {
		err = os.ErrNotExist // it was rotated since the look
	} else if err = r.resume(ctx, g, t.options.Charset); err == nil && !r.text.Compressed {
		g.atEnd = errIdle
	}
	if err != nil {
		r.close()
		opened.Close()
		return err
	}
	f.close()
	f.reader, f.growing = r, g
	return nil
}

// growing reads a file that may be truncated at any time, and then fails with errChanged.
type growing struct {
	file    *os.File
	offset  int64
	atEnd   error
	written int64 // the modification time when bytes were last read
	// first and last sample the bytes at the start and before offset.
	first, last, scratch []byte
}

const sampled = 4 << 10

func (g *growing) Read(p []byte) (int, error) {
	n, err := g.file.ReadAt(p, g.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	info, err := g.file.Stat()
	if err != nil {
		return 0, err
	}
	// Checking after the read leaves no moment in which the file could be refilled unnoticed.
	if !g.intact() {
		return 0, errChanged
	}
	if n == 0 && len(p) > 0 {
		return 0, g.atEnd
	}
	g.offset, g.written = g.offset+int64(n), info.ModTime().UnixNano()
	g.sampleStart()
	kept := min(len(g.last), max(sampled-n, 0))
	g.last = append(append(g.last[:0], g.last[len(g.last)-kept:]...), p[max(n-sampled, 0):n]...)
	return n, nil
}

// sampleStart adds to first what the file has gained there.
func (g *growing) sampleStart() {
	if len(g.first) < sampled {
		start := make([]byte, sampled)
		if n, _ := g.file.ReadAt(start, 0); bytes.HasPrefix(start[:n], g.first) {
			g.first = start[:n]
		}
	}
}

func (g *growing) intact() bool {
	return g.holds(g.first, 0) && g.holds(g.last, g.offset-int64(len(g.last)))
}

func (g *growing) holds(want []byte, offset int64) bool {
	g.scratch = append(g.scratch[:0], want...)
	n, _ := g.file.ReadAt(g.scratch, offset) // a short read differs too
	return bytes.Equal(g.scratch[:n], want)
}

// Package vfstest holds the contract of [vfs.FS] as tests, and reaches the file systems of scripts/integration.
package vfstest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir/weir/internal/vfs"
)

// Big is a size that takes several parts or blocks everywhere.
const Big = 20<<20 + 123

// Noise returns bytes that are the same each time and that nothing can compress.
func Noise(size int) string {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return string(noise)
}

// Run checks a file system in directories below root, which need not exist.
func Run(t *testing.T, files vfs.FS, root string) {
	for name, check := range map[string]func(Dir){
		"round trip": roundTrip, "offsets": offsets, "list and stat": listAndStat, "missing": missing, "rename": rename,
		"odd names": oddNames, "line break": lineBreak, "whole or nothing": wholeOrNothing, "failed put": failedPut,
		"calls while reading": callsWhileReading, "many at once": manyAtOnce,
	} {
		t.Run(name, func(t *testing.T) { check(Dir{t, files, path.Join(root, name)}) })
	}
}

func roundTrip(d Dir) {
	for _, content := range []string{"", "one\r\ntwo\n\x00", Noise(Big), "shorter", ""} {
		d.Put("a/b/file", content)
		d.want("a/b/file", content)
	}
	d.must(d.FS.Put(d.T.Context(), d.Join("part"), strings.NewReader("head and tail"), 4))
	d.want("part", "head")
	d.wantFiles("a/b/file", "part")
	d.wantGone(vfs.TempName("part"))
}

func offsets(d Dir) {
	content := Noise(200_000)
	d.Put("file", content)
	for _, offset := range []int{1, 65536, len(content) - 1, len(content)} {
		if got := d.Read("file", int64(offset)); got != content[offset:] {
			d.T.Errorf("from %d: got %d bytes that are not the rest of the file", offset, len(got))
		}
	}
}

func listAndStat(d Dir) {
	before := time.Now().Add(-2 * time.Second)
	for _, name := range []string{"b", "a-1", "a/inner", "B"} {
		d.Put(name+"x", name)
	}
	infos, err := d.FS.List(d.T.Context(), d.Path+"/")
	d.must(err)
	var got []string
	for _, info := range infos {
		stat, err := d.FS.Stat(d.T.Context(), d.Join(info.Name))
		d.must(err)
		if stat.Name != info.Name || stat.Dir != info.Dir {
			d.T.Errorf("List gives %v, but Stat %v", info, stat)
		}
		if info.Dir {
			got = append(got, info.Name+"/")
			continue
		}
		got = append(got, fmt.Sprint(info.Name, " ", info.Size))
		if stat.Size != info.Size || !stat.ModTime.Equal(info.ModTime) || info.ModTime.Before(before) || info.ModTime.After(time.Now()) {
			d.T.Errorf("List gives %v and Stat %v, for a file written since %v", info, stat, before)
		}
	}
	if want := []string{"Bx 1", "a/", "a-1x 3", "bx 1"}; !slices.Equal(got, want) {
		d.T.Errorf("List = %q, want %q", got, want)
	}
}

func missing(d Dir) {
	ctx := d.T.Context()
	d.Put("gone", "x")
	d.Put("gone-not", "x")
	d.must(d.FS.Remove(ctx, d.Join("gone")))
	for _, name := range []string{d.Join("gone"), d.Join("no/such/file")} {
		_, statErr := d.FS.Stat(ctx, name)
		_, openErr := d.FS.Open(ctx, name, 0)
		for call, err := range map[string]error{
			"Stat": statErr, "Open": openErr, "Remove": d.FS.Remove(ctx, name), "Rename": d.FS.Rename(ctx, name, d.Join("gone-not")),
		} {
			if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), name) {
				d.T.Errorf("%s(%s) = %v, want ErrNotExist with the path", call, name, err)
			}
		}
		if infos, err := d.FS.List(ctx, name); len(infos) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
			d.T.Errorf("List(%s) = %v, %v", name, infos, err)
		}
	}
	d.wantFiles("gone-not")
}

func rename(d Dir) {
	d.Put("first", "1")
	d.Put("second", "22")
	for _, from := range []string{"second", "first", "done/today/file"} {
		d.must(d.FS.Rename(d.T.Context(), d.Join(from), d.Join("done/today/file")))
	}
	d.want("done/today/file", "1")
	d.wantFiles("done/today/file")
}

func oddNames(d Dir) {
	for _, name := range []string{"two  spaces", " lead", "-l", "[a]*?{b}", "100%20+&=#;", `it's "so"`, "größe 日本", "a -> b", strings.Repeat("n", 255)} {
		sub := Dir{d.T, d.FS, d.Join(name)}
		sub.Put(name, name)
		sub.wantFiles(name)
		d.must(d.FS.Rename(d.T.Context(), sub.Join(name), sub.Join("moved/"+name)))
		sub.want("moved/"+name, name)
	}
}

func lineBreak(d Dir) {
	d.Put("kept", "x")
	name := "x\r\nDELE kept"
	if err := d.FS.Put(d.T.Context(), d.Join(name), strings.NewReader("y"), 1); err == nil {
		d.want(name, "y")
	} else if !errors.Is(err, fs.ErrInvalid) {
		d.T.Errorf("Put = %v, want success or ErrInvalid", err)
	}
	d.want("kept", "x")
}

// Midway is content that calls a function once its second half is asked for.
func Midway(content string, then func()) io.ReaderAt {
	return midway{strings.NewReader(content), sync.OnceFunc(then)}
}

type midway struct {
	*strings.Reader
	then func()
}

func (m midway) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > m.Size()/2 {
		m.then()
	}
	return m.Reader.ReadAt(p, offset)
}

// during runs check in the test's goroutine while a big Put is half done.
func (d Dir) during(ctx context.Context, name string, check func()) error {
	halfway, done := make(chan struct{}), make(chan error, 1)
	checking, checked := context.WithCancel(d.T.Context())
	go func() {
		done <- d.FS.Put(ctx, d.Join(name), Midway(Noise(Big), func() { close(halfway); <-checking.Done() }), Big)
	}()
	defer checked()
	select {
	case err := <-done:
		d.T.Fatalf("Put returned %v without reading its content", err)
	case <-halfway:
	}
	check()
	checked()
	return <-done
}

func wholeOrNothing(d Dir) {
	d.Put("file", "old")
	d.must(d.during(d.T.Context(), "file", func() {
		d.want("file", "old")
		d.wantFiles("file")
	}))
	d.want("file", Noise(Big))
}

func failedPut(d Dir) {
	d.Put("file", "old")
	ctx, cancel := context.WithCancel(d.T.Context())
	defer cancel()
	if err := d.during(ctx, "file", cancel); !errors.Is(err, context.Canceled) {
		d.T.Errorf("a cancelled Put = %v", err)
	}
	for _, size := range []int{10, Big} {
		if err := d.FS.Put(d.T.Context(), d.Join("file"), bytes.NewReader(make([]byte, size-1)), int64(size)); err == nil {
			d.T.Errorf("Put took %d bytes for %d", size-1, size)
		}
	}
	d.want("file", "old")
	d.wantFiles("file")
	d.Put("file", "new")
	d.want("file", "new")
	d.wantGone(vfs.TempName("file"))
}

func callsWhileReading(d Dir) {
	content := Noise(Big)
	d.Put("big", content)
	for _, rest := range []int{100, Big - 1} {
		r, err := d.FS.Open(d.T.Context(), d.Join("big"), 0)
		d.must(err)
		got := make([]byte, 1+rest)
		_, err = io.ReadFull(r, got[:1])
		d.must(err)
		d.Put("small", "x")
		d.want("small", "x")
		_, err = io.ReadFull(r, got[1:])
		d.must(errors.Join(err, r.Close()))
		if !strings.HasPrefix(content, string(got)) {
			d.T.Errorf("the first %d bytes are wrong", len(got))
		}
		d.wantFiles("big", "small")
	}
}

func manyAtOnce(d Dir) {
	var wg sync.WaitGroup
	errs := make([]error, 8)
	for i := range errs {
		wg.Go(func() {
			errs[i] = d.FS.Put(d.T.Context(), d.Join(fmt.Sprint("new/dir/", i)), strings.NewReader(fmt.Sprint(i)), 1)
		})
	}
	wg.Wait()
	d.must(errors.Join(errs...))
	for i := range errs {
		d.want(fmt.Sprint("new/dir/", i), fmt.Sprint(i))
	}
}

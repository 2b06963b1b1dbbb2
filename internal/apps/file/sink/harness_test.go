package sink

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/vfs"
)

// A reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A rig plays the engine for one sink, over any number of starts.
type rig struct {
	reporter
	t      *testing.T
	dir    string
	env    *app.Env
	app    *app.Declaration
	server *server
	sink   app.Preparer
	token  []byte
}

func newRig(t *testing.T) *rig {
	r := &rig{reporter: t, t: t, dir: t.TempDir(), env: apptest.Env(t), app: File}
	r.env.Log = slog.New(slog.DiscardHandler)
	return r
}

// remote makes the rig's directory the root of a remote system.
func (r *rig) remote() *rig {
	r.server = &server{root: r.dir}
	r.app = app.NewSink("remote", "", func(ctx context.Context, env *app.Env, o *Options) (app.Sink, error) {
		return Open(ctx, env, r.server, o)
	}, RemoteTraits...)
	return r
}

// open fills in $D with the rig's directory.
func (r *rig) open(options ...string) (err error) {
	options = slices.Clone(options)
	for i := range options {
		options[i] = strings.ReplaceAll(options[i], "$D", r.dir)
	}
	env := *r.env
	r.sink, err = apptest.TryOpen[app.Preparer](r.t, r.app, &env, options...)
	return err
}

func (r *rig) recover() error {
	err := r.sink.Recover(r.t.Context(), r.token)
	if err == nil && r.token != nil {
		err = r.sink.Publish(r.t.Context(), r.token)
	}
	return err
}

// start abandons any earlier sink, as a kill would, and takes a new one through its first round.
func (r *rig) start(options ...string) *rig {
	r.Helper()
	r.must(r.open(options...))
	r.must(r.recover())
	r.round(false)
	r.env.Fresh = false
	return r
}

func (r *rig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatalf("unexpected error: %v", err)
	}
}

// send returns the causes of the rejections.
func (r *rig) send(b *app.Batch) (causes []string) {
	r.Helper()
	r.must(apptest.Write(r.t.Context(), r.sink, b))
	for _, rejected := range b.Rejected {
		causes = append(causes, rejected.Cause.Error())
	}
	return causes
}

func (r *rig) write(payloads ...string) {
	r.Helper()
	if causes := r.send(apptest.Batch(payloads...)); causes != nil {
		r.Fatalf("rejected: %q", causes)
	}
}

func (r *rig) rejects(payload, cause string) {
	r.Helper()
	if causes := r.send(apptest.Batch(payload)); len(causes) != 1 || !strings.Contains(causes[0], cause) {
		r.Fatalf("%s: rejected with %q, want %q", payload, causes, cause)
	}
}

// sync does a round up to its commit.
func (r *rig) sync(last bool) []byte {
	r.Helper()
	token, err := r.sink.Prepare(last)(r.t.Context())
	r.must(err)
	return token
}

func (r *rig) round(last bool) {
	r.Helper()
	r.token = r.sync(last)
	r.must(r.sink.Publish(r.t.Context(), r.token))
}

func (r *rig) finish() {
	r.Helper()
	r.round(true)
	if left := tree(r, r.env.Dir); len(left) > 0 {
		r.Fatalf("the private directory still has %q", slices.Sorted(maps.Keys(left)))
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

// add appends to a file as another program would.
func (r *rig) add(name, text string) {
	r.Helper()
	f, err := openForAppend(r.path(name))
	r.must(err)
	_, err = f.WriteString(text)
	r.must(errors.Join(err, f.Close()))
}

type files = map[string]string

// tree returns the content of each file under dir, decompressed.
func tree(r *rig, dir string) files {
	r.Helper()
	all := files{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimPrefix(path, dir+"/")
		if all[name] = ""; !entry.Type().IsRegular() {
			return nil
		}
		content, err := os.ReadFile(path)
		if _, c := cutCompression(name); c != "" && err == nil {
			var plain io.ReadCloser
			if plain, err = c.reader(bytes.NewReader(content)); err == nil {
				content, err = io.ReadAll(plain)
				plain.Close()
			}
		}
		all[name] = string(content)
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		r.must(err)
	}
	return all
}

func (r *rig) has(want files) {
	r.Helper()
	r.equal(tree(r, r.dir), want)
}

// visible returns the names and contents of the files that a reader would take, in the order of their names.
func (r *rig) visible() (names, contents []string) {
	r.Helper()
	all := tree(r, r.dir)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !strings.HasPrefix(filepath.Base(name), ".") {
			names, contents = append(names, name), append(contents, all[name])
		}
	}
	return names, contents
}

func (r *rig) shows(want ...string) {
	r.Helper()
	_, got := r.visible()
	r.equal(got, want)
}

func (r *rig) equal(got, want any) {
	if r.Helper(); !reflect.DeepEqual(got, want) {
		r.Fatalf("got  %.2000q\nwant %.2000q", got, want)
	}
}

func wantError[E error](r reporter, err error, text string) {
	r.Helper()
	if _, ok := errors.AsType[E](err); !ok || !strings.Contains(err.Error(), text) {
		r.Fatalf("got %T %v, want %v with %q", err, err, reflect.TypeFor[E](), text)
	}
}

// A server is a remote system that keeps its files in a local directory, and can be down.
type server struct {
	vfs.FS
	root   string
	down   atomic.Bool
	closed atomic.Bool

	mu   sync.Mutex
	puts []string
}

var errDown = errors.New("connection refused")

func (s *server) Stat(ctx context.Context, path string) (vfs.Info, error) {
	if s.down.Load() {
		return vfs.Info{}, errDown
	}
	return vfs.Local.Stat(ctx, filepath.Join(s.root, path))
}

func (s *server) Put(ctx context.Context, path string, content io.ReaderAt, size int64) error {
	if s.down.Load() {
		return errDown
	}
	if strings.Contains(path, "|") {
		return vfs.BadName("a name cannot hold a bar")
	}
	s.mu.Lock()
	s.puts = append(s.puts, path)
	s.mu.Unlock()
	return vfs.Local.Put(ctx, filepath.Join(s.root, path), content, size)
}

func (s *server) Location(path string) string { return "test://" + path }

func (s *server) Close() error {
	s.closed.Store(true)
	return nil
}

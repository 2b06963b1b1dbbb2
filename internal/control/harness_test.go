package control

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/apps/file/sink"
	"github.com/weir/weir/internal/apps/file/source"
	"github.com/weir/weir/internal/apps/generate"
	"github.com/weir/weir/internal/apps/http"
	"github.com/weir/weir/internal/apps/parse"
	"github.com/weir/weir/internal/apps/process"
	"github.com/weir/weir/internal/apps/report"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

var admin = Actor{Name: "admin", MayRunCode: true}

type bomb struct{}

func (bomb) Write(context.Context, *app.Batch) error { panic("boom") }

var catalogue = slices.Concat(plan.Catalogue{source.File, source.Stdin, sink.File,
	app.NewSink("bomb", "", func(context.Context, *app.Env, *struct{}) (app.Sink, error) { return bomb{}, nil }),
}, generate.Apps, http.Apps, parse.Apps, process.Apps, report.Apps)

// A rig is a server. In its definitions and properties, ~ stands for a scratch directory.
type rig struct {
	*Server
	t   *testing.T
	dir string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, dir: t.TempDir()}
	r.open(filepath.Join(r.dir, "data"))
	t.Cleanup(func() { r.must(r.Close()) })
	return r
}

func (r *rig) open(dataDir string) {
	var err error
	r.Server, err = Open(Config{DataDir: dataDir, Catalogue: catalogue, Log: slog.New(slog.NewTextHandler(r.t.Output(), nil))})
	r.must(err)
}

func (r *rig) restart() {
	r.must(r.Close())
	r.open(r.DataDir)
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) refuses(err error, kind Kind, text string) {
	r.t.Helper()
	if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Kind != kind || !strings.Contains(refusal.Message, text) {
		r.t.Fatalf("got %#v, want the kind %d with %q", err, kind, text)
	}
}

func (r *rig) expand(text string) string { return strings.ReplaceAll(text, "~", r.dir) }

func (r *rig) pairs(properties []string) map[string]string {
	all := map[string]string{}
	for _, property := range properties {
		key, value, _ := strings.Cut(r.expand(property), "=")
		all[key] = value
	}
	return all
}

func (r *rig) start(name, definition string, properties ...string) {
	r.t.Helper()
	r.must(r.Create(admin, NewStream{Name: name, Definition: r.expand(definition), Deploy: true, Properties: r.pairs(properties)}))
}

func (r *rig) update(name string, properties ...string) error {
	return r.Update(admin, name, Change{Properties: r.pairs(properties)})
}

func (r *rig) get(name string) Stream {
	r.t.Helper()
	s, err := r.Stream(name)
	r.must(err)
	return s
}

func (r *rig) lines(file string) []string {
	content, _ := os.ReadFile(r.expand(file))
	return strings.Fields(string(content))
}

func (r *rig) append(file string, lines ...string) {
	f, err := os.OpenFile(r.expand(file), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	r.must(err)
	for _, line := range lines {
		fmt.Fprintln(f, line)
	}
	r.must(f.Close())
}

func (r *rig) await(what string, condition func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (r *rig) awaitLines(file string, want ...string) {
	r.t.Helper()
	r.await(fmt.Sprint(want, " in ", file), func() bool { return len(r.lines(file)) >= len(want) })
	if got := r.lines(file); !slices.Equal(got, want) {
		r.t.Fatalf("%s has %v, want %v", file, got, want)
	}
}

func (r *rig) awaitState(name string, state store.State) {
	r.t.Helper()
	r.await(name+" to be "+string(state), func() bool { return r.get(name).Status.State == state })
}

// url returns where a stream's http source listens.
func (r *rig) url(name string) string {
	log, err := os.ReadFile(r.LogFile(name, "http", 0))
	r.must(err)
	addresses := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindAllString(string(log), -1)
	return "http://" + addresses[len(addresses)-1]
}

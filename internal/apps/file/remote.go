package file

import (
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/apps/file/sink"
	"github.com/weir/weir/internal/apps/file/source"
	"github.com/weir/weir/internal/vfs"
)

const (
	sourceDetails = "It reads as the `file` source does: give `--path` to read files at once, or `--directory` to poll one. " +
		"Files already read are remembered, and a restarted run goes on where it stopped.\n\n"
	sinkDetails = "Records go to rolling files, each record exactly once. A file is filled on the local disk and uploaded when it " +
		"closes, at 128 MiB or 5 minutes by default; readers never see part of one. " +
		"`--copy`, or `--name-expression` without a `--roll-` option, makes one file of each record instead.\n\n"
)

// A remote describes the source and the sink of one file system.
type remote struct {
	name, place, details string
	reads, writes        string // examples
	traits               []app.Trait
}

func declare[R connected[app.Source], W connected[app.Sink]](r remote) []*app.Declaration {
	return []*app.Declaration{
		app.NewSource(r.name, "Reads files "+r.place+", or polls a directory there.", connectAndOpen[app.Source, R],
			r.traitsOf("supplier", sourceDetails, r.reads, source.RemoteTraits)...),
		app.NewSink(r.name, "Writes rolling files "+r.place+", or copies whole files there.", connectAndOpen[app.Sink, W],
			r.traitsOf("consumer", sinkDetails, r.writes, sink.RemoteTraits)...),
	}
}

// traitsOf takes the stock apps' word for a source or a sink as role.
func (r remote) traitsOf(role, details, example string, shared []app.Trait) []app.Trait {
	own := []app.Trait{app.Prefix(r.name, r.name+"."+role), app.Details(details + r.details), app.Example(example)}
	return slices.Concat(own, r.traits, shared)
}

// connected are the options of an app A and of its file system.
type connected[A any] interface {
	vfs.Connector
	open(ctx context.Context, env *app.Env, files vfs.FS) (A, error)
}

func connectAndOpen[A any, O connected[A]](ctx context.Context, env *app.Env, options *O) (none A, err error) {
	files, err := (*options).Connect()
	if err != nil {
		return none, err
	}
	return (*options).open(ctx, env, files)
}

type reading struct{ source.Options }

func (r reading) open(ctx context.Context, env *app.Env, files vfs.FS) (app.Source, error) {
	return source.Open(ctx, env, files, &r.Options)
}

type writing struct{ sink.Options }

func (w writing) open(ctx context.Context, env *app.Env, files vfs.FS) (app.Sink, error) {
	return sink.Open(ctx, env, files, &w.Options)
}

// validateIn also checks that the definition names the bucket, so that no record can choose it.
func (w *writing) validateIn(option, bucket string, scope *app.Scope) error {
	if strings.Trim(bucket+w.Directory, "./") == "" {
		return app.Invalidf("", "give --%s, or start --directory with the %[1]s's name", option)
	}
	return w.Validate(scope)
}

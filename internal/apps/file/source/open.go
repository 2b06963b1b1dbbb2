package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/vfs"
)

func openLocal(ctx context.Context, env *app.Env, o *localOptions) (app.Source, error) {
	if err := appkit.ExpandHome(&o.Path, &o.Directory, &o.Tail, &o.MoveTo); err != nil {
		return nil, err
	}
	if info, err := os.Stat(o.Path + o.Tail); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, app.Invalidf("", "%s is a pipe or a device; send it to the stdin source instead", o.Path+o.Tail)
	}
	if o.Tail != "" {
		return openTail(ctx, env, o)
	}
	return Open(ctx, env, vfs.Local, &Options{fileOptions: o.fileOptions})
}

// Open returns a source of the files on fsys. It owns fsys, and also closes it if it fails.
func Open(ctx context.Context, env *app.Env, fsys vfs.FS, o *Options) (app.Source, error) {
	s := &files{
		env: env, options: o, selection: selectGlob(fsys, o.Path), watch: newWatch(fsys == vfs.Local, o.Poll),
		unsettled: map[string]*sighting{}, failed: map[string]bool{}, awaited: map[string]bool{},
	}
	if o.Directory != "" {
		s.selection = selectDirectory(fsys, &o.fileOptions)
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *files) open(ctx context.Context) (err error) {
	if err := s.options.Validate(nil); err != nil {
		return err
	}
	if s.positions, err = loadPositions(s.env); err != nil {
		return err
	}
	if to := s.options.MoveTo; to != "" && s.wouldReadIn(to) {
		return app.Invalidf("move-to", "files moved to %s would be read again; move them out of the input's reach", to)
	}
	if err := s.checkLending(); err != nil {
		return err
	}
	// The first look is taken now, to refuse what is wrong before anything is written.
	s.watch.due()
	if err = s.look(ctx); s.fs != vfs.Local && isOutage(err) {
		return nil
	}
	return err
}

func (s *files) wouldReadIn(dir string) bool {
	name := s.patterns[len(s.patterns)-1]
	anyName := *s.selection
	anyName.regex = nil
	return anyName.Reads(s.fs.Location(path.Join(dir, name)))
}

func isOutage(err error) bool {
	_, ok := errors.AsType[*app.Outage](err)
	return ok
}

// checkInput refuses, on the first look, input that is missing or cannot be resumed.
func (s *files) checkInput(ctx context.Context, found *listing, listErr error) error {
	option, given := "path", s.options.Path
	if s.watching() {
		option, given = "directory", s.options.Directory
	}
	missing := errors.Is(listErr, fs.ErrNotExist) || listErr == nil && len(found.files) == 0 && !s.watching()
	switch {
	case missing && s.watching() && !s.env.Once:
		s.env.Log.Warn("waiting for the directory to be created", "directory", s.fs.Location(given))
		return nil
	case missing && s.options.disposes() && s.env.Interrupted && len(s.positions) > 0:
		// This source may have taken the last file away just before the run was cut short.
	case missing && isGlob(given) && !s.watching():
		return app.Invalidf(option, "no file matches %s", s.fs.Location(given))
	case missing:
		return app.Invalidf(option, "%s does not exist", s.fs.Location(given))
	case listErr != nil && (s.fs == vfs.Local || errors.Is(listErr, errDirectory) || errors.Is(listErr, fs.ErrInvalid)):
		return &app.Invalid{Option: option, Cause: listErr}
	case listErr != nil:
		return &app.Outage{Cause: listErr}
	case found.denied != nil && !s.watching():
		return &app.Invalid{Option: option, Cause: found.denied}
	case found.denied != nil:
		s.env.Log.Warn("passing over a directory that cannot be read", "cause", found.denied)
	}
	return s.checkPositions(ctx, found)
}

func (s *files) checkPositions(ctx context.Context, found *listing) error {
	present := map[string]bool{}
	for _, f := range found.files {
		present[f.relative] = true
		p := s.positions[f.relative]
		switch {
		case p == nil || p.Stamp == f.stamp:
		case p.Done && s.options.disposes() && (f.stamp.Born == 0 || f.stamp.Born != p.Stamp.Born):
			s.forget(f.relative) // it was taken away, and this is another, however alike
		case p.partlyRead() && s.env.Interrupted:
			in, err := s.openInput(ctx, f, p)
			if in.close(); isOutage(err) || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			} else if err != nil {
				return refuseResuming(s.fs.Location(f.path), "has changed")
			}
		}
	}
	for key, p := range s.positions {
		if !present[key] && p.partlyRead() && s.env.Interrupted && !s.watching() {
			return refuseResuming(key, "is gone")
		}
	}
	return nil
}

func refuseResuming(name, what string) error {
	return &app.Invalid{Cause: fmt.Errorf("%s %s since the interrupted run read a part of it; restore it to resume, or start over with --fresh", name, what)}
}

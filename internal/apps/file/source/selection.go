package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/vfs"
)

// A selection is the files that a source reads: those below root whose names match, one pattern for each level.
type selection struct {
	fs       vfs.FS
	root     string
	patterns []string
	regex    *regexp.Regexp
	// literal is the path as it was given. A file of just that name is meant, even if the name looks like a glob.
	literal string
}

// A file is one that a selection found.
type file struct {
	path, relative string
	stamp          stamp
	id             string // of a local file: the same under any name; empty if it is gone already
}

func selectGlob(fsys vfs.FS, glob string) *selection {
	if fsys == vfs.Local {
		glob = filepath.ToSlash(glob)
	}
	s := &selection{fs: fsys, root: path.Dir(glob), patterns: []string{path.Base(glob)}, literal: glob}
	for isGlob(s.root) {
		s.root, s.patterns = path.Dir(s.root), slices.Insert(s.patterns, 0, path.Base(s.root))
	}
	if path.Base(glob) == "**" {
		s.patterns = append(s.patterns, "*")
	}
	return s
}

func selectDirectory(fsys vfs.FS, o *fileOptions) *selection {
	s := &selection{fs: fsys, root: o.Directory, patterns: []string{cmp.Or(o.Pattern, "*")}}
	if o.Recursive {
		s.patterns = slices.Insert(s.patterns, 0, "**")
	}
	if o.Regex != nil {
		s.regex = regexp.MustCompile(o.Regex.String())
		s.regex.Longest()
	}
	return s
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

func checkPattern(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
		return fmt.Errorf("%q is not a pattern for names, such as *.csv", pattern)
	}
	return nil
}

// A listing is what a selection found at one time.
type listing struct {
	files []file
	dirs  []string
	// denied is why some subdirectory could not be looked into.
	denied error
}

// list returns the files in the order of their names. It fails with [fs.ErrNotExist] if the root or the one file is missing.
func (s *selection) list(ctx context.Context) (*listing, error) {
	found := new(listing)
	if s.literal != "" {
		f, err := s.stat(ctx, s.literal)
		if err == nil {
			f.relative = path.Base(s.literal)
			return &listing{files: []file{f}, dirs: []string{path.Dir(s.literal)}}, nil
		} else if !isGlob(s.literal) {
			return found, err
		}
	}
	return found, s.walk(ctx, "", found)
}

func (s *selection) walk(ctx context.Context, dir string, found *listing) error {
	const deepest = 64
	infos, err := s.fs.List(ctx, path.Join(s.root, dir))
	if err != nil {
		return err
	}
	found.dirs = append(found.dirs, path.Join(s.root, dir))
	for _, info := range infos {
		relative := path.Join(dir, info.Name)
		full, names := path.Join(s.root, relative), strings.Split(relative, "/")
		switch {
		case !filepath.IsLocal(info.Name) || !s.matches(s.patterns, names, info.Dir):
		case !info.Dir:
			f := s.describe(full, info)
			f.relative = relative
			found.files = append(found.files, f)
		case len(names) < deepest && !s.couldLoop(full):
			if err := s.walk(ctx, relative, found); errors.Is(err, fs.ErrPermission) {
				found.denied = err
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// couldLoop reports whether dir is a link that ** must not follow.
func (s *selection) couldLoop(dir string) bool {
	if s.fs != vfs.Local || !slices.Contains(s.patterns, "**") {
		return false
	}
	info, err := os.Lstat(dir)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

var errDirectory = errors.New("is a directory; read it with --directory, or write a glob such as DIR/*.csv")

func (s *selection) stat(ctx context.Context, name string) (file, error) {
	info, err := s.fs.Stat(ctx, name)
	if err != nil {
		return file{}, err
	} else if info.Dir {
		return file{}, fmt.Errorf("%s %w", s.fs.Location(name), errDirectory)
	}
	return s.describe(name, info), nil
}

func (s *selection) describe(name string, info vfs.Info) file {
	f := file{path: name, stamp: stamp{Size: info.Size, Modified: info.ModTime.UnixNano()}}
	if s.fs == vfs.Local {
		f.id, f.stamp.Born = identify(name)
	}
	return f
}

// matches reports whether the path made of names is a selected file or, if dir, a directory that could hold one.
func (s *selection) matches(patterns, names []string, dir bool) bool {
	switch {
	case len(names) == 0 || len(patterns) == 0:
		return len(names) == 0 && dir == (len(patterns) > 0)
	case patterns[0] == "**" && len(patterns) > 1:
		return s.matches(patterns[1:], names, dir) || matchesName("*", names[0]) && s.matches(patterns, names[1:], dir)
	case len(patterns) == 1 && s.regex != nil && s.regex.FindString(names[0]) != names[0]:
		return false
	}
	return matchesName(patterns[0], names[0]) && s.matches(patterns[1:], names[1:], dir)
}

// Programs write under names with these beginnings and endings until a file is whole, or keep their own notes there.
var (
	hiddenPrefixes = []string{".", "~$", "_temporary", "_SUCCESS"}
	hiddenSuffixes = []string{".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".writing", ".inprogress", "._copying_"}
)

// matchesName matches hidden and unfinished files only if the pattern spells out what makes them so.
func matchesName(pattern, name string) bool {
	if matched, _ := path.Match(pattern, name); !matched {
		return pattern == name
	}
	lowerPattern, lowerName := strings.ToLower(pattern), strings.ToLower(name)
	return !slices.ContainsFunc(hiddenPrefixes, func(p string) bool { return strings.HasPrefix(name, p) && !strings.HasPrefix(pattern, p) }) &&
		!slices.ContainsFunc(hiddenSuffixes, func(s string) bool { return strings.HasSuffix(lowerName, s) && !strings.HasSuffix(lowerPattern, s) })
}

// Reads implements [app.FileReader].
func (s *selection) Reads(location string) bool {
	root := s.fs.Location(s.root)
	if s.fs != vfs.Local {
		return s.holds(root, location)
	} else if strings.Contains(location, "://") {
		return false
	}
	location = s.fs.Location(location)
	if s.holds(root, location) || s.holds(resolve(root), resolve(location)) {
		return true
	}
	target, err := os.Stat(location)
	if err != nil {
		return false
	}
	found, _ := s.list(context.Background()) // what cannot be listed is not read
	return slices.ContainsFunc(found.files, func(f file) bool {
		if f.stamp.Size != target.Size() {
			return false
		}
		info, err := os.Stat(f.path)
		return err == nil && os.SameFile(info, target)
	})
}

func (s *selection) holds(root, location string) bool {
	relative, ok := strings.CutPrefix(filepath.ToSlash(location), strings.TrimSuffix(filepath.ToSlash(root), "/")+"/")
	return ok && s.matches(s.patterns, strings.Split(relative, "/"), false)
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	} else if filepath.Dir(name) == name {
		return name
	}
	return filepath.Join(resolve(filepath.Dir(name)), filepath.Base(name))
}

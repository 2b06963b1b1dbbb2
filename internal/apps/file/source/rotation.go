package source

import (
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// tries bounds how often a directory is listed again because it changed meanwhile.
const tries = 10

// rotations returns the files without a follower that name could have been rotated to, oldest first:
// those last written before a time, and the rest.
func (s *survey) rotations(ctx context.Context, name string, since int64) (older, newer []file) {
	neighbours, base := s.neighbours(ctx, name), path.Base(target(name))
	rotated := slices.DeleteFunc(slices.Clone(neighbours), func(n file) bool { return !isRotation(path.Base(withoutCompression(n.path)), base) })
	sortRotations(rotated, base)
	for _, n := range rotated {
		original := withoutCompression(n.path)
		switch {
		case s.claimed[n.id]:
		case original != n.path && slices.ContainsFunc(neighbours, func(o file) bool { return o.path == original }):
			// It is still being compressed.
		case n.stamp.Modified < since:
			older = append(older, n)
		default:
			newer = append(newer, n)
		}
	}
	return older, newer
}

// sortRotations puts the rotated forms of name oldest first. Among those of one age, the numbers in their names decide.
// These run the way that files of different ages show; failing that, dates go up and counters down, as with logrotate.
func sortRotations(files []file, name string) {
	if len(files) < 2 {
		return
	}
	oldest, newest := slices.MinFunc(files, byAge), slices.MaxFunc(files, byAge)
	direction := byNumbers(newest, oldest)
	if oldest.stamp.Modified == newest.stamp.Modified {
		const shortestDate = len(".270105")
		if direction = -1; len(path.Base(withoutCompression(oldest.path)))-len(name) >= shortestDate {
			direction = 1
		}
	}
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Or(byAge(a, b), direction*byNumbers(a, b)) })
}

// byAge takes no account of a birth after the last write, which tells only when a file was compressed or restored.
func byAge(a, b file) int {
	begun := func(f file) int64 { return min(f.stamp.Born, f.stamp.Modified) }
	return cmp.Or(cmp.Compare(a.stamp.Modified, b.stamp.Modified), cmp.Compare(begun(a), begun(b)))
}

// byNumbers compares the numbers in two files' names, so that 9 comes before 10.
func byNumbers(a, b file) int {
	numbers := func(f file) []string {
		return strings.FieldsFunc(path.Base(f.path), func(r rune) bool { return r < '0' || r > '9' })
	}
	return slices.CompareFunc(numbers(a), numbers(b), func(x, y string) int { return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)) })
}

// isRotation reports whether rotated is name with a number or date added: app.log.1, app.log-20270105, app.2.log.
func isRotation(rotated, name string) bool {
	extension := path.Ext(name)
	added, ok := strings.CutPrefix(rotated, name)
	if !ok {
		if added, ok = strings.CutPrefix(rotated, strings.TrimSuffix(name, extension)); ok {
			added, ok = strings.CutSuffix(added, extension)
		}
	}
	return ok && (added == ".old" || len(added) > 1 && strings.Contains(".-_", added[:1]) && strings.Trim(added, "0123456789.-_:TZ") == "")
}

// target returns the file that name links to, or else name. A linked file is written and rotated where it really is.
func target(name string) string {
	if _, err := os.Readlink(name); err != nil {
		return name
	}
	return filepath.ToSlash(resolve(name))
}

// neighbours returns the files in the directory of name's target.
func (s *survey) neighbours(ctx context.Context, name string) []file {
	dir := path.Dir(target(name))
	if _, listed := s.siblings[dir]; !listed {
		// A listing taken while files are renamed may miss one, so it counts once the next agrees with it.
		files := s.filesIn(ctx, dir)
		for range tries {
			earlier := files
			if files = s.filesIn(ctx, dir); slices.EqualFunc(files, earlier, func(a, b file) bool { return a.path == b.path && a.id == b.id }) {
				break
			}
		}
		s.siblings[dir] = files
	}
	return s.siblings[dir]
}

func (s *survey) filesIn(ctx context.Context, dir string) (files []file) {
	infos, _ := s.fs.List(ctx, dir) // a directory that is gone holds none
	for _, info := range infos {
		if f := s.describe(path.Join(dir, info.Name), info); !info.Dir && f.id != "" {
			files = append(files, f)
		}
	}
	return files
}

// startsWith reports whether the file at name starts with all of the file at prefix.
func startsWith(name, prefix string) bool {
	sum := func(name string, limit int64) (uint32, int64) {
		f, err := os.Open(name)
		if err != nil {
			return 0, 0
		}
		defer f.Close()
		crc := crc32.NewIEEE()
		n, _ := io.CopyN(crc, f, limit) // what cannot be read differs
		return crc.Sum32(), n
	}
	want, size := sum(prefix, math.MaxInt64)
	got, n := sum(name, size)
	return got == want && n == size
}

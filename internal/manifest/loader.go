package manifest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
)

// loader follows imports, and decides which file's word counts.
type loader struct {
	set    overrides
	open   []*file // Whose imports are being read, outermost first.
	done   []*file // Each after all that it imports, so a later one beats an earlier one.
	paths  []importPath
	budget budget
}

// importPath is an import as written, and what it was filled to at the time.
type importPath struct {
	written text
	filled  string
}

func newLoader(set map[string]string) *loader {
	l := &loader{set: overrides{values: map[string]text{}, asked: map[string]bool{}}}
	for name, value := range set {
		l.set.values[name] = literal("--set "+name, value)
	}
	return l
}

// load reads the file at path, which is imported at from, unless it has been read before.
func (l *loader) load(path string, from place) (*file, error) {
	blame := func(err error) error {
		if from.source == nil {
			return err
		}
		return from.errorf("%v", err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, blame(cannotRead(path, err))
	}
	same := func(f *file) bool { return os.SameFile(f.info, info) }
	if i := slices.IndexFunc(l.done, same); i >= 0 {
		return l.done[i], nil
	}
	if i := slices.IndexFunc(l.open, same); i >= 0 {
		var cycle []string
		for _, f := range l.open[i:] {
			cycle = append(cycle, f.start.path)
		}
		return nil, from.errorf("the imports form a cycle: %s", showCycle(cycle))
	}
	if len(l.open)+len(l.done) == maxFiles {
		return nil, from.errorf("this import passes the limit of %d files", maxFiles)
	}
	content, err := readText(path)
	if err != nil {
		return nil, blame(err)
	}
	src, err := newSource(path, content)
	if err != nil {
		return nil, err
	}
	f, err := readFile(src, &l.budget)
	if err != nil {
		return nil, err
	}
	f.info = info
	return f, l.loadImports(f)
}

func (l *loader) loadImports(f *file) error {
	l.open = append(l.open, f)
	for _, written := range f.imports {
		path, err := l.newFiller().fill(written, nil)
		if err != nil {
			return err
		}
		l.paths = append(l.paths, importPath{written, path.value})
		imported, err := l.load(f.start.resolve(path.value), written.at(0))
		if err != nil {
			return err
		}
		f.imported[imported] = true
		maps.Copy(f.imported, imported.imported)
	}
	l.open = l.open[:len(l.open)-1]
	l.done = append(l.done, f)
	return nil
}

// checkImportPaths makes sure that a property has one value: the same in an import's path as everywhere else.
func (l *loader) checkImportPaths() error {
	f := l.newFiller()
	for _, p := range l.paths {
		now, err := f.fill(p.written, nil)
		if err != nil {
			return err
		}
		if now.value != p.filled {
			return p.written.at(0).errorf("this path uses a property that is set by a file imported later").
				hint("import that file first, or set the property here")
		}
	}
	return nil
}

func (l *loader) newFiller() *filler {
	f := &filler{layers: []map[string]text{l.set.values}, asked: l.set.asked, known: map[string]filled{}, budget: &l.budget}
	for _, open := range l.open {
		f.layers = append(f.layers, open.properties)
	}
	for _, done := range slices.Backward(l.done) {
		f.layers = append(f.layers, done.properties)
	}
	return f
}

// streams lists the streams of all files. A file may replace a stream of one that it imports; any other repeated
// name is more likely an accident, which would silently drop a stream.
func (l *loader) streams() ([]streamSpec, error) {
	type owner struct {
		file  *file
		index int
	}
	var streams []streamSpec
	owners := map[string]owner{}
	for _, f := range l.done {
		for _, s := range f.streams {
			first, ok := owners[s.name.value]
			switch {
			case !ok:
				first.index = len(streams)
				streams = append(streams, s)
			case f.imported[first.file]:
				streams[first.index] = s
			default:
				return nil, repeated(s.name, streams[first.index].name.at(0))
			}
			owners[s.name.value] = owner{f, first.index}
		}
	}
	return streams, nil
}

// overrides are the properties from the command line.
type overrides struct {
	values map[string]text
	asked  map[string]bool // Every property that a placeholder looked up.
}

func (o overrides) checkUsed() error {
	for _, name := range slices.Sorted(maps.Keys(o.values)) {
		if !o.asked[name] {
			return fmt.Errorf("--set %s: nothing uses ${%[1]s}%s", name, suggest.Hint(name, slices.Collect(maps.Keys(o.asked))))
		}
	}
	return nil
}

func showCycle(names []string) string { return strings.Join(names, " -> ") + " -> " + names[0] }

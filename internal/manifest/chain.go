package manifest

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/dsl"
)

// pipeline is a parsed definition or chain, with where it was written.
type pipeline struct {
	*dsl.Stream
	text text
}

func parsePipeline(name string, t text, b *budget) (pipeline, error) {
	if err := b.spend(len(t.value), t); err != nil {
		return pipeline{}, err
	}
	s, err := dsl.ParseLines(name, t.value)
	cause, failed := errors.AsType[*dsl.Error](err)
	if !failed {
		return pipeline{s, t}, nil
	}
	located := t.at(cause.Pos).report(cause)
	if after := t.content[t.at(len(t.value)).offset:]; cutByComment(after) {
		return pipeline{}, located.hint(`YAML takes " #" for the start of a comment; %s`, quoteOrBlock)
	}
	return pipeline{}, located
}

// cutByComment reports whether what follows a definition is a comment that looks like more of it, as #jsonPath does.
func cutByComment(after string) bool {
	comment, ok := strings.CutPrefix(strings.TrimLeft(after, " \t"), "#")
	return ok && comment != "" && !isBlank(rune(comment[0]))
}

// chains parses the processors of all files, used or not, and returns the strongest of each name.
func (l *loader) chains() (map[string]pipeline, error) {
	chains := map[string]pipeline{}
	for _, f := range l.done {
		for _, p := range f.processors {
			chain, err := parsePipeline("", p.value, &l.budget)
			if err != nil {
				return nil, err
			}
			if chain.Unbound {
				return nil, p.value.at(0).errorf(`a processor joins its apps with "|", not "||"`)
			}
			chains[p.key.value] = chain
		}
	}
	return chains, checkNesting(chains)
}

// checkNesting refuses chains that use themselves or are nested too deep, so that expanding them always ends.
func checkNesting(chains map[string]pipeline) error {
	heights := map[string]int{}
	var visit func(path []string) error
	visit = func(path []string) error {
		name := path[len(path)-1]
		chain, height := chains[name], 1
		for _, app := range chain.Apps {
			if _, ok := chains[app.Name]; !ok {
				continue
			}
			if i := slices.Index(path, app.Name); i >= 0 {
				return chain.text.at(app.Pos).errorf("the processors form a cycle: %s", showCycle(path[i:])).
					hint("a processor hides an app of the same name; if the app is meant, rename the processor")
			}
			if len(path)+max(heights[app.Name], 1) > maxDepth {
				return tooDeep(chain.text.at(app.Pos))
			}
			if heights[app.Name] == 0 {
				if err := visit(append(path, app.Name)); err != nil {
					return err
				}
			}
			height = max(height, 1+heights[app.Name])
		}
		heights[name] = height
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(chains)) {
		if err := visit([]string{name}); err != nil {
			return err
		}
	}
	return nil
}

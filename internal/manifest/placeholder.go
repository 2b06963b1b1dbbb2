package manifest

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weir/weir/internal/suggest"
)

const escapeHint = "write $${ for a literal ${"

// filled is a value with no placeholders left.
type filled struct {
	value   string
	secrets []string // The parts of it that came from env: or file:.
}

// arguments are the options given where a chain is used. They fill the placeholders written in that chain.
type arguments struct {
	values map[string]string
	asked  map[string]bool
}

// filler fills placeholders. It works out each property once, and only when something asks for it.
type filler struct {
	layers []map[string]text // Properties, strongest first.
	asked  map[string]bool
	known  map[string]filled
	budget *budget

	filling []string // The properties being worked out, outermost first.
	depth   int
}

// fill replaces the placeholders in t. args is nil outside a chain.
func (f *filler) fill(t text, args *arguments) (filled, error) {
	var out strings.Builder
	var secrets []string
	for done := 0; done < len(t.value); {
		piece, length, err := f.firstPiece(t.slice(done, len(t.value)), args)
		if err != nil {
			return filled{}, err
		}
		if err := f.budget.spend(length+len(piece.value), t); err != nil {
			return filled{}, err
		}
		out.WriteString(piece.value)
		secrets = append(secrets, piece.secrets...)
		done += length
	}
	return filled{out.String(), sortedSet(secrets)}, nil
}

// firstPiece fills the placeholder, escape or run of plain text that t starts with, and returns its written length.
func (f *filler) firstPiece(t text, args *arguments) (filled, int, error) {
	switch start := strings.Index(t.value, "${"); {
	case start < 0:
		return filled{value: t.value}, len(t.value), nil
	case start > 0 && t.value[start-1] == '$':
		return filled{value: t.value[:start] + "{"}, start + len("${"), nil
	case start > 0:
		return filled{value: t.value[:start]}, start, nil
	}
	length := placeholderLength(t.value)
	if length < 0 {
		return filled{}, 0, t.at(0).errorf(`this placeholder has no closing "}"`).hint(escapeHint)
	}
	if f.depth == maxDepth {
		return filled{}, 0, tooDeep(t.at(0))
	}
	f.depth++
	defer func() { f.depth-- }()
	piece, err := f.placeholder(t.slice(0, length), args)
	return piece, length, err
}

// placeholderLength measures the "${...}" that s starts with, in which braces nest, or returns -1.
func placeholderLength(s string) int {
	open := 0
	for i := range len(s) {
		switch s[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func (f *filler) placeholder(whole text, args *arguments) (filled, error) {
	name, rest, hasRest := cutColon(whole.slice(len("${"), len(whole.value)-len("}")))
	switch {
	case name == "" || strings.Contains(name, "${"):
		return filled{}, whole.at(0).errorf("a placeholder must start with a plain name").hint(escapeHint)
	case name == "env" && hasRest:
		return f.environment(rest, whole, args)
	case name == "file" && hasRest:
		return f.fileContent(rest, whole, args)
	}
	if args != nil {
		args.asked[name] = true
		if value, ok := args.values[name]; ok {
			return filled{value: value}, nil
		}
	}
	f.asked[name] = true
	for _, layer := range f.layers {
		if value, ok := layer[name]; ok {
			return f.property(name, value, whole)
		}
	}
	if hasRest {
		return f.fill(rest, args)
	}
	return filled{}, whole.at(0).errorf("unknown property %q%s", name, suggest.Hint(name, f.names(args))).
		hint("give it with --set %s=VALUE or a default, as in ${%[1]s:VALUE}; or %s", name, escapeHint)
}

func cutColon(t text) (before string, after text, found bool) {
	before, rest, found := strings.Cut(t.value, ":")
	return before, t.slice(len(t.value)-len(rest), len(t.value)), found
}

func (f *filler) property(name string, value, use text) (filled, error) {
	if result, ok := f.known[name]; ok {
		return result, nil
	}
	if i := slices.Index(f.filling, name); i >= 0 {
		return filled{}, use.at(0).errorf("the properties form a cycle: %s", showCycle(f.filling[i:]))
	}
	f.filling = append(f.filling, name)
	result, err := f.fill(value, nil)
	f.filling = f.filling[:len(f.filling)-1]
	if err == nil {
		f.known[name] = result
	}
	return result, err
}

func (f *filler) environment(spec, use text, args *arguments) (filled, error) {
	name, fallback, hasFallback := cutColon(spec)
	if value, ok := os.LookupEnv(name); ok {
		return secret(value), nil
	}
	if hasFallback {
		return f.fill(fallback, args)
	}
	return filled{}, use.at(0).errorf("the environment variable %q is not set", name).
		hint("set it, or give a default, as in ${env:%s:VALUE}", name)
}

func (f *filler) fileContent(spec, use text, args *arguments) (filled, error) {
	path, err := f.fill(spec, args)
	if err != nil {
		return filled{}, err
	}
	content, err := readText(use.resolve(path.value))
	if err != nil {
		return filled{}, use.at(0).errorf("%v", err)
	}
	return secret(strings.TrimRight(content, "\r\n")), nil
}

func (f *filler) names(args *arguments) (names []string) {
	for _, layer := range f.layers {
		names = slices.AppendSeq(names, maps.Keys(layer))
	}
	if args != nil {
		names = slices.AppendSeq(names, maps.Keys(args.values))
	}
	return names
}

func secret(value string) filled {
	if value == "" {
		return filled{}
	}
	return filled{value, []string{value}}
}

func sortedSet(s []string) []string {
	slices.Sort(s)
	return slices.Compact(s)
}

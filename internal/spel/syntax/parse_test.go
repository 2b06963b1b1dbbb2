package syntax

import (
	"fmt"
	"strings"
	"testing"
)

// shape prints a tree with every operation in parentheses.
func shape(n *Node) string {
	if name, ok := n.BareName(); ok {
		return name
	}
	if n.Op == Literal {
		return fmt.Sprintf("%T:%[1]v", n.Value)
	}
	parts := []string{n.Text}
	for _, arg := range n.Args {
		parts = append(parts, shape(arg))
	}
	return "(" + strings.TrimSpace(strings.Join(parts, " ")) + ")"
}

func TestPrecedenceAndLiterals(t *testing.T) {
	for src, want := range map[string]string{
		"a or b AND not c":    "(|| a (&& b (! c)))",
		"a - b - c * d ^ -e":  "(- (- a b) (* c (^ d (- e))))",
		"a + b matches c":     "(matches (+ a b) c)",
		"a ?: b ? c : d":      "(?: a (b c d))",
		"a.div(b).and":        "(and (div a b))",
		"{1, 2L, .5}":         "",
		"{0x1f, 2L, 1e1, 1f}": "(int32:31 int64:2 float64:10 float32:1)",
		`'it''s' + """"`:      `(+ string:it's string:")`,
		"T(a.B[])":            "(a.B[])",
		"T + new":             "(+ T new)",
	} {
		got := ""
		if tree, err := Parse(src); err == nil {
			got = shape(tree)
		}
		if got != want {
			t.Errorf("%s parses as %q; want %q", src, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a?.b[0].?[#this > 1].![{k: new int[]{1}}] ?: T(x).y('z', -1.5e3f)")
	f.Fuzz(func(t *testing.T, src string) {
		if tree, err := Parse(src); (tree == nil) == (err == nil) || err != nil && (err.Pos < 0 || err.Pos > len(src)) {
			t.Fatalf("got %v and %v", tree, err)
		}
	})
}

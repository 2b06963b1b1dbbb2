package suggest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/suggest"
)

func TestNearest(t *testing.T) {
	names := []string{"dir", "directory", "expression", "mode", "node", "path", "größe"}
	for word, want := range map[string]string{
		"dri":                    "dir",
		"PATH":                   "path",
		"direktry":               "directory",
		"expresion":              "expression",
		"rode":                   "mode",
		"gröse":                  "größe",
		"port":                   "",
		"":                       "",
		strings.Repeat("x", 1e6): "",
	} {
		for range 2 {
			slices.Reverse(names)
			if got, ok := suggest.Nearest(word, names); got != want || ok != (want != "") {
				t.Errorf("Nearest(%.20q) = %q, %t; want %q", word, got, ok, want)
			}
		}
	}
}

func TestHint(t *testing.T) {
	if got, want := suggest.Hint("flie", []string{"file"}), `; did you mean "file"?`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := suggest.Hint("kafka", []string{"file"}); got != "" {
		t.Errorf("got %q for a word that is near nothing", got)
	}
}

package jayway

import (
	"bytes"
	"strings"
	"testing"

	"github.com/weir/weir/internal/format/jsonscan"
)

// The results that were recorded from Jayway itself are tested through #jsonPath, in package spel.

const doc = `{"a b": [{"n": 1, "t": ["x", "y"]}, {"n": 2, "t": []}], "max": 1}`

func query(path, doc string) (string, error) {
	p, err := Parse(path)
	if err != nil {
		return "", err
	}
	result, err := new(Finder).Append(nil, p, []byte(doc), []byte(doc))
	return string(result), err
}

func TestQueries(t *testing.T) {
	for path, want := range map[string]string{
		`$['a b'][?(@.t empty true)].n`:              "[2]",
		`$['a b'][?(@.t anyof ['y', 'z'])].n`:        "[1]",
		`$['a b'][?(@.t subsetof ['x'])].n`:          "[2]",
		`$['a b'][?(!(@.n > $.max) && @.n === 1)].n`: "[1]",
		`$['a b'][*].n.sum()`:                        "3.0",
		`$['a\u0020b'][0].t.index(-2)`:               `"x"`,
	} {
		if got, err := query(path, doc); got != want {
			t.Errorf("%s = %s, %v; want %s", path, got, err, want)
		}
	}
}

func TestRepeatedDeepScansAreCutShort(t *testing.T) {
	deep := strings.Repeat("[", 100) + `"` + strings.Repeat("x", 1<<16) + `"` + strings.Repeat("]", 100)
	if _, err := query("$..*..*..*..*..*", deep); err == nil || !strings.Contains(err.Error(), "MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`$['a b'][?(@.t[0] =~ /x/i || @.n in [1, '2'])]..t[-1:]`, doc)
	f.Add(`max.length()`, doc)
	f.Add(`$..['n','t']`, doc)
	f.Fuzz(func(t *testing.T, path, doc string) {
		if jsonscan.Validate([]byte(doc)) != nil {
			return
		}
		if got, err := query(path, string(bytes.TrimSpace([]byte(doc)))); err == nil && jsonscan.Validate([]byte(got)) != nil {
			t.Fatalf("the result %s is not JSON", got)
		}
	})
}

package manifest

import (
	"errors"
	"strings"
	"testing"
)

// loadText does what Load does for one file, but follows no import and so opens nothing.
func loadText(path, content string) (*Manifest, error) {
	l := newLoader(nil)
	src, err := newSource(path, content)
	if err != nil {
		return nil, err
	}
	f, err := readFile(src, &l.budget)
	if err != nil {
		return nil, err
	}
	l.done = append(l.done, f)
	for _, value := range f.properties {
		if _, err := l.newFiller().fill(value, nil); err != nil {
			return nil, err
		}
	}
	return l.build(f.streams)
}

func fuzzFile(f *testing.F, path string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if strings.Contains(content, "file:") {
			t.Skip("a placeholder could name any file")
		}
		m, err := loadText(path, content)
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 || !strings.Contains(err.Error(), "^") {
				t.Fatalf("an error without a place: %v", err)
			}
			return
		}
		for _, s := range m.Streams {
			for _, app := range s.Apps {
				for _, o := range app.Options {
					e, _ := errors.AsType[*Error](s.Errorf(o.Pos, "here"))
					if rest := e.Cause.Text[e.Cause.Pos:]; !strings.HasPrefix(rest, "-") && !strings.HasPrefix(rest, `\`) {
						t.Fatalf("option %s is placed at %q", o.Name, rest)
					}
				}
			}
		}
	})
}

func FuzzYAML(f *testing.F) {
	fuzzFile(f, "weir.yaml",
		"properties:\n  a: &x {b: 1.5, c: '${a.b}'}\n  d: {<<: *x}\nstreams:\n  s: a --x=${d.c} # c\n",
		"processors:\n  p: >-\n    a --x=${y:$${}}\n    | b\nstreams:\n  s:\n    definition: \"p --y=\\\"\\u00e9\\\" \\\n      > :out\"\n    properties: {k: v}\n",
		"%YAML 1.2\n---\nimports:\n- a\n? streams\n: {s: !!str 'a --x=''1'''}\n...\n")
}

func FuzzProperties(f *testing.F) {
	fuzzFile(f, "p.properties", "# c\na = 1\\\n  2\nb\\ c:\\u00e9\\ud83d\\ude00 ${a}\nd ${e:${f}}")
}

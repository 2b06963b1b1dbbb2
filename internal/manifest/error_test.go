package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const aStream = "\nstreams: {s: a | b}"

func TestMistakesArePlaced(t *testing.T) {
	for _, c := range []struct{ yaml, says string }{
		{"‸", "no streams"},
		{"‸- a", "must be a mapping, not a list"},
		{"‸stream:\n  s: a", `did you mean "streams"?`},
		{"‸jobs: {}", `unknown key "jobs"`},
		{"streams: ‸a | b", "streams must be a mapping"},
		{"streams:\n  ‸s:\n  t: a", "definition is missing"},
		{"streams:\n  ‸s: {properties: {}}", "no definition"},
		{"streams:\n  s:\n    ‸definitions: a", `did you mean "definition"?`},
		{"streams:\n  s: ‸[a, b]", "must be text"},
		{"streams:\n  ‸9s: a", "not a valid stream name"},
		{"streams:\n  s: a\n  ‸s: b", "the first is at weir.yaml:2:3"},
		{"streams:\n‸\ts: a", "indented with a tab"},
		{"streams:\n  s: a\n ‸\tt: a", "indented with a tab"},
		{"streams:\n  s:\n    a\n    - 1 ‸# one", "comment cannot stand"},
		{"streams:‸\u00a0\n  s: a", "no-break space"},
		{"streams:\n  s: a‸\tb", "tab inside"},
		{"streams:\n  s: file | out‸: file", "quote the whole value"},
		{"streams:\n  s:\n    file --x=1\n    | out‸: file", "quote the whole value"},
		{"streams:\n  s:\n    ‸in: file | log", "app's label"},
		{"properties:\n  dir: \"C:\\\\x‸\\users\"", "hexadecimal digits"},
		{"---\n‸---\nstreams: {s: a}", "second YAML document"},
		{"streams:\n  s: ‸\"a | b\n", "invalid YAML"},
		{"streams:\n  s: a --e=‸'x && #root' | b", "start of a comment"},
		{"streams:\n  s: file | ‸file   # copy", "out: file"},
		{"streams:\n  s: >\n    a\n    |‸\n\n  t: a", "a sink"},
		{"streams:\n  s: a --x=o‸'clock | b", "swallows"},
		{"streams:\n  s: a\n‸---\nstreams: {}", "second YAML document"},
		{"streams:\n  s: caf‸\xe9", "not UTF-8"},
		{"s‸\x00t\x00", "not UTF-8"},
		{"properties:\n  e: ‸!payload.ok x", "tags"},
		{"properties:\n  glob: ‸*.txt", "no anchor"},
		{"properties: &a\n  b: ‸*a", "no anchor"},
		{"properties:\n  a: ‸[1]", "cannot be a list"},
		{"properties:\n  a.b: 1\n  a: {‸b: 2}", `"a.b" is given twice`},
		{"properties: {port: 1}\nstreams:\n  s: a --x='it''s ‸${prot}'", `did you mean "port"?`},
		{"streams:\n  s: a --x=1‸${a", "no closing"},
		{"streams:\n  s: a --x=‸${}", "plain name"},
		{"streams:\n  s: a --x=${a:‸${b}}", `unknown property "b"`},
		{"streams:\n  s: a --x=‸${env:WEIR_TEST_UNSET}", "is not set"},
		{"streams:\n  s: a --x=‸${file:none}", "cannot read none"},
		{"properties:\n  a: ${b}\n  b: x‸${a}\nstreams:\n  s: x --v=${a}", "a -> b -> a"},
		{"imports: [‸none.yaml]", "cannot read none.yaml"},
		{"imports: [‸.]", "cannot read ."},
		{"imports: [‸weir.yaml]", "weir.yaml -> weir.yaml"},
		{"imports: [‸{a: b}]", "path of a file"},
		{"processors:\n  ‸a.b: x", "not a valid name"},
		{"processors:\n  p: ‸x || y" + aStream, `not "||"`},
		{"processors:\n  unused: x | ‸| y" + aStream, "app's name"},
		{"processors:\n  p: q\n  q: x | ‸p" + aStream, "p -> q -> p"},
		{"processors:\n  p: x --m=${min:1}\nstreams:\n  s: p ‸--mni=2", `did you mean "min"?`},
		{"processors:\n  p: x --m=‸${min}\nstreams:\n  s: p", `(in "p", used at weir.yaml:4:6)`},
		{"processors:\n  p: x | y\nstreams:\n  s: p | ‸p-y", `two apps are called "p-y"`},
		{"processors:\n  p: x | y\nstreams:\n  s: a || ‸p", "more than one app"},
		{"processors:\n  p: :in > x\nstreams:\n  s: a | ‸p", "before it"},
		{"processors:\n  p: x > :out\nstreams:\n  s: ‸p > :other", "after it"},
	} {
		t.Run(c.says, func(t *testing.T) { wantRefusal(t, files{"weir.yaml": c.yaml}, c.says) })
	}
}

func wantRefusal(t *testing.T, fs files, says string) {
	t.Helper()
	t.Chdir(t.TempDir())
	marked := fs.write(t)
	_, err := Load("weir.yaml", nil)
	wantError(t, err, marked, says)
}

func TestMistakesAcrossFiles(t *testing.T) {
	const importsProperties = "imports: p.properties\nstreams:\n  s: a --x=${v}"
	for says, fs := range map[string]files{
		"weir.yaml -> a/b.yaml -> weir.yaml": {"weir.yaml": "imports: a/b.yaml", "a/b.yaml": "imports: ‸../weir.yaml"},
		`"s" is given twice`:                 {"weir.yaml": "imports: [a.yaml, b.yaml]", "a.yaml": aStream, "b.yaml": "streams: {‸s: c}"},
		"imported later":                     {"weir.yaml": "imports:\n- ‸${p:a}.yaml\n- b.yaml", "a.yaml": aStream, "b.yaml": "properties: {p: c}"},
		`unknown property "w"`:               {"weir.yaml": importsProperties, "p.properties": "# c\nv = \\u00e9\\t\\\n  a ‸${w}"},
		"invalid unicode literal":            {"weir.yaml": importsProperties, "p.properties": "a=1\n‸v=C:\\users"},
		"has no name":                        {"weir.yaml": importsProperties, "p.properties": "a=1\n ‸=2"},
	} {
		t.Run(says, func(t *testing.T) { wantRefusal(t, fs, says) })
	}
}

func TestMissingFile(t *testing.T) {
	if _, err := Load(t.TempDir()+"/weir.yaml", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want a missing file", err)
	}
}

func TestErrorInAChainFromAnotherFile(t *testing.T) {
	m, _ := mustLoad(t, files{
		"weir.yaml":  "imports: lib/p.yaml\nstreams:\n  s: time | outer | log",
		"lib/p.yaml": "processors:\n  outer: bridge | inner\n  inner: >-\n    filter --a='世界' --b=1\n",
	}, nil)
	s := m.Streams[0]
	cause := s.Stream.Errorf(s.Apps[2].Options[1].Pos, "no option %q", "b")
	cause.Hint = "remove it"
	const want = `lib/p.yaml:4:21: no option "b" (in "inner", used at lib/p.yaml:2:19) (in "outer", used at weir.yaml:3:13)
      filter --a='世界' --b=1
                        ^
hint: remove it`
	if got := s.Locate(cause).Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	wantError(t, s.Errorf(s.Apps[3].Pos, "no"), "weir.yaml:3:21", "no")
}

func TestErrorfFindsTheSpotInEveryStyle(t *testing.T) {
	t.Chdir(t.TempDir())
	type style struct {
		open, close string
		escapes     []string
		gaps        []string
	}
	gaps := []string{" ", "   ", "\n    ", "  \n\n    ", "\n      "}
	styles := []style{
		{"", "", nil, gaps},
		{"\n    ", "  # note", nil, gaps},
		{"|\n    ", "", nil, append(gaps, "\t")},
		{">- # note\n\n    ", "\n", nil, gaps},
		{"&anchor |+\n    ", "\n\n", nil, gaps},
		{"'", "'", []string{"'", "''"}, gaps},
		{`"`, ` "`, []string{`"`, `\"`, `\`, `\\`, "é", `\u00e9`, "😀", `\U0001F600`, "x", `\x78`}, append(gaps, `\n`, `\t`, `\x20`, " \\\n    ")},
	}
	noise := []string{"", "# é: 'x\n", "properties:   \n  a: b   \n  c: \"\\\"\" \n", "properties:\n  a: |\n  b: x\n    y\n  c: {d: '', e: }\n"}
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(styles).Draw(t, "style")
		options := rapid.SliceOfN(rapid.SampledFrom([]string{"--x=1", "--y='é 😀'", `--z="it's"`, `--w=\d`, "--v='a''b'"}), 1, 5).Draw(t, "options")
		target := rapid.IntRange(0, len(options)-1).Draw(t, "target")
		yaml := rapid.SampledFrom(noise).Draw(t, "noise") + "streams:\n  s: " + s.open + "app"
		for i, option := range options {
			yaml += rapid.SampledFrom(s.gaps).Draw(t, "gap")
			if i == target {
				yaml += marker
			}
			yaml += strings.NewReplacer(s.escapes...).Replace(option)
		}
		for _, ending := range rapid.SampledFrom([][]string{nil, {"| b"}, {"|", "b"}, {"| b", "> :c"}}).Draw(t, "ending") {
			yaml += rapid.SampledFrom(s.gaps).Draw(t, "gap") + ending
		}
		marked := files{"weir.yaml": yaml + s.close + "\n  t: other\n"}.write(t)
		m, err := Load("weir.yaml", nil)
		if err != nil {
			t.Fatalf("%v in\n%s", err, yaml)
		}
		wantError(t, m.Streams[0].Errorf(m.Streams[0].Apps[0].Options[target].Pos, "here"), marked, "here")
	})
}

// repeat joins n lines. The format's first argument is the line's number, and its second the next.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i, i+1)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	const usesP0 = "streams:\n  s: p0 --x=${p0}"
	manyFiles := files{"weir.yaml": "imports: 0.yaml"}
	for i := range maxFiles {
		manyFiles[fmt.Sprint(i, ".yaml")] = fmt.Sprint("imports: ", i+1, ".yaml")
	}
	one := func(yaml string) files { return files{"weir.yaml": yaml} }
	for name, c := range map[string]struct {
		files files
		says  string
	}{
		"size":              {one(strings.Repeat("#", maxFileSize+1)), "limit of 1 MiB"},
		"files":             {manyFiles, "limit of 100 files"},
		"tokens":            {one(repeat(maxTokens, "k%d: %d")), "limit of 30000 keys"},
		"properties":        {files{"weir.yaml": "imports: p.properties", "p.properties": strings.Repeat("a\n", maxTokens+1)}, "limit of 30000 properties"},
		"key":               {one(strings.Repeat("k", maxKeyLength+1) + ": 1"), "limit of 256 bytes"},
		"brackets":          {one(strings.Repeat("[", 10_000)), "limit of 32 levels"},
		"blocks":            {one(strings.Repeat("- ", 10_000)), "limit of 32 levels"},
		"alias depth":       {one("a: &a0 x\n" + repeat(40, "k%[2]d: &a%[2]d [*a%[1]d]")), "limit of 32 levels"},
		"alias blow-up":     {one("a: &a0 x\n" + repeat(30, "k%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]")), "limit of 100000 values"},
		"aliased text":      {one("streams:\n  s: &d a --x=" + strings.Repeat("x", 200_000) + "\n" + repeat(100, "  s%d-%d: *d")), "limit of 16 MiB"},
		"chain depth":       {one("processors:\n" + repeat(40, "  p%d: p%d") + aStream), "limit of 32 levels"},
		"chain blow-up":     {one("processors:\n" + repeat(30, "  p%[1]d: 'a: p%[2]d | b: p%[2]d'") + "streams: {s: p0}"), "limit of 10000 apps"},
		"label":             {one("processors:\n" + repeat(30, "  p%d: 'a-long-label: p%d | x'") + "streams: {s: p0}"), "limit of 256 bytes"},
		"property depth":    {one("properties:\n" + repeat(40, "  p%d: ${p%d}") + usesP0), "limit of 32 levels"},
		"property blow-up":  {one("properties:\n  p30: x\n" + repeat(30, "  p%[1]d: ${p%[2]d}${p%[2]d}") + usesP0), "limit of 16 MiB"},
		"placeholder depth": {one("streams:\n  s: a --x=" + strings.Repeat("${a:", 1000) + strings.Repeat("}", 1000)), "limit of 32 levels"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			c.files.write(t)
			if _, err := Load("weir.yaml", nil); err == nil || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %.300v, want a refusal with %s", err, c.says)
			}
		})
	}
}

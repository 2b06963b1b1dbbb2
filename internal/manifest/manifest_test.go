package manifest

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/weir/weir/internal/dsl"
)

func TestLoad(t *testing.T) {
	swappable := files{
		"weir.yaml":             "imports:\n- site.properties\n- input/${input}.yaml\nstreams:\n  logs: input | clean | log\nprocessors:\n  clean: bridge",
		"site.properties":       "input=udp\nport=1514",
		"input/udp.yaml":        "processors:\n  input: syslog --port=${port}",
		"input/dir.yaml":        "imports: more.properties\nprocessors:\n  input: file --directory=${dir} | parse",
		"input/more.properties": "dir=in",
	}
	for name, c := range map[string]struct {
		files files
		set   map[string]string
		want  string
	}{
		"streams keep their order": {
			files: files{"weir.yaml": "streams:\n  z: time | log\n  a:\n    definition: |\n      http\n      | out: file\n  m: :a > :b"},
			want:  "z: time | log\na: http | out: file\nm: :a > :b",
		},
		"scalars keep their written text": {
			files: files{"weir.yaml": "properties: {a: 010, b: 1.50, c: True, d: 9007199254740993123, e: ~, f: , g: !!str 1e3}\nstreams:\n  s: x --v=${a},${b},${c},${d},${e},${f},${g}"},
			want:  "s: x --v=010,1.50,True,9007199254740993123,~,,1e3",
		},
		"properties nest and refer to one another": {
			files: files{"weir.yaml": "properties:\n  url: ${db.host}:${db.port:${fallback}}\n  db: {host: h}\n  fallback: 5432\n  unused: ${env:WEIR_TEST_UNSET}\nstreams:\n  s: x --url=${url} --m=${m:{a:{b:1}}} --e=${e:}"},
			want:  "s: x --url=h:5432 --m={a:{b:1}} --e=''",
		},
		"escapes": {
			files: files{"weir.yaml": "properties:\n  p: $${no}\nstreams:\n  s: x --a=$${a} --b=${p} --c=$.a$$b --d=${d:$${x}}"},
			want:  "s: x --a=${a} --b=${no} --c=$.a$$b --d=${x}",
		},
		"a part is chosen by a property": {files: swappable, want: "logs: input: syslog --port=1514 | clean: bridge | log"},
		"a part is swapped with --set": {
			files: swappable, set: map[string]string{"input": "dir", "dir": "/in"},
			want: "logs: input-file: file --directory=/in | input-parse: parse | clean: bridge | log",
		},
		"the importer wins, then the later import, in a diamond too": {
			files: files{
				"weir.yaml": "imports: [b.yaml, c.yaml]\nproperties: {p: top}\nstreams:\n  s: x --v=${p},${q},${r},${s}\n  replaced: new",
				"b.yaml":    "imports: [d.yaml]\nproperties: {p: b, q: b, r: b}",
				"c.yaml":    "imports: [./d.yaml]\nproperties: {q: c}",
				"d.yaml":    "properties: {p: d, q: d, r: d, s: d}\nstreams: {replaced: old, once: y}",
			},
			want: "replaced: new\nonce: y\ns: x --v=top,c,b,d",
		},
		"chains nest, take options and keep labels apart": {
			files: files{"weir.yaml": `
properties: {min: 1}
processors:
  atLeast: filter --min=${min}
  clean: atLeast --min=${floor:5} | jq
streams:
  s: 'in | clean | again: clean --floor=${min}0 | atLeast | out'`},
			want: "s: in | clean-atLeast: filter --min=5 | clean-jq: jq | again-atLeast: filter --min=10 | again-jq: jq | atLeast: filter --min=1 | out",
		},
		"chains bring destinations": {
			files: files{"weir.yaml": "processors:\n  in: :a --group=${g} > x\n  out: y > :b\nstreams:\n  s: in --g=7 | out"},
			want:  "s: :a --group=7 > in: x | out: y > :b",
		},
		"anchors and merges": {
			files: files{"weir.yaml": "%YAML 1.2\n---\nproperties:\n  a: &a {x: 1, y: 2}\n  b: {y: 3, <<: *a}\nstreams:\n  s: &d x --v=${b.x}${b.y}\n  t: *d\n...\n"},
			want:  "s: x --v=13\nt: x --v=13",
		},
		"Java properties": {
			files: files{
				"weir.yaml":    "imports: p.properties\nstreams:\n  s: x --v='${a},${b c},${d},${e},${f}'",
				"p.properties": "# no \\\na = 0\n! no\n  a : 1\\\r\n    2\nb\\ c \\u00e9\\ud83d\\ude00\nd\ne=C:\\\\ud83d\nf=${a}",
			},
			want: `s: x --v=12,é😀,,C:\ud83d,12`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if m, _ := mustLoad(t, c.files, c.set); describe(m) != c.want {
				t.Errorf("got\n%s\nwant\n%s", describe(m), c.want)
			}
		})
	}
}

func TestTypesAndGroupFollowExpansion(t *testing.T) {
	m, _ := mustLoad(t, files{"weir.yaml": "processors: {all: a | b | c}\nstreams:\n  s: all\n  t: :in --group=${g:x} > all"}, nil)
	var types []string
	for _, app := range slices.Concat(m.Streams[0].Apps, m.Streams[1].Apps) {
		types = append(types, app.Type)
	}
	if got, want := strings.Join(types, " "), "source processor sink processor processor sink"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := m.Streams[1].From.Group; got != "x" {
		t.Errorf("got group %q, want x", got)
	}
}

func TestDeploymentProperties(t *testing.T) {
	m, marked := mustLoad(t, files{"weir.yaml": `
streams:
  s:
    definition: a | b
    properties:
      app.*.ratio: 1.50
      deployer:
        b: {‸count: "${n}", on: true}`}, map[string]string{"n": "3"})
	s := m.Streams[0]
	if want := map[string]string{"app.*.ratio": "1.50", "deployer.b.count": "3", "deployer.b.on": "true"}; !maps.Equal(s.Properties, want) {
		t.Errorf("got %v, want %v", s.Properties, want)
	}
	wantError(t, s.PropertyErrorf("deployer.b.count", "too %s", "many"), marked, "too many")
	if got, want := s.PropertyErrorf("other", "wrong").Error(), "property other: wrong"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecrets(t *testing.T) {
	t.Setenv("WEIR_TEST_PASSWORD", "p${w} | x")
	t.Setenv("WEIR_TEST_EMPTY", "")
	m, _ := mustLoad(t, files{
		"weir.yaml": `
imports: sub/db.yaml
processors: {db: "jdbc --url=${url}"}
streams:
  first: db --url=${dbURL}
  second: {definition: "x --a=${dbURL}", properties: {k: "${token}"}}
  none: x --a=${env:WEIR_TEST_UNSET:plain}${env:WEIR_TEST_EMPTY:no}`,
		"sub/db.yaml": "properties:\n  dbURL: u:${env:WEIR_TEST_PASSWORD}@h\n  token: ${file:${name:token}}",
		"sub/token":   "\uFEFFt0ken\r\n",
	}, nil)
	for i, want := range [][]string{{"p${w} | x"}, {"p${w} | x", "t0ken"}, nil} {
		if s := m.Streams[i]; !slices.Equal(s.Secrets, want) || strings.Contains(s.Text, "p${w}") {
			t.Errorf("%s: got secrets %q and text %q, want secrets %q", s.Name, s.Secrets, s.Text, want)
		}
	}
	if got, want := describe(m), "first: db: jdbc --url='u:p${w} | x@h'\nsecond: x --a='u:p${w} | x@h'\nnone: x --a=plain"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const manifest = "imports: p.properties\nstreams:\n  s: |\n    a --v=${v}\n    | b --w='é\n    x'\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(s))
			if err != nil {
				t.Fatal(err)
			}
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"BOM":      func(s string) string { return "\uFEFF" + s },
		"CRLF":     crlf,
		"CR":       strings.NewReplacer("\n", "\r").Replace,
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			m, _ := mustLoad(t, files{"weir.yaml": save(manifest), "p.properties": save("v=世\\\n 界\n")}, nil)
			if got, want := describe(m), "s: a --v=世界 | b --w='é\nx'"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			s := m.Streams[0]
			wantError(t, s.Errorf(s.Apps[1].Pos, "no"), "weir.yaml:5:7", "no")
		})
	}
}

func TestInlineErrorsAreThoseOfTheDSL(t *testing.T) {
	const definition = "a --x=${v}\n| b --y='it''s ${w}'"
	m, err := Inline("s", definition, map[string]string{"v": "1", "w": "${v}2"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := describe(m), `s: a --x=1 | b --y="it's 12"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	s := m.Streams[0]
	_, unknown := Inline("s", definition, map[string]string{"v": "1"})
	_, broken := Inline("s", "a | a", nil)
	for err, pos := range map[error]int{
		s.Errorf(s.Apps[1].Pos, "no"): strings.Index(definition, "b"),
		unknown:                       strings.Index(definition, "${w}"),
		broken:                        4,
	} {
		if e, ok := errors.AsType[*dsl.Error](err); !ok || e.Pos != pos || e.Error() != err.Error() {
			t.Errorf("got %v, want a bare *dsl.Error at %d", err, pos)
		}
	}
}

func TestUnusedSetIsRefused(t *testing.T) {
	_, err := Inline("s", "http --port=${port:80} | log", map[string]string{"prot": "1"})
	if want := `--set prot: nothing uses ${prot}; did you mean "port"?`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestValuesCannotChangeAPipelinesShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("a '\"|>;${}:\\\n-="))).Draw(t, "value")
		m, err := Inline("s", "a --x=${v} | b", map[string]string{"v": strings.ReplaceAll(value, "${", "$${")})
		if err != nil {
			t.Fatal(err)
		}
		if apps := m.Streams[0].Apps; len(apps) != 2 || len(apps[0].Options) != 1 || apps[0].Options[0].Value != value {
			t.Fatalf("got %+v", apps)
		}
	})
}

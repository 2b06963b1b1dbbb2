package jsonscan

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

// FuzzScan gives one Scanner a sequence of documents, parted by NUL, and then all of them again.
func FuzzScan(f *testing.F) {
	for _, seed := range [][]string{
		{`{"a":1,"b":{"a":"x","b":[1,2]},"c":null}`, `{"a":-1.5e+3,"b":{"b":[]},"c":true}`, `{"b":{"a":1},"b":false}`},
		{`{"a": [{"a": 1}, {"b": "é😀\n"}], "a rather long key, this one": 0}`, "{ \"\\u0061\" :\t[ 0 , {\"b\":2} ]\r\n}"},
		{`[[1,2],{"a":"\ud83d\ude00"}]`, `"\ud83d"`, `01`, `{"a":1,}`, "\"\xed\xa0\x80\"", `"日本語のテキスト, русский текст"`},
	} {
		f.Add([]byte(strings.Join(seed, "\x00")))
	}
	a, b := Key("a"), Key("b")
	paths := pathsOf(nil, []Step{a}, []Step{b, a}, []Step{b, b}, []Step{b, b, Index(1)}, []Step{a, Index(1), b},
		[]Step{Index(0), Index(1)}, []Step{Index(1), a}, []Step{Key("c")})
	f.Fuzz(func(t *testing.T, docs []byte) {
		s := NewScanner(paths)
		for range 2 {
			for doc := range bytes.SplitSeq(docs, []byte{0}) {
				checkDocument(t, s, doc)
			}
		}
	})
}

func FuzzAppendQuoted(f *testing.F) {
	f.Add([]byte("plain text of some length"))
	f.Add([]byte("\"\\/\b\f\n\r\t\x00\x1f\x7f é\u2028😀\xff\xe2\x82"))
	f.Fuzz(func(t *testing.T, text []byte) { checkQuoted(t, text) })
}

// The generators draw from few keys, so that documents resemble each other, repeat keys and meet the paths.
var (
	names   = []string{"a", "b", "ab", "", "é", "a key of more than sixteen bytes", "a key of more than sixteen bites"}
	anyKey  = rapid.SampledFrom(append([]string{`\u0061`, `\u00E9`, `a\"`, strings.Repeat("k", maxLead)}, names...))
	anyGap  = rapid.SampledFrom([]string{"", "", "", "", " ", " ", "\r\n\t "})
	anyStep = rapid.OneOf(rapid.Map(rapid.SampledFrom(names), Key), rapid.Map(rapid.IntRange(-1, 2), Index))

	anyScalar = rapid.OneOf(
		rapid.SampledFrom([]string{"true", "false", "null"}),
		rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,18})?([eE][-+]?[0-9]{1,3})?`),
		rapid.StringMatching(`"([a-z ,:{}\[\]]{1,20}|[é߿ࠀ日퟿😀]{1,4}|\\["\\/bfnrt]|\\u00[0-9a-fA-F]{2}|\\ud83d\\uDE00){0,5}"`),
	)
)

func drawValue(t *rapid.T, depth int) string {
	gap := func() string { return anyGap.Draw(t, "gap") }
	kind := rapid.IntRange(0, 3).Draw(t, "kind")
	if depth == 0 || kind == 3 {
		return gap() + anyScalar.Draw(t, "scalar") + gap()
	}
	brackets, parts := "[]", make([]string, rapid.IntRange(0, 4).Draw(t, "size"))
	if kind < 2 {
		brackets = "{}"
	}
	for i := range parts {
		if brackets == "{}" {
			parts[i] = gap() + `"` + anyKey.Draw(t, "key") + `"` + gap() + ":"
		}
		parts[i] += drawValue(t, depth-1)
	}
	return gap() + brackets[:1] + strings.Join(parts, ",") + gap() + brackets[1:] + gap()
}

func TestScanAgreesWithJSONText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := NewScanner(pathsOf(rapid.SliceOfN(rapid.SliceOfN(anyStep, 0, 3), 0, 30).Draw(t, "paths")...))
		if rapid.Bool().Draw(t, "nearly full") {
			s.learnt = maxLearnt - rapid.IntRange(0, 5).Draw(t, "room")
		}
		for range 6 {
			doc := []byte(drawValue(t, 3))
			checkDocument(t, s, doc)
			checkDocument(t, s, doc)

			// The Scanner now expects this very document, which is when damage is easiest to miss.
			i := rapid.IntRange(0, len(doc)-1).Draw(t, "offset")
			checkDocument(t, s, doc[:i])
			doc[i] = rapid.OneOf(rapid.Byte(), rapid.SampledFrom([]byte(`{}[],:"\ 0-.e`))).Draw(t, "damage")
			checkDocument(t, s, doc)
		}
	})
}

func TestAppendQuotedAgreesWithJSONText(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-z ]{0,40}`),
		rapid.Map(rapid.Byte(), func(c byte) string { return string([]byte{c}) }))
	rapid.Check(t, func(t *rapid.T) {
		checkQuoted(t, []byte(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")))
	})
}

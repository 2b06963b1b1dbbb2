package jsonscan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPathsNumberSlots(t *testing.T) {
	var p Paths
	steps := []Step{Key("a"), Index(0)}
	slots := []int{p.Add(steps...), p.Add(), p.Add(Key("a")), p.Add(Key("")), p.Add(Index(0))}
	steps[0] = Key("changed later")
	slots = append(slots, p.Add(Key("a"), Index(0)), p.Add())
	if want := []int{0, 1, 2, 3, 4, 0, 1}; !slices.Equal(slots, want) || p.Len() != 5 {
		t.Errorf("slots are %v of %d, want %v of 5", slots, p.Len(), want)
	}
}

func TestScanFindsValues(t *testing.T) {
	s := NewScanner(pathsOf([]Step{Key("user")}, []Step{Key("user"), Key("name")}, []Step{Key("tags"), Index(1)}))
	for _, c := range []struct{ doc, want string }{
		{`{"user":{"name":"ada"},"tags":[1, 2.5 ]}`, `{"name":"ada"}|"ada"|2.5`},
		{`{"user":"ada","tags":[1]}`, `"ada"||`},
		{`{"\u0075ser": {"n\u0061me": null}}`, `{"n\u0061me": null}|null|`},
		{`{"user":{"name":"ada"},"user":7,"tags":{"1":0}}`, `7||`},
		{`[{"user":1}]`, `||`},
	} {
		spans := make([]Span, 3)
		if err := s.Scan([]byte(c.doc), spans); err != nil {
			t.Fatal(err)
		}
		var found []string
		for _, span := range spans {
			found = append(found, c.doc[span.Start:span.End])
		}
		if got := strings.Join(found, "|"); got != c.want {
			t.Errorf("%s: found %s, want %s", c.doc, got, c.want)
		}
	}
}

func TestErrorsNameCauseAndPlace(t *testing.T) {
	for doc, want := range map[string]string{
		``:              "byte 1: expected a value, found the end of the text",
		"\xef\xbb\xbf1": `byte 1: expected a value, found '\ufeff'`,
		"\xff":          "byte 1: expected a value, found the byte 0xff",
		`{'a':1}`:       "byte 2: expected a key in double quotes, found a single quote",
		`{"a":1,}`:      "byte 8: expected a key in double quotes, found '}'",
		`{"a" 1}`:       "byte 6: expected ':' after the key, found '1'",
		`{"a":1]`:       "byte 7: expected ',' or '}', found ']'",
		`[1 2]`:         "byte 4: expected ',' or ']', found '2'",
		`{} {}`:         "byte 4: expected nothing after the value, found '{'",
		`"abc`:          "byte 5: expected a closing quote, found the end of the text",
		`"\x"`:          `byte 3: expected one of " \ / b f n r t u after the backslash, found 'x'`,
		`1.e3`:          "byte 3: expected a digit, found 'e'",
		`[nul]`:         "byte 2: a word without quotes must be true, false or null",
		`"\u12g4"`:      `byte 2: \u needs four hexadecimal digits`,
		`"\ud83d!"`:     `byte 2: a \u escape holds half of a surrogate pair`,
		"\"é\xe2\x82\"": "byte 4: the text is not UTF-8",
		"\"a\tb\"":      "byte 3: a line break, tab or other control character in a string must be escaped",
		`-012`:          "byte 2: a number must not have a leading zero",
	} {
		err := Validate([]byte(doc))
		if _, ok := errors.AsType[*SyntaxError](err); !ok || err.Error() != "invalid JSON at "+want {
			t.Errorf("Validate(%q) = %v, want %s", doc, err, want)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	for open, shut := range map[string]string{`[`: `]`, `{"a":`: `}`} {
		nest := func(depth int) []byte { return []byte(strings.Repeat(open, depth) + "0" + strings.Repeat(shut, depth)) }
		s := NewScanner(new(Paths))
		if err := s.Scan(nest(MaxDepth), nil); err != nil {
			t.Errorf("%s at the limit: %v", open, err)
		}
		if err := s.Scan(nest(MaxDepth+1), nil); err == nil || !strings.Contains(err.Error(), "more than 1000 deep") {
			t.Errorf("%s past the limit: %v", open, err)
		}
	}
}

// Every byte in every position of a word and of the remainder after the words.
func TestEveryByteInStringsAndNumbers(t *testing.T) {
	s := NewScanner(pathsOf([]Step{Key("a")}))
	for _, intact := range []string{`{"a":"abcdefghijklmnopq","b":"rs"}`, `{"a":12345678901234567,"b":89}`} {
		for i := range len(intact) {
			for c := range 256 {
				doc := []byte(intact)
				checkDocument(t, s, doc)
				doc[i] = byte(c)
				checkDocument(t, s, doc)
			}
		}
	}
}

func TestQuotesEveryByteAtEveryOffset(t *testing.T) {
	for length := range 26 {
		text := []byte("abcdefghijklmnopqrstuvwxyz"[:length])
		checkQuoted(t, text)
		for i := range text {
			for c := range 256 {
				checkQuoted(t, slices.Concat(text[:i], []byte{byte(c)}, text[i+1:]))
			}
		}
	}
}

func TestUnicodeAutomatonAgreesWithUTF8(t *testing.T) {
	edges := []byte{'a', 0x7f, 0x80, 0xbf, 0xc0}
	for pair := 0x8000; pair <= 0xffff; pair++ {
		for n := range len(edges) * len(edges) {
			text := []byte{byte(pair >> 8), byte(pair), edges[n%len(edges)], edges[n/len(edges)]}
			want := 0
			for want < len(text) {
				_, size := utf8.DecodeRune(text[want:])
				if size == 1 && !plain[text[want]] {
					break
				}
				want += size
			}
			if got := skipUnicode(text, 0); got != want {
				t.Fatalf("skipUnicode(%q) = %d, want %d", text, got, want)
			}
		}
	}
}

func (at *place) countLearnt() (n int) {
	for _, m := range at.members.byLead {
		n += 1 + m.value.countLearnt()
	}
	if at.elements != nil {
		n += 1 + at.elements.countLearnt()
	}
	return n
}

func TestLearningIsBoundedAndStartsAfresh(t *testing.T) {
	s := NewScanner(pathsOf([]Step{Key("late")}))
	for i := range 2 * maxLearnt {
		checkDocument(t, s, fmt.Appendf(nil, `{"key %d":[{"x":1}]}`, i))
	}
	if n := s.top.countLearnt(); n != maxLearnt {
		t.Fatalf("learnt %d things, want the limit of %d", n, maxLearnt)
	}

	late := []byte(`{"late":1}`)
	checkDocument(t, s, late)
	spans := make([]Span, 1)
	for range maxUnlearnt {
		if err := s.Scan(late, spans); err != nil {
			t.Fatal(err)
		}
	}
	checkDocument(t, s, late)
	if n := s.top.countLearnt(); n != 1 {
		t.Errorf("knows %d things after the documents changed, want only the new key", n)
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	docs := [][]byte{
		[]byte(`{"a":{"b":[1,{"c":"é\n"}]},"a key of more than sixteen bytes":2.5}`),
		[]byte(`{"z": null, "\u0061": {"b": []}, "` + strings.Repeat(`\n`, maxLead) + `": 1}`),
	}
	s, spans, out := NewScanner(pathsOf([]Step{Key("a"), Key("b"), Index(1)})), make([]Span, 1), make([]byte, 0, 4096)
	allocations := testing.AllocsPerRun(10, func() {
		for _, doc := range docs {
			if err := errors.Join(s.Scan(doc, spans), Validate(doc)); err != nil {
				t.Fatal(err)
			}
			for key, value := range Members(doc) {
				out = AppendQuoted(AppendCompact(AppendUnquoted(out[:0], key), value), value)
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want none", allocations)
	}
}

func TestWalksStopWhenAsked(t *testing.T) {
	calls := 0
	Members([]byte(`{"a":1,"b":2}`))(func(_, _ []byte) bool { calls++; return false })
	Elements([]byte(`[1,2]`))(func([]byte) bool { calls++; return false })
	if calls != 2 {
		t.Errorf("%d calls, want one of each", calls)
	}
}

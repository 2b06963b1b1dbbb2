package javaregex

import (
	"slices"
	"strings"
	"testing"
)

func TestTranslation(t *testing.T) {
	for _, c := range []struct{ pattern, matches, refuses string }{
		{`.`, "é", "\r"},
		{`(?s:.).`, "\ra", "\r\r"},
		{`\s`, "\v", "\u00a0"},
		{`[^\s,]`, "a", " "},
		{`[a-c[x-z]]`, "y", "["},
		{`[\w&&[^\d]&&[^_]]`, "a", "_"},
		{`[]a]`, "]", "b"},
		{`\ud83d\ude00\0101\x42\e\cA`, "😀AB\x1b\x01", ""},
		{`\p{IsLatin}\P{Punct}`, "éa", "é!"},
		{`(?i)a(?-i)b`, "Ab", "AB"},
		{`a\Rb`, "a\r\nb", "ab"},
	} {
		re, err := Compile(c.pattern)
		if err != nil || !re.Matches(c.matches) || re.Matches(c.refuses) {
			t.Errorf("%s should match %q and not %q; error %v", c.pattern, c.matches, c.refuses, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for pattern, reason := range map[string]string{
		`a(?=b)`: "lookahead", `(a)\1`: "backreferences", `a++`: "possessive", `(?>a)`: "atomic",
		`[a`: "closing", `(a`: "missing closing )", `a)|(b`: "unexpected )", `a{`: `write \{`,
	} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gave %v; want %q", pattern, err, reason)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?ix)(?<n>[a-z&&[^\d]])*\Q.\E|\p{L}{1,2}`, "ab.c")
	f.Add(`,`, "a,,b")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		re, err := Compile(pattern)
		if err != nil {
			return
		}
		if same, err := re.AppendReplaced(nil, s, "$0", true, len(s)); string(same) != s || err != nil {
			t.Fatalf("replacing each match by itself gave %q, %v", same, err)
		}
		if pieces := slices.Collect(re.Split(s, 2)); len(pieces) > 2 || !strings.HasPrefix(s, pieces[0]) {
			t.Fatalf("split into %q", pieces)
		}
	})
}

package javadate

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

func mustCompile(t testing.TB, pattern string) *Pattern {
	p, err := Compile(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFormat(t *testing.T) {
	moment := time.Date(2024, 12, 29, 0, 8, 9, 12_345_678, Offset(-(3*3600 + 1800)))
	for pattern, want := range map[string]string{
		"MM/dd/yy HH:mm:ss":                 "12/29/24 00:08:09",
		"yyyy-MM-dd'T'HH:mm:ss.SSSXXX":      "2024-12-29T00:08:09.012-03:30",
		"EEE, d MMMM uuuu h 'o''clock' a Z": "Sun, 29 December 2024 12 o'clock AM -0330",
		"YYYY-ww D u":                       "2025-01 364 7",
		"S SSSSSS [k] ''年":                  "12 012345 [24] '年",
	} {
		if got := string(mustCompile(t, pattern).AppendFormat(nil, moment)); got != want {
			t.Errorf("%s gives %s; want %s", pattern, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{"yyyyMMddHHmm", "202402291230", "2024-02-29T12:30:00+01:00"},
		{"MMM d HH:mm:ss", "oct  1 01:02:03", "1970-10-01T01:02:03+01:00"},
		{"yyyy-DDD h a z", "2024-060 12 AM Asia/Tokyo", "2024-02-29T00:00:00+09:00"},
		{"yyyy-MM-dd", "2023-02-29", "no such day"},
		{"yyyy-MM-dd", "2023-13-01", "at offset 5"},
		{"yyyy", "2023x", "at offset 4"},
		{"YYYY-ww", "2023-07", "week numbers"},
	} {
		parsed, err := mustCompile(t, c.pattern).Parse(c.text, Offset(3600))
		got := parsed.Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s on %q gives %s; want %s", c.pattern, c.text, got, c.want)
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for pattern, reason := range map[string]string{"yyyy-MM-ddTHH": "single quotes", "yyyy 'at": "not closed"} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gives %v", pattern, err)
		}
	}
}

func TestWhatIsFormattedParsesBack(t *testing.T) {
	patterns := []*Pattern{mustCompile(t, "yyyyMMddHHmmssSSSZ"), mustCompile(t, "EEEE d MMM y h:m:s.S a XXX"), mustCompile(t, "y D A O")}
	rapid.Check(t, func(t *rapid.T) {
		zone := Offset(900 * rapid.IntRange(-48, 56).Draw(t, "quarter hours"))
		moment := time.UnixMilli(rapid.Int64Range(-1e13, 1e14).Draw(t, "millis")).In(zone)
		for _, p := range patterns {
			text := string(p.AppendFormat(nil, moment))
			if got, err := p.Parse(text, time.UTC); err != nil || !got.Equal(moment) {
				t.Fatalf("%s: %s reads back as %v, %v", p, text, got, err)
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd['T'HH:mm[:ss.SSS]]XXX VV", "2024-05-06T07:08Z UTC", true)
	f.Fuzz(func(t *testing.T, pattern, text string, formatter bool) {
		p, err := compile(pattern, formatter)
		if err != nil {
			return
		}
		if got := p.AppendFormat([]byte("x"), time.Unix(1e9, 5)); got[0] != 'x' {
			t.Fatalf("formatting overwrote its buffer: %s", got)
		}
		if parsed, err := p.Parse(text, time.UTC); err == nil && parsed.Year() < -1 {
			t.Fatalf("%q reads as %v", text, parsed)
		}
	})
}

package syslog

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/leodido/go-syslog/v4/rfc3164"
	"github.com/leodido/go-syslog/v4/rfc5424"
	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

type fields struct {
	FACILITY, SEVERITY, VERSION       int
	TIMESTAMP                         time.Time
	HOST, TAG, MESSAGE, PROCID, MSGID string
	App                               string                    `json:"APP_NAME"`
	Data                              map[string]map[string]any `json:"STRUCTURED_DATA"`
	UNDECODED                         *string
}

type failer interface{ Fatalf(string, ...any) }

func decode(t failer, line string) (got fields) {
	if err := json.Unmarshal([]byte(convert(Keys3164, line)), &got); err != nil || got.UNDECODED != nil {
		t.Fatalf("%q gives %s, %v", line, convert(Keys3164, line), err)
	}
	return got
}

func text(p *string) string {
	if p == nil {
		return ""
	}
	return *p
}

// agreesOn5424 compares a line that the reference accepts, and reports whether it does.
func agreesOn5424(t failer, line string) bool {
	parsed, err := rfc5424.NewParser().Parse([]byte(line))
	if err != nil {
		return false
	}
	want, got := parsed.(*rfc5424.SyslogMessage), decode(t, line)
	if got.FACILITY != int(*want.Facility) || got.SEVERITY != int(*want.Severity) || got.VERSION != int(want.Version) ||
		got.HOST != text(want.Hostname) || got.App != text(want.Appname) || got.PROCID != text(want.ProcID) || got.MSGID != text(want.MsgID) ||
		got.MESSAGE != strings.TrimPrefix(text(want.Message), "\uFEFF") || want.Timestamp != nil && !got.TIMESTAMP.Equal(*want.Timestamp) {
		t.Fatalf("%q gives %+v", line, got)
	}
	if want.StructuredData == nil {
		return true
	}
	for id, params := range *want.StructuredData {
		for name, value := range params {
			last := got.Data[id][name]
			if repeated, ok := last.([]any); ok {
				last = repeated[len(repeated)-1]
			}
			if last != value {
				t.Fatalf("%q gives %s.%s=%q, want %q", line, id, name, last, value)
			}
		}
	}
	return true
}

func TestAgreesWithReferenceOn5424(t *testing.T) {
	const (
		stamp   = `(-|20[0-9]{2}-0[1-9]-[12][1-8]T[01][0-9]:[0-5][0-9]:[0-5][0-9](\.[0-9]{1,6})?(Z|[+-]0[0-9]:[03]0))`
		params  = `( [a-c]="([a-z é]|\\["\\\]]){0,6}"){0,3}`
		pattern = `<(1[0-8]|[1-9])?[0-9]>1 ` + stamp + `( [!-~]{1,8}){4} (-|\[a` + params + `\](\[b@1` + params + `\])?)( [ -~é]{0,20})?`
	)
	rapid.Check(t, func(t *rapid.T) {
		if line := rapid.StringMatching(pattern).Draw(t, "line"); !agreesOn5424(t, line) {
			t.Fatalf("the reference refuses %q", line)
		}
	})
}

// Beyond such lines RFC 3164 fixes no grammar, and parsers differ on purpose.
func TestAgreesWithReferenceOn3164(t *testing.T) {
	const pattern = `<(1[0-8]|[1-9])?[0-9]>(Jan|Feb|May|Aug) ( [1-9]|[12][0-8]) [01][0-9]:[0-5][0-9]:[0-5][0-9] ` +
		`[a-z][a-z0-9.-]{0,9} [a-z][a-z0-9/]{0,9}(\[[0-9]{1,5}\])?: [!-~][ -~]{0,30}`
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringMatching(pattern).Draw(t, "line")
		parsed, err := rfc3164.NewParser(rfc3164.WithYear(rfc3164.Year{YYYY: arrival.Year()})).Parse([]byte(line))
		if err != nil {
			t.Fatalf("the reference refuses %q: %v", line, err)
		}
		want, got := parsed.(*rfc3164.SyslogMessage), decode(t, line)
		tag := text(want.Appname)
		if want.ProcID != nil {
			tag = fmt.Sprintf("%s[%s]", tag, *want.ProcID)
		}
		if got.FACILITY != int(*want.Facility) || got.SEVERITY != int(*want.Severity) || !got.TIMESTAMP.Equal(*want.Timestamp) ||
			got.HOST != text(want.Hostname) || got.TAG != tag || got.MESSAGE != text(want.Message) {
			t.Fatalf("%q gives %+v", line, got)
		}
	})
}

func FuzzConvert(f *testing.F) {
	for line := range plainCases {
		f.Add(line)
	}
	f.Add(`<165>1 2003-10-11T22:14:15.003-07:00 host app 1 ID47 [a@1 x="3" y="\]"][b] text`)
	f.Fuzz(func(t *testing.T, line string) {
		for _, keys := range []Keys{Keys3164, Keys5424} {
			if got := convert(keys, line); !jsontext.Value(got).IsValid() {
				t.Fatalf("%q gives %s", line, got)
			}
		}
		// The reference keeps terminators, and bytes that are not UTF-8.
		if utf8.ValidString(line) && strings.TrimRight(line, "\n\x00") == line {
			agreesOn5424(t, line)
		}
	})
}

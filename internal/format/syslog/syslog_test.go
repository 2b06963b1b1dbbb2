package syslog

import (
	"encoding/json/v2"
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"
)

var arrival = time.Date(2031, 3, 4, 12, 0, 0, 0, time.UTC)

func convert(keys Keys, line string) string {
	return string(NewConverter(keys, arrival).Append(nil, []byte(line)))
}

const start = `{"FACILITY":1,"SEVERITY":5,"TIMESTAMP":"2031-03-04T05:06:07Z",`

var plainCases = map[string]string{
	"<13>Mar  4 05:06:07 web sshd[7]: a: \"b\"\nc\n": start + `"HOST":"web","TAG":"sshd[7]","MESSAGE":"a: \"b\"\nc"}`,
	"<13>Mar 04 05:06:07 web cron: \x00":             start + `"HOST":"web","TAG":"cron","MESSAGE":""}`,
	"<13>Mar 4 05:06:07 fe80:: a[1]:b c":             start + `"HOST":"fe80::","TAG":"a[1]","MESSAGE":"b c"}`,
	"<13>Mar  4 05:06:07 web a[1] b":                 start + `"HOST":"web","TAG":"a[1]","MESSAGE":"b"}`,
	"<13>Mar  4 05:06:07 cron[1]: no host":           start + `"TAG":"cron[1]","MESSAGE":"no host"}`,
	"<13>Mar  4 05:06:07 web see http://x: y":        start + `"HOST":"web","MESSAGE":"see http://x: y"}`,
	"<13>2031-03-04T05:06:07Z web a: b":              start + `"HOST":"web","TAG":"a","MESSAGE":"b"}`,
	"<13>Mar  4 05:06:07 h a: \xe9":                  start + `"HOST":"h","TAG":"a","MESSAGE":"` + "\uFFFD" + `","RAW_BASE64":"PDEzPk1hciAgNCAwNTowNjowNyBoIGE6IOk="}`,
	"<191>Mar  4 05:06:07.250 h a: b":                `{"FACILITY":23,"SEVERITY":7,"TIMESTAMP":"2031-03-04T05:06:07.250Z","HOST":"h","TAG":"a","MESSAGE":"b"}`,
	"<0>1 - - - - - -":                               `{"FACILITY":0,"SEVERITY":0,"MESSAGE":"","VERSION":1}`,
	`<13>1 2031-03-04T05:06:07Z web app 7 ID [b ip="1" x="\"\]\\\n" ip="2"][a][b y=""] ` + "\uFEFFé": start +
		`"HOST":"web","TAG":"app[7]","MESSAGE":"é","VERSION":1,"APP_NAME":"app","PROCID":"7","MSGID":"ID",` +
		`"STRUCTURED_DATA":{"a":{},"b":{"ip":["1","2"],"x":"\"]\\\\n","y":""}}}`,
}

func TestKeys3164(t *testing.T) {
	for line, want := range plainCases {
		if got := convert(Keys3164, line); got != want {
			t.Errorf("%q:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestKeys5424(t *testing.T) {
	const start = `{"syslog_FACILITY":1,"syslog_SEVERITY":5,"syslog_SEVERITY_TEXT":"NOTICE","syslog_TIMESTAMP":"2031-03-04T05:06:07Z","syslog_HOST":"web",`
	for line, want := range map[string]string{
		`<13>1 2031-03-04T05:06:07Z web app - ID [a x="1"][b] text`: start + `"syslog_APP_NAME":"app","syslog_PROCID":"-","syslog_MSGID":"ID","syslog_VERSION":1,` +
			`"syslog_STRUCTURED_DATA":["[a x=\"1\"]","[b]"],"syslog_MESSAGE":"text","syslog_DECODE_ERRORS":"false"}`,
		"<13>Mar  4 05:06:07 web sshd[7]: text": start + `"syslog_APP_NAME":"sshd","syslog_PROCID":"7","syslog_MSGID":"-","syslog_MESSAGE":"text","syslog_DECODE_ERRORS":"false"}`,
		"hello":                                 `{"syslog_DECODE_ERRORS":"true","syslog_ERRORS":"not a message of RFC 3164 or RFC 5424","syslog_UNDECODED":"hello"}`,
	} {
		if got := convert(Keys5424, line); got != want {
			t.Errorf("%q:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestUnparsableLinesAreKept(t *testing.T) {
	for _, line := range []string{
		"", "hello", "<", "<13>", "<13>no stamp", "<192>Mar  4 05:06:07 h a: b", "<13>Feb 30 05:06:07 h a: b", "<13>Foo  4 05:06:07 h a: b",
		"<13>Mar  4 25:06:07 h a: b", "<13>1 2031-02-29T05:06:07Z h a - - -", "<13>1 - h a - -", `<13>1 - h a - - [a x="1] b`, "<13>1 - h a - - [a]b",
	} {
		if got, want := convert(Keys3164, line), fmt.Sprintf(`{"UNDECODED":%q}`, line); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestYearAndZoneAreNearestToArrival(t *testing.T) {
	for _, c := range []struct{ zone, arrival, stamp, want string }{
		{"UTC", "2032-01-01T00:00:02Z", "Dec 31 23:59:59", "2031-12-31T23:59:59Z"},
		{"UTC", "2031-12-31T23:59:58Z", "Jan  1 00:00:01", "2032-01-01T00:00:01Z"},
		{"UTC", "2033-03-01T00:00:00Z", "Feb 29 10:00:00", "2032-02-29T10:00:00Z"},
		{"Asia/Kolkata", "2031-12-31T18:31:00Z", "Jan  1 00:00:30", "2032-01-01T00:00:30+05:30"},
		{"America/New_York", "2031-01-10T00:00:00Z", "Sep  1 12:00:00", "2030-09-01T12:00:00-04:00"},
		{"Europe/Paris", "2031-10-26T00:31:00Z", "Oct 26 02:30:00", "2031-10-26T02:30:00+02:00"},
		{"Europe/Paris", "2031-10-26T01:31:00Z", "Oct 26 02:30:00", "2031-10-26T02:30:00+01:00"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(time.RFC3339, c.arrival)
		converter := NewConverter(Keys3164, at.In(zone))
		converter.Append(nil, []byte("<13>Jun  1 12:00:00 h a: an earlier message"))
		var got struct{ TIMESTAMP string }
		if err := json.Unmarshal(converter.Append(nil, []byte("<13>"+c.stamp+" h a: b")), &got); err != nil || got.TIMESTAMP != c.want {
			t.Errorf("%v: got %s, %v", c, got.TIMESTAMP, err)
		}
	}
}

func TestNoAllocationPerMessage(t *testing.T) {
	for _, keys := range []Keys{Keys3164, Keys5424} {
		converter, dst := NewConverter(keys, arrival), make([]byte, 0, 1024)
		for text := range plainCases {
			line := []byte(text)
			if n := testing.AllocsPerRun(10, func() { converter.Append(dst, line) }); n > 0 {
				t.Errorf("%q takes %v allocations", line, n)
			}
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	for name, text := range map[string]string{
		"3164": "<86>Mar  4 05:06:07 web-17 sshd[20412]: Accepted publickey for deploy from 192.0.2.17 port 51522 ssh2: ED25519 SHA256:5kQh2oZk",
		"5424": `<86>1 2031-03-04T05:06:07.123456+01:00 web-17 sshd 20412 - [timeQuality tzKnown="1" isSynced="0"] Accepted publickey for deploy`,
	} {
		b.Run(name, func(b *testing.B) {
			converter, line, dst := NewConverter(Keys3164, arrival), []byte(text), make([]byte, 0, 1024)
			b.ReportAllocs()
			for b.Loop() {
				converter.Append(dst, line)
			}
		})
	}
}

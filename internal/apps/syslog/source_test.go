package syslog

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/intake/intaketest"
)

type message struct {
	FACILITY, SEVERITY                       int
	TIMESTAMP, HOST, TAG, MESSAGE, UNDECODED string
	Data                                     map[string]map[string]any `json:"STRUCTURED_DATA"`
}

func parse(t *testing.T, payload []byte) (m message) {
	t.Helper()
	if err := json.Unmarshal(payload, &m); err != nil {
		t.Fatalf("%.100s: %v", payload, err)
	}
	return m
}

func wantTexts(t *testing.T, b *app.Batch, want ...string) {
	t.Helper()
	var got []string
	for _, r := range b.Records {
		m := parse(t, r.Payload)
		got = append(got, m.MESSAGE+m.UNDECODED)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %.80q, want %.80q", got, want)
	}
}

const header = "<13>Mar  4 05:06:07 web app: "

func TestBothFramingsAndRFCsOnOnePort(t *testing.T) {
	l := intaketest.Listen(t, source, "syslog.supplier.protocol=both", "time-zone=Asia/Tokyo")
	counted, long := "<13>1 - web app - - - two\nlines", strings.Repeat("long ", 100_000)
	l.Dial("tcp", fmt.Sprintf("%d %s%sold\nnonsense\n%s%s\n", len(counted), counted, header, header, long))
	wantTexts(t, l.Take(4), "two\nlines", "old", "nonsense", long)

	l.Dial("udp", header+long[:5000]+"\n")
	b := l.Take(1)
	wantTexts(t, b, long[:5000])
	if stamp := parse(t, b.Records[0].Payload).TIMESTAMP; !strings.HasSuffix(stamp, "-03-04T05:06:07+09:00") {
		t.Errorf("got the stamp %s", stamp)
	}
	if contentType, _ := b.Records[0].Header(app.ContentType); contentType != "application/json" {
		t.Errorf("got the type %v", contentType)
	}
}

func TestLongMessagesAreNotCutInSilence(t *testing.T) {
	for _, network := range []string{"tcp", "udp"} {
		l := intaketest.Listen(t, source, "protocol="+network, "buffer-size=40")
		conn := l.Dial(network, header+strings.Repeat("x", 100)+"\n")
		intaketest.Send(t, conn, header+"next\n")
		b := l.Take(2)
		if wantTexts(t, b, "next"); len(b.Rejected[0].Record.Payload) != 40 || !strings.Contains(b.Rejected[0].Cause.Error(), "--buffer-size") {
			t.Errorf("%s: got %v", network, b.Rejected)
		}
	}
}

func TestStopTakesWaitingDatagrams(t *testing.T) {
	l := intaketest.Listen(t, source, "protocol=udp")
	l.Dial("udp", header+"a")
	wantTexts(t, l.Collect()(), "a")
}

func TestTLSDoesNotLeaveUDPOpen(t *testing.T) {
	_, err := apptest.TryOpen[app.Source](t, source, apptest.Env(t), "protocol=both", "tls-cert=c", "tls-key=k")
	if _, ok := errors.AsType[*app.Invalid](err); !ok {
		t.Errorf("got %v", err)
	}
}

func frame(number int, command, data string) string {
	if data == "" {
		return fmt.Sprintf("%d %s 0\n", number, command)
	}
	return fmt.Sprintf("%d %s %d %s\n", number, command, len(data), data)
}

func expect(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(conn, got); string(got) != want {
		t.Fatalf("got %.200q, %v; want %.200q", got[:n], err, want)
	}
}

func openRELP(t *testing.T, l *intaketest.Listener) net.Conn {
	conn := l.Dial("tcp", frame(1, "open", "relp_version=0\nrelp_software=test\ncommands=syslog"))
	expect(t, conn, frame(1, "rsp", offers))
	return conn
}

func TestRELPAcknowledgesAWindowInOrder(t *testing.T) {
	l := intaketest.Listen(t, source, "protocol=relp", "buffer-size=60")
	stop, conn := l.Collect(), openRELP(t, l)
	requests := frame(2, "syslog", strings.Repeat("x", 61)) + frame(3, "starttls", "")
	answers := frame(2, "rsp", "200 OK") + frame(3, "rsp", "500 unknown command")
	var want []string
	for n := 4; n < 2*window; n++ {
		want = append(want, fmt.Sprint("a\n", n))
		requests, answers = requests+frame(n, "syslog", want[len(want)-1]), answers+frame(n, "rsp", "200 OK")
	}
	intaketest.Send(t, conn, requests+frame(2*window, "close", ""))
	expect(t, conn, answers+frame(2*window, "rsp", "")+frame(0, "serverclose", ""))
	all := stop()
	if wantTexts(t, all, want...); len(all.Rejected) != 1 {
		t.Errorf("got the rejections %v", all.Rejected)
	}
}

func TestRELPLeavesUnansweredWhatWasNotCommitted(t *testing.T) {
	l := intaketest.Listen(t, source, "protocol=relp")
	conn := openRELP(t, l)
	intaketest.Send(t, conn, frame(2, "syslog", header+"a"))
	l.Next().Committed(errors.New("the disk is gone"))
	if rest, _ := io.ReadAll(conn); string(rest) != frame(0, "serverclose", "") {
		t.Errorf("got %q", rest)
	}
}

func TestRELPClosesOnNonsense(t *testing.T) {
	l := intaketest.Listen(t, source, "protocol=relp")
	for _, text := range []string{header + "a\n", frame(1, "syslog", "before open"), "1 open 2 long\n", "1234567890 open 0\n"} {
		if rest, _ := io.ReadAll(l.Dial("tcp", text)); string(rest) != frame(0, "serverclose", "") {
			t.Errorf("%q: got %q", text, rest)
		}
	}
	wantTexts(t, l.Collect()())
}

type frames []string

func (f *frames) Add(frame []byte)             { *f = append(*f, string(frame)) }
func (f *frames) Reject(start []byte, _ error) { *f = append(*f, "!"+string(start)) }

func FuzzRELPSplitMakesNoDifference(f *testing.F) {
	f.Add(frame(1, "open", "x")+frame(2, "syslog", "a\nb")+frame(3, "syslog", "far too long")+frame(4, "close", ""), uint8(2))
	f.Fuzz(func(t *testing.T, stream string, piece uint8) {
		run := func(piece int) (got frames) {
			s := relpSession{limit: 8}
			var data []byte
			for next := range slices.Chunk([]byte(stream), piece) {
				data = append(data, next...)
				used, err := s.cut(data, &got)
				if data = data[used:]; err != nil {
					break
				}
			}
			return append(got, string(s.answers()))
		}
		if got, want := run(int(piece)+1), run(len(stream)+1); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

package report

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	_ "github.com/weir/weir/internal/seeded"
)

var timestamps = regexp.MustCompile(`(?m)^\d{4}-\S+ +`)

// open returns a sink and a function that takes what it has printed, without the times.
func open(t *testing.T, d *app.Declaration, options ...string) (app.Sink, func() string) {
	env, stdout := apptest.Env(t), new(strings.Builder)
	env.Stdout = stdout
	return apptest.Open[app.Sink](t, d, env, options...), func() string {
		defer stdout.Reset()
		return timestamps.ReplaceAllString(stdout.String(), "")
	}
}

func write(t *testing.T, sink app.Sink, payloads ...string) *app.Batch {
	b := apptest.Batch(payloads...)
	if err := apptest.Write(t.Context(), sink, b); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestLog(t *testing.T) {
	sink, printed := open(t, logSink)
	write(t, sink, `{"é": "a\\b"}`, "", "a\r\nINFO b : \x1b[2J\u009b\u202e\xff\tc")
	if got, want := printed(), "INFO app : {\"é\": \"a\\\\b\"}\nINFO app : \n"+`INFO app : a\r\nINFO b : \x1b[2J\u009b\u202e\xff`+"\tc\n"; got != want {
		t.Errorf("got %q", got)
	}
	sink, printed = open(t, logSink, "log.level=warn", "log.consumer.name=n", "expression=payload.a")
	b := write(t, sink, `{"a":[1]}`, `{}`, `not JSON`)
	if got := printed(); got != "WARN n : [1]\nWARN n : null\n" || len(b.Rejected) != 1 {
		t.Errorf("got %q and %d rejections", got, len(b.Rejected))
	}
}

func TestAnyRecordIsOnePrintableLine(t *testing.T) {
	sink, printed := open(t, logSink)
	rapid.Check(t, func(rt *rapid.T) {
		write(t, sink, rapid.String().Draw(rt, "text")+string(rapid.SliceOf(rapid.Byte()).Draw(rt, "bytes")))
		line, ok := strings.CutSuffix(printed(), "\n")
		if !ok || !utf8.ValidString(line) || strings.ContainsFunc(line, func(c rune) bool { return unicode.IsControl(c) && c != '\t' }) {
			rt.Fatalf("printed %q", line)
		}
	})
}

func TestABrokenPipeIsAPlainError(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	env := apptest.Env(t)
	env.Stdout = writer
	err := apptest.Write(t.Context(), apptest.Open[app.Sink](t, logSink, env), apptest.Batch("a"))
	if _, outage := errors.AsType[*app.Outage](err); outage || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestThroughput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sink, printed := open(t, throughput, "report-every-ms=2000")
		write(t, sink, "ab", "cd", "ef")
		time.Sleep(time.Second)
		write(t, sink, "gh")
		time.Sleep(9 * time.Second)
		synctest.Wait()
		if sink.(*meter).timer != nil {
			t.Error("an idle meter has a timer")
		}
		write(t, sink, "ij")
		sink.(io.Closer).Close()
		want := "INFO app : 4 records, 8 B in 2.000s (2.0 records/s, 4 B/s); so far 4 records, 8 B\n" +
			"INFO app : total 5 records, 10 B in 10.000s (0.5 records/s, 1 B/s)\n"
		if got := printed(); got != want {
			t.Errorf("got %q", got)
		}
	})
}

func TestLogRefusesARedirectionToItsInput(t *testing.T) {
	out, err := os.Create(t.TempDir() + "/in")
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	env := apptest.Env(t)
	env.Stdout, env.IsInput = out, func(string) bool { return true }
	if _, err := apptest.TryOpen[app.Sink](t, logSink, env); err == nil || !strings.Contains(err.Error(), "also the input") {
		t.Errorf("got %v", err)
	}
}

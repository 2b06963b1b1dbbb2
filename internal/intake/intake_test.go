package intake_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/format/framing"
	"github.com/weir/weir/internal/intake"
	"github.com/weir/weir/internal/intake/intaketest"
)

type options struct {
	Port int           `opt:"port"`
	Idle time.Duration `opt:"idle"`
	intake.Options
}

var lines = app.NewSource("lines", "", func(_ context.Context, env *app.Env, o *options) (app.Source, error) {
	return intake.Open(env, intake.Config{
		Options: o.Options, Port: o.Port, Capacity: 64 << 10, Serve: intake.Frames(framing.LF, app.MaxRecord, o.Idle),
	})
})

func wantPayloads(t *testing.T, b *app.Batch, want ...string) {
	t.Helper()
	if got := apptest.Payloads(b.Records); !slices.Equal(got, want) {
		t.Fatalf("got %.80q, want %.80q", got, want)
	}
}

func TestListensOnLoopbackAndRefusesAPortInUse(t *testing.T) {
	l := intaketest.Listen(t, lines)
	port, ok := strings.CutPrefix(l.Address, "127.0.0.1:")
	if !ok {
		t.Fatalf("listens on %s", l.Address)
	}
	if _, err := apptest.TryOpen[app.Source](t, lines, l.Env, "port="+port); !errors.Is(err, syscall.EADDRINUSE) || !strings.Contains(err.Error(), "--port") {
		t.Errorf("got %v", err)
	}
	once := apptest.Open[app.Source](t, lines, apptest.Env(t), "port="+port)
	if _, err := apptest.Read(t.Context(), once); !errors.Is(err, io.EOF) {
		t.Errorf("a run with --once got %v", err)
	}
}

func TestSendersKeepTheirOrderUnderBackPressure(t *testing.T) {
	const senders, each = 20, 2000
	l := intaketest.Listen(t, lines)
	var sending sync.WaitGroup
	defer sending.Wait()
	line := func(sender, n int) string { return fmt.Sprint(sender, " ", n, " ", strings.Repeat("x", n*n%5000)) }
	for sender := range senders {
		conn := l.Dial("tcp", "")
		sending.Go(func() {
			for n := range each {
				fmt.Fprintln(conn, line(sender, n))
			}
		})
	}
	var next [senders]int
	ids := map[any]bool{}
	for len(ids) < senders*each {
		b := l.Next()
		for _, r := range b.Records {
			var sender int
			if _, err := fmt.Sscan(string(r.Payload[:3]), &sender); err != nil || string(r.Payload) != line(sender, next[sender]) || ids[r.ID()] {
				t.Fatalf("got %.30q out of turn, or with an id that was used", r.Payload)
			}
			next[sender]++
			ids[r.ID()] = true
		}
		b.Reset()
	}
}

func TestIDsDifferAcrossRestarts(t *testing.T) {
	firstID := func() any {
		l := intaketest.Listen(t, lines)
		l.Dial("tcp", "a\n")
		return l.Take(1).Records[0].ID()
	}
	if first, second := firstID(), firstID(); first == second {
		t.Errorf("both runs gave %v", first)
	}
}

func TestStopHandsOverWhatWasSent(t *testing.T) {
	l := intaketest.Listen(t, lines)
	l.Dial("tcp", "first\n")
	wantPayloads(t, l.Take(1), "first")
	l.Dial("tcp", strings.Repeat("line\n", 10_000)+"half")
	all := l.Collect()()
	if len(all.Records) != 10_000 || len(all.Rejected) != 1 || !errors.Is(all.Rejected[0].Cause, intake.ErrStopped) {
		t.Errorf("got %d records and the rejections %v", len(all.Records), all.Rejected)
	}
	if conn, err := net.Dial("tcp", l.Address); err == nil {
		conn.Close()
		t.Error("still accepts")
	}
}

func TestSilentClientTimesOut(t *testing.T) {
	l := intaketest.Listen(t, lines, "idle=20ms")
	if _, err := l.Dial("tcp", "").Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestNewClientDisplacesTheLongestSilent(t *testing.T) {
	l := intaketest.Listen(t, lines, "max-connections=2")
	silent := l.Dial("tcp", "a\n")
	l.Take(1)
	busy := l.Dial("tcp", "b\n")
	l.Take(1)
	l.Dial("tcp", "c\n")
	wantPayloads(t, l.Take(1), "c")
	if _, err := silent.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the silent client got %v", err)
	}
	intaketest.Send(t, busy, "d\n")
	wantPayloads(t, l.Take(1), "d")
}

func inUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}

func TestIdleClientsAreCheap(t *testing.T) {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		t.Fatal(err)
	}
	clients := int(min(10_000, files.Cur/2-50)) // both ends are in this process
	l := intaketest.Listen(t, lines)
	before := inUse()
	for range clients {
		l.Dial("tcp", "hello\nand half a line")
		l.Next().Reset()
	}
	each := (inUse() - before) / int64(clients)
	if t.Logf("%d clients take %d bytes each", clients, each); each > 16<<10 {
		t.Fail()
	}
	l.Dial("tcp", "good\n")
	wantPayloads(t, l.Take(1), "good")
}

func TestUnfinishedFramesShareBoundedMemory(t *testing.T) {
	l := intaketest.Listen(t, lines)
	stop := l.Collect()
	big := []byte(strings.Repeat("x", 10<<20))
	for range 16 {
		_, _ = l.Dial("tcp", "").Write(big) // fails for a client that has been turned away
	}
	good := l.Dial("tcp", string(big)+"\n").(*net.TCPConn)
	_ = good.CloseWrite()
	if _, err := good.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	all := stop()
	crowded := slices.DeleteFunc(all.Rejected, func(r app.Rejection) bool { return !errors.Is(r.Cause, intake.ErrCrowded) })
	if len(all.Records) != 1 || len(all.Records[0].Payload) != len(big) || len(crowded) < 3 {
		t.Errorf("got %d records, and %d clients were turned away", len(all.Records), len(crowded))
	}
}

func TestTLS(t *testing.T) {
	cert := intaketest.NewCertificate(t)
	l := intaketest.Listen(t, lines, cert.Options("tls-client-ca="+cert.CertFile)...)
	stop := l.Collect()
	send := func(config *tls.Config, text string) error {
		config.ServerName = "127.0.0.1"
		conn := tls.Client(l.Dial("tcp", ""), config)
		_, _ = io.WriteString(conn, text)
		_ = conn.CloseWrite()
		_, err := io.ReadAll(conn)
		return err
	}
	long := strings.Repeat("x", 300_000)
	if err := send(cert.Client, "a\n"+long+"\nb"); err != nil {
		t.Error(err)
	}
	if send(&tls.Config{RootCAs: cert.Client.RootCAs}, "no certificate\n") == nil {
		t.Error("a client without a certificate was let in")
	}
	l.Dial("tcp", "in the clear\n")
	wantPayloads(t, stop(), "a", long, "b")
}

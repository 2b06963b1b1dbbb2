package tcp

import (
	"bufio"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/intake/intaketest"
	"github.com/weir/weir/internal/servertest"
)

func sinkTo(t *testing.T, address string, options ...string) *sender {
	host, port, _ := net.SplitHostPort(address)
	return apptest.Open[*sender](t, sink, apptest.Env(t), append(options, "host="+host, "port="+port)...)
}

func write(t *testing.T, s app.Sink, payloads ...string) *app.Batch {
	t.Helper()
	b := apptest.Batch(payloads...)
	if err := s.Write(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestSinkToSourceInEveryFraming(t *testing.T) {
	for _, kind := range source.Option("decoder").Enum {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			l := intaketest.Listen(t, source, "tcp.supplier.decoder="+kind, "buffer-size=10")
			write(t, sinkTo(t, l.Address, "tcp.consumer.encoder="+strings.ToLower(kind)), "one", "this one is too long", "é\r")
			got := l.Take(3)
			if !slices.Equal(apptest.Payloads(got.Records), []string{"one", "é\r"}) || string(got.Rejected[0].Record.Payload) != "this one i" {
				t.Errorf("got %q and %v", apptest.Payloads(got.Records), got.Rejected)
			}
			if address, _ := got.Records[0].Header("ip_address"); address != "127.0.0.1" {
				t.Errorf("ip_address is %v", address)
			}
		})
	}
}

func TestSinkRejectsWhatItCannotSend(t *testing.T) {
	l := intaketest.Listen(t, source, "decoder=LF")
	b := write(t, sinkTo(t, l.Address, "encoder=LF", "charset=iso-8859-1"), "é", "forged\nline", "日本", "z")
	if got := apptest.Payloads(l.Take(2).Records); !slices.Equal(got, []string{"\xe9", "z"}) || len(b.Rejected) != 2 {
		t.Errorf("got %q and %v", got, b.Rejected)
	}
}

func TestSinkOverTLS(t *testing.T) {
	cert := intaketest.NewCertificate(t)
	l := intaketest.Listen(t, source, cert.Options("tls-client-ca="+cert.CertFile)...)
	write(t, sinkTo(t, l.Address, cert.Options("tls-ca="+cert.CertFile)...), "a")
	if got := apptest.Payloads(l.Take(1).Records); got[0] != "a" {
		t.Errorf("got %q", got)
	}
	if err := sinkTo(t, l.Address, "tls=true").Write(t.Context(), apptest.Batch("b")); err == nil {
		t.Error("an unknown certificate was trusted")
	}
}

func TestRefusedConnectionIsAnOutage(t *testing.T) {
	b := apptest.Batch("bad\r\n", "a", "bad\r\n")
	outage, ok := errors.AsType[*app.Outage](sinkTo(t, servertest.UnusedAddress(t)).Write(t.Context(), b))
	if !ok || outage.Answered || outage.Done != 1 || len(b.Rejected) != 1 {
		t.Errorf("got %+v and %v", outage, b.Rejected)
	}
}

func TestSinkNoticesThatTheServerHungUp(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	s := sinkTo(t, server.Addr().String())
	for _, payload := range []string{"first", "second"} {
		write(t, s, payload)
		conn, err := server.Accept()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := bufio.NewReader(conn).ReadString('\n'); got != payload+"\r\n" {
			t.Fatalf("got %q, %v", got, err)
		}
		_, _ = io.WriteString(conn, "bye")
		conn.Close()
		<-s.hungUp
	}
}

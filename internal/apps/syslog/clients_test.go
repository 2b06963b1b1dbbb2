//go:build integration

package syslog

import (
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/intake/intaketest"
	"github.com/weir/weir/internal/servertest"
)

func TestRsyslogForwards(t *testing.T) {
	for name, c := range map[string]struct{ protocol, action string }{
		"tcp":         {"tcp", `type="omfwd" protocol="tcp"`},
		"tcp 3339":    {"tcp", `type="omfwd" protocol="tcp" template="RSYSLOG_ForwardFormat"`},
		"tcp counted": {"tcp", `type="omfwd" protocol="tcp" TCP_Framing="octet-counted" template="RSYSLOG_SyslogProtocol23Format"`},
		"udp":         {"udp", `type="omfwd" protocol="udp"`},
		"udp 5424":    {"udp", `type="omfwd" protocol="udp" template="RSYSLOG_SyslogProtocol23Format"`},
		"relp":        {"relp", `type="omrelp"`},
	} {
		t.Run(name, func(t *testing.T) {
			l := intaketest.Listen(t, source, "protocol="+c.protocol)
			intaketest.Send(t, servertest.Rsyslog(t, l.Address, c.action), "<165>1 2031-03-04T05:06:07Z web app 7 - - \"héllo\"\n<86>Mar  4 05:06:07 db cron[8]: done\n")
			records := l.Take(2).Records
			for i, want := range []string{`20 5 web app[7] "héllo"`, "10 6 db cron[8] done"} {
				// In RFC 5424, rsyslog keeps the space that followed a tag of RFC 3164.
				m := parse(t, records[i].Payload)
				if got := fmt.Sprintln(m.FACILITY, m.SEVERITY, m.HOST, m.TAG, strings.TrimSpace(m.MESSAGE)); got != want+"\n" || !strings.Contains(m.TIMESTAMP, "-03-04T05:06:07") {
					t.Errorf("got %s, want %s", records[i].Payload, want)
				}
			}
		})
	}
}

func TestRsyslogSpeaksRELPOverTLS(t *testing.T) {
	cert := intaketest.NewCertificate(t)
	l := intaketest.Listen(t, source, cert.Options("protocol=relp", "tls-client-ca="+cert.CertFile)...)
	action := fmt.Sprintf(`type="omrelp" tls="on" tls.authMode="certvalid" tls.caCert=%[1]q tls.myCert=%[1]q tls.myPrivKey=%q`, cert.CertFile, cert.KeyFile)
	intaketest.Send(t, servertest.Rsyslog(t, l.Address, action), header+"private\n")
	wantTexts(t, l.Take(1), "private")
}

func TestLogger(t *testing.T) {
	l := intaketest.Listen(t, source, "protocol=both")
	host, port, _ := net.SplitHostPort(l.Address)
	for _, flags := range []string{"--tcp", "--tcp --octet-count", "--udp", "--tcp --rfc3164", "--udp --rfc3164", "--udp --rfc5424=notq,nohost"} {
		args := append(strings.Fields(flags), "-n", host, "-P", port, "-t", "shop", "--id=7", "-p", "local3.err", "--sd-id=cart@1", `--sd-param=items="2"`, "out of: stock")
		if out, err := exec.Command("logger", args...).CombinedOutput(); err != nil {
			t.Fatalf("logger %s: %v\n%s", flags, err, out)
		}
		payload := l.Take(1).Records[0].Payload
		m := parse(t, payload)
		stamp, _ := time.Parse(time.RFC3339, m.TIMESTAMP)
		if m.FACILITY != 19 || m.SEVERITY != 3 || m.TAG != "shop[7]" || m.MESSAGE != "out of: stock" || time.Since(stamp).Abs() > 30*time.Minute ||
			!strings.Contains(flags, "3164") && m.Data["cart@1"]["items"] != "2" {
			t.Errorf("logger %s gave %s", flags, payload)
		}
	}
}

func TestRELPLosesNoLineInCrashes(t *testing.T) {
	const crashes, between = 5, 5000
	weir := intaketest.NewCollector(t, "syslog --protocol=relp")
	rsyslog := servertest.Rsyslog(t, weir.Address, `type="omrelp"`)
	var sent int
	send := func(lines int) {
		var text strings.Builder
		for range lines {
			fmt.Fprintln(&text, header+strconv.Itoa(sent))
			sent++
		}
		intaketest.Send(t, rsyslog, text.String())
	}
	written := func() map[string]int {
		counts := map[string]int{}
		for _, line := range weir.Lines() {
			counts[parse(t, []byte(line)).MESSAGE]++
		}
		return counts
	}
	// rsyslog is kept well ahead, so that each crash comes in full flow.
	send(8 * between)
	for range crashes {
		before := len(weir.Lines())
		send(2 * between)
		servertest.Await(t, "more files", func() bool { return len(weir.Lines()) > before+between })
		weir.Crash()
	}
	// Further lines push the last ones into a closed file, and make rsyslog notice a broken connection.
	wanted := sent
	servertest.Await(t, "the last line", func() bool {
		send(between / 10)
		return written()[strconv.Itoa(wanted-1)] > 0
	})
	weir.Stop()
	counts, repeats := written(), 0
	for n := range wanted {
		if counts[strconv.Itoa(n)] == 0 {
			t.Fatalf("line %d is missing", n)
		}
		repeats += counts[strconv.Itoa(n)] - 1
	}
	// Only what rsyslog had sent without an answer can come twice, and its window is 128.
	if t.Logf("%d lines, %d repeats", wanted, repeats); repeats > crashes*(128+1) {
		t.Fail()
	}
}

package servertest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BuildWeir builds the command into dir, and returns its path.
func BuildWeir(dir string) (string, error) {
	binary := filepath.Join(dir, "weir")
	build := exec.Command("go", "build", "-o", binary, "./cmd/weir")
	build.Dir = Checkout()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build weir: %w\n%s", err, out)
	}
	return binary, nil
}

// Rsyslog starts an rsyslogd that forwards to target, with the given parameters of its action, and returns a connection to it.
func Rsyslog(t testing.TB, target, action string) net.Conn {
	t.Helper()
	program, err := exec.LookPath("rsyslogd")
	if err != nil {
		program = "/usr/sbin/rsyslogd"
	}
	dir, address := t.TempDir(), UnusedAddress(t)
	_, port, _ := net.SplitHostPort(address)
	_, targetPort, _ := net.SplitHostPort(target)
	config := fmt.Sprintf(`
		global(workDirectory=%q)
		module(load="imtcp")
		module(load="omrelp")
		ruleset(name="relay" queue.type="FixedArray" queue.size="2000000") {
			action(%s target="127.0.0.1" port=%q action.resumeRetryCount="-1" action.resumeInterval="1")
		}
		input(type="imtcp" address="127.0.0.1" port=%q ruleset="relay")
		action(type="omfile" file="/dev/null")`, dir, action, targetPort, port)
	if err := os.WriteFile(filepath.Join(dir, "conf"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	rsyslogd := exec.CommandContext(t.Context(), program, "-n", "-iNONE", "-f", filepath.Join(dir, "conf"))
	rsyslogd.Stderr = t.Output()
	if err := rsyslogd.Start(); err != nil {
		t.Fatalf("%v; install rsyslog and rsyslog-relp", err)
	}
	t.Cleanup(func() { _ = rsyslogd.Wait() })
	var conn net.Conn
	Await(t, "rsyslogd to listen", func() bool {
		conn, err = net.Dial("tcp", address)
		return err == nil
	})
	t.Cleanup(func() { conn.Close() })
	return conn
}

// Await waits for something that another process brings about.
func Await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	const patience = 3 * time.Minute
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

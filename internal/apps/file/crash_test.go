//go:build integration

package file

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/servertest"
	"github.com/weir/weir/internal/vfs/vfstest"
)

var outage = flag.Duration("outage", 2*time.Second, "how long HDFS stays down before it is started again")

// killRepeatedly runs a definition to its end, with a kill -9 each time that its progress has grown by a step.
func (s *site) killRepeatedly(definition string, step int, progress func() int) {
	s.T.Helper()
	kills := 0
	for {
		goal := progress() + step
		r := s.start("--once", "--quiet", "--name=copy", definition)
		r.until("progress", func() bool { return progress() >= goal })
		if !r.kill() {
			break
		}
		kills++
	}
	if s.T.Logf("killed %d times", kills); kills == 0 {
		s.T.Error("the run ended before it could be killed")
	}
}

func TestRoundTripWithKills(t *testing.T) {
	var input strings.Builder
	for n := range 400_000 {
		fmt.Fprintf(&input, "%d %s\n", n, strings.Repeat("x", n%200))
	}
	for _, remote := range vfstest.Remotes {
		t.Run(remote.App, func(t *testing.T) {
			t.Parallel()
			server := servertest.Shared(t, remote.Server)
			there := vfstest.Dir{T: t, FS: remote.Connect(t, server), Path: vfstest.NewDir()}
			app := remoteApp(remote, server) + " --directory=" + there.Path

			up := newSite(t)
			up.Put("in.txt", input.String())
			up.killRepeatedly("file --path=in.txt | "+app+" --name=part --roll-size=1MiB", 6, func() int { return len(there.Files()) })
			if got := strings.Join(linesOf(there), ""); got != input.String() {
				t.Fatalf("the sink wrote %d bytes that are not the input's %d", len(got), input.Len())
			}
			if all, err := there.FS.List(t.Context(), there.Path); err != nil || len(all) != len(there.Files()) {
				t.Errorf("hidden files are left: %v, %v", all, err)
			}

			down := newSite(t)
			down.killRepeatedly(app+" --mode=lines --settle=0 --delete=true | file --path=out.txt", input.Len()/7, func() int {
				info, _ := down.FS.Stat(t.Context(), down.Join("out.txt"))
				return int(info.Size)
			})
			if got := down.Read("out.txt", 0); got != input.String() {
				t.Errorf("the source gave %d bytes that are not the input's %d", len(got), input.Len())
			}
			if left := there.Files(); left != nil {
				t.Errorf("not deleted: %q", left)
			}
		})
	}
}

// HDFS refuses a colon, and a file that can never be published would hold up its stream for good.
func TestRecordThatPutsAColonInAnHDFSPath(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	there, _ := inHDFS(t)
	s.Put("in.txt", "fe80::1\n")
	s.start("--once", "file --path=in.txt | "+remoteApp(vfstest.HDFS, servertest.Shared(t, "hdfs"))+
		" --directory-expression=payload --directory="+there.Path).finish()
	if files := there.Files(); len(files) != 1 || !strings.HasPrefix(files[0], "fe80%3A%3A1/") || there.Read(files[0], 0) != "fe80::1\n" {
		t.Errorf("files = %q", files)
	}
}

// dial waits for a process to listen.
func (r *run) dial(address string) (conn net.Conn) {
	r.t.Helper()
	r.until("a listener", func() bool {
		conn, _ = net.Dial("tcp", address)
		return conn != nil
	})
	r.t.Cleanup(func() { conn.Close() })
	return conn
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

func messageOf(t testing.TB, line string) string {
	t.Helper()
	var parsed struct{ MESSAGE string }
	if err := json.Unmarshal([]byte(line), &parsed); err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	return parsed.MESSAGE
}

// Lines flow all the time. weir is killed before, during and after an outage of HDFS.
func TestRELPToHDFSLosesNoLine(t *testing.T) {
	t.Parallel()
	hdfs, s, address := servertest.Private(t, "hdfs"), newSite(t), servertest.UnusedAddress(t)
	there := vfstest.Dir{T: t, FS: vfstest.HDFS.Connect(t, hdfs), Path: "/logs"}
	definition := "syslog --protocol=relp --port=" + portOf(address) + " | " + remoteApp(vfstest.HDFS, hdfs) + " --directory=/logs --roll-age=500ms"
	weir, kills := s.start(definition), 0
	crash := func() {
		weir.kill()
		kills++
		weir = s.start(definition)
	}
	awaitFiles := func() {
		before := len(there.Files())
		weir.until("more files", func() bool { return len(there.Files()) > before+1 })
	}

	rsyslog, enough, total := servertest.Rsyslog(t, address, `type="omrelp"`), make(chan struct{}), make(chan int, 1)
	go func() {
		sent := 0
		defer func() { total <- sent }()
		for tick := time.Tick(10 * time.Millisecond); ; <-tick {
			for range 20 {
				if _, err := fmt.Fprintf(rsyslog, "<14>Jan  1 00:00:00 host app: %d\n", sent); err != nil {
					return
				}
				sent++
			}
			select {
			case <-enough:
				return
			default:
			}
		}
	}()

	awaitFiles()
	crash()
	awaitFiles()
	hdfs.Kill()
	time.Sleep(*outage / 2)
	crash()
	time.Sleep(*outage / 2)
	hdfs.Start()
	awaitFiles()
	crash()
	awaitFiles()
	close(enough)
	sent := <-total
	weir.until("the last line", func() bool {
		files := there.Files()
		return strings.Contains(there.Read(files[len(files)-1], 0), strconv.Quote(strconv.Itoa(sent-1)))
	})
	weir.stop()

	lines, seen := linesOf(there), map[string]bool{}
	for _, line := range lines {
		seen[messageOf(t, line)] = true
	}
	for n := range sent {
		if !seen[strconv.Itoa(n)] {
			t.Fatalf("line %d of %d is missing", n, sent)
		}
	}
	// rsyslog repeats only what it sent without an answer, and its window is 128 lines.
	repeats := len(lines) - sent
	if t.Logf("%d lines, %d repeats", sent, repeats); repeats > kills*(128+1) {
		t.Error("too many repeats")
	}
}

//go:build integration

package file

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/servertest"
	"github.com/weir/weir/internal/vfs/vfstest"
)

// example returns the arguments that run an example with settings written name=value.
func example(name string, settings ...string) []string {
	args := []string{"--name=example", "-f", filepath.Join(servertest.Checkout(), "examples", name, "weir.yaml")}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	return args
}

// inHDFS returns a new directory, and the setting that points an example at its server.
func inHDFS(t *testing.T) (vfstest.Dir, string) {
	hdfs := servertest.Shared(t, "hdfs")
	return vfstest.Dir{T: t, FS: vfstest.HDFS.Connect(t, hdfs), Path: "/" + vfstest.NewDir()}, "hd.fs=hdfs://" + hdfs.Address()
}

func TestSyslogExample(t *testing.T) {
	t.Parallel()
	s, address := newSite(t), servertest.UnusedAddress(t)
	there, namenode := inHDFS(t)
	weir := s.start(example("syslog-hdfs", namenode, "syslog.port="+portOf(address), "hdfs.basePath="+there.Path,
		"hdfs.rolloverThresholdInBytes=500", "hdfs.rolloverAge=200ms")...)
	weir.dial(address)
	var want []string
	for n := range 20 {
		want = append(want, fmt.Sprintf("message %02d", n))
		s.exec("logger", "--server=127.0.0.1", "--port="+portOf(address), []string{"--tcp", "--udp"}[n%2], "--rfc3164", want[n]).finish()
		weir.until("the first file, which shows that UDP is open too", func() bool { return there.Files() != nil })
	}
	weir.until("all messages", func() bool { return len(linesOf(there)) >= len(want) })
	weir.stop()

	var got []string
	for _, line := range linesOf(there) {
		got = append(got, messageOf(t, line))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for _, name := range there.Files() {
		if size := len(there.Read(name, 0)); size > 500 || !strings.HasPrefix(name, "syslog-") || path.Ext(name) != ".log" {
			t.Errorf("%s has %d bytes", name, size)
		}
	}
}

func TestSyslogExampleWithItsPartsSwapped(t *testing.T) {
	t.Parallel()
	s, address := newSite(t), servertest.UnusedAddress(t)
	weir := s.start(example("syslog-hdfs", "syslog.port="+portOf(address), "input=relp", "processor=warnings", "output=stdout")...)
	weir.dial(address)
	fmt.Fprint(servertest.Rsyslog(t, address, `type="omrelp"`), "<14>Jan  1 00:00:00 host app: calm\n<12>Jan  1 00:00:00 host app: worried\n")
	weir.until("the warning", func() bool { return weir.printed() != "" })
	if got := messageOf(t, weir.stop()); got != "worried" {
		t.Errorf("got %q", got)
	}
}

func TestFilePollingExample(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	there, namenode := inHDFS(t)
	args := example("file-polling", namenode, "polling.destinationHdfsDirectory="+there.Path)
	big := vfstest.Noise(vfstest.Big)
	s.Put("input/a.txt", big)
	s.Put("input/other.csv", "x")
	weir := s.start(args...)
	weir.until("the first file", func() bool { return there.Files() != nil })
	weir.kill()

	s.Put("input/b.txt", "second")
	s.start(append(args, "--once")...).finish()
	files := there.Files()
	if !regexp.MustCompile(`^\d{4}(/\d\d){5}/a\.txt \d{4}(/\d\d){5}/b\.txt$`).MatchString(strings.Join(files, " ")) {
		t.Fatalf("files = %q", files)
	}
	if there.Read(files[0], 0) != big || there.Read(files[1], 0) != "second" || s.Read("input/a.txt", 0) != big {
		t.Error("a file differs from its original")
	}
}

func TestFilePollingExampleWithoutHDFS(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Put("input/a.txt", "first")
	s.start(append(example("file-polling", "output=local", "polling.destinationDirectoryFormat='day'"), "--once")...).finish()
	if got := s.Read("archive/day/a.txt", 0); got != "first" {
		t.Errorf("got %q", got)
	}
}

func TestFTPExample(t *testing.T) {
	t.Parallel()
	s, ftp := newSite(t), servertest.Shared(t, "ftp")
	s.env = append(s.env, "FTP_PASSWORD="+ftp.Setting("password"))
	outbox := vfstest.Dir{T: t, FS: vfstest.FTP.Connect(t, ftp), Path: vfstest.NewDir()}
	there, namenode := inHDFS(t)
	runOnce := func(settings ...string) string {
		settings = append(settings, "ftp.host=127.0.0.1", "ftp.port="+ftp.Setting("port"), "ftp.username=ftp", "ftp.remoteDirectory="+outbox.Path)
		return s.start(append(example("ftp", settings...), "--once")...).finish()
	}
	big := vfstest.Noise(vfstest.Big)
	outbox.Put("a.txt", big)
	outbox.Put("other.csv", "x")
	runOnce(namenode, "ftp.destinationHdfsDirectory="+there.Path)
	if files := there.Files(); !slices.Equal(files, []string{"a.txt"}) || there.Read("a.txt", 0) != big || s.Read("mirror/a.txt", 0) != big {
		t.Errorf("files = %q, or their content is wrong", files)
	}

	outbox.Put("b.txt", "second")
	if got := runOnce("output=stdout"); strings.Count(got, "\n") != 1 || !strings.Contains(got, "mirror/b.txt") {
		t.Errorf("the second run fetched %q", got)
	}
	if files := outbox.Files(); len(files) != 3 {
		t.Errorf("the server has %q", files)
	}
}

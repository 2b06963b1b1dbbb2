//go:build integration

package file

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weir/weir/internal/servertest"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/vfstest"
)

// patience is how long a test waits for something that must happen.
const patience = 3 * time.Minute

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "weir")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if binary, err = servertest.BuildWeir(dir); err != nil {
		panic(err)
	}
	m.Run()
}

// A site is a working directory with its own data directory.
type site struct {
	vfstest.Dir
	env []string
}

func newSite(t *testing.T) *site {
	return &site{T: t, FS: vfs.Local, Path: t.TempDir(), env: []string{"HADOOP_USER_NAME=weir"}}
}

// A run is a process, which the test's end kills.
type run struct {
	t      testing.TB
	cmd    *exec.Cmd
	stdout string // a file
	ended  chan struct{}
	err    error
}

func (s *site) exec(program string, args ...string) *run {
	s.T.Helper()
	ctx, cancel := context.WithTimeout(s.T.Context(), 2*patience)
	s.T.Cleanup(cancel)
	stdout, err := os.CreateTemp(s.Path, ".stdout")
	if err != nil {
		s.T.Fatal(err)
	}
	defer stdout.Close()
	r := &run{t: s.T, cmd: exec.CommandContext(ctx, program, args...), stdout: stdout.Name(), ended: make(chan struct{})}
	r.cmd.Dir, r.cmd.Env, r.cmd.Stdout, r.cmd.Stderr = s.Path, append(os.Environ(), s.env...), stdout, s.T.Output()
	if err := r.cmd.Start(); err != nil {
		s.T.Fatal(err)
	}
	go func() { r.err = r.cmd.Wait(); close(r.ended) }()
	s.T.Cleanup(func() { <-r.ended })
	return r
}

func (s *site) start(args ...string) *run {
	s.T.Helper()
	return s.exec(binary, append([]string{"run", "--data-dir=.data"}, args...)...)
}

func (r *run) printed() string { return vfstest.Dir{T: r.t, FS: vfs.Local}.Read(r.stdout, 0) }

// finish waits for a good end, and returns what was printed.
func (r *run) finish() string {
	r.t.Helper()
	if <-r.ended; r.err != nil {
		r.t.Fatalf("%s: %v", r.cmd, r.err)
	}
	return r.printed()
}

func (r *run) stop() string {
	r.t.Helper()
	_ = r.cmd.Process.Signal(syscall.SIGTERM)
	return r.finish()
}

// kill reports whether the process was still running.
func (r *run) kill() bool {
	r.t.Helper()
	_ = r.cmd.Process.Kill()
	if <-r.ended; r.cmd.ProcessState.Exited() {
		r.finish()
		return false
	}
	return true
}

// until waits for something to happen, or for the process to end well.
func (r *run) until(what string, happened func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); {
		select {
		case <-r.ended:
			r.finish()
			return
		case <-time.After(5 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// remoteApp returns a source or sink as a definition writes it.
func remoteApp(remote vfstest.Remote, s *servertest.Server) string {
	return remote.App + " --" + strings.Join(remote.Options(s), " --")
}

// linesOf returns the lines of all files in a directory, in the order of their names.
func linesOf(d vfstest.Dir) (lines []string) {
	d.T.Helper()
	for _, name := range d.Files() {
		content := d.Read(name, 0)
		if !strings.HasSuffix(content, "\n") {
			d.T.Fatalf("%s is not whole", name)
		}
		lines = slices.AppendSeq(lines, strings.Lines(content))
	}
	return lines
}

// Package servertest gives tests the real servers that scripts/integration starts. A missing server fails the test.
package servertest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// A Server is one of those in scripts/servers.
type Server struct {
	t    testing.TB
	name string
	root string
}

// Shared returns the server that all tests use at once.
func Shared(t testing.TB, name string) *Server {
	t.Helper()
	s := &Server{t, name, os.Getenv("WEIR_TEST_DIR")}
	if _, err := os.Stat(s.Path("pid")); s.root == "" || err != nil {
		t.Fatalf("the %s server is not running; run this test with scripts/integration", name)
	}
	return s
}

// Private starts a server for one test, which may stop it and start it again.
func Private(t testing.TB, name string) *Server {
	t.Helper()
	s := &Server{t: t, name: name}
	_, s.root, _ = strings.Cut(strings.TrimSpace(s.script("start", name)), "=")
	t.Cleanup(func() { s.script("stop") })
	return s
}

// Kill ends a private server without warning, and keeps its data.
func (s *Server) Kill() { s.script("stop", s.name) }

// Start starts a killed server at its old address, and waits until it is ready.
func (s *Server) Start() { s.script("start", s.name) }

// Path returns the path of a file in the server's directory.
func (s *Server) Path(name string) string { return filepath.Join(s.root, s.name, name) }

// Setting returns one of the server's settings, such as "port".
func (s *Server) Setting(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(s.Path(name))
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSpace(string(text))
}

// Address returns the server's host and port.
func (s *Server) Address() string { return "127.0.0.1:" + s.Setting("port") }

func (s *Server) script(args ...string) string {
	s.t.Helper()
	var complaints strings.Builder
	cmd := exec.Command(filepath.Join(Checkout(), "scripts", "integration"), args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "WEIR_TEST_DIR="+s.root), &complaints
	if shared := os.Getenv("WEIR_TEST_DIR"); shared != "" {
		cmd.Env = append(cmd.Env, "TMPDIR="+shared) // where the script's own end finds it
	}
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("scripts/integration %s: %v\n%s", strings.Join(args, " "), err, &complaints)
	}
	return string(out)
}

// Checkout returns the root of the source tree.
func Checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// UnusedAddress returns a loopback address that nothing listens on.
func UnusedAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

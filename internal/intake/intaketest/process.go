package intaketest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/weir/weir/internal/servertest"
)

// A Collector is a real weir process that runs a listener into rolling, compressed files.
type Collector struct {
	Address string

	t                   testing.TB
	binary, dir, stream string
	process             *exec.Cmd
}

// NewCollector builds weir and starts it with a source, such as "http", on a free port.
func NewCollector(t testing.TB, source string) *Collector {
	t.Helper()
	dir := t.TempDir()
	binary, err := servertest.BuildWeir(dir)
	if err != nil {
		t.Fatal(err)
	}
	c := &Collector{t: t, binary: binary, dir: dir}
	c.Address = servertest.UnusedAddress(t)
	_, port, _ := net.SplitHostPort(c.Address)
	c.stream = source + " --port=" + port + " | file --directory=out --name=part --roll-size=16KiB --compress=zstd"
	t.Cleanup(func() {
		if c.process != nil && c.process.ProcessState == nil {
			c.kill()
		}
	})
	c.start()
	return c
}

func (c *Collector) start() {
	c.t.Helper()
	c.process = exec.Command(c.binary, "run", "--data-dir=data", c.stream)
	c.process.Dir, c.process.Stderr = c.dir, c.t.Output()
	if err := c.process.Start(); err != nil {
		c.t.Fatal(err)
	}
	servertest.Await(c.t, "weir to listen", func() bool {
		conn, err := net.Dial("tcp", c.Address)
		return err == nil && conn.Close() == nil
	})
}

func (c *Collector) kill() {
	_ = c.process.Process.Kill()
	_ = c.process.Wait()
}

// Crash ends the process with SIGKILL, and starts it again.
func (c *Collector) Crash() {
	c.t.Helper()
	c.kill()
	c.start()
}

// Stop ends the process in good order.
func (c *Collector) Stop() {
	c.t.Helper()
	_ = c.process.Process.Signal(syscall.SIGTERM)
	if err := c.process.Wait(); err != nil {
		c.t.Fatalf("stop weir: %v", err)
	}
}

// Lines returns the lines of all closed files.
func (c *Collector) Lines() (lines []string) {
	c.t.Helper()
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	paths, _ := filepath.Glob(filepath.Join(c.dir, "out", "part*.zst"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err == nil {
			data, err = decoder.DecodeAll(data, nil)
		}
		if err != nil || !bytes.HasSuffix(data, []byte("\n")) {
			c.t.Fatalf("%s is not whole: %v", path, err)
		}
		lines = append(lines, strings.Split(string(data[:len(data)-1]), "\n")...)
	}
	return lines
}

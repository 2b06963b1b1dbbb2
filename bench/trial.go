package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

//go:embed peers
var peerSettings embed.FS

// A trial is one run of one program, in a directory of its own.
type trial struct {
	ctx     context.Context // When it ends, the trial's processes are killed.
	binary  string
	dir     string
	in      string
	records int // in the input
	scale   float64
	port    int // of a server
}

// A result is what one trial measured.
type result struct {
	records   int
	wall, cpu time.Duration
	p99       time.Duration // 0 if the workload has no latency
	peakRSS   int64         // bytes; 0 if unknown
}

// outName is the file that every program writes, in its working directory.
const outName = "out"

func (t *trial) out() string { return filepath.Join(t.dir, outName) }

// settings copies a file of peers/ into the trial's directory, fills its placeholders and returns its path.
func (t *trial) settings(name string) (string, error) {
	text, err := peerSettings.ReadFile("peers/" + name)
	if err != nil {
		return "", err
	}
	filled := strings.NewReplacer("${IN}", t.in, "${DIR}", t.dir, "${PORT}", strconv.Itoa(t.port)).Replace(string(text))
	path := filepath.Join(t.dir, name)
	return path, os.WriteFile(path, []byte(filled), 0o644)
}

// A command is how to start a program.
type command struct {
	args     []string
	env      []string
	settings string    // a file of peers/, whose path becomes the last argument
	stdout   io.Writer // nil means the process's log
}

// A process is a started command.
type process struct {
	cmd   *exec.Cmd
	log   strings.Builder // readable once done is closed
	began time.Time
	done  chan struct{}
	wall  time.Duration
	err   error
}

func (t *trial) start(binary string, c command) (*process, error) {
	p := &process{cmd: exec.CommandContext(t.ctx, binary, c.args...), done: make(chan struct{})}
	if c.settings != "" {
		path, err := t.settings(c.settings)
		if err != nil {
			return nil, err
		}
		p.cmd.Args = append(p.cmd.Args, path)
	}
	p.cmd.Dir = t.dir
	p.cmd.Env = append(append(p.cmd.Environ(), "TZ=UTC"), c.env...)
	p.cmd.Stdout, p.cmd.Stderr = &p.log, &p.log
	if c.stdout != nil {
		p.cmd.Stdout = c.stdout
	}

	resetPeakRSS()
	p.began = time.Now()
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.done)
		p.err = p.cmd.Wait()
		p.wall = time.Since(p.began)
	}()
	return p, nil
}

// finish runs the trial's program to its end.
func (t *trial) finish(c command) (result, error) {
	p, err := t.start(t.binary, c)
	if err != nil {
		return result{}, err
	}
	return p.wait(t.records)
}

// wait returns what the whole process used, once it has ended.
func (p *process) wait(records int) (result, error) {
	<-p.done
	state := p.cmd.ProcessState
	used := result{records: records, wall: p.wall, cpu: state.UserTime() + state.SystemTime(), peakRSS: peakRSS(state)}
	if p.err != nil {
		return used, p.explain(p.err)
	}
	return used, nil
}

// stop asks a server to end, and waits for that.
func (p *process) stop(records int) (result, error) {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return result{}, p.abandon(err)
	}
	return p.wait(records)
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has already ended.
	<-p.done
}

// abandon kills the process because of err, and adds its last words to that.
func (p *process) abandon(err error) error {
	p.kill()
	return p.explain(err)
}

func (p *process) explain(err error) error {
	said := strings.TrimSpace(p.log.String())
	if said == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, said[max(0, len(said)-2000):])
}

// until polls a condition for as long as the process lives.
func (p *process) until(what string, holds func() (bool, error)) error {
	for {
		if ok, err := holds(); ok || err != nil {
			return err
		}
		select {
		case <-p.done:
			return fmt.Errorf("ended (%s) before %s", p.cmd.ProcessState, what)
		case <-time.After(2 * time.Millisecond):
		}
	}
}

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Each run is ended once its output has grown by a random amount, so that most ends fall in the middle of the work.
func TestInterruptedRunsGiveTheSameOutput(t *testing.T) {
	var csv, want bytes.Buffer
	csv.WriteString("n;text\r\n")
	for n := range 600_000 {
		fmt.Fprintf(&csv, "%d;\"row\n%[1]d of many, with some words to fill it\"\r\n", n)
		if n%10 != 0 {
			fmt.Fprintf(&want, "{\"n\":\"%d\",\"text\":\"row\\n%[1]d of many, with some words to fill it\"}\n", n)
		}
	}
	const definition = `file --path=in.csv --mode=csv | filter --expression="!payload.n.endsWith('0')" | out: file --path=out.jsonl`
	for name, flags := range map[string][]string{
		"fused":                 nil,
		"through a destination": {"--property", "app.filter.producer.partitionKeyExpression=payload.n"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
			if err := os.WriteFile(filepath.Join(dir, "in.csv"), csv.Bytes(), 0o600); err != nil {
				t.Fatal(err)
			}
			output := filepath.Join(dir, "out.jsonl")
			for ends := 0; ; ends++ {
				run := exec.Command("weir", append([]string{"run", "--once", "--name=copy", "--data-dir=data", definition}, flags...)...)
				run.Dir = dir
				signal := []os.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM}[ends%3]
				if interrupt(t, run, signal, output, sizeOf(output)+1+random.Int64N(int64(want.Len()/20))) {
					t.Logf("finished after %d ends", ends)
					break
				}
			}
			if got, err := os.ReadFile(output); err != nil || !bytes.Equal(got, want.Bytes()) {
				t.Errorf("got %d bytes, want %d; %v", len(got), want.Len(), err)
			}
		})
	}
}

// interrupt signals a command when a file reaches a size, and reports whether it finished all the same.
func interrupt(t *testing.T, run *exec.Cmd, signal os.Signal, path string, size int64) (finished bool) {
	var stderr bytes.Buffer
	run.Stderr = &stderr
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { done <- run.Wait() }()
	for sizeOf(path) < size {
		select {
		case err := <-done:
			if err != nil {
				t.Fatalf("%v: %s", err, &stderr)
			}
			return true
		case <-time.After(time.Millisecond):
		}
	}
	_ = run.Process.Signal(signal) // it may have just finished
	return <-done == nil
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

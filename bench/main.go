// Bench times weir against its peers on generated inputs, and checks that their outputs are equal.
// docs/benchmarks.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const weirPackage = "github.com/weir/weir/cmd/weir"

func main() {
	log.SetFlags(0)
	var b bench
	flag.IntVar(&b.rounds, "rounds", 5, "measured runs of each program")
	flag.Float64Var(&b.scale, "scale", 1, "multiplies the size of the inputs and the length of the http load")
	flag.StringVar(&b.dir, "dir", "", "where inputs are kept and outputs written (default: weir-bench in the user's cache directory)")
	flag.StringVar(&b.weir, "weir", "", "a weir binary to measure instead of building one")
	flag.Func("skip", "`programs` to leave out, such as benthos,duckdb", func(list string) error {
		b.skip = append(b.skip, strings.Split(list, ",")...)
		return nil
	})
	flag.Usage = usage
	flag.Parse()

	chosen, err := choose(flag.Args())
	if b.rounds < 1 || b.scale <= 0 {
		err = errors.New("-rounds and -scale must be above 0")
	}
	if err != nil {
		log.Printf("bench: %v", err)
		os.Exit(2)
	}
	if err := b.run(chosen); err != nil {
		log.Fatalf("bench: %v", err)
	}
}

func usage() {
	log.Print("Usage: go run ./bench [flags] [workload...]\n\nWorkloads:")
	for _, w := range workloads {
		log.Printf("  %-16s %s", w.name, w.about)
	}
	log.Print("\nFlags:")
	flag.PrintDefaults()
}

// run measures each workload, even after one has failed, and prints the table.
func (b *bench) run(chosen []workload) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if b.dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		b.dir = filepath.Join(cache, "weir-bench")
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp(b.dir, "run-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := b.buildWeir(ctx); err != nil {
		return err
	}

	var rows []row
	var failures []error
	for _, w := range chosen {
		measured, err := b.measure(ctx, w)
		rows = append(rows, measured...)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(append(failures, printTable(os.Stdout, rows))...)
}

func (b *bench) buildWeir(ctx context.Context) error {
	if b.weir != "" || slices.Contains(b.skip, "weir") {
		return nil
	}
	b.weir = filepath.Join(b.scratch, "weir")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.weir, weirPackage).CombinedOutput(); err != nil {
		return fmt.Errorf("build weir: %w\n%s", err, out)
	}
	return nil
}

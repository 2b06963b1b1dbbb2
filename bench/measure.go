package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// trialLimit ends a program that hangs.
const trialLimit = 15 * time.Minute

type bench struct {
	rounds  int
	scale   float64
	skip    []string
	weir    string // the binary
	dir     string // keeps the inputs
	scratch string // lasts for this run
}

// A row holds one entrant's results for one workload.
type row struct {
	workload string
	entrant  entrant
	binary   string
	results  []result
	output   string // how the output was checked
}

// measure runs the entrants in turn, round after round, so that they share the machine's good and bad moments.
// Round 0 warms the caches and is not counted.
func (b *bench) measure(ctx context.Context, w workload) ([]row, error) {
	rows := b.findEntrants(w)
	if len(rows) == 0 {
		return nil, nil
	}
	in := w.input.scaled(b.scale)
	inPath, err := in.file(ctx, b.dir)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(b.scratch, w.name)
	defer os.RemoveAll(home)
	dir, reference := filepath.Join(home, "trial"), filepath.Join(home, "reference")

	first, last := 0, b.rounds
	if w.phased {
		first, last = 1, 1
	}
	for round := first; round <= last; round++ {
		log.Printf("%s: round %d of %d", w.name, round, last)
		for i := range rows {
			r := &rows[i]
			if !w.phased || i == 0 {
				if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
					return nil, err
				}
			}
			ctx, cancel := context.WithTimeout(ctx, trialLimit)
			t := &trial{ctx: ctx, binary: r.binary, dir: dir, in: inPath, records: in.records, scale: b.scale}
			got, err := r.entrant.run(t)
			cancel()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.entrant, err)
			}

			switch {
			case w.essence == nil:
			case round == first && i == 0:
				err = keep(t.out(), reference)
			default:
				err = compareFiles(reference, t.out(), w.essence, r.entrant.unordered || rows[0].entrant.unordered)
			}
			if err != nil {
				return nil, fmt.Errorf("output of %s against the first output of %s: %w", r.entrant, rows[0].entrant, err)
			}
			if round > 0 {
				r.results = append(r.results, got)
			}
		}
	}
	return rows, nil
}

// findEntrants returns an empty row for each entrant that can run here, and says which cannot.
func (b *bench) findEntrants(w workload) (rows []row) {
	if w.needs != "" && b.find(w, w.needs) == "" {
		return nil
	}
	for _, e := range w.entrants {
		if binary := b.find(w, e.program); binary != "" {
			rows = append(rows, row{workload: w.name, entrant: e, binary: binary})
		}
	}
	for i := range rows {
		switch {
		case w.essence == nil:
			rows[i].output = "checked"
		case len(rows) == 1:
			rows[i].output = "not compared"
		default:
			rows[i].output = "equal"
		}
	}
	return rows
}

// find returns the absolute path of a program, or "" if it is skipped or absent.
func (b *bench) find(w workload, program string) string {
	if slices.Contains(b.skip, program) {
		return ""
	}
	if program == "weir" {
		program = b.weir
	}
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		log.Printf("%s: %s is left out: %v", w.name, program, errors.Unwrap(err))
		return ""
	}
	return path
}

// keep moves an output aside. It also syncs it, so that no later trial waits for the disk on its account.
func keep(from, to string) error {
	f, err := os.OpenFile(from, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close(), os.Rename(from, to))
}

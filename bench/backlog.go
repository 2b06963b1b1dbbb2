package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/dsl"
)

var backlogPhases = []entrant{
	{program: "weir", phase: "fill", run: fillBacklog},
	{program: "weir", phase: "reopen", run: reopenBacklog},
	{program: "weir", phase: "drain", run: drainBacklog},
}

func backlogRun(args ...string) command {
	return weirRun(append([]string{"--once", "--name", "b"}, args...)...)
}

func fillBacklog(t *trial) (result, error) {
	return t.finish(backlogRun("file --path="+dsl.Quote(t.in)+" > :big", "--property", "destination.big.quota=20GiB"))
}

// reopenBacklog times a start up to its first record, and then kills it.
// Whatever it delivered until then is left in the output file, for drainBacklog to count.
func reopenBacklog(t *trial) (result, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return result{}, err
	}
	defer r.Close()
	c := backlogRun(":big > stdout")
	c.stdout = w
	p, err := t.start(t.binary, c)
	w.Close()
	if err != nil {
		return result{}, err
	}

	stdout := bufio.NewReader(r)
	first, err := stdout.ReadBytes('\n')
	waited := time.Since(p.began)
	p.kill()
	if want := append(accessLine(newDice(), 0), '\n'); err != nil || !bytes.Equal(first, want) {
		return result{}, p.explain(fmt.Errorf("the first record is %q, not %q", first, want))
	}
	used, _ := p.wait(1) // The error is the kill.
	used.wall = waited

	rest, err := io.ReadAll(stdout)
	return used, errors.Join(err, os.WriteFile(t.out(), append(first, rest...), 0o644))
}

// drainBacklog empties the destination, and checks how many records came.
func drainBacklog(t *trial) (result, error) {
	delivered, err := os.ReadFile(t.out())
	if err != nil {
		return result{}, err
	}
	p, err := t.start(t.binary, backlogRun(":big > throughput"))
	if err != nil {
		return result{}, err
	}
	used, err := p.wait(t.records)
	if err != nil {
		return result{}, err
	}
	if err := checkTotal(p.log.String(), t.records-bytes.Count(delivered, []byte("\n")), t.records); err != nil {
		return result{}, p.explain(err)
	}
	return used, nil
}

var totalReport = regexp.MustCompile(`total ([\d,]+) records`)

// checkTotal checks the last report of the throughput sink.
func checkTotal(log string, least, most int) error {
	match := totalReport.FindStringSubmatch(log)
	if match == nil {
		return errors.New("throughput reported no total")
	}
	if n, err := strconv.Atoi(strings.ReplaceAll(match[1], ",", "")); err != nil || n < least || n > most {
		return fmt.Errorf("drained %s records, not between %d and %d", match[1], least, most)
	}
	return nil
}

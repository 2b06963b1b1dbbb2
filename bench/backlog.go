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
	return t.finish(backlogRun("file --path="+quote(t.in)+" > :big", "--property", "destination.big.quota=20GiB"))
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

// drainBacklog empties the destination, and checks weir's own count of the records.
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
	if least := t.records - bytes.Count(delivered, []byte("\n")); !mentionsCount(p.log.String(), least, t.records) {
		return result{}, p.explain(fmt.Errorf("it does not report between %d and %d records", least, t.records))
	}
	return used, nil
}

var numbers = regexp.MustCompile(`\d[\d,]*`)

func mentionsCount(text string, least, most int) bool {
	for _, number := range numbers.FindAllString(text, -1) {
		if n, err := strconv.Atoi(strings.ReplaceAll(number, ",", "")); err == nil && least <= n && n <= most {
			return true
		}
	}
	return false
}

package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"
)

const (
	httpConnections = 64
	httpSeconds     = 5
)

var (
	weirHTTP    = httpEntrant("weir", weirServer("http"))
	benthosHTTP = httpEntrant("benthos", func(int) command {
		return command{args: []string{"run"}, settings: "http.benthos.yaml"}
	})
)

func httpEntrant(program string, server func(port int) command) entrant {
	return entrant{program: program, run: func(t *trial) (result, error) {
		got, err := t.serve(server, postWithWrk)
		if err != nil {
			return result{}, err
		}
		return got, checkPosts(t.in, t.out(), got.records)
	}}
}

func postWithWrk(t *trial, _ *process) (result, error) {
	seconds := math.Ceil(httpSeconds * t.scale)
	wrk, err := t.start("wrk", command{
		args:     []string{"http://" + t.address() + "/", "-t1", fmt.Sprint("-c", httpConnections), fmt.Sprint("-d", seconds), "-s"},
		settings: "http.wrk.lua",
	})
	if err != nil {
		return result{}, err
	}
	if _, err := wrk.wait(0); err != nil {
		return result{}, fmt.Errorf("wrk: %w", err)
	}

	text, err := os.ReadFile(filepath.Join(t.dir, "wrk.json"))
	if err != nil {
		return result{}, wrk.explain(err)
	}
	var report struct{ Requests, Errors, Micros, P99Micros int }
	if err := json.Unmarshal(text, &report); err != nil {
		return result{}, fmt.Errorf("wrk's report: %w", err)
	}
	if report.Errors > 0 || report.Requests == 0 {
		return result{}, wrk.explain(fmt.Errorf("%d requests were answered and %d failed", report.Requests, report.Errors))
	}
	return result{
		records: report.Requests,
		wall:    time.Duration(report.Micros) * time.Microsecond,
		p99:     time.Duration(report.P99Micros) * time.Microsecond,
	}, nil
}

// checkPosts checks that the output holds the posted line once for each answer.
// Each connection may have had one more request under way when the load ended.
func checkPosts(inPath, outPath string, answers int) error {
	posted, err := os.ReadFile(inPath)
	if err != nil {
		return err
	}
	out, err := os.Open(outPath)
	if err != nil {
		return err
	}
	defer out.Close()

	lines, count := newLineScanner(out), 0
	for lines.Scan() {
		if count++; !bytes.Equal(lines.Bytes(), bytes.TrimSpace(posted)) {
			return fmt.Errorf("line %d of the output is not what was posted: %s", count, lines.Bytes())
		}
	}
	if lines.Err() == nil && (count < answers || count > answers+httpConnections) {
		return fmt.Errorf("%d requests were answered, but the output has %d lines", answers, count)
	}
	return lines.Err()
}

package main

import "github.com/weir/weir/internal/dsl"

// weirRun is `weir run` with its store in the trial's directory.
func weirRun(args ...string) command {
	return command{args: append([]string{"run", "--data-dir", "data"}, args...)}
}

// weirFiles reads the input, passes it through middle and writes a file.
func weirFiles(middle string) entrant {
	return entrant{program: "weir", run: func(t *trial) (result, error) {
		return t.finish(weirRun("--once", "file --path="+dsl.Quote(t.in)+middle+" | out: file --path="+outName))
	}}
}

func duckdb(query string) entrant {
	return entrant{program: "duckdb", run: func(t *trial) (result, error) {
		return t.finish(command{args: []string{"-bail", "-f"}, settings: query + ".duckdb.sql"})
	}}
}

var benthosFiles = entrant{program: "benthos", unordered: true, run: func(t *trial) (result, error) {
	return t.finish(command{args: []string{"run"}, settings: "access.benthos.yaml", env: []string{"GOGC=800"}})
}}

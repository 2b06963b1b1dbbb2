package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/dsl"
)

// A workload is one job that several programs do.
type workload struct {
	name, about string
	input       input
	entrants    []entrant // weir first
	essence     essence   // what must be equal in their outputs; nil if each entrant checks its own
	needs       string    // a program that drives the load
	// phased means that the entrants take long and share one directory. It runs once, and only when named.
	phased bool
}

// An entrant is one program's way to do a workload.
type entrant struct {
	program   string
	phase     string
	unordered bool // It may reorder the records.
	run       func(*trial) (result, error)
}

func (e entrant) String() string { return strings.TrimSpace(e.program + " " + e.phase) }

var (
	findErrors = filter(`payload.status >= 400 || payload.latency_ms > 500`) +
		transform(`{ts: payload.ts, user: payload.user.name.toUpperCase(), path: payload.path, status: payload.status, kb: payload.bytes / 1024}`)
	findErrorsByPath = filter(`#jsonPath(payload, '$.status') >= 400 || #jsonPath(payload, '$.latency_ms') > 500`) +
		transform(`{ts: #jsonPath(payload, '$.ts'), user: #jsonPath(payload, '$.user.name').toUpperCase(), path: #jsonPath(payload, '$.path'), `+
			`status: #jsonPath(payload, '$.status'), kb: #jsonPath(payload, '$.bytes') / 1024}`)
	cutStrings = filter(`payload.user.tier == 'pro' && payload.agent.contains('Mozilla')`) +
		transform(`{id: payload.id, who: payload.user.name + '@' + payload.host, route: payload.path.substring(5), tag: payload.tags[0], `+
			`speed: payload.latency_ms > 300 ? 'slow' : 'fast'}`)
	reshape = transform(`{time: payload.ts, user: payload.user, request: {method: payload.method, path: payload.path}, ` +
		`ok: payload.status < 400, bits: payload.bytes * 8}`)
)

var workloads = []workload{
	files("access", "filter and transform JSON lines", accessInput, findErrors, "access", benthosFiles),
	files("access-jsonpath", "access, written with #jsonPath", accessInput, findErrorsByPath, "access"),
	files("access-strings", "string methods, a list element and a condition", accessInput, cutStrings, "strings"),
	files("access-reshape", "transform every record into a nested one", accessInput, reshape, "reshape"),
	files("access-filter", "filter only, keeping whole records", accessInput, filter(`payload.method == 'POST'`), "filter"),
	files("access-spaced", "access on JSON as Python writes it", spacedInput, findErrors, "access"),
	files("access-wide", "access on wide, nested records", wideInput, findErrors, "access"),
	files("access-mixed", "access on records whose keys and order vary", mixedInput, findErrors, "access"),
	files("access-floats", "access on records full of fractions", floatInput, findErrors, "access"),
	files("access-escaped", "access on records full of escapes", escapedInput, findErrors, "access"),
	files("access-unicode", "access on records full of non-ASCII text", unicodeInput, findErrors, "access"),
	files("access-long", "access on records with a long string", longInput, findErrors, "access"),
	files("access-10x", "access on ten times the input, for memory", accessInput.sized(10*accessInput.records), findErrors, "access"),
	files("csv", "CSV to JSON lines", plainCSVInput, " --mode=csv", "csv"),
	files("csv-quoted", "CSV with every field quoted to JSON lines", quotedCSVInput, " --mode=csv", "csv"),
	files("startup", "access on ten lines, from start to exit", accessInput.sized(fewRecords), findErrors, "access"),
	{
		name: "syslog", about: "RFC 3164 lines over one TCP connection into a file",
		input: syslogInput, entrants: []entrant{weirSyslog, rsyslog}, essence: syslogFields,
	},
	{
		name: "http", about: "one JSON record per POST into a file",
		input: accessInput.sized(1), entrants: []entrant{weirHTTP, benthosHTTP}, needs: "wrk",
	},
	{name: "server-start", about: "from starting a server to its first answer", input: accessInput.sized(1), entrants: []entrant{onServer("", firstAnswer)}},
	{name: "server-deploy", about: "from a deployment to its first record", input: accessInput.sized(1), entrants: []entrant{onServer("", firstRecord)}},
	{
		name: "server-access", about: "access-10x under weir run and on a server, whose API is polled meanwhile",
		input: accessInput.sized(10 * accessInput.records), essence: wholeRecord,
		entrants: []entrant{weirFiles(findErrors), onServer("server", streamOnServer(findErrors))},
	},
	{
		name: "fleet", about: "1,000 streams that tick once a minute (runs only when named)",
		input: accessInput.sized(1), entrants: fleetEntrants, phased: true,
	},
	{
		name: "backlog", about: "fill, reopen and drain a destination of 10 GB (runs only when named)",
		input: accessInput.sized(35 * accessInput.records), entrants: backlogPhases, phased: true,
	},
}

// files makes a workload from file to file. middle is weir's definition between the source's path and the sink,
// and query names DuckDB's script.
func files(name, about string, in input, middle, query string, others ...entrant) workload {
	entrants := append([]entrant{weirFiles(middle), duckdb(query)}, others...)
	return workload{name: name, about: about, input: in, entrants: entrants, essence: wholeRecord}
}

func filter(expression string) string    { return " | filter --expression=" + dsl.Quote(expression) }
func transform(expression string) string { return " | transform --expression=" + dsl.Quote(expression) }

// choose returns the named workloads, or the default set when there are no names.
func choose(names []string) ([]workload, error) {
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return w.phased }), nil
	}
	var chosen []workload
	for _, name := range names {
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no workload %q; -help lists them, and flags go before them", name)
		}
		chosen = append(chosen, workloads[i])
	}
	return chosen, nil
}

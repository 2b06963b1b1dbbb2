package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// checkError fails unless err contains want; an empty want means no error.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func generate(t *testing.T, in input) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := in.sized(200).write(t.Context(), &text); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestJSONInputsAreRepeatableAccessRecords(t *testing.T) {
	for _, in := range jsonInputs {
		text := generate(t, in)
		if !bytes.Equal(text, generate(t, in)) {
			t.Errorf("%s differs from one run to the next", in.name)
		}
		for line := range bytes.Lines(text) {
			var record struct {
				Status int
				User   struct{ Name string }
			}
			err := json.Unmarshal(line, &record, json.MatchCaseInsensitiveNames(true))
			if err != nil || record.Status < 200 || !slices.Contains(names, record.User.Name) {
				t.Fatalf("%s has the line %s (%v)", in.name, line, err)
			}
		}
	}
}

func TestCSVInputsHaveAHeaderAndEvenRows(t *testing.T) {
	for _, in := range []input{plainCSVInput, quotedCSVInput} {
		rows, err := csv.NewReader(bytes.NewReader(generate(t, in))).ReadAll()
		if err != nil || len(rows) != 201 {
			t.Errorf("%s has %d rows (%v), want 201", in.name, len(rows), err)
		}
	}
}

func TestCompare(t *testing.T) {
	const a, b = `{"id":9007199254740993,"s":"é"}` + "\n", `{"id":2}` + "\n"
	for _, c := range []struct {
		want, got string
		unordered bool
		err       string
	}{
		{want: a + b, got: `{"s": "\u00e9", "id": 9007199254740993}` + "\n" + b},
		{want: a + b, got: b + a, unordered: true},
		{want: a + b, got: b + a, err: "record 1 differs"},
		{want: b + a, got: b + strings.Replace(a, "993", "992", 1), err: "record 2 differs"},
		{want: a + b, got: a + a, unordered: true, err: "in any order"},
		{want: a + b, got: a, err: "ends early, after 1"},
		{want: a, got: a + b, err: "more than the expected 1"},
		{want: a, got: "{\n", err: "record 1:"},
		{err: "both are empty"},
	} {
		checkError(t, compare(strings.NewReader(c.want), strings.NewReader(c.got), wholeRecord, c.unordered), c.err)
	}
}

func TestUnorderedCompareMeansSameMultiset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"1\n", "2\n", "[3]\n"}), 1, 4)
		want, got := lines.Draw(t, "want"), lines.Draw(t, "got")
		err := compare(strings.NewReader(strings.Join(want, "")), strings.NewReader(strings.Join(got, "")), wholeRecord, true)
		slices.Sort(want)
		slices.Sort(got)
		if (err == nil) != slices.Equal(want, got) {
			t.Fatalf("the error is %v", err)
		}
	})
}

func TestSyslogComparesFieldsNotTheirSpelling(t *testing.T) {
	const want = `{"FACILITY":4,"SEVERITY":2,"TIMESTAMP":"2031-03-04T00:00:07+00:00","HOST":"web-1","TAG":"cron[7]:","MESSAGE":" seq=0 cart"}`
	const got = `{"FACILITY":4,"SEVERITY":2,"TIMESTAMP":"2030-03-04T00:00:07Z","HOST":"web-1","TAG":"cron","MESSAGE":"seq=0 cart"}`
	checkError(t, compare(strings.NewReader(want), strings.NewReader(got), syslogFields, false), "")
	for _, part := range []string{"4,", "2,", "07Z", "web", "cron", "cart"} {
		changed := strings.Replace(got, part, "1"+part, 1)
		checkError(t, compare(strings.NewReader(want), strings.NewReader(changed), syslogFields, false), "record 1 differs")
	}
}

func TestCheckPosts(t *testing.T) {
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	for output, want := range map[string]string{
		"{}\n{}\n":     "",
		"{}\n{}\n{}\n": "",
		"{}\n":         "the output has 1 lines",
		"{}\n[]\n":     "line 2",
		strings.Repeat("{}\n", 3+httpConnections): "the output has 67 lines",
	} {
		if err := errors.Join(os.WriteFile(in, []byte("{}\n"), 0o644), os.WriteFile(out, []byte(output), 0o644)); err != nil {
			t.Fatal(err)
		}
		checkError(t, checkPosts(in, out, 2), want)
	}
}

func TestCheckTotal(t *testing.T) {
	const log = "500 records; so far 500 records\ntotal 1,200 records, 3 kB in 1s"
	checkError(t, checkTotal(log, 1190, 1200), "")
	checkError(t, checkTotal(log, 1201, 1300), "drained 1,200")
	checkError(t, checkTotal(log, 400, 600), "drained 1,200")
	checkError(t, checkTotal("1,200 records", 1190, 1200), "no total")
}

func TestMeasureInterleavesAndChecksEveryRound(t *testing.T) {
	b := bench{rounds: 2, scale: 1, dir: t.TempDir(), scratch: t.TempDir()}
	var order string
	wrongAt := ""
	writer := func(name string) entrant {
		return entrant{program: os.Args[0], phase: name, run: func(t *trial) (result, error) {
			if _, err := os.Stat(t.out()); err == nil {
				return result{}, errors.New("the directory is not fresh")
			}
			order += name
			return result{records: len(order)}, os.WriteFile(t.out(), fmt.Appendln(nil, order == wrongAt), 0o644)
		}}
	}
	w := workload{name: "w", input: accessInput.sized(1), essence: wholeRecord,
		entrants: []entrant{writer("a"), {program: "absent-peer"}, writer("b")}}

	rows, err := b.measure(t.Context(), w)
	if err != nil || order != "ababab" || len(rows) != 2 || !slices.Equal(rows[1].results, []result{{records: 4}, {records: 6}}) {
		t.Errorf("ran %s and got %+v, %v", order, rows, err)
	}

	order, wrongAt = "", "ababab"
	_, err = b.measure(t.Context(), w)
	checkError(t, err, "record 1 differs")
}

func TestFailedProgramIsAnErrorWithItsWords(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	failing := command{args: []string{"-no-such-flag"}}
	tr := &trial{ctx: t.Context(), binary: self, dir: t.TempDir()}
	_, err = tr.finish(failing)
	checkError(t, err, "exit status 2\n")
	_, err = tr.serve(func(int) command { return failing }, sendSyslog)
	checkError(t, err, "before it listened")
}

func TestTableShowsMediansAndRatios(t *testing.T) {
	measured := func(workload, program string, seconds ...time.Duration) row {
		r := row{workload: workload, entrant: entrant{program: program}, output: "equal"}
		for _, s := range seconds {
			r.results = append(r.results, result{records: 600, wall: s * time.Second, cpu: time.Second / 2, peakRSS: 5 << 20})
		}
		return r
	}
	var table strings.Builder
	err := printTable(&table, []row{measured("a", "weir", 9, 1, 2), measured("a", "peer", 4, 2), measured("b", "peer", 1)})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		"a weir 2.00 s 400% 300 500.0 ms 5 MiB - - - - equal",
		"a peer 3.00 s 67% 200 500.0 ms 5 MiB - 1.50x 1.00x 1.00x equal",
		"b peer 1.00 s - 600 500.0 ms 5 MiB - - - - equal",
	} {
		if got := strings.Join(strings.Fields(strings.Split(table.String(), "\n")[i+1]), " "); got != want {
			t.Errorf("row %d is %q, want %q", i, got, want)
		}
	}
}

package sink

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

func TestFilesRollByCountAndSize(t *testing.T) {
	r := newRig(t).start("directory=$D", "roll-count=2", "format=csv")
	r.write(`{"a":1,"b":1}`, `{"b":2}`, `{"a":3}`)
	r.rejects(`{"c":1}`, "not in the CSV header")
	r.shows()
	r.round(false)
	r.shows("a,b\n1,1\n,2\n")
	r.write(`{"a":4}`, `{"a":5}`)
	r.finish()
	r.shows("a,b\n1,1\n,2\n", "a,b\n3,\n4,\n", "a,b\n5,\n")

	r = newRig(t).start("directory=$D", "roll-size=6")
	r.write("ab", "cd", "e", "fghi", "too long", "j")
	r.finish()
	r.shows("ab\ncd\n", "e\n", "fghi\n", "too long\n", "j\n")
}

func TestFilesRollByAgeAndIdleness(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t).start("directory=$D", "roll-idle=3m")
		deadline := r.sink.(app.Deadliner).Deadline
		r.equal(deadline().IsZero(), true)
		r.write("a")
		r.equal(time.Until(deadline()), 3*time.Minute)
		time.Sleep(150 * time.Second)
		r.write("b")
		r.round(false)
		r.shows()
		r.equal(time.Until(deadline()), 150*time.Second)
		time.Sleep(time.Until(deadline()))
		r.round(false)
		r.shows("a\nb\n")
		r.equal(deadline().IsZero(), true)
		r.write("c")
		time.Sleep(3 * time.Minute)
		r.round(false)
		r.shows("a\nb\n", "c\n")
	})
}

func TestRollingNames(t *testing.T) {
	stamp := regexp.MustCompile(`-\d{8}T\d{6}\.\d{6}Z-[a-z2-7]{10}`)
	for options, want := range map[string]string{
		"roll-count=1":                                       "part-*.log",
		"name=syslog compress=zstd":                          "syslog-*.log.zst",
		"name=a.jsonl.gz roll-count=1":                       "a-*.jsonl.gz",
		"name=a.jsonl.gz compress=zstd":                      "a-*.jsonl.zst",
		"name=web.example.com format=csv compress=gzip":      "web.example.com-*.csv.gz",
		"suffix=dat roll-count=1":                            "part-*.dat",
		"suffix=parquet compress=zstd":                       "part-*.parquet",
		"name=a.parquet":                                     "a-*.parquet",
		"date-pattern=yyyy/MM/dd time-zone=+02 roll-count=1": "2031/01/01/part-*.log",
		"directory-expression='k='+payload.k roll-count=1":   "k=v/part-*.log",
	} {
		r := newRig(t).start(append(strings.Fields(options), "directory=$D")...)
		b := apptest.Batch(`{"k":"v"}`)
		b.Records[0].Origin.Time = time.Date(2030, 12, 31, 23, 0, 0, 0, time.UTC)
		r.send(b)
		r.finish()
		names, _ := r.visible()
		r.equal(stamp.ReplaceAllString(strings.Join(names, " "), "-*"), want)
	}
}

func TestRunsAndInstancesNeverShareAName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where the clock stands still
		r := newRig(t)
		for range 3 {
			r.token, r.env.Fresh = nil, true
			r.start("directory=$D", "roll-count=1").write("x")
			r.finish()
		}
		r.shows("x\n", "x\n", "x\n")
	})
}

func TestManyOpenFiles(t *testing.T) {
	options := []string{"directory=$D", "name-expression=payload", "compress=gzip"}
	r := newRig(t).start(options...)
	var names, want []string
	for i := range maxCompressors + 1 {
		names, want = append(names, fmt.Sprint(i)), append(want, fmt.Sprintf("%d\n%[1]d\n", i))
	}
	for range 2 {
		r.write(names...)
		r.round(false)
	}
	r.start(options...).shows(want...)

	for i := range maxRolling + 1 {
		r.write("0", fmt.Sprint(i))
	}
	s := r.sink.(*rolling)
	r.equal([]any{len(s.open), len(s.closed), s.closed[0].series}, []any{maxRolling, 1, r.path("1")})
}

func TestAnUnfinishedFileIsDeliveredAfterAStopOrAKill(t *testing.T) {
	for _, killed := range []bool{false, true} {
		r := newRig(t).remote().start("remote-dir=/data")
		r.write(strings.Split("1234567", "")...)
		if r.round(false); killed {
			r.start("remote-dir=/data")
		} else {
			r.finish()
		}
		r.shows("1\n2\n3\n4\n5\n6\n7\n")
		r.equal(r.server.closed.Load(), false)
	}
}

func TestARemoteOutage(t *testing.T) {
	r := newRig(t).remote()
	r.server.down.Store(true)
	r.must(r.open("directory=typo", "roll-count=2"))
	wantError[*app.Outage](r, r.recover(), "refused")

	r.server.down.Store(false)
	r.start("directory=typo", "roll-count=2")
	r.server.down.Store(true)
	r.write("a")
	r.round(false)
	r.write("b", "c")
	r.token = r.sync(false)
	wantError[*app.Outage](r, r.sink.Publish(t.Context(), r.token), "refused")

	r.server.down.Store(false)
	r.start("directory=right").finish()
	r.shows("a\nb\n", "c\n")
	r.equal(len(r.server.puts), 2)
	r.equal(tree(r, r.path("typo")), files{})

	wantError[*app.Invalid](r, r.open("name=x", "mode=REPLACE"), "new names")
	r.equal(r.server.closed.Load(), true)
}

func TestParquetIsConvertedAtCloseAndAfterAKill(t *testing.T) {
	type row struct {
		ID   *int64   `parquet:"id"`
		Cost *float64 `parquet:"cost"`
	}
	options := []string{"directory=$D", "format=parquet", "roll-count=2"}
	r := newRig(t).start(options...)
	r.write(`{"id":9007199254740993,"cost":1,"x":0}`, "{\n\"cost\": 2.5}", `{"id":3,"cost":0.5}`)
	r.rejects(`[1]`, "JSON object")
	r.round(false)
	r.write(`{"id":4}`)
	r.sync(false)
	r.start(options...).finish()
	names, _ := r.visible()
	var got [][]row
	for _, name := range names {
		rows, err := parquet.ReadFile[row](r.path(name))
		r.must(err)
		got = append(got, rows)
	}
	r.equal(got, [][]row{{{new(int64(9007199254740993)), new(1.0)}, {nil, new(2.5)}}, {{new(int64(3)), new(0.5)}}})
}

func TestASpoolThatWasTamperedWithStopsTheRun(t *testing.T) {
	r := newRig(t).start("directory=$D", "roll-count=9")
	r.write("abc")
	r.round(false)
	for name := range tree(r, r.dir) {
		r.must(os.Truncate(r.path(name), 1))
	}
	r.must(r.open("directory=$D", "roll-count=9"))
	wantError[fatal](r, r.recover(), "1 bytes of the 4")
}

func TestSmallAndLargeRoundsMakeOneCompressedFile(t *testing.T) {
	large := strings.Repeat("0123456", pieceSize/3)
	for _, c := range []string{"gzip", "zstd"} {
		r := newRig(t).start("directory=$D", "compress="+c)
		records := []string{"a", "b", large, "c", large, large, "d"}
		for _, record := range records {
			r.write(record)
			r.round(false)
		}
		r.start("directory=$D", "compress="+c).shows(strings.Join(records, "\n") + "\n")
	}
}

func TestOverlongRemotePathIsNeverCommitted(t *testing.T) {
	deep := "directory=" + strings.Repeat("directory/", 95)
	r := newRig(t).remote()
	wantError[*app.Invalid](r, r.open(deep, "name="+strings.Repeat("n", 100)), "longer than 1024")
	r.start(deep, "name-expression=payload", "roll-count=1")
	r.rejects(strings.Repeat("n", 100), "longer than 1024")
	r.write("n")
	r.finish()
	r.shows("n\n")
}

func TestRefusedCommittedNameIsReplaced(t *testing.T) {
	options := []string{"directory=out", "name-expression=payload", "roll-count=1", "compress=gzip"}
	r := newRig(t).remote().start(options...)
	r.write("a|b", "c")
	r.round(false)
	r.write("d|e/f")
	r.token = r.sync(false)
	r.start(options...).finish()
	names, contents := r.visible()
	r.equal(contents, []string{"c\n", "a|b\n", "d|e/f\n"})
	r.equal(regexp.MustCompile(`^out/renamed-[0-9T.]+Z-\w+\.log\.gz$`).MatchString(names[2]), true)
}

package sink

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

func TestFormats(t *testing.T) {
	const ann, bob = `{"id":9007199254740993,"name":"Ann"}`, `{"name":"=1+1","id":-5}`
	for _, c := range []struct {
		name, file, before string
		options, records   []string
		want               string
	}{
		{name: "lines", file: "new/dir/a", records: []string{"x", "", "y\nz"}, want: "x\n\ny\nz\n"},
		{name: "pretty JSON", file: "a", records: []string{"{\n \"a\": \"b c\"\n}\n", "{\nx"}, want: "{\"a\":\"b c\"}\n{\nx\n"},
		{name: "empty result", file: "a"},
		{name: "empty result with columns", file: "a.csv", options: []string{"columns=a,b"}, want: "a,b\n"},
		{name: "empty gzip", file: "a.gz"},
		{name: "empty zstd", file: "a.zst"},
		{name: "unfinished line", file: "a", before: "old", records: []string{"x"}, want: "old\nx\n"},
		{name: "nothing to add", file: "a", before: "old", want: "old"},
		{name: "binary", file: "a.csv", before: "old", options: []string{"binary=true"}, records: []string{"\x00", ann}, want: "old\x00" + ann},
		{name: "CSV", file: "a.CSV", records: []string{ann, bob, `{}`}, want: "id,name\n9007199254740993,Ann\n-5,'=1+1\n,\n"},
		{name: "TSV", file: "a.tsv", records: []string{ann}, want: "id\tname\n9007199254740993\tAnn\n"},
		{name: "columns", file: "a", options: []string{"columns=name,age", "delimiter=;"}, records: []string{ann}, want: "name;age\nAnn;\n"},
		{name: "lines in a CSV file", file: "a.csv", options: []string{"format=lines"}, records: []string{ann}, want: ann + "\n"},
		{name: "text that is CSV already", file: "a.csv", records: []string{"a,b", "1,2"}, want: "a,b\n1,2\n"},
		{name: "formulas in text", file: "a.csv", records: []string{"=a,b", `-5,"@x"`, "x,-y"}, want: "'=a,b\n-5,\"'@x\"\nx,'-y\n"},
		{name: "formulas in text with semicolons", file: "a.csv", records: []string{"a;b", "-1,5;=1", "x, -y;2"}, want: "a;b\n-1,5;'=1\nx, -y;2\n"},
		{name: "a spreadsheet's file", file: "a.csv", before: "\ufeff\"name\";id;x\r\nCy;3;", records: []string{bob},
			want: "\ufeff\"name\";id;x\r\nCy;3;\n'=1+1;-5;\r\n"},
		{name: "disarmed header", file: "a.csv", before: "'@a\n", records: []string{`{"@a":1}`}, want: "'@a\n1\n"},
		{name: "gzip", file: "a.csv.gz", records: []string{ann, bob}, want: "id,name\n9007199254740993,Ann\n-5,'=1+1\n"},
		{name: "zstd", file: "a.zst", records: []string{"x", "y"}, want: "x\ny\n"},
		{name: "Latin-1", file: "a", options: []string{"charset=ISO-8859-1"}, records: []string{"é"}, want: "\xe9\n"},
		{name: "UTF-16", file: "a.csv", options: []string{"charset=UTF-16"}, records: []string{`{"a":1}`, `{"a":2}`},
			want: "\xfe\xff\x00a\x00\n\x001\x00\n\x002\x00\n"},
	} {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, ", restarts ", restarts), func(t *testing.T) {
				r := newRig(t)
				if c.before != "" {
					r.add(c.file, c.before)
				}
				options := append([]string{"path=$D/" + c.file, "mode=append"}, c.options...)
				r.start(options...)
				for _, record := range c.records {
					r.write(record)
					if r.round(false); restarts {
						r.start(options...)
					}
				}
				r.finish()
				r.has(files{c.file: c.want})
			})
		}
	}
}

func TestRecordsThatDoNotFitAreRejected(t *testing.T) {
	r := newRig(t).start("path=$D/a.csv", "charset=ISO-8859-1")
	r.rejects(`{"z":`, "JSON object")
	r.rejects(`{}`, "no fields")
	r.rejects(`["a",1]`, "an array")
	r.rejects(`{"z":"€"}`, `no character '€'`)
	r.write(`{"a":1,"b":2}`)
	r.rejects(`{"a":1,"c":3}`, `field "c" is not in the CSV header (a, b)`)
	r.rejects(`x,y`, "JSON object")
	r.finish()
	r.start("path=$D/a.csv").rejects("stray text", "neither")
	r.has(files{"a.csv": "a,b\n1,2\n"})

	r.start("path=$D/b.csv").write("a,b")
	r.rejects(`{"a":1}`, "starts with plain text")

	r.must(r.open("path=$D/a.csv", "columns=b,a"))
	wantError[*app.Invalid](r, r.recover(), "has the columns a, b")
}

func TestModes(t *testing.T) {
	r := newRig(t)
	r.add("a", "old\n")
	wantError[*app.Invalid](r, r.open("path=$D/a"), "--mode=APPEND to add to it, or --mode=REPLACE")
	wantError[*app.Invalid](r, r.open("directory=$D", "name=a"), "already has content")
	wantError[*app.Invalid](r, r.open("path=$D/a", "mode=FAIL"), "exists")
	r.must(r.open("path=$D/a", "mode=REPLACE"))
	r.has(files{"a": "old\n"})

	for mode, want := range map[string]string{"APPEND": "old\n1\n2\n", "REPLACE": "1\n2\n", "IGNORE": "old\n"} {
		r := newRig(t)
		r.add("a", "old\n")
		r.start("path=$D/a", "mode="+mode).write("1")
		r.round(false)
		r.start("path=$D/a", "mode="+mode).write("2")
		r.finish()
		r.has(files{"a": want})
	}

	r.env.Once = false
	r.start("path=$D/a").write("new")
	r.finish()
	r.has(files{"a": "old\nnew\n"})
}

func TestWrongDefinitionsAreRefused(t *testing.T) {
	r := newRig(t)
	r.add("in", "x\n")
	r.must(os.Symlink("in", r.path("link")))
	r.env.IsInput = func(location string) bool { return location == realPath(r.path("in")) }
	for options, want := range map[string]string{
		"path=$D/in mode=REPLACE":                "input",
		"path=$D/link mode=APPEND":               "input",
		"path=$D":                                "not a regular file",
		"path=$D/x/":                             "names a directory",
		"path=$D/in/x":                           "not a directory",
		"path=$D/x name=y":                       "--name does not apply",
		"path=$D/x roll-count=5":                 "makes many",
		"path=$D/x compress=gzip":                "end it in .gz",
		"path=$D/x.parquet":                      "--format=parquet",
		"path=$D/x format=lines columns=a":       "--columns does not apply",
		"path=$D/x columns=a,a":                  "twice",
		"path=$D/x binary=true format=csv":       "--format does not apply",
		"path=$D/x delimiter=ab":                 "one ASCII character",
		"path=$D/x charset=klingon":              "want an encoding",
		"directory=$D name=a name-expression=1":  "not both",
		"directory=$D copy=ref compress=gzip":    "unchanged",
		"directory=$D copy=ref mode=APPEND":      "whole files",
		"directory=$D roll-count=1 mode=REPLACE": "new names",
		"directory=$D date-pattern=jj":           "--date-pattern",
		"directory=$D time-zone=Nowhere":         "--time-zone",
	} {
		wantError[*app.Invalid](r, r.open(strings.Fields(options)...), want)
	}
	r.has(files{"in": "x\n", "link": ""})
}

func TestComputedNames(t *testing.T) {
	r := newRig(t)
	outside := t.TempDir()
	r.must(os.Symlink(outside, r.path("link")))
	r.must(os.Symlink(outside+"/new", r.path("dangling.csv")))
	r.env.IsInput = func(location string) bool { return location == r.path("in.csv") }
	r.start("file.consumer.directory=$D", "name-expression=payload.to", "suffix=csv")
	r.write(`{"to":"a","x":1}`, `{"to":"sub/b","y":2}`, `{"to":"a","x":3}`)
	for to, cause := range map[string]string{
		`"../x"`: "leads out", `"/etc/x"`: "leads out", `"a/../../x"`: "leads out", `"link/x"`: "by a link", `"dangling"`: "by a link",
		`"in"`: "input", `"a.csv/x"`: "not a directory", `"x/"`: "not the name", `""`: "empty", `null`: "null", `"a\u0000"`: "control",
		`"` + strings.Repeat("x", 254) + `"`: "too long",
	} {
		r.rejects(`{"to":`+to+`}`, cause)
	}
	r.finish()
	r.has(files{"a.csv": "to,x\na,1\na,3\n", "sub/b.csv": "to,y\nsub/b,2\n", "link": "", "dangling.csv": ""})
	r.equal(tree(r, outside), files{})

	r.env.Fresh = true
	r.start("directory=$D", "name-expression=payload")
	wantError[fatal](r, r.sink.Write(t.Context(), apptest.Batch("a.csv")), "--mode=APPEND")
	r.must(r.open("directory=$D", "name-expression=payload"))
	wantError[fatal](r, r.recover(), "--mode=APPEND")
	r.start("directory=$D", "name-expression=payload", "mode=APPEND").finish()
}

func TestComputedDirectories(t *testing.T) {
	r := newRig(t).start("directory-expression=payload == 'b' ? '$D/fixed' : '$D/by-' + payload", "name=f")
	r.write("a", "b")
	r.rejects("x/../../y", "leads out")
	r.finish()
	r.has(files{"by-a/f": "a\n", "fixed/f": "b\n"})

	r = newRig(t).start("directory=$D", "directory-expression=payload", "name=f")
	r.write("a", r.path("b"))
	r.rejects(r.dir+"-other", "is outside")
	r.finish()
	r.has(files{"a/f": "a\n", "b/f": r.path("b") + "\n"})

	r.env.Fresh = true
	wantError[*app.Invalid](r, r.open("directory=$D", "directory-expression='a'", "name-expression='f'"), "already has content")
}

func TestManyFilesKeepTheTokenSmall(t *testing.T) {
	r := newRig(t).start("directory=$D", "name-expression=payload")
	var names []string
	want := files{}
	for i := range 3 * maxOpenFiles {
		names, want[fmt.Sprint(i)] = append(names, fmt.Sprint(i)), fmt.Sprintln(i)
	}
	r.write(names...)
	r.sync(false)
	r.start("directory=$D", "name-expression=payload").write(names...)
	if r.finish(); len(r.token) > 200 {
		t.Errorf("the token has %d bytes", len(r.token))
	}
	r.has(want)
}

func TestAFileThatIsTakenAwayStartsAnew(t *testing.T) {
	r := newRig(t).start("path=$D/a.csv")
	for i, takeAway := range []func() error{
		func() error { return os.Rename(r.path("a.csv"), r.path("a.1")) },
		func() error { return os.Truncate(r.path("a.csv"), 0) },
		func() error { return os.Remove(r.path("a.csv")) },
	} {
		r.write(`{"n":"before"}`)
		r.round(false)
		r.must(takeAway())
		r.write(fmt.Sprintf(`{"n":%d}`, i))
		r.round(false)
		r.has(files{"a.1": "n\nbefore\n", "a.csv": fmt.Sprintf("n\n%d\n", i)})
	}
	r.must(os.WriteFile(r.path("a.csv"), []byte("m,n\n"), 0o600))
	r.write(`{"n":1}`)
	_, err := r.sink.Prepare(false)(t.Context())
	wantError[fatal](r, err, "different header")
	r.start("path=$D/a.csv").write(`{"n":1}`)
	r.finish()
	r.equal(tree(r, r.dir)["a.csv"], "m,n\n,1\n")
}

func TestRecoveryTrimsOnlyWhatItWrote(t *testing.T) {
	crash := func(t *testing.T) *rig {
		r := newRig(t).start("path=$D/a")
		r.write("one")
		r.round(false)
		r.write("two")
		r.sync(false)
		return r
	}
	t.Run("other bytes of the same length", func(t *testing.T) {
		r := crash(t)
		r.must(os.WriteFile(r.path("a"), []byte("one\nown\n"), 0o600))
		r.start("path=$D/a").write("two")
		r.finish()
		r.has(files{"a": "one\nown\ntwo\n"})
	})
	t.Run("rotated meanwhile", func(t *testing.T) {
		r := crash(t)
		r.must(os.Rename(r.path("a"), r.path("a.1")))
		r.start("path=$D/a").write("two")
		r.finish()
		r.has(files{"a.1": "one\n", "a": "two\n"})
	})
	t.Run("added to and rotated", func(t *testing.T) {
		r := crash(t)
		r.add("a", "theirs\n")
		r.must(os.Rename(r.path("a"), r.path("a.1")))
		r.start("path=$D/a").write("two", "two")
		r.finish()
		r.has(files{"a.1": "one\ntwo\ntheirs\n", "a": "two\n"})
	})
	t.Run("the token is lost", func(t *testing.T) {
		r := crash(t)
		r.token = nil
		r.start("path=$D/a").finish()
		r.has(files{"a": "one\ntwo\n"})
	})
	t.Run("other options", func(t *testing.T) {
		r := crash(t)
		r.start("directory=$D", "roll-count=1").finish()
		r.has(files{"a": "one\n"})
	})
	t.Run("a newer token", func(t *testing.T) {
		r := crash(t)
		r.token = []byte(`{"version":2}`)
		r.must(r.open("path=$D/a"))
		wantError[fatal](r, r.recover(), "version 2")
	})
}

func TestTokensKeepPathsThatAreNotUTF8(t *testing.T) {
	r, want := newRig(t), token{Version: formatVersion, Directory: "/caf\xe9", Placed: map[string]string{"id": "\xff\"/é"}}
	data, err := want.encode()
	r.must(err)
	got, err := decodeToken(data)
	r.must(err)
	r.equal(got, want)
}

// withFullDisk runs do while no file can grow beyond 1 MiB.
func withFullDisk(r *rig, do func()) {
	var usual syscall.Rlimit
	r.must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	r.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	defer func() { r.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	do()
}

func TestAFullDiskIsAnOutage(t *testing.T) {
	// The limit holds for a whole process, and would break the log that go test has this one keep.
	if os.Getenv("WEIR_TEST_ALONE") == "" {
		alone := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "WEIR_TEST_ALONE=1")
		if out, err := alone.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	big := strings.Repeat("x", 1<<20)
	for _, option := range []string{"suffix=log", "roll-age=1h"} {
		for _, crashes := range []bool{false, true} {
			r := newRig(t).start("directory=$D", "name-expression=payload.substring(0, 1)", option)
			r.write("x")
			r.round(false)
			r.write("a", big, "z")
			sync := r.sink.Prepare(false)
			withFullDisk(r, func() {
				_, err := sync(t.Context())
				wantError[*app.Outage](r, err, "too large")
			})
			_, err := sync(t.Context())
			if r.must(err); crashes {
				r.start("directory=$D", "name-expression=payload.substring(0, 1)", option).write("a", big, "z")
			}
			r.finish()
			_, contents := r.visible()
			r.equal(strings.Join(contents, ""), "a\nx\n"+big+"\nz\n")
		}
	}
}

func TestWritersShareAFile(t *testing.T) {
	const writers, rounds = 3, 20
	dir := t.TempDir()
	var running sync.WaitGroup
	for w := range writers {
		r := newRig(t)
		r.start("path="+dir+"/a.csv", "mode=APPEND")
		running.Go(func() {
			for i := range rounds {
				r.write(fmt.Sprintf(`{"w":%d,"i":%d}`, w, i))
				r.round(false)
			}
		})
	}
	running.Wait()
	r := newRig(t)
	rows := strings.Fields(tree(r, dir)["a.csv"])
	r.equal(rows[0], "w,i")
	next := make([]int, writers)
	for _, row := range rows[1:] {
		w := int(row[0] - '0')
		r.equal(row, fmt.Sprintf("%d,%d", w, next[w]))
		next[w]++
	}
	r.equal(next, []int{rounds, rounds, rounds})
}

func TestABusyWriterThatTakesNoLockLosesNothing(t *testing.T) {
	const rounds = 10
	r := newRig(t).start("path=$D/a")
	var stop atomic.Bool
	var running sync.WaitGroup
	theirs := 0
	for i := range rounds {
		stop.Store(false)
		running.Go(func() {
			for ; !stop.Load(); theirs++ {
				r.add("a", "theirs\n")
			}
		})
		r.write(fmt.Sprint(i))
		r.sync(false)
		stop.Store(true)
		running.Wait()
		r.start("path=$D/a").write(fmt.Sprint(i))
		r.round(false)
	}
	lines := strings.Fields(tree(r, r.dir)["a"])
	r.equal(len(lines), rounds+theirs)
	r.equal(strings.ReplaceAll(strings.Join(lines, ""), "theirs", ""), "0123456789")
}

func BenchmarkAppend(b *testing.B) {
	batch := apptest.Batch(strings.Fields(strings.Repeat(strings.Repeat("x", 255)+" ", 1024))...)
	sink := apptest.Open[app.Preparer](b, File, apptest.Env(b), "path="+b.TempDir()+"/a")
	if err := sink.Recover(b.Context(), nil); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(app.MaxUncommitted)
	b.ReportAllocs()
	for b.Loop() {
		for range app.MaxUncommitted / app.BatchBytes {
			if err := sink.Write(b.Context(), batch); err != nil {
				b.Fatal(err)
			}
		}
		if _, err := apptest.Round(b.Context(), sink, false); err != nil {
			b.Fatal(err)
		}
	}
}

func TestATildeIsTheHomeDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	r := newRig(t)
	t.Setenv("HOME", r.path("home"))
	r.start("path=~/a").write("x")
	r.finish()
	r.has(files{"home/a": "x\n"})
}

func TestOnceRunDoesNotResumeIntoLostOutput(t *testing.T) {
	r := newRig(t).start("path=$D/out")
	r.write("a", "b")
	r.round(false)
	r.env.Interrupted = true
	r.start("path=$D/out") // a resume that appends nothing still remembers
	for _, lose := range []func(string) error{func(file string) error { return os.Truncate(file, 2) }, os.Remove} {
		r.must(lose(r.path("out")))
		r.must(r.open("path=$D/out"))
		wantError[*app.Invalid](r, r.recover(), "--fresh")
	}
	r.has(files{})
	r.env.Once = false
	r.start("path=$D/out").write("c")
	r.finish()
	r.has(files{"out": "c\n"})
}

package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir/app/apptest"
)

func TestDirectoryTakesWholeFilesAndSkipsUnfinishedOnes(t *testing.T) {
	r := newRun(t, "file.supplier.directory=in")
	for _, name := range []string{"b", "a.gz", ".hidden", "c.tmp", "d.csv.part", "e._COPYING_", "~$f.xlsx", "sub/g"} {
		r.writeOld("in/"+name, gzipped(name))
	}
	r.writeOld("in/empty", "")
	r.wantAll(gzipped("a.gz"), gzipped("b"), "")
}

func TestDirectoryFilters(t *testing.T) {
	for option, want := range map[string][]string{
		"filename-pattern=*.tmp":  {"c.tmp"},
		"filename-regex=a|a\\.cs": nil,
		"filename-regex=a|a.*v":   {"a.csv"},
		"recursive=true":          {"a.csv", "sub/b.csv"},
	} {
		r := newRun(t, "directory=in", option)
		for _, name := range []string{"a.csv", "sub/b.csv", "c.tmp"} {
			r.writeOld("in/"+name, name)
		}
		r.must(os.Symlink("..", "in/sub/loop"))
		r.wantAll(want...)
	}
}

func TestRefIsTheAbsolutePath(t *testing.T) {
	r := newRun(t, "directory=in", "file.consumer.mode=ref")
	r.writeOld("in/a", "text")
	absolute, _ := filepath.Abs("in/a")
	r.wantAll(absolute)
	r.wantAll()
}

// The bubble's clock is in the past, so modification times prove nothing and the file must be seen to rest.
func TestAFileThatIsStillBeingCopiedIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRun(t, "directory=in", "mode=lines", "delete=true")
		r.write("in/a", "one\ntw")
		go func() {
			for _, more := range []string{"o\nth", "re", "e\n"} {
				time.Sleep(1500 * time.Millisecond)
				r.append("in/a", more)
			}
		}()
		r.wantAll("one", "two", "three")
	})
}

func TestWatchingSeesNewAndRenamedFiles(t *testing.T) {
	r := newRun(t, "directory=in", "mode=lines", "settle=0")
	r.env.Once = false
	r.open()
	r.write("staged/a", "first\n")
	r.must(os.Rename("staged", "in"))
	r.wantNext("first")
	r.write("in/b.tmp", "second\n")
	r.must(os.Rename("in/b.tmp", "in/b"))
	r.wantNext("second")
	r.append("in/a", "third\n")
	r.wantNext("third")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := apptest.Read(ctx, r.source); !errors.Is(err, context.Canceled) {
		t.Errorf("after the stop, got %v", err)
	}
}

func TestDeleteWaitsForTheCommit(t *testing.T) {
	r := newRun(t, "directory=in", "delete=true")
	r.writeOld("in/a", "text")
	r.open()
	if r.read().Committed(errors.New("the sink refuses")); !exists("in/a") {
		t.Fatal("deleted without a commit")
	}
	r.open()
	b := r.read()
	b.Committed = nil // as if killed just after the commit
	apptest.Commit(r.env, b)
	if r.wantAll(); exists("in/a") {
		t.Error("the next run did not finish the deletion")
	}
}

func TestAFileThatChangedIsNotDeleted(t *testing.T) {
	r := newRun(t, "directory=in", "mode=lines", "delete=true", "settle=0")
	r.env.Once = false
	r.writeOld("in/a", "one\n")
	r.open()
	b := r.read()
	r.append("in/a", "two\n")
	apptest.Commit(r.env, b)
	if r.wantNext("two"); exists("in/a") {
		t.Error("the file stays although all of it was delivered")
	}
}

func TestTheSameFileDroppedTwiceIsReadTwiceAndBothAreKept(t *testing.T) {
	for _, once := range []bool{true, false} {
		r := newRun(t, "directory=in", "mode=lines", "move-to=done")
		r.env.Once = once
		for i := range 2 {
			if r.writeOld("in/a.txt", "same\n"); once || i == 0 {
				r.open()
			}
			r.wantNext("same")
		}
		if kept, _ := filepath.Glob("*/*"); !slices.Equal(kept, []string{"done/a-2.txt", "done/a.txt"}) {
			t.Errorf("once %v: the files are %q", once, kept)
		}
	}
}

func TestInstancesShareTheFiles(t *testing.T) {
	r := newRun(t, "directory=in")
	want := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	for _, name := range want {
		r.writeOld("in/"+name, name)
	}
	var got []string
	for r.env.Instances = 2; r.env.Instance < 2; r.env.Instance++ {
		clear(r.env.Positions)
		got = append(got, apptest.Payloads(r.all().Records)...)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

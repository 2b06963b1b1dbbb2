package sink

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/app/apptest"
	_ "github.com/weir/weir/internal/seeded"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "40")
	os.Exit(m.Run())
}

// A story sends numbered records through a sink, and abandons it at every point of a round.
type story struct {
	*rig
	draw    *rapid.T
	options []string
	records []string

	sent, committed int
	// afterCrash does to the files what may happen before the next start. It is told whether a round was being synced.
	afterCrash func(syncing bool)
	// check is called whenever a round has been published.
	check func()
}

func newStory(r *rig, draw *rapid.T, options ...string) *story {
	r.reporter = draw
	s := &story{rig: r, draw: draw, options: options, afterCrash: func(bool) {}, check: func() {}}
	for i, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 100, 3000, 9000}), 5, 30).Draw(draw, "sizes") {
		s.records = append(s.records, fmt.Sprintf(`{"to":"f%d","n":%d,"pad":"%s"}`, i%2, i, strings.Repeat("x", size)))
	}
	return s
}

func (s *story) writeSome() {
	n := rapid.IntRange(0, min(5, len(s.records)-s.sent)).Draw(s.draw, "records")
	s.writeNext(n)
}

func (s *story) writeNext(n int) {
	b := apptest.Batch(s.records[s.sent : s.sent+n]...)
	for i := range b.Records {
		s.sent++
		b.Records[i].Line = int64(s.sent)
	}
	s.equal(s.send(b), []string(nil))
}

func (s *story) crash(syncing bool) {
	s.afterCrash(syncing)
	for range rapid.IntRange(0, 1).Draw(s.draw, "crashes in recovery") {
		s.must(s.open(s.options...))
		s.must(s.recover())
	}
	s.sent = s.committed
	s.start(s.options...)
}

// tell calls beforeSync, if it is not nil, just before each round's disk work.
func (s *story) tell(beforeSync func()) {
	s.start(s.options...)
	for range rapid.IntRange(1, 10).Draw(s.draw, "rounds") {
		end := rapid.SampledFrom([]string{"synced", "published", "committed", "prepared", "stopped", "stopping"}).Draw(s.draw, "end")
		last := strings.HasPrefix(end, "stop")
		s.writeSome()
		sync, prepared := s.sink.Prepare(last), s.sent
		if !last {
			s.writeSome()
		}
		if end == "prepared" {
			s.crash(false)
			continue
		}
		if beforeSync != nil {
			beforeSync()
		}
		token, err := sync(s.t.Context())
		if s.must(err); end == "synced" || end == "stopping" {
			s.crash(true)
			continue
		}
		if s.token, s.committed = token, prepared; end != "committed" {
			s.must(s.sink.Publish(s.t.Context(), token))
			s.check()
		}
		if end != "published" {
			s.crash(false)
		}
	}
	s.writeNext(len(s.records) - s.sent)
	s.finish()
	s.committed = len(s.records)
}

// want returns the lines of the first n records, or of those among them that go to one name.
func (s *story) want(n int, to string, csv bool) (lines string) {
	toRow := strings.NewReplacer(`{"to":"`, "", `","n":`, ",", `,"pad":"`, ",", `"}`, "")
	for _, record := range s.records[:n] {
		if strings.HasPrefix(record, `{"to":"`+to) {
			if csv {
				record = toRow.Replace(record)
			}
			lines += record + "\n"
		}
	}
	return lines
}

const storyHeader = "to,n,pad\n"

func (s *story) sizes() map[string]int64 {
	sizes := map[string]int64{}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		info, err := entry.Info()
		s.must(err)
		sizes[entry.Name()] = info.Size()
	}
	return sizes
}

// tear damages what files have gained, as a kill or a power cut does: at the ends of blocks.
func (s *story) tear(before map[string]int64) {
	now := s.sizes()
	for _, name := range slices.Sorted(maps.Keys(now)) {
		cuts := []int64{now[name], before[name]}
		for at := before[name]/blockSize*blockSize + blockSize; at < now[name]; at += blockSize {
			cuts = append(cuts, at)
		}
		f, err := os.OpenFile(s.path(name), os.O_WRONLY, 0)
		s.must(err)
		if from := rapid.SampledFrom(cuts).Draw(s.draw, "zeros"); from < now[name] {
			_, err = f.WriteAt(make([]byte, min(blockSize-from%blockSize, now[name]-from)), from)
			s.must(err)
		}
		s.must(f.Truncate(rapid.SampledFrom(cuts).Draw(s.draw, "cut")))
		s.must(f.Close())
	}
}

func TestAppendsSurviveCrashes(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		suffix := rapid.SampledFrom([]string{".jsonl", ".csv", ".csv.gz", ".jsonl.zst"}).Draw(draw, "suffix")
		naming, names := "name=f", []string{"f"}
		if rapid.Bool().Draw(draw, "computed") {
			naming, names = "name-expression=payload.to", []string{"f0", "f1"}
		}
		s := newStory(newRig(t), draw, "directory=$D", naming, "suffix="+suffix)
		var before map[string]int64
		s.afterCrash = func(syncing bool) {
			if syncing {
				s.tear(before)
			}
		}
		s.tell(func() { before = s.sizes() })
		want := files{}
		for _, name := range names {
			if want[name+suffix] = s.want(len(s.records), name, false); strings.Contains(suffix, "csv") {
				want[name+suffix] = storyHeader + s.want(len(s.records), name, true)
			}
		}
		s.has(want)
	})
}

func TestAppendsSurviveCrashesAmongOtherWriters(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		name := rapid.SampledFrom([]string{"f", "f.gz"}).Draw(draw, "name")
		s := newStory(newRig(t), draw, "path=$D/"+name, "mode=APPEND")
		var theirs string
		intrude := func() {
			if rapid.Bool().Draw(draw, "another writer") {
				line := fmt.Sprintln("theirs", len(theirs))
				_, c := cutCompression(name)
				s.add(name, string(c.whole(nil, []byte(line))))
				theirs += line
			}
		}
		s.afterCrash = func(bool) { intrude() }
		s.tell(intrude)
		byWriter := map[bool]string{}
		for line := range strings.Lines(tree(s.rig, s.dir)[name]) {
			byWriter[line[0] == '{'] += line
		}
		s.equal(byWriter[false], theirs)
		s.equal(byWriter[true], s.want(len(s.records), "", false))
	})
}

func TestRollingFilesSurviveCrashes(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		r, options := newRig(t), []string{"directory=$D"}
		if rapid.Bool().Draw(draw, "remote") {
			r, options = r.remote(), []string{"directory=out"}
		}
		computed, csv := rapid.Bool().Draw(draw, "computed"), rapid.Bool().Draw(draw, "csv")
		options = append(options, rapid.SampledFrom([]string{"roll-count=3", "roll-size=5000", "roll-age=1h"}).Draw(draw, "roll"))
		options = append(options, "suffix=x"+rapid.SampledFrom([]string{"", ".gz", ".zst"}).Draw(draw, "compression"))
		series := []string{""}
		if computed {
			options, series = append(options, "name-expression=payload.to"), []string{"f0", "f1"}
		}
		if csv {
			options = append(options, "format=csv")
		}
		s := newStory(r, draw, options...)
		// A reader takes each file away as it appears, so a file that is published twice would show.
		taken := files{}
		s.check = func() {
			names, contents := s.visible()
			for i, name := range names {
				rows, hasHeader := strings.CutPrefix(contents[i], storyHeader)
				s.equal(hasHeader, csv)
				to := ""
				if computed {
					to = path.Base(name)[:2]
				}
				taken[to] += rows
				s.must(os.Remove(s.path(name)))
			}
			for _, to := range series {
				if !strings.HasPrefix(s.want(s.committed, to, csv), taken[to]) {
					s.Fatalf("series %q shows other than committed records, in order", to)
				}
			}
		}
		s.afterCrash = func(bool) { s.check() }
		s.tell(nil)
		s.check()
		s.has(files{})
		for _, to := range series {
			s.equal(taken[to], s.want(len(s.records), to, csv))
		}
	})
}

func TestWholeFilesSurviveCrashes(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		mode := rapid.SampledFrom([]string{"FAIL", "REPLACE", "IGNORE"}).Draw(draw, "mode")
		// Each batch has its own time, so a replay would choose another directory.
		s := newStory(newRig(t), draw, "directory=$D", "copy=contents", "name-expression=payload.n", "date-pattern=ssSSSSSS", "mode="+mode)
		s.tell(nil)
		_, got := s.visible()
		s.equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(s.records)))
	})
}

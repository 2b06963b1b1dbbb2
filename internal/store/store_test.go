package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store/frame"
)

var member = Member{Destination: "d", Group: "g", Count: 1}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// begin opens dir with one stage, which reads the destination d.
func begin(t *testing.T, dir Dir) (*Store, *Lease) {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	return s, renew(t, s)
}

func renew(t *testing.T, s *Store) *Lease {
	epochs, err := s.Begin(Run{Streams: []Stream{{Name: "s"}}, Stages: []Stage{{Name: "a", Stream: "s", Members: []Member{member}}},
		Limits: func(string) Limits { return Limits{Quota: 1 << 40} }})
	must(t, err)
	return &Lease{Stage: "a", Epoch: epochs[0]}
}

func appending(lease *Lease, payloads ...string) *Commit {
	c := &Commit{Lease: lease, Frames: map[string][]*frame.Builder{}}
	for _, payload := range payloads {
		b := new(frame.Builder)
		b.Add(&app.Record{Payload: []byte(payload)}, frame.NoKey)
		c.Frames["d"] = append(c.Frames["d"], b)
	}
	return c
}

func readAll(t *testing.T, s *Store) (payloads []string, rejected []app.Rejection) {
	t.Helper()
	for reader := s.Reader(member); ; {
		frames, _, err := reader.Read(new(app.Arena))
		if must(t, err); frames == nil {
			return payloads, rejected
		}
		var b app.Batch
		for _, f := range frames {
			reader.Decode(&b, f)
		}
		for _, r := range b.Records {
			payloads = append(payloads, string(r.Payload))
		}
		rejected = append(rejected, b.Rejected...)
	}
}

func noise(seed uint64, size int) string {
	p := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(p)
	return string(p)
}

func TestReplacedStageCannotCommitAndHarmsNoOther(t *testing.T) {
	s, old := begin(t, RunDir(t.TempDir(), "r"))
	defer s.Close(Ending{})
	current := renew(t, s)
	var commits sync.WaitGroup
	for range 50 {
		commits.Go(func() {
			if err := s.Commit(appending(new(*old), "stale")); !errors.Is(err, ErrReplaced) {
				t.Errorf("the old epoch got %v", err)
			}
		})
		commits.Go(func() {
			if err := s.Commit(appending(new(*current), "good")); err != nil {
				t.Error(err)
			}
		})
	}
	commits.Wait()
	if got, _ := readAll(t, s); !slices.Equal(got, slices.Repeat([]string{"good"}, 50)) {
		t.Errorf("got %v", got)
	}
}

func TestOneProcessRunsAStore(t *testing.T) {
	dir := RunDir(t.TempDir(), "r")
	s, _ := begin(t, dir)
	if _, err := Open(dir); !errors.Is(err, ErrBusy) || !dir.Running() || !errors.Is(dir.Remove(), ErrBusy) {
		t.Errorf("a second Open gave %v; running = %v", err, dir.Running())
	}
	if info, err := os.Stat(string(dir)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the directory is %v, %v", info.Mode(), err)
	}
	if must(t, s.Close(Ending{})); dir.Running() || !dir.Settled() {
		t.Errorf("after Close, running = %v and settled = %v", dir.Running(), dir.Settled())
	}
}

func TestOnlyAnEmptyStoreIsDiscarded(t *testing.T) {
	dir := RunDir(t.TempDir(), "r")
	s, lease := begin(t, dir)
	must(t, s.Commit(appending(lease, "unread")))
	must(t, s.Close(Ending{Discard: true}))

	s, lease = begin(t, dir)
	must(t, s.Commit(&Commit{Lease: lease, Cursors: map[Member]int64{member: 1}, Dead: []DeadLetter{{Stream: "s", Cause: "bad"}}}))
	must(t, s.Close(Ending{Discard: true}))

	s, _ = begin(t, dir)
	if dropped, err := s.DropDead(Filter{}); dropped != 1 || err != nil {
		t.Fatalf("dropped %d, %v", dropped, err)
	}
	must(t, s.Close(Ending{Discard: true}))
	if _, err := dir.Inspect(); !errors.Is(err, ErrGone) {
		t.Errorf("Inspect gave %v", err)
	}
}

func TestNumberingGoesOnAfterEverythingWasRead(t *testing.T) {
	dir := RunDir(t.TempDir(), "r")
	for n := range int64(3) {
		s, lease := begin(t, dir)
		must(t, s.Commit(appending(lease, fmt.Sprint(n))))
		if got, _ := readAll(t, s); !slices.Equal(got, []string{fmt.Sprint(n)}) {
			t.Errorf("run %d read %v", n, got)
		}
		must(t, s.Commit(&Commit{Lease: lease, Cursors: map[Member]int64{member: n + 1}}))
		must(t, s.Close(Ending{}))
	}
}

func TestFlippedByteIsReportedAndNeverDelivered(t *testing.T) {
	dir := RunDir(t.TempDir(), "r")
	s, lease := begin(t, dir)
	victim := noise(1, 100)
	must(t, s.Commit(appending(lease, "before", victim, "after")))
	must(t, s.Close(Ending{}))
	file, err := os.ReadFile(dir.path(dbFile))
	must(t, err)
	file[bytes.Index(file, []byte(victim))+50] ^= 1
	must(t, os.WriteFile(dir.path(dbFile), file, 0o600))

	s, _ = begin(t, dir)
	defer s.Close(Ending{})
	got, rejected := readAll(t, s)
	if !slices.Equal(got, []string{"before", "after"}) || len(rejected) != 1 ||
		!strings.Contains(rejected[0].Cause.Error(), "records 1 to 1 of destination d is damaged") {
		t.Errorf("got %q and the rejections %v", got, rejected)
	}
}

func TestTornTailIsTrimmed(t *testing.T) {
	s, lease := begin(t, RunDir(t.TempDir(), "r"))
	defer s.Close(Ending{})
	must(t, s.Commit(appending(lease, "whole")))
	must(t, s.Commit(appending(lease, "torn")))
	copied := RunDir(t.TempDir(), "r")
	must(t, os.MkdirAll(string(copied), 0o700))
	for name, cut := range map[string]int{dbFile: 0, dbFile + "-wal": 100} {
		content, err := os.ReadFile(s.Dir.path(name))
		must(t, err)
		must(t, os.WriteFile(copied.path(name), content[:len(content)-cut], 0o600))
	}
	after, _ := begin(t, copied)
	defer after.Close(Ending{})
	if got, rejected := readAll(t, after); !slices.Equal(got, []string{"whole"}) || rejected != nil {
		t.Errorf("got %q and the rejections %v", got, rejected)
	}
}

func TestUnreadableStoreIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(Dir){
		"is damaged": func(dir Dir) { must(t, os.WriteFile(dir.path(dbFile), []byte(noise(1, 1<<15)), 0o600)) },
		"upgrade weir": func(dir Dir) {
			db, err := dir.Inspect()
			must(t, err)
			_, err = db.sql.Exec("PRAGMA user_version = 999")
			must(t, errors.Join(err, db.Close()))
		},
	} {
		dir := RunDir(t.TempDir(), "r")
		s, _ := begin(t, dir)
		must(t, s.Close(Ending{}))
		spoil(dir)
		if _, err := Open(dir); !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(fmt.Sprint(err), string(dir)) {
			t.Errorf("error = %v, want %q and the path", err, want)
		}
	}
}

func TestBacklogLeavesMemoryAndItsSpaceComesBack(t *testing.T) {
	const frames, size = 200, 500 << 10
	dir := RunDir(t.TempDir(), "r")
	s, lease := begin(t, dir)
	for i := range uint64(frames) {
		must(t, s.Commit(appending(lease, noise(i, size))))
	}
	if s.cached > maxCached {
		t.Errorf("%d bytes are cached", s.cached)
	}
	got, _ := readAll(t, s)
	for i := range uint64(frames) {
		if got[i] != noise(i, size) {
			t.Fatalf("frame %d differs", i)
		}
	}
	must(t, s.Commit(&Commit{Lease: lease, Cursors: map[Member]int64{member: frames}}))
	must(t, s.Close(Ending{}))
	if info, err := os.Stat(dir.path(dbFile)); err != nil || info.Size() > frames*size/2 {
		t.Errorf("the file keeps %d bytes, %v", info.Size(), err)
	}
}

func TestForgottenGroupNoLongerHoldsRecords(t *testing.T) {
	s, lease := begin(t, RunDir(t.TempDir(), "r"))
	defer s.Close(Ending{})
	other := Member{Destination: "d", Group: "other", Count: 1}
	must(t, s.Commit(appending(lease, "a", "b")))
	must(t, s.Commit(&Commit{Lease: lease, Cursors: map[Member]int64{other: 1}}))
	for _, step := range []struct {
		group   string
		backlog int64
	}{{"g", 1}, {"", 0}} {
		must(t, s.Forget("d", step.group))
		if status, err := s.Status(); err != nil || status.Backlog() != step.backlog {
			t.Errorf("without %q the status is %+v, %v", step.group, status, err)
		}
	}
}

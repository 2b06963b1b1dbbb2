package control

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/store"
)

func (r *rig) backlog() int64 {
	status, err := r.Data().Status()
	r.must(err)
	return status.Backlog()
}

func TestTapsAttachAndLeave(t *testing.T) {
	for name, properties := range map[string][]string{"fused": nil, "at a boundary": {"app.file.producer.partitionKeyExpression=1"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.append("~/in", "a")
			r.start("s", "file --tail=~/in | out: file --path=~/out", properties...)
			r.awaitLines("~/out", "a")
			r.await("the commit", func() bool { return r.backlog() == 0 })
			r.start("tap", ":s.file > file --path=~/tapped")
			r.append("~/in", "b")
			r.awaitLines("~/tapped", "b")
			r.restart()
			r.append("~/in", "c")
			r.awaitLines("~/tapped", "b", "c")
			r.must(r.Undeploy(admin, "tap"))
			r.append("~/in", "d")
			r.awaitLines("~/out", "a", "b", "c", "d")
			if r.restart(); r.backlog() != 0 || r.get("s").Release != 1 {
				t.Errorf("the backlog is %d", r.backlog())
			}
		})
	}
}

func TestStreamsJoinAndLeaveAGroup(t *testing.T) {
	r := newRig(t)
	r.append("~/in")
	r.start("in", "file --tail=~/in > :d")
	var want []string
	send := func() {
		for range 10 {
			want = append(want, fmt.Sprintf("%03d", len(want)))
			r.append("~/in", want[len(want)-1])
		}
	}
	all := func() []string { return slices.Sorted(slices.Values(append(r.lines("~/a"), r.lines("~/b")...))) }
	send()
	r.start("a", ":d --group=g > file --path=~/a")
	r.await("a", func() bool { return len(all()) == 10 })
	r.start("b", ":d --group=g > file --path=~/b")
	send()
	r.await("both", func() bool { return len(all()) == 20 })
	r.must(r.Pause(admin, "b", ""))
	send()
	r.must(r.Destroy(admin, "b", true))
	r.await("the rest", func() bool { return len(all()) >= 30 })
	if !slices.Equal(all(), want) || len(r.lines("~/b")) != 5 {
		t.Errorf("a got %v and b %v", r.lines("~/a"), r.lines("~/b"))
	}
}

func TestPauseAndPeek(t *testing.T) {
	r := newRig(t)
	r.start("s", "http --port=0 | transform --expression=payload+'!' | file --path=~/out")
	send := func(body string, want int) {
		t.Helper()
		if status, err := post(http.DefaultClient, r.url("s"), body); status != want {
			t.Fatalf("got %d, %v; want %d", status, err, want)
		}
	}
	r.must(r.Pause(admin, "s", ""))
	send("a", http.StatusAccepted)
	r.restart()
	r.awaitState("s", store.Paused)
	if r.get("s").Status.Backlog != 1 || len(r.lines("~/out")) > 0 {
		t.Errorf("the status is %+v, and the output %v", r.get("s").Status, r.lines("~/out"))
	}
	r.must(r.Pause(admin, "s", "http"))
	send("b", http.StatusServiceUnavailable)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, records, err := r.Peek(ctx, "s", "transform")
	r.must(err)
	r.must(r.Resume(admin, "s", ""))
	send("c", http.StatusAccepted)
	r.awaitLines("~/out", "a!", "c!")
	r.must(r.Undeploy(admin, "s"))
	var seen []string
	for record := range records {
		seen = append(seen, string(record.Payload))
	}
	if !slices.Equal(seen, []string{"a!", "c!"}) {
		t.Errorf("the peek saw %v", seen)
	}
}

func TestPanickingStreamRestartsAndHarmsNoOther(t *testing.T) {
	r := newRig(t)
	r.append("~/in", "a")
	r.start("good", "file --tail=~/in | out: file --path=~/out")
	r.start("bad", "file --tail=~/in | bomb")
	r.await("three failures", func() bool {
		log, _ := os.ReadFile(r.LogFile("bad", "bomb", 0))
		return bytes.Count(log, []byte("panic: boom")) >= 3
	})
	if failure := r.get("bad").Status.LastFailure; failure.Label != "bomb" || failure.Message != "bomb: panic: boom" {
		t.Errorf("the failure is %+v", failure)
	}
	r.append("~/in", "b")
	r.awaitLines("~/out", "a", "b")
	r.must(r.Update(admin, "bad", Change{Definition: r.expand("file --tail=~/in | out: file --path=~/mended")}))
	r.awaitLines("~/mended", "a", "b")
}

func TestFinishedStreamTakesReplays(t *testing.T) {
	r := newRig(t)
	r.append("~/in", "1", "x")
	r.start("s", "file --path=~/in | transform --expression=T(Integer).parseInt(payload) | out: file --path=~/out")
	r.awaitState("s", store.Finished)
	r.must(r.update("s", "app.transform.expression=payload"))
	r.awaitState("s", store.Finished)
	_, err := r.Data().Replay(store.Filter{}, 0)
	r.must(err)
	r.awaitLines("~/out", "1", "x")
}

func TestDestroyKeepsTheBacklogUnlessPurged(t *testing.T) {
	r := newRig(t)
	for _, purge := range []bool{true, false} {
		r.start("s", "http --port=0 | file --path=~/out")
		r.must(r.Pause(admin, "s", ""))
		_, err := post(http.DefaultClient, r.url("s"), fmt.Sprint("purge=", purge))
		r.must(err)
		if r.must(r.Destroy(admin, "s", false)); purge {
			r.must(r.Destroy(admin, "s", true))
			r.refuses(r.Destroy(admin, "s", true), NotFound, "no stream")
		}
		if r.restart(); (r.backlog() == 0) != purge {
			t.Errorf("with purge = %v, the backlog is %d", purge, r.backlog())
		}
	}
	r.start("s", "http --port=0 | file --path=~/out")
	r.awaitLines("~/out", "purge=false")
	if history := r.history("s"); len(history) != 1 {
		t.Errorf("the history is %v", history)
	}
}

func TestBackupRoundTrip(t *testing.T) {
	r := newRig(t)
	r.must(r.Create(admin, NewStream{Name: "idle", Definition: "time | log"}))
	r.start("s", "http --port=0 | file --path=~/out")
	r.start("rolling", "time --fixed-delay=1ms | file --directory=~/rolled --roll-age=1h")
	r.must(r.Pause(admin, "s", ""))
	_, err := post(http.DefaultClient, r.url("s"), "unread")
	r.must(err)
	var backup bytes.Buffer
	r.must(r.Backup(&backup))
	r.awaitState("rolling", store.Running)

	if err := Restore(r.DataDir, bytes.NewReader(backup.Bytes())); !strings.Contains(fmt.Sprint(err), "has a server already") {
		t.Errorf("restoring over a server gave %v", err)
	}
	elsewhere := filepath.Join(r.dir, "elsewhere")
	if err := Restore(elsewhere, bytes.NewReader(backup.Bytes()[:backup.Len()-5])); err == nil || store.ServerDir(elsewhere).Exists() {
		t.Errorf("restoring a cut backup gave %v", err)
	}
	r.must(r.Close())
	r.must(Restore(elsewhere, &backup))
	r.open(elsewhere)
	r.must(r.Resume(admin, "s", ""))
	if r.awaitLines("~/out", "unread"); len(r.StreamNames(false)) != 3 {
		t.Errorf("the streams are %v", r.StreamNames(false))
	}
}

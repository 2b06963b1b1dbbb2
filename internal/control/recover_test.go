package control

import (
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

func (r *rig) groups(destination string) (names []string) {
	status, err := r.Data().Status()
	r.must(err)
	for _, d := range status.Destinations {
		for _, group := range d.Groups {
			if d.Name == destination {
				names = append(names, group.Name)
			}
		}
	}
	return names
}

func (r *rig) hasGroups(destination string, want ...string) {
	r.t.Helper()
	if got := r.groups(destination); !slices.Equal(got, want) {
		r.t.Fatalf("%s has the groups %v, want %v", destination, got, want)
	}
}

func TestTapThatLeftHoldsUpNobody(t *testing.T) {
	t.Run("while its parent was undeployed", func(t *testing.T) {
		r := newRig(t)
		r.start("s", "http --port=0 | log")
		r.start("tap", ":s.http > log")
		r.must(r.Undeploy(admin, "s"))
		r.must(r.Undeploy(admin, "tap"))
		r.must(r.Deploy(admin, "s", nil))
		r.hasGroups("s.http", "s")
	})
	t.Run("before another came", func(t *testing.T) {
		r := newRig(t)
		r.start("s", "time | log")
		r.start("first", ":s.time > log")
		r.must(r.Undeploy(admin, "first"))
		r.start("second", ":s.time > log")
		r.hasGroups("s.time", "second")
	})
	t.Run("nor does a stage that was fused", func(t *testing.T) {
		r := newRig(t)
		r.start("s", "time | log", "deployer.log.count=2")
		r.start("tap", ":s.time > log")
		r.must(r.Scale(admin, "s", "log", 1, nil))
		r.hasGroups("s.time", "tap")
	})
}

func TestDeployStrandsNoBacklog(t *testing.T) {
	r := newRig(t)
	r.append("~/in")
	r.start("s", "file --tail=~/in | log", "deployer.log.count=2")
	r.must(r.Pause(admin, "s", "log"))
	r.append("~/in", "a", "b")
	r.await("a backlog", func() bool { return r.backlog() == 2 })
	r.must(r.Undeploy(admin, "s"))
	r.restart()
	r.refuses(r.Deploy(admin, "s", nil), Invalid, "s.file, which still has 2 records")
	r.must(r.Rollback(admin, "s", 0))
	r.await("the delivery", func() bool { return r.backlog() == 0 })
	r.must(r.Undeploy(admin, "s"))
	r.must(r.Deploy(admin, "s", nil))
}

func TestStreamThatCannotBePlannedStartsOnceItCan(t *testing.T) {
	for _, resumed := range []bool{false, true} {
		r := newRig(t)
		r.append("~/name", "n")
		r.start("s", "http --port=0 | log")
		r.start("tap", ":s.http > header-enricher --headers=\"k='${file:~/name}'\" | file --path=~/out")
		r.must(r.Pause(admin, "tap", ""))
		if status, err := post(http.DefaultClient, r.url("s"), "a"); status != http.StatusAccepted {
			t.Fatal(status, err)
		}
		r.must(os.Remove(r.expand("~/name")))
		r.restart()
		r.awaitState("tap", store.Failed)
		r.must(r.Undeploy(admin, "s"))
		r.must(r.Deploy(admin, "s", nil))
		r.hasGroups("s.http", "s", "tap")
		r.must(os.WriteFile(r.expand("~/next"), []byte("n"), 0o600))
		r.must(os.Rename(r.expand("~/next"), r.expand("~/name")))
		if !resumed {
			r.awaitState("tap", store.Paused)
		}
		r.must(r.Resume(admin, "tap", ""))
		if state := r.get("tap").Status.State; state == store.Failed {
			t.Errorf("it is %s after a resume", state)
		}
		r.awaitLines("~/out", "a")
	}
}

func TestSecretStaysMaskedWhenItsFileIsGone(t *testing.T) {
	r := newRig(t)
	r.append("~/secret", "planted")
	r.start("s", `time | transform --expression="'${file:~/secret}'" | log`)
	r.must(os.Remove(r.expand("~/secret")))
	r.must(r.Undeploy(admin, "s"))
	if shown := r.Masker()("s", app.Record{Payload: []byte("planted")}); string(shown.Payload) != "******" {
		t.Errorf("it shows as %s", shown.Payload)
	}
}

func TestOwnPauseIsToldFromAUsers(t *testing.T) {
	r := newRig(t)
	r.append("~/in", slices.Repeat([]string{"x"}, 20_000)...)
	r.start("bad", "file --tail=~/in | transform --expression=T(Integer).parseInt(payload) | log")
	pausedItself := func(name string) bool { return r.get(name).Status.Apps[0].Instances[0].PausedItself }
	r.await("its own pause", func() bool { return pausedItself("bad") })
	r.must(r.Pause(admin, "bad", ""))
	r.start("good", "time | log")
	r.must(r.Pause(admin, "good", ""))
	r.awaitState("good", store.Paused)
	if !pausedItself("bad") || pausedItself("good") {
		t.Errorf("bad has %+v, and good %+v", r.get("bad").Status, r.get("good").Status)
	}
	r.refuses(r.Resume(admin, "good", "log"), Conflict, "resume the stream")
}

package control

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/internal/store"
)

func post(client *http.Client, url, body string) (int, error) {
	response, err := client.Post(url, "text/plain", strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func (r *rig) history(name string) (states []string) {
	releases, err := r.History(name)
	r.must(err)
	for _, release := range releases {
		states = append(states, fmt.Sprint(release.Number, " ", release.State))
	}
	return states
}

func TestUpdatesUnderLoadRefuseLoseAndDoubleNothing(t *testing.T) {
	r := newRig(t)
	r.start("s", "http --port=0 | transform | file --path=~/out")
	url := r.url("s")
	var sent atomic.Int64
	load := func(client *http.Client, changes ...func() error) {
		var stop atomic.Bool
		var senders sync.WaitGroup
		defer senders.Wait()
		defer stop.Store(true)
		for range 4 {
			senders.Go(func() {
				for !stop.Load() {
					if status, err := post(client, url, fmt.Sprint(sent.Add(1))); status != http.StatusAccepted {
						t.Errorf("got %d, %v", status, err)
						return
					}
				}
			})
		}
		for _, change := range changes {
			before := sent.Load()
			r.await("requests", func() bool { return sent.Load() > before+20 || t.Failed() })
			r.must(change())
		}
	}
	// Connections outlast any change behind the source.
	load(&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4}},
		func() error { return r.update("s", "app.transform.expression=payload.trim()") },
		func() error { r.refuses(r.update("s", "app.file.path=~"), Invalid, "release 2 runs on"); return nil },
		func() error { return r.Rollback(admin, "s", 0) },
		func() error {
			return r.Update(admin, "s", Change{Definition: r.expand("http --port=0 | bridge | file --path=~/out")})
		},
	)
	// The port outlasts a change to the source itself.
	load(&http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
		func() error { return r.update("s", "app.http.max-connections=100") },
		func() error { return r.Scale(admin, "s", "bridge", 3, nil) },
		func() error { return r.Rollback(admin, "s", 1) },
	)
	r.must(r.Undeploy(admin, "s"))
	got := r.lines("~/out")
	if slices.Sort(got); int64(len(got)) != sent.Load() || len(slices.Compact(got)) != len(got) {
		t.Errorf("sent %d, got %d", sent.Load(), len(got))
	}
	if want := "[7 DELETED 6 DELETED 5 DELETED 4 DELETED 3 FAILED 2 DELETED 1 DELETED]"; fmt.Sprint(r.history("s")) != want {
		t.Errorf("the history is %v", r.history("s"))
	}
	if _, err := post(http.DefaultClient, url, "late"); err == nil {
		t.Error("the port is still open")
	}
}

func TestReleasesKeepPositionsAndOutlastARestart(t *testing.T) {
	r := newRig(t)
	r.append("~/in", "a")
	r.start("s", "file --tail=~/in | transform | out: file --path=~/out", "deployer.transform.memory=1g")
	r.awaitLines("~/out", "a")
	r.refuses(r.update("s"), Invalid, "changes nothing")
	r.refuses(r.Deploy(admin, "s", nil), Conflict, "deployed already")
	r.refuses(r.Rollback(admin, "s", 0), NotFound, "no earlier release")
	r.must(r.update("s", "app.transform.spel.function.expression=payload+1"))
	r.must(r.update("s", "app.transform.expression=payload+2"))
	r.append("~/in", "b")
	r.awaitLines("~/out", "a", "b2")

	r.restart()
	r.append("~/in", "c")
	r.awaitLines("~/out", "a", "b2", "c2")
	r.must(r.Rollback(admin, "s", 0))
	r.must(r.Undeploy(admin, "s"))
	r.must(r.Undeploy(admin, "s"))
	r.refuses(r.update("s", "app.transform.expression=payload"), Conflict, "not deployed")
	r.must(r.Deploy(admin, "s", nil))
	r.append("~/in", "d")
	r.awaitLines("~/out", "a", "b2", "c2", "d1")
	if s := r.get("s"); s.Release != 5 || len(s.Properties) != 1 || !strings.Contains(s.Resolved, "transform --expression=payload+1 |") || strings.Contains(s.Original, "payload") {
		t.Errorf("the stream is %+v", s)
	}
}

func TestWhatCannotStartIsNotStored(t *testing.T) {
	r := newRig(t)
	r.start("first", "http --port=0 | log")
	for definition, want := range map[string]string{
		"file --path=~/missing | log": "missing",
		"stdin | log":                 "only under `weir run`",
		"time | lgo":                  `did you mean "log"?`,
		"http --port=" + strings.TrimPrefix(r.url("first"), "http://127.0.0.1:") + " | log": "address already in use",
	} {
		r.refuses(r.Create(admin, NewStream{Name: "s", Definition: r.expand(definition), Deploy: true}), Invalid, want)
	}
	r.refuses(r.Create(admin, NewStream{Name: "s", Definition: "time --fixed-dealy=1s | log"}), Invalid, "fixed-delay")
	r.refuses(r.Create(admin, NewStream{Name: "FIRST", Definition: "time | log"}), Conflict, "first already")
	if _, total, err := r.Audit(store.AuditQuery{}); total != 2 || err != nil || len(r.StreamNames(false)) != 1 {
		t.Errorf("%d audit records, %v, and the streams %v", total, err, r.StreamNames(false))
	}

	// What is only missing may come with the deployment.
	r.must(r.Create(admin, NewStream{Name: "s", Definition: "time | http"}))
	r.refuses(r.Deploy(admin, "s", nil), Invalid, "url")
	r.refuses(r.Deploy(admin, "s", r.pairs([]string{"app.htpp.url=x"})), Invalid, `did you mean "http"?`)
	if s := r.get("s"); s.Deployed || s.Release != 0 {
		t.Errorf("the stream is %+v", s)
	}
}

func TestUpdateThatWouldOrphanStateNeedsAReset(t *testing.T) {
	r := newRig(t)
	r.append("~/in", "n", "1")
	r.start("s", "file --tail=~/in | parse --format=csv | out: file --path=~/out")
	r.awaitLines("~/out", `{"n":"1"}`)
	r.restart() // so that the state is committed
	change := Change{Definition: r.expand("file --tail=~/in | out: file --path=~/out")}
	r.refuses(r.Update(admin, "s", change), Invalid, "--reset=parse")
	change.Reset = []string{"parse"}
	r.must(r.Update(admin, "s", change))
	r.append("~/in", "2")
	r.awaitLines("~/out", `{"n":"1"}`, "2")
	r.must(r.Update(admin, "s", Change{Reset: []string{"file"}}))
	r.awaitLines("~/out", `{"n":"1"}`, "2", "n", "1", "2")
}

func TestDestinationWithABacklogIsNotRemoved(t *testing.T) {
	r := newRig(t)
	r.append("~/in", "a")
	r.start("s", "time --fixed-delay=5ms | out: file --path=~/out", "app.time.producer.partitionKeyExpression=1")
	r.must(r.Pause(admin, "s", "out"))
	r.await("a backlog", func() bool { return r.get("s").Status.Backlog > 2 })
	other := Change{Definition: r.expand("file --tail=~/in | out: file --path=~/out")}
	r.refuses(r.Update(admin, "s", other), Invalid, "removes the destination s.time")
	r.must(r.Resume(admin, "s", "out"))
	r.awaitState("s", store.Running)
	r.must(r.Update(admin, "s", other))
	r.await("the new source", func() bool { return slices.Contains(r.lines("~/out"), "a") })
}

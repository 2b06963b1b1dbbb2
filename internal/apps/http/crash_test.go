//go:build integration

package http

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir/weir/internal/intake/intaketest"
	"github.com/weir/weir/internal/servertest"
)

func TestEvery202SurvivesCrashesOnce(t *testing.T) {
	const senders, crashes, between, mostEach = 16, 5, 1500, 50_000
	weir := intaketest.NewCollector(t, "http")
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}, Timeout: intaketest.Patience}
	var (
		sending  sync.WaitGroup
		count    atomic.Int64
		accepted [senders][]string
	)
	load, stop := context.WithCancel(t.Context())
	defer sending.Wait()
	defer stop()
	for sender := range senders {
		sending.Go(func() {
			for n := 0; n < mostEach && load.Err() == nil; n++ {
				id := fmt.Sprint(sender, "-", n)
				resp, err := client.Post("http://"+weir.Address, ndjson, strings.NewReader("a"+id+"\nb"+id))
				if err != nil {
					time.Sleep(5 * time.Millisecond) // weir is down
				} else if resp.Body.Close(); resp.StatusCode == http.StatusAccepted {
					accepted[sender] = append(accepted[sender], id)
					count.Add(1)
				}
			}
		})
	}
	for round := range crashes + 1 {
		goal := count.Load() + between
		if servertest.Await(t, "more requests to be accepted", func() bool { return count.Load() >= goal }); round < crashes {
			weir.Crash()
		}
	}
	weir.Stop()
	stop()
	sending.Wait()

	written := map[string]int{}
	for _, line := range weir.Lines() {
		written[line]++
	}
	for line := range written {
		if a, b := written["a"+line[1:]], written["b"+line[1:]]; a != 1 || b != 1 {
			t.Fatalf("the lines of request %s were written %d and %d times", line[1:], a, b)
		}
	}
	for _, ids := range accepted {
		for _, id := range ids {
			if written["a"+id] == 0 {
				t.Fatalf("request %s was accepted and is missing", id)
			}
		}
	}
	t.Logf("%d requests accepted, %d written", count.Load(), len(written)/2)
}

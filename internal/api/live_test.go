package api

import (
	"bufio"
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/control"
)

func (r *rig) awaitValue(path, field, want string) {
	r.t.Helper()
	await(r.t, fmt.Sprintf("%s of %s to be %s", field, path, want), func() bool { return r.get(path).at(field) == want })
}

// readTo returns the next line that has a text.
func readTo(t *testing.T, lines *bufio.Scanner, text string) string {
	t.Helper()
	for lines.Scan() {
		if strings.Contains(lines.Text(), text) {
			return lines.Text()
		}
	}
	t.Fatalf("no line had %q: %v", text, lines.Err())
	return ""
}

func readToEnd(t *testing.T, lines *bufio.Scanner) (count int) {
	t.Helper()
	for lines.Scan() {
		count++
	}
	must(t, lines.Err())
	return count
}

func TestPausing(t *testing.T) {
	r := newRig(t)
	send := r.listen("web", "| log")
	const status, actuator = "/runtime/streams/web", "/runtime/apps/web.log-v1/instances/web.log-v1-0/actuator"
	r.want(200, "POST /streams/deployments/pause/web")
	send("held")
	r.awaitValue(status, "*.*.*.state", "paused")
	r.get(status).has("*.*.*.backlog", "1", "*.*.*.applications.*.*.*.state", "deployed,deployed")
	r.want(200, "POST /streams/deployments/resume/web")
	r.awaitValue(status, "*.*.*.backlog", "0")

	r.want(201, "POST "+actuator, `{"endpoint":"/bindings/input","body":{"state":"STOPPED"}}`)
	r.get(actuator+"?endpoint=bindings").has("*.state", "paused", "*.input", "true")
	r.get(actuator+"?endpoint=health").has("status", "UP")
	r.want(200, "POST /streams/deployments/resume/web/log")
	r.awaitValue(actuator+"?endpoint=bindings/input", "state", "running")
}

func TestAnOutageShowsInTheStatus(t *testing.T) {
	r := newRig(t)
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer down.Close()
	r.listen("web", "| out: http --url="+down.URL)("hello")
	await(t, "the error", func() bool {
		status := r.get("/runtime/streams/web")
		return strings.Contains(status.at("*.*.*.lastError"), "503") && status.at("*.*.*.lastErrorTime") != "<nil>"
	})
	r.awaitValue("/runtime/apps/web.out-v1/instances/web.out-v1-0/actuator?endpoint=health", "status", "DOWN")
	r.get("/streams/definitions/web").has("status", "deployed")
}

func TestPeek(t *testing.T) {
	r := newRig(t)
	send := r.listen("web", "| transform --expression=payload.toUpperCase() | log")
	first, last := r.open("/streams/peek/web/http?limit=2"), r.open("/streams/peek/web")
	send("hello")
	reply{t: t, body: []byte(readTo(t, first, ""))}.has("app", "http", "payload", "hello", "headers.contentType", "text/plain")
	reply{t: t, body: []byte(readTo(t, last, ""))}.has("app", "log", "payload", "HELLO")
	send("\xff")
	contains(t, readTo(t, first, ""), `"payloadBase64":"/w=="`)
	equal(t, readToEnd(t, first), 0)
	equal(t, readToEnd(t, r.open("/streams/peek/web/http?timeout=1ms")), 0)
	r.want(200, "DELETE /streams/deployments/web")
	readToEnd(t, last)
}

func TestFollowingLogs(t *testing.T) {
	r := newRig(t)
	send := r.listen("web", "| log")
	send("before")
	await(t, "the log", func() bool { return strings.Contains(r.get("/streams/logs/web").at("logs.web:log-v1"), "before") })
	all, one := r.open("/streams/logs/web?follow=true"), r.open("/streams/logs/web/log?follow=true")
	equal(t, readTo(t, all, "before"), "log | "+readTo(t, one, "before"))
	r.want(201, "POST /streams/deployments/update/web", `{"updateProperties":{"deployer.log.count":2}}`)
	contains(t, readTo(t, all, "log-1 | "), "started")
	send("after")
	readTo(t, one, "after")
	r.want(200, "DELETE /streams/definitions/web")
	readToEnd(t, all)
}

func TestLiveRepliesEnd(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"the server closes": func(r *rig) { r.stop() },
		"HTTP shuts down":   func(r *rig) { must(r.t, r.front.Config.Shutdown(r.t.Context())) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.create("a", ":idle > log", true)
			peeking, following := r.open("/streams/peek/a"), r.open("/streams/logs/a?follow=true")
			end(r)
			equal(t, readToEnd(t, peeking), 0)
			equal(t, readToEnd(t, following), 1)
		})
	}
	t.Run("the client goes", func(t *testing.T) {
		r := newRig(t)
		r.create("a", ":idle > log", true)
		for _, path := range []string{"/streams/peek/a", "/streams/logs/a?follow=true"} {
			r.want(200, "HEAD "+path)
			r.open(path)
		}
		r.front.CloseClientConnections()
		r.front.Close() // it waits for the handlers
	})
}

func TestATailSurvivesRotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	write := func(text string) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		must(t, err)
		defer file.Close()
		_, err = file.WriteString(text)
		must(t, err)
	}
	log := &tail{path: path}
	defer log.close()
	next := func(want string) {
		t.Helper()
		var got []byte
		for range 5 {
			text, err := log.next()
			must(t, err)
			got = append(got, text...)
		}
		equal(t, string(got), want)
	}
	next("")
	write("one\ntw")
	next("one\n")
	write("o\nthree\n")
	must(t, os.Rename(path, path+".1"))
	write("four\n")
	next("two\nthree\nfour\n")
	for limit, want := range map[int64]string{100: "one\ntwo\nthree\nfour\n", 11: "three\nfour\n", 10: "four\n", 3: "ur\n"} {
		fresh := &tail{path: path}
		text, err := fresh.end(limit)
		must(t, err)
		equal(t, string(text), want)
		fresh.close()
	}
	long := strings.Repeat("x", 2*maxTail) + "\n"
	write(long)
	next(long)
	must(t, os.Truncate(path, 0))
	write("five\n")
	next("five\n")
}

func TestDeadLetters(t *testing.T) {
	r := newRig(t)
	send := r.listen("web", "| transform --expression=payload.substring(5) | log")
	for _, payload := range []string{"a", "b", "c"} {
		send(payload)
	}
	r.awaitValue("/runtime/streams/web", "*.*.*.deadLetters", "3")
	r.get("/status").has("*.name", "server", "*.running", "true", "*.streams.*.deadLetters", "3")
	r.get("/dead-letters?stream=web&limit=2").has("total", "3", "letters.*.id", "server/1,server/2", "letters.*.payload", "a,b")
	r.get("/dead-letters?after=2").has("letters.*.payload", "c")
	r.want(200, "DELETE /dead-letters?id=server/1").has("dropped", "1")

	r.want(201, "POST /streams/deployments/update/web", `{"updateProperties":{"app.transform.expression":"'again ' + payload"}}`)
	r.want(200, "POST /dead-letters/replay?dryRun=true").has("chosen", "2", "replayed", "2")
	r.want(200, "POST /dead-letters/replay", "id=2&rate=100").has("chosen", "1", "replayed", "1")
	readTo(t, r.open("/streams/logs/web/log?follow=true"), "again b")
	r.awaitValue("/dead-letters", "letters.*.payload", "c")
	contains(t, r.get("/audit-records?actions=DELETE").at("*.*.*.auditData"), "dropped: 1, chosen by: id=1")
	contains(t, r.get("/audit-records?actions=UPDATE").at("*.*.1.auditData"), "replayed: 1, chosen by: id=2")

	r.want(200, "DELETE /streams/definitions/web")
	r.get("/dead-letters").has("total", "1")
	r.want(200, "DELETE /streams/definitions/web?purge=true")
	r.want(200, "DELETE /dead-letters?all=true").has("dropped", "0")
}

func TestAListOfDeadLettersIsBoundedInBytes(t *testing.T) {
	r := newRig(t)
	send := r.listen("web", "| transform --expression=payload.substring(-1) | log")
	for range 5 {
		send(strings.Repeat("x", maxBody))
	}
	r.awaitValue("/runtime/streams/web", "*.*.*.deadLetters", "5")
	r.get("/dead-letters").has("total", "5", "letters.*.id", "server/1,server/2,server/3,server/4")
}

func TestABackupCanBeRestored(t *testing.T) {
	r, dir := newRig(t), t.TempDir()
	r.create("kept", ":idle > log", true)
	backup := r.get("/backup")
	equal(t, backup.header.Get("Content-Type"), backupType)
	must(t, control.Restore(dir, bytes.NewReader(backup.body)))
	restored, err := control.Open(control.Config{DataDir: dir, Catalogue: r.server.Catalogue, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	equal(t, strings.Join(restored.StreamNames(true), ","), "kept")
	must(t, restored.Close())
}

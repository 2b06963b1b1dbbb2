package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A serverProcess is `weir server` in a directory of its own, called by plain HTTP.
type serverProcess struct {
	t       *testing.T
	dir     string
	url     string
	token   string
	process *exec.Cmd
	replies bytes.Buffer
}

func newServerProcess(t *testing.T) *serverProcess {
	s := &serverProcess{t: t, dir: t.TempDir()}
	t.Cleanup(func() {
		if s.process != nil && s.process.ProcessState == nil {
			s.end(syscall.SIGKILL)
		}
		if t.Failed() {
			t.Logf("the server's log:\n%s", s.read("stderr"))
		}
	})
	return s
}

func (s *serverProcess) command(args ...string) *exec.Cmd {
	command := exec.Command("weir", args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "WEIR_DATA_DIR=data", "WEIR_SERVER="+s.url, "WEIR_TOKEN="+s.token)
	return command
}

func (s *serverProcess) weir(args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	command := s.command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		s.t.Fatalf("weir %q: %v: %s", args, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

func (s *serverProcess) start() *serverProcess {
	s.t.Helper()
	log, err := os.OpenFile(filepath.Join(s.dir, "stderr"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	const ready = "msg=listening"
	earlier := strings.Count(s.read("stderr"), ready)
	s.process = s.command("server", "--port=0")
	s.process.Stdout, s.process.Stderr = log, log
	if err := s.process.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.await("the server to answer", func() bool { return strings.Count(s.read("stderr"), ready) > earlier })
	s.url = strings.TrimSpace(s.read("data/server/address"))
	return s
}

func (s *serverProcess) end(signal syscall.Signal) {
	s.t.Helper()
	if err := s.process.Process.Signal(signal); err != nil {
		s.t.Fatal(err)
	}
	if err := s.process.Wait(); err != nil && s.process.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		s.t.Errorf("the server ended with %v", err)
	}
}

func (s *serverProcess) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.dir, name)) // it may not exist yet
	return string(content)
}

func (s *serverProcess) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s; the last reply ended with %s", what, s.replies.Bytes()[max(s.replies.Len()-2000, 0):])
		}
	}
}

// send makes a call such as "GET /about", with a body that is JSON or a form. Its status is 0 if no reply came.
func (s *serverProcess) send(call, body string) (status int, reply string) {
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	if strings.HasPrefix(body, "{") {
		request.Header.Set("Content-Type", "application/json")
	} else if body != "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	fmt.Fprintf(&s.replies, "%s: %v %s\n", call, response.Header, content)
	return response.StatusCode, string(content)
}

func (s *serverProcess) must(want int, call, body string) string {
	s.t.Helper()
	status, reply := s.send(call, body)
	if status != want {
		s.t.Fatalf("%s %s: got %d %s, want %d", call, body, status, reply, want)
	}
	return reply
}

func (s *serverProcess) awaitReply(path, text string) {
	s.t.Helper()
	s.await(text+" in "+path, func() bool { return strings.Contains(s.must(200, "GET "+path, ""), text) })
}

// awaitMore waits until a file has gained a line.
func (s *serverProcess) awaitMore(name, line string) {
	s.t.Helper()
	before := strings.Count(s.read(name), line+"\n")
	s.await(line+" in "+name, func() bool { return strings.Count(s.read(name), line+"\n") > before })
}

func streamForm(name, definition string, deploy bool) string {
	return url.Values{"name": {name}, "definition": {definition}, "deploy": {fmt.Sprint(deploy)}}.Encode()
}

func updateBody(stream, key, value string) string {
	return fmt.Sprintf(`{"releaseName":%q,"packageIdentifier":{"packageName":%[1]q},"updateProperties":{%q:%q}}`, stream, key, value)
}

func TestServerKeepsAStreamThroughAKillAndEveryChange(t *testing.T) {
	t.Parallel()
	s := newServerProcess(t).start()
	awaitLogged := func(text string) {
		t.Helper()
		logged := func() int { return strings.Count(s.must(200, "GET /streams/logs/ticks", ""), text) }
		before := logged()
		s.await(text+" in the log", func() bool { return logged() > before })
	}
	s.must(201, "POST /streams/definitions", "name=ticks&deploy=true&definition="+
		"time --fixed-rate=20ms --date-format=MMMM'Tick' | transform --expression=payload.toUpperCase() | log")
	awaitLogged("TICK")

	s.end(syscall.SIGKILL)
	s.start()
	awaitLogged("TICK")
	s.must(201, "POST /streams/deployments/update/ticks", updateBody("ticks", "app.transform.expression", "payload.toLowerCase().concat('!')"))
	awaitLogged("tick!")

	s.end(syscall.SIGTERM)
	if address := s.read("data/server/address"); address != "" {
		t.Errorf("a stopped server leaves the address %s", address)
	}
	s.start()
	awaitLogged("tick!")
	s.must(201, "POST /streams/deployments/rollback/ticks/0", "")
	awaitLogged("TICK")
	s.must(200, "DELETE /streams/deployments/ticks", "")
	s.awaitReply("/streams/definitions/ticks", `"status":"undeployed"`)
	s.must(200, "DELETE /streams/definitions/ticks", "")
	s.must(404, "GET /streams/definitions/ticks", "")
}

// Wherever a kill falls, the change has happened wholly or not at all, and wholly if it was answered.
func TestServerRecoversFromAKillInTheMiddleOfAChange(t *testing.T) {
	t.Parallel()
	type change struct{ call, body, leaves string }
	// What a change leaves is the word that the stream writes, or else "undeployed" or "destroyed".
	cycle := []change{
		{"POST /streams/definitions", streamForm("s", `time --fixed-rate=5ms | transform --expression="'first'" | file --path=out`, false), "undeployed"},
		{"POST /streams/deployments/s", "{}", "first"},
		{"POST /streams/deployments/update/s", updateBody("s", "app.transform.expression", "'second'.trim()"), "second"},
		{"POST /streams/deployments/rollback/s/0", "", "first"},
		{"DELETE /streams/deployments/s", "", "undeployed"},
		{"POST /streams/deployments/s", `{"app.time.producer.partitionKeyExpression":"payload"}`, "first"},
		{"DELETE /streams/definitions/s", "", "destroyed"},
	}
	s, random := newServerProcess(t).start(), rand.New(rand.NewPCG(1, 5))
	observe := func() string {
		t.Helper()
		var stream struct {
			Status string `json:"status"`
			Text   string `json:"dslText"`
		}
		s.await("a steady state", func() bool {
			status, reply := s.send("GET /streams/definitions/s", "")
			if status == http.StatusNotFound {
				stream.Status = "destroyed"
			} else if err := json.Unmarshal([]byte(reply), &stream); err != nil {
				t.Fatal(status, reply, err)
			}
			return stream.Status != "deploying"
		})
		if stream.Status != "deployed" {
			return stream.Status
		}
		word := "first"
		if strings.Contains(stream.Text, "second") {
			word = "second"
		}
		s.awaitMore("out", word)
		return word
	}
	apply := func(c change) time.Duration {
		t.Helper()
		began := time.Now()
		if status, reply := s.send(c.call, c.body); status/100 != 2 {
			t.Fatalf("%s: %d %s", c.call, status, reply)
		}
		took := time.Since(began)
		if got := observe(); got != c.leaves {
			t.Fatalf("%s leaves %s, want %s", c.call, got, c.leaves)
		}
		return took
	}
	var takes []time.Duration
	for _, c := range cycle {
		takes = append(takes, apply(c))
	}

	before, outcomes := "destroyed", map[string]int{}
	for n := range 6 * len(cycle) {
		c, answered := cycle[n%len(cycle)], make(chan int)
		go func() {
			status, _ := s.send(c.call, c.body)
			answered <- status
		}()
		time.Sleep(time.Duration(random.Float64() * float64(takes[n%len(cycle)])))
		s.end(syscall.SIGKILL)
		status := <-answered
		s.start()
		switch got := observe(); {
		case got == c.leaves && status/100 == 2:
			outcomes["answered"]++
		case got == c.leaves && status == 0:
			outcomes["done but not answered"]++
		case got == before && status == 0:
			outcomes["not done"]++
			apply(c)
		default:
			t.Fatalf("kill %d, in %s after %s: the answer was %d, and the stream is %s", n, c.call, before, status, got)
		}
		before = c.leaves
	}
	t.Log(outcomes)
	for _, c := range cycle {
		apply(c)
	}
}

func TestServerComesBackFromABackup(t *testing.T) {
	t.Parallel()
	var lines strings.Builder
	for n := range 1000 {
		fmt.Fprintln(&lines, "line", n)
	}
	s := newServerProcess(t).start()
	if err := os.WriteFile(filepath.Join(s.dir, "in"), []byte(lines.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	s.must(201, "POST /streams/definitions", streamForm("fill", "file --path=in > :kept", true))
	s.must(201, "POST /streams/definitions", streamForm("watch", ":kept > file --path=seen", false))
	s.must(201, "POST /streams/definitions", streamForm("busy", `time --fixed-rate=1ms | transform --expression="'first'" | file --path=ticks`, true))
	s.must(201, "POST /streams/deployments/update/busy", updateBody("busy", "app.transform.expression", "'second'.trim()"))
	s.await("the input to be committed", func() bool { return strings.Contains(s.weir("status"), "1,000") })
	history, audit := s.must(200, "GET /streams/deployments/history/busy", ""), s.must(200, "GET /audit-records", "")

	restored := newServerProcess(t)
	archive := filepath.Join(restored.dir, "backup.tar.gz")
	s.weir("backup", archive)
	if info, err := os.Stat(archive); err != nil || info.Mode() != 0o600 {
		t.Errorf("the backup: %v, %v", info, err)
	}
	if output, err := s.command("restore", archive).CombinedOutput(); err == nil || !strings.Contains(string(output), "has a server") {
		t.Errorf("a restore over the server: %s, %v", output, err)
	}
	s.end(syscall.SIGKILL)

	restored.weir("restore", archive)
	restored.start().awaitMore("ticks", "second")
	if got := restored.must(200, "GET /streams/deployments/history/busy", ""); got != history {
		t.Errorf("the history is %s, want %s", got, history)
	}
	if got := restored.must(200, "GET /audit-records", ""); strings.ReplaceAll(got, restored.url, s.url) != audit {
		t.Errorf("the audit trail is %s, want %s", got, audit)
	}
	// The input did not come along, so these records can only be from the backlog.
	restored.must(201, "POST /streams/deployments/watch", "{}")
	restored.await("the backlog", func() bool { return restored.read("seen") == lines.String() })
}

package main

import (
	"archive/tar"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestServerShowsAndStoresNoSecretInTheClear(t *testing.T) {
	t.Parallel()
	const mark = "planted"
	var received atomic.Value
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Some services quote the credentials that they refuse.
		received.Store(r.Header.Get("Authorization"))
		http.Error(w, "no: "+r.Header.Get("Authorization")+" "+r.URL.RawQuery, map[string]int{"/outage": 401, "/reject": 422}[r.URL.Path])
	}))
	t.Cleanup(receiver.Close)
	awaitReceived := func(s *serverProcess, token string) {
		t.Helper()
		s.await("the true token to arrive", func() bool { return received.Load() == "Bearer "+token })
	}

	s := newServerProcess(t)
	s.token = s.weir("server", "token", "add", "admin", "--role=view,create,deploy,modify,destroy,manage,code")
	outside := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(outside, []byte(mark+"InFile\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.start()
	target := strings.Replace(receiver.URL, "://", "://ann:"+mark+"InUserPart@", 1)
	s.must(201, "POST /streams/definitions", streamForm("s",
		"time --fixed-rate=20ms | http --url="+receiver.URL+"/reject?sig="+mark+"InQuery --token="+mark+"InDefinition", true))
	awaitReceived(s, mark+"InDefinition")
	s.must(201, "POST /streams/deployments/update/s", updateBody("s", "app.http.token", mark+"InUpdate"))
	awaitReceived(s, mark+"InUpdate")
	s.must(201, "POST /streams/deployments/update/s", updateBody("s", "app.http.token", "${file:"+outside+"}"))
	awaitReceived(s, mark+"InFile")
	s.must(201, "POST /streams/deployments/rollback/s/2", "")
	s.must(201, "POST /streams/definitions", streamForm("down", "time | http --url="+target+"/outage?api-key="+mark+"InKey", false))
	s.must(201, "POST /streams/deployments/down", `{"app.*.logging.password":"`+mark+`InProperty"}`)
	s.awaitReply("/runtime/streams/down", "401")
	s.must(201, "POST /apps/sink/private", "uri="+url.QueryEscape(target+"/private-1.0.jar"))

	for _, definition := range []string{
		"time | http --token=" + mark + "InTypo --ulr=x",
		"time | http --password=" + mark + "InUnknownOption",
		"time | htpp --token=" + mark + "InUnknownApp",
		"time | http --token='" + mark + "Unclosed",
		"time | http --token=" + mark + "BeforeError | | log",
		"time | http --url=" + target + ":port",
	} {
		s.must(400, "POST /streams/definitions", streamForm("bad", definition, true))
	}
	s.must(400, "POST /streams/deployments/update/s", updateBody("s", "app.http.url", target+":port"))
	s.must(400, "POST /streams/deployments/update/s", updateBody("s", "app.htpp.token", mark+"InWrongLabel"))
	s.must(400, "POST /streams/deployments/update/s", `{"updateProperties":{"app.http.token":"`+mark+`InBadJSON}`)

	for _, name := range []string{"s", "down"} {
		for _, path := range []string{"/streams/definitions/%s", "/streams/definitions/%s/related", "/streams/definitions/%s/applications",
			"/streams/deployments/%s?reuse-deployment-properties=true", "/streams/deployments/history/%s", "/streams/deployments/manifest/%s/1",
			"/streams/deployments/manifest/%s/0", "/streams/validation/%s", "/streams/logs/%s", "/runtime/streams/%s"} {
			s.must(200, "GET "+fmt.Sprintf(path, name), "")
		}
	}
	for _, path := range []string{"/streams/definitions", "/runtime/apps", "/apps?size=2000", "/apps/sink/private", "/audit-records?size=2000", "/about"} {
		s.must(200, "GET "+path, "")
	}
	s.weir("backup", "backup.tar.gz")
	places := backupContents(t, filepath.Join(s.dir, "backup.tar.gz"))
	places["the dead letters"] = s.weir("dead", "list", "--json")
	places["the status"] = s.weir("status", "--json")
	if !strings.Contains(places["the dead letters"], "422") {
		t.Errorf("no dead letter quotes the receiver: %s", places["the dead letters"])
	}
	s.end(syscall.SIGKILL) // which leaves the write-ahead logs too
	places["the replies"] = s.replies.String()
	if err := fs.WalkDir(os.DirFS(s.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			places[path] = s.read(path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for place, content := range places {
		for _, secret := range []string{mark, s.token, base64.StdEncoding.EncodeToString([]byte("ann:" + mark + "InUserPart"))} {
			if i := strings.Index(content, secret); i >= 0 {
				t.Errorf("a secret shows in %s: %q", place, content[max(i-300, 0):min(i+50, len(content))])
			}
		}
	}
}

func backupContents(t *testing.T, path string) map[string]string {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return contents
		} else if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			t.Fatal(err)
		}
		contents["the backup's "+header.Name] = string(content)
	}
}

func TestServerAsksEachCallForItsRole(t *testing.T) {
	t.Parallel()
	s, roles := newServerProcess(t), []string{"view", "create", "deploy", "modify", "destroy", "manage", "schedule", "code"}
	allBut := map[string]string{}
	for _, role := range roles {
		others := strings.Replace(strings.Join(roles, ",")+",", role+",", "", 1)
		allBut[role] = s.weir("server", "token", "add", "no-"+role, "--role="+strings.TrimSuffix(others, ","))
	}
	s.start()
	if info := s.must(200, "GET /security/info", ""); !strings.Contains(info, `"authenticationEnabled":true`) {
		t.Error(info)
	}
	for _, c := range []struct{ role, call, body string }{
		{"view", "GET /streams/definitions", ""},
		{"create", "POST /streams/definitions", streamForm("s", "time | log", false)},
		{"modify", "POST /streams/deployments/s", "{}"},
		{"modify", "POST /streams/deployments/update/s", updateBody("s", "app.time.fixed-rate", "5s")},
		{"code", "POST /streams/deployments/update/s", updateBody("s", "app.time.fixed-rate", "${env:NO_SUCH_RATE:6s}")},
		{"code", "POST /streams/definitions", streamForm("env", "time --fixed-rate=${env:NO_SUCH_RATE:6s} | log", false)},
		{"code", "POST /apps/sink/mine", "uri=file:///opt/mine-1.0.jar"},
		{"manage", "GET /backup", ""},
		{"deploy", "DELETE /streams/deployments/s", ""},
		{"destroy", "DELETE /streams/definitions/s", ""},
	} {
		for token, want := range map[string]int{"": 401, "weir_WRONG": 401, allBut[c.role]: 403} {
			s.token = token
			s.must(want, c.call, c.body)
		}
		s.token = allBut["schedule"]
		if status, reply := s.send(c.call, c.body); status/100 != 2 {
			t.Fatalf("%s: %d %s", c.call, status, reply)
		}
	}
	s.awaitReply("/audit-records", `"createdBy":"no-schedule"`)
	s.weir("server", "token", "remove", "no-schedule")
	s.must(401, "GET /about", "")
}

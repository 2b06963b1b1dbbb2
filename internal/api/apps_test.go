package api

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRegistry(t *testing.T) {
	r := newRig(t)
	r.get("/apps/processor/filter").has("uri", "builtin:filter", "options.*.id", "expression", "options.*.defaultValue", "true",
		"inboundPortNames.*", "input", "outboundPortNames.*", "output")
	contains(t, r.get("/apps/sink/log").at("options.*.hints.valueHints.*.value"), "WARN")
	contains(t, r.get("/completions/stream?start=time+|+fil").at("proposals.*.text"), "time | filter")
	r.get("/completions/task?start=").has("proposals", "[]")

	equal(t, len(r.want(201, "POST /apps/source/a%3Fb", "uri=http://localhost/time-source-0.0.1-SNAPSHOT.jar").body), 0)
	r.want(409, "POST /apps/source/a%3Fb", "uri=http://localhost/time-source-0.0.1-SNAPSHOT.jar")
	r.want(201, "POST /apps/source/a%3Fb/2", "uri=http://localhost/app.jar&bootVersion=3&force=true")
	r.get("/apps?search=A%3F&sort=version,desc").has("*.*.*.version", "2,0.0.1-SNAPSHOT", "*.*.*.defaultVersion", "false,true",
		"*.*.0._links.self.href", r.front.URL+"/apps/source/a%3Fb/2")
	r.want(202, "PUT /apps/source/a%3Fb/2")
	r.get("/apps?search=%3F&defaultVersion=true&type=source").has("*.*.*.bootVersion", "3", "*.*.*.versions.*", "0.0.1-SNAPSHOT,2")
	r.want(200, "DELETE /apps/source/a%3Fb")
	r.want(404, "GET /apps/source/a%3Fb")
	r.get("/apps?version=0.0.1-SNAPSHOT").has("page.totalElements", "1")
	r.want(200, "DELETE /apps")
	r.want(404, "GET /apps/source/a%3Fb/0.0.1-SNAPSHOT")
}

func TestImport(t *testing.T) {
	r, dir := newRig(t), t.TempDir()
	for name, text := range map[string]string{"b": "sink.b=maven://g:b:1", "c": "sink.c=maven://g:c:1", "huge": strings.Repeat("#", maxBody+1)} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	files := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer files.Close()
	r.want(201, "POST /apps", "apps=sink.a=maven://g:a:1\nsink.a=maven://g:a:2").has("*.*.*.version", "1,2")
	r.want(201, "POST /apps", "apps=sink.a=maven://g:a:1").has("page.totalElements", "0")
	r.want(201, "POST /apps?uri="+files.URL+"/b?token=planted").has("*.*.*.name", "b", "_links.self.href", r.front.URL+"/apps")
	r.want(201, "POST /apps", "uri=file://"+dir+"/c").has("*.*.*.name", "c")
	contains(t, string(r.want(400, "POST /apps", "uri="+files.URL+"/huge").body), "more than")
	contains(t, string(r.want(400, "POST /apps", "uri="+files.URL+"/none").body), "404")
	files.Close()
	equal(t, strings.Contains(string(r.want(400, "POST /apps", "uri="+files.URL+"/b?token=planted").body), "planted"), false)
}

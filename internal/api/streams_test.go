package api

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/deploy/local"
	"github.com/weir/weir/internal/store"
)

func TestLifeOfAStream(t *testing.T) {
	r := newRig(t)
	r.want(201, "POST /streams/definitions", "name=ticks&definition=time | out: log&description=Ticks").has("status", "undeployed", "description", "Ticks")
	r.get("/streams/deployments/ticks").has("deploymentProperties", "")
	r.get("/runtime/streams").has("*.*.*.version", "no apps", "*.*.*.state", "undeployed")
	r.get("/streams/validation/ticks").has("appStatuses", "map[sink:out:valid source:time:valid]")
	r.get("/streams/definitions/ticks/applications").has("*.label", "time,out", "*.name", "time,log")

	r.want(201, "POST /streams/deployments/ticks", `{"app.out.name": 9007199254740993, "deployer.out.count": 2}`)
	r.get("/streams/definitions/ticks").has("status", "deployed", "dslText", "time | out: log --name=9007199254740993", "originalDslText", "time | out: log")
	r.want(201, "POST /streams/deployments/update/ticks", `{"releaseName":"ticks","appNames":null,"updateProperties":{"app.out.level":"WARN"}}`)
	r.want(201, "POST /streams/deployments/update/ticks", `{"definition":"time | filter | out: log","reset":["out"]}`)
	r.want(201, "POST /streams/deployments/rollback/ticks/1")
	r.want(201, "POST /streams/deployments/scale/ticks/out/instances/3")
	r.get("/streams/deployments/history/ticks").has("*.version", "4,3,2,1", "*.info.status.statusCode", "DEPLOYED,DELETED,DELETED,DELETED", "0.info.deleted", "<nil>")
	contains(t, string(r.get("/streams/deployments/manifest/ticks/3").body), `\n  name: 'filter'\n`)
	contains(t, string(r.get("/streams/deployments/manifest/ticks/0").body), `'spring.cloud.deployer.count': '3'`)

	r.get("/runtime/apps").has("*.*.*.deploymentId", "ticks.time-v4,ticks.out-v4", "*.*.*.state", "deployed,deployed")
	r.get("/runtime/apps/ticks.out-v4").has("name", "out", "instances.*.*.*.instanceId", "ticks.out-v4-0,ticks.out-v4-1,ticks.out-v4-2")
	r.get("/runtime/apps/ticks.out-v4/instances?size=2&page=1").has("*.*.*.instanceId", "ticks.out-v4-2")
	log, err := os.ReadFile(r.get("/runtime/apps/ticks.out-v4/instances/ticks.out-v4-2").at("attributes.stdout"))
	must(t, err)
	contains(t, string(log), "started the sink log")

	r.want(200, "DELETE /streams/deployments")
	r.want(200, "DELETE /streams/deployments/ticks")
	contains(t, r.get("/streams/deployments/ticks?reuse-deployment-properties=true").at("deploymentProperties"),
		`"out":{"resource":"builtin:log","spring.cloud.deployer.count":"3","version":"builtin"}`)
	contains(t, r.get("/streams/logs/ticks/time").at("logs.ticks:time-v4"), "started the source time")
	r.want(200, "DELETE /streams/definitions")
	r.want(404, "DELETE /streams/deployments/ticks")

	r.get("/audit-records?sort=auditRecordId,DESC&size=3").has("*.*.*.auditAction", "DELETE,UNDEPLOY,UPDATE", "page.totalElements", "8")
	r.get("/audit-records?actions=create,ROLLBACK&operations=STREAM&fromDate=2020-01-01T00:00:00+01:00").has("*.*.*.auditRecordId", "1,5")
	r.get("/audit-records?toDate=2020-01-01T00:00:00.000").has("page.totalElements", "0")
	r.get("/audit-records/1").has("correlationId", "ticks", "auditData", "time | out: log")
	r.get("/audit-records/audit-action-types").has("6.id", "700", "6.key", "LOGIN_SUCCESS")
	r.get("/audit-records/audit-operation-types").has("2.id", "300", "2.key", "STREAM")
	r.get("/streams/deployments/platform/list").has("*.name", "default")
}

func TestPages(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"c", "a", "e", "b", "d"} {
		r.create(name, ":idle > filter | log", true)
	}
	const link = "/streams/definitions?page=%d&size=2&sort=name%%2CDESC"
	r.get(fmt.Sprintf(link, 1)).has("*.*.*.name", "c,b", "page", "map[number:1 size:2 totalElements:5 totalPages:3]",
		"_links.prev.href", r.front.URL+fmt.Sprintf(link, 0), "_links.next.href", r.front.URL+fmt.Sprintf(link, 2))
	r.get(fmt.Sprintf(link, 2)).has("*.*.*.name", "a", "_links.next", "")
	r.get(fmt.Sprintf(link, 2147483647)).has("_embedded", "")
	r.get("/streams/definitions?size=5000&search=B").has("*.*.*.name", "b", "page.size", "2000", "_links.first", "")
	r.get("/runtime/apps?size=3&page=1").has("*.*.*.deploymentId", "b.log-v1,c.filter-v1,c.log-v1", "page.totalElements", "10")
	r.get("/runtime/streams/d,gone,a").has("*.*.*.name", "d,a")
	r.get("/runtime/streams?names=d&names=a&sort=name").has("*.*.*.name", "a,d")
}

func TestRelatedStreams(t *testing.T) {
	r := newRig(t)
	for name, definition := range map[string]string{"a": ":c.filter > filter | log", "b": ":a.filter > filter | log", "c": ":b.filter > filter | log", "ab": ":ab.x > log"} {
		r.create(name, definition, false)
	}
	r.get("/streams/definitions/a/related").has("*.*.*.name", "a,b")
	r.get("/streams/definitions/a/related?nested=true").has("*.*.*.name", "a,b,c")
}

func TestAManifestKeepsText(t *testing.T) {
	r := newRig(t)
	r.create("a", "time | log", true)
	for _, text := range []string{`it's "a": \n # b`, "two\nlines\x1b\u2028\u0085", "true", " é "} {
		change, err := json.Marshal(updateRequest{UpdateProperties: properties{"app.log.name": text}})
		must(t, err)
		r.want(201, "POST /streams/deployments/update/a", string(change))
		var manifest string
		must(t, json.Unmarshal(r.get("/streams/deployments/manifest/a/0").body, &manifest))
		var document struct {
			Spec struct {
				Properties object `yaml:"applicationProperties"`
			}
		}
		for decoder := yaml.NewDecoder(strings.NewReader(manifest)); len(document.Spec.Properties) == 0; {
			must(t, decoder.Decode(&document))
		}
		equal(t, document.Spec.Properties["name"], any(text))
	}
}

func TestNoReplyHoldsASecret(t *testing.T) {
	r := newRig(t)
	r.listen("a", "--token=planted-1 | log")
	r.want(201, "POST /streams/deployments/update/a", `{"updateProperties":{"app.http.token":"planted-2"}}`)
	r.want(201, "POST /apps/sink/a/2", "uri=https://user:planted-3@localhost/a.jar")
	fill := strings.NewReplacer("{name}", "a", "{names}", "a", "{label}", "http", "{version}", "2", "{type}", "sink", "{id}", "3",
		"{appId}", "a.http-v2", "{instanceId}", "a.http-v2-0")
	for _, rt := range r.routes {
		if rt.method != "GET" || rt.mediaType != jsonType || strings.HasPrefix(rt.path, "/schema") {
			continue
		}
		path := fill.Replace(rt.path)
		if rt.takes("endpoint") {
			path += "?endpoint=info"
		}
		if body := r.get(path).body; bytes.Contains(body, []byte("planted")) {
			t.Errorf("%s gives %s", path, body)
		}
	}
}

func TestStates(t *testing.T) {
	for _, c := range []struct {
		first, second []store.State
		pausedItself  bool
		want          deployState
	}{
		{[]store.State{store.Running, store.Retrying}, []store.State{store.Full, store.Finished}, false, deployed},
		{[]store.State{store.Running}, []store.State{store.Paused}, false, deployed},
		{[]store.State{store.Paused}, []store.State{store.Paused}, true, failed},
		{[]store.State{store.Running}, []store.State{store.Failed}, false, partial},
		{[]store.State{store.Running}, []store.State{store.Running, store.Failed}, false, partial},
		{[]store.State{local.Starting}, []store.State{store.Failed}, false, failed},
		{[]store.State{store.Running}, []store.State{store.Running, local.Starting}, false, deploying},
	} {
		s := control.Stream{Status: &local.Status{LastFailure: &local.Failure{}}}
		for _, states := range [][]store.State{c.first, c.second} {
			var a local.AppStatus
			for _, state := range states {
				a.Instances = append(a.Instances, local.InstanceStatus{State: state, PausedItself: c.pausedItself})
			}
			s.Status.Apps = append(s.Status.Apps, a)
		}
		if got := streamState(s); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
	equal(t, streamState(control.Stream{Status: &local.Status{State: store.Failed}}), failed)
}

func BenchmarkFirstPageOfAThousandStreams(b *testing.B) {
	r := newRig(b)
	for i := range 1000 {
		r.create(fmt.Sprint("s", i), fmt.Sprintf(":in%d > filter | log", i), true)
	}
	for _, path := range []string{"/streams/definitions", "/runtime/streams", "/runtime/apps", "/audit-records", "/streams/definitions/s1/related"} {
		b.Run(path[1:], func(b *testing.B) {
			for request := r.request("GET " + path); b.Loop(); {
				recorder := httptest.NewRecorder()
				r.ServeHTTP(recorder, request)
				equal(b, recorder.Code, 200)
			}
		})
	}
}

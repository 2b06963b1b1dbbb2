package api

import (
	"bytes"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/auth"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

func TestOpenAPIDescribesTheRoutes(t *testing.T) {
	r := newRig(t)
	must(t, r.document.Validate(t.Context()))
	equal(t, string(r.get("/v3/api-docs").body), string(r.get("/openapi.json").body))
	var described int
	for path, item := range r.document.Paths.Map() {
		for method := range item.Operations() {
			_, pattern := r.mux.Handler(r.request(method + " " + placeholder.ReplaceAllString(path, "x")))
			equal(t, strings.TrimSuffix(pattern, "{$}"), method+" "+path)
			described++
		}
	}
	equal(t, described, len(r.routes))
}

func TestRootLinksLeadToRoutes(t *testing.T) {
	r := newRig(t)
	root := r.get("/").has("api:revision", "14", "_links.streams/validation.href", r.front.URL+"/streams/validation/{name}",
		"_links.streams/validation.templated", "true", "_links.apps.templated", "", "_links.tasks/definitions", "")
	for _, href := range regexp.MustCompile(`"href":"`+r.front.URL+`(/[^"?]*?)(\{?\?[^"]*)?"`).FindAllStringSubmatch(string(root.body), -1) {
		routed := slices.ContainsFunc(r.routes, func(rt route) bool {
			return placeholder.ReplaceAllString(rt.path, "") == placeholder.ReplaceAllString(href[1], "")
		})
		if !routed {
			t.Errorf("%s leads nowhere", href[1])
		}
	}
	r.get("/about").has("versionInfo.core.version", "2.11.5", "versionInfo.implementation.version", "1.2.3", "featureInfo.tasksEnabled", "false")
	r.get("/schema/versions").has("versions.*", "2,3")
	r.get("/schema/targets/").has("schemas.*.name", "boot2,boot3")
	r.get("/schema/targets/boot3").has("taskPrefix", "BOOT3_TASK_")

	request := r.request("GET /about")
	request.Header.Set("Accept", halType)
	request.Header.Set("X-Forwarded-Proto", "https")
	equal(t, r.do(request).has("_links.self.href", strings.Replace(r.front.URL, "http", "https", 1)+"/about").header.Get("Content-Type"), halType)
}

func TestEachRouteNeedsItsRoles(t *testing.T) {
	r := newRig(t)
	r.get("/security/info").has("authenticationEnabled", "false", "roles.*", "")
	allBut := map[auth.Role]string{}
	for _, role := range auth.Roles() {
		allBut[role] = r.addToken("no-"+role.Word(), slices.DeleteFunc(auth.Roles(), func(other auth.Role) bool { return other == role })...)
	}
	// The first that matches holds. Those of Data Flow's routes are from its dataflow-server-defaults.yml.
	rules := []struct {
		pattern string
		roles   []auth.Role
	}{
		{`GET /(security/info|management/health)`, nil},
		{`GET /backup`, []auth.Role{auth.Manage, auth.Code}},
		{`GET`, []auth.Role{auth.View}},
		{`POST /apps`, []auth.Role{auth.Create, auth.Code}},
		{`POST /(streams/definitions|runtime/apps)`, []auth.Role{auth.Create}},
		{`PUT /apps|POST /(streams/deployments|dead-letters)`, []auth.Role{auth.Modify}},
		{`DELETE /streams/deployments`, []auth.Role{auth.Deploy}},
		{`DELETE`, []auth.Role{auth.Destroy}},
	}
	for _, rt := range r.routes {
		call := rt.method + " " + placeholder.ReplaceAllString(rt.path, "x")
		for _, rule := range rules {
			if !regexp.MustCompile(rule.pattern).MatchString(call) {
				continue
			}
			if !slices.Equal(rt.roles, rule.roles) {
				t.Errorf("%s needs %v, want %v", call, rt.roles, rule.roles)
			}
			break
		}
		if r.token = ""; rt.roles == nil {
			r.want(200, call)
			continue
		}
		contains(t, r.want(401, call).header.Get("WWW-Authenticate"), "Basic")
		for _, role := range rt.roles {
			r.token = allBut[role]
			contains(t, r.want(403, call).at("message"), string(role))
		}
	}

	r.token = r.addToken("coder", auth.Code, auth.View)
	r.get("/security/info").has("roles.*", "ROLE_VIEW", "mayRunCode", "true")
	r.token = r.addToken("author", auth.Create)
	r.get("/security/info").has("authenticated", "true", "username", "author", "roles.*", "ROLE_CREATE")
	r.want(403, "POST /streams/definitions", "name=a&definition=time | log --name=${env:HOME}")
	r.create("a", "time | log", false)
	r.token = allBut[auth.Code]
	r.get("/audit-records").has("*.*.*.createdBy", "author")
}

func TestOtherSitesAreKeptOut(t *testing.T) {
	r := newRig(t)
	foreign, crossing := r.request("GET /about"), r.request("POST /streams/definitions", "name=a&definition=time | log")
	foreign.Host = "example.com"
	crossing.Header.Set("Origin", "https://example.com")
	equal(t, r.do(foreign).status, 403)
	equal(t, r.do(crossing).has("logref", "AccessDeniedException").status, 403)
	r.get("/streams/definitions").has("page.totalElements", "0", "_embedded", "")
}

func TestMistakesSayWhatToChange(t *testing.T) {
	r := newRig(t)
	r.create("ticks", "time | log", true)
	r.create("idle", "time | log", false)
	const instance = "/runtime/apps/ticks.log-v1/instances/ticks.log-v1-0"
	for _, c := range []struct {
		call, body    string
		status        int
		name, message string
	}{
		{"GET /nowhere", "", 404, "NoHandlerFound", "/openapi.json"},
		{"PATCH /streams/definitions/ticks", "", 405, "HttpRequestMethodNotSupported", "GET or DELETE"},
		{"DELETE /streams/definitions/", "", 404, "NoHandlerFound", "nothing at"},
		{"DELETE /streams/definitions/.", "", 404, "NoHandlerFound", "only dots"},
		{"DELETE /apps/sink//log", "", 404, "NoHandlerFound", "empty"},
		{"DELETE /streams/definitions?name=", "", 404, "NoSuchStreamDefinition", "no stream"},
		{"GET /apps?page=-1", "", 400, "MethodArgumentTypeMismatch", "from 0"},
		{"GET /apps?page=99999999999", "", 400, "MethodArgumentTypeMismatch", "2147483647"},
		{"GET /apps?size=0", "", 400, "MethodArgumentTypeMismatch", "from 1"},
		{"GET /apps?type=pump", "", 400, "MethodArgumentTypeMismatch", "source, processor"},
		{"GET /apps?sort=colour,ASC", "", 400, "MethodArgumentTypeMismatch", "name, type, uri, version"},
		{"GET /apps?" + strings.Repeat("a&", maxFields), "", 400, "HttpMessageNotReadable", "at most"},
		{"GET /apps/sink/none", "", 404, "NoSuchAppRegistration", "none"},
		{"GET /apps/sink/%FF", "", 404, "NoSuchAppRegistration", "no sink"},
		{"POST /apps/sink/x", "", 400, "MissingServletRequestParameter", "uri"},
		{"POST /apps/sink/a:b", "uri=maven://a:b:1", 400, "InvalidApplicationName", "colon"},
		{"POST /apps", "", 400, "MissingServletRequestParameter", "apps"},
		{"POST /apps", "uri=gopher:list", 400, "IllegalArgument", "http, https or file"},
		{"POST /apps", "uri=file://" + t.TempDir(), 400, "IllegalArgument", "plain file"},
		{"GET /schema/targets/boot4", "", 404, "NoSuchSchemaTarget", "boot3"},
		{"POST /streams/definitions", "name=x", 400, "MissingServletRequestParameter", "definition"},
		{"POST /streams/definitions", `{"name":"x"}`, 400, "MissingServletRequestParameter", "query or a form"},
		{"POST /streams/definitions", "name=x&definition=time | lgo", 400, "InvalidStreamDefinition", "log"},
		{"POST /streams/definitions", "name=x&definition=time | log&deploy=maybe", 400, "MethodArgumentTypeMismatch", "true or false"},
		{"POST /streams/definitions", "name=x&definition=time | log --name=a&b", 400, "HttpMessageNotReadable", "%26"},
		{"POST /streams/definitions", "name=ticks&definition=time | log", 409, "DuplicateStreamDefinition", "another name"},
		{"POST /streams/definitions", strings.Repeat("x", maxBody+1), 413, "MaxUploadSizeExceeded", "1048576"},
		{"DELETE /streams/deployments/tick", "", 404, "NoSuchStreamDefinition", "ticks"},
		{"POST /streams/deployments/ticks", "", 409, "StreamAlreadyDeployed", "update"},
		{"POST /streams/deployments/idle", `{"a":`, 400, "HttpMessageNotReadable", "not JSON"},
		{"POST /streams/deployments/idle", `app.log.level=WARN`, 400, "HttpMessageNotReadable", "not JSON"},
		{"POST /streams/deployments/idle", `[]`, 400, "HttpMessageNotReadable", "JSON object"},
		{"POST /streams/deployments/idle", `{"colour":"red"}`, 400, "InvalidStreamDefinition", "colour"},
		{"POST /streams/deployments/update/ticks", `{"reset":"log"}`, 400, "HttpMessageNotReadable", "body.reset must be a JSON array"},
		{"POST /streams/deployments/update/ticks", `{}`, 400, "ReleaseUpgrade", "changes nothing"},
		{"POST /streams/deployments/rollback/ticks/last", "", 400, "MethodArgumentTypeMismatch", "version"},
		{"POST /streams/deployments/scale/ticks/log/instances/2000000000", "", 400, "InvalidStreamDefinition", "count"},
		{"POST /streams/deployments/pause/idle", "", 409, "StreamNotDeployed", "deploy it"},
		{"GET /streams/deployments/manifest/ticks/7", "", 404, "ReleaseNotFound", "history"},
		{"GET /streams/logs/ticks/lgo", "", 404, "NoSuchApp", `"log"`},
		{"GET /streams/peek/ticks?timeout=soon", "", 400, "MethodArgumentTypeMismatch", "10s"},
		{"GET /runtime/streams/none", "", 404, "NoSuchStreamDefinition", "none"},
		{"GET /runtime/apps/ticks.log-v2", "", 404, "NoSuchApp", "current ids"},
		{"GET /runtime/apps/ticks.log-v1/instances/0", "", 404, "NoSuchAppInstance", "ticks.log-v1-0"},
		{"GET " + instance + "/actuator?endpoint=env", "", 404, "NoSuchActuator", "health"},
		{"POST " + instance + "/actuator", `{"endpoint":"bindings/input"}`, 400, "MethodArgumentTypeMismatch", "PAUSED"},
		{"POST " + instance + "/post", "hello", 400, "ApiNotSupported", "http source"},
		{"GET /completions/stream?detailLevel=0", "", 400, "MethodArgumentTypeMismatch", "from 1"},
		{"GET /audit-records?actions=EAT", "", 400, "MethodArgumentTypeMismatch", "CREATE"},
		{"GET /audit-records?fromDate=today", "", 400, "MethodArgumentTypeMismatch", "such as"},
		{"GET /audit-records?fromDate=2027-01-02T00:00:00&toDate=2027-01-01T00:00:00", "", 400, "InvalidDateRange", "after"},
		{"GET /audit-records/0", "", 404, "NoSuchAuditRecord", "0"},
		{"GET /dead-letters?id=first", "", 400, "MethodArgumentTypeMismatch", "such as 12"},
		{"DELETE /dead-letters?limit=5", "", 400, "MissingServletRequestParameter", "all=true"},
		{"DELETE /dead-letters?stream=ticks&aap=log", "", 400, "MethodArgumentTypeMismatch", "aap"},
		{"POST /dead-letters/replay", `{"stream":"ticks"}`, 400, "HttpMessageNotReadable", "query"},
		{"POST /dead-letters/replay?rate=NaN", "", 400, "MethodArgumentTypeMismatch", "0.001"},
	} {
		got := r.want(c.status, c.call, c.body).has("_embedded.errors.*.logref", c.name+"Exception")
		contains(t, got.at("_embedded.errors.*.message"), c.message)
	}
	r.get("/streams/definitions").has("*.*.*.name", "idle,ticks", "*.*.*.status", "undeployed,deployed")
}

func TestFormsAsCurlSendsThem(t *testing.T) {
	r := newRig(t)
	for sent, want := range map[string]string{
		`time | transform --expression="payload + ';' + 7 % 2" | log`: `time | transform --expression="payload + ';' + 7 % 2" | log`,
		`time | transform --expression=payload%2B1 | log --name=5%`:   `time | transform --expression=payload+1 | log --name=5%`,
		url.QueryEscape(`time | log --name='a+b & é'`):                `time | log --name='a+b & é'`,
	} {
		r.want(201, "POST /streams/definitions", "name=a", "definition="+sent, "deploy=true").has("originalDslText", want, "status", "deployed")
		r.want(200, "DELETE /streams/definitions/a")
	}

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(t, errors.Join(form.WriteField("name", "parts"), form.WriteField("definition", "time | log"), form.Close()))
	for cut, want := range []int{201, 400} {
		request := r.request("POST /streams/definitions", body.String()[:body.Len()-10*cut])
		request.Header.Set("Content-Type", form.FormDataContentType())
		equal(t, r.do(request).status, want)
	}
}

func FuzzEncodedFormsReadAsTheLibraryReadsThem(f *testing.F) {
	f.Add("a b+c", "100% & ;\xff")
	f.Fuzz(func(t *testing.T, name, value string) {
		c, want := &call{params: url.Values{}}, url.Values{"x" + strings.ReplaceAll(name, " ", ""): {value}}
		must(t, c.addForm(want.Encode()))
		equal(t, c.params.Encode(), want.Encode())
	})
}

func TestAFailureOfTheServerHarmsNothing(t *testing.T) {
	var extra table
	extra.add("GET /panic", nil, does(200, func(*call) error { panic("a planted secret") }), "Panic")
	extra.add("GET /half", nil, does(200, func(c *call) error {
		_, err := download{t.Context(), c}.Write(make([]byte, 1<<16))
		return errors.Join(err, errors.New("the disk has failed"))
	}), "Fail halfway")
	r := newRig(t, extra...)
	r.want(500, "GET /panic").has("_embedded.errors.*.message", "the server failed; its log has the cause")

	response, err := r.front.Client().Do(r.request("GET /half"))
	must(t, err)
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("half a reply ended with %v", err)
	}
	r.get("/management/health").has("status", "UP")
	r.stop()
	r.want(http.StatusServiceUnavailable, "GET /management/health")
	r.want(http.StatusServiceUnavailable, "GET /backup")
}

package api

import (
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/control"
)

// A route is one method of one path.
type route struct {
	method, path, summary string
	// roles are all needed. With none, the route is open to all.
	roles []auth.Role
	action
	// params need not name those of the path that are any text.
	params []param
	// body is the type of the JSON that a request may have, or nil.
	body reflect.Type
}

func (r route) takes(name string) bool {
	return slices.ContainsFunc(r.params, func(p param) bool { return p.name == name })
}

// A table is routes in the making.
type table []route

// An entry is the routes that one line of a table has added.
type entry []route

// add adds a route. If its path ends in [/{name}], it adds one with and one without that part.
func (t *table) add(pattern string, roles []auth.Role, a action, summary string, params ...param) entry {
	method, path, _ := strings.Cut(pattern, " ")
	short, optional, _ := strings.Cut(strings.TrimSuffix(path, "]"), "[")
	paths := slices.Compact([]string{short, short + optional})
	for _, path := range paths {
		*t = append(*t, route{method: method, path: path, summary: summary, roles: roles, action: a, params: params})
	}
	return entry((*t)[len(*t)-len(paths):])
}

func (e entry) withBody[T any]() {
	for i := range e {
		e[i].body = reflect.TypeFor[T]()
	}
}

// routes gives Data Flow's routes the roles that its dataflow-server-defaults.yml does.
func routes() []route {
	const ok, created = http.StatusOK, http.StatusCreated
	var (
		t        table
		anyone   []auth.Role
		view     = []auth.Role{auth.View}
		create   = []auth.Role{auth.Create}
		deploy   = []auth.Role{auth.Deploy}
		modify   = []auth.Role{auth.Modify}
		destroy  = []auth.Role{auth.Destroy}
		register = []auth.Role{auth.Create, auth.Code}

		pages  = []param{integer("page", 0, "The page's number."), integer("size", 1, "Items on a page: 20 unless given, and at most 2000.")}
		sorted = func(more ...param) []param {
			return slices.Concat(pages, []param{text("sort", "FIELD,ASC or FIELD,DESC.")}, more)
		}
		search  = text("search", "A part of the name.")
		appType = text("type", "The app's type.").oneOf(control.AppTypes...)
		force   = flag("force", "Replace a version that is registered.")
		purge   = flag("purge", "Also delete the backlog and dead letters.")
		release = integer("version", 0, "The release's number.")
		typed   = []param{text("start", "What has been typed."), integer("detailLevel", 1, "Has no effect.")}
		letters = func(more ...param) []param {
			return append(more, text("id", "Ids, separated by commas."), text("stream", "The stream's name."), text("app", "The app's label."),
				text("cause", "A part of the cause."), text("file", "A part of the file's path."),
				text("since", "An RFC 3339 time."), text("until", "An RFC 3339 time."),
				text("after", "Only ids above this number."), text("limit", "At most this many, oldest first."))
		}
	)

	t.add("GET /", view, gives(ok, root), "Link to the other routes")
	t.add("GET /about", view, gives(ok, about), "Describe the server")
	t.add("GET /security/info", anyone, gives(ok, securityInfo), "Say whether to log in, and who has")
	t.add("GET /management/health", anyone, gives(ok, health), "Say that the server is up")
	t.add("GET /openapi.json", view, gives(ok, openAPI), "Describe the API")
	t.add("GET /v3/api-docs", view, gives(ok, openAPI), "Describe the API")
	t.add("GET /schema/versions", view, gives(ok, schemaVersions), "List the schema versions")
	t.add("GET /schema/targets", view, gives(ok, listSchemaTargets), "List the schema targets")
	t.add("GET /schema/targets/{name}", view, gives(ok, getSchemaTarget), "Describe a schema target")

	t.add("GET /apps", view, gives(ok, listApps), "List the versions of apps",
		sorted(appType, search, text("version", "Only this version."), flag("defaultVersion", "Only default versions."))...)
	t.add("POST /apps", register, gives(created, importApps), "Register many apps",
		text("uri", "The http, https or file URI of a list."), text("apps", "The list itself: lines of TYPE.NAME=URI."), force)
	t.add("DELETE /apps", destroy, does(ok, unregisterApps), "Unregister all but the built-in apps")
	t.add("GET /apps/{type}/{name}[/{version}]", view, gives(ok, getApp), "Describe an app and its options", appType, flag("exhaustive", "Has no effect."))
	t.add("POST /apps/{type}/{name}[/{version}]", register, does(created, registerApp), "Register an app", appType,
		text("uri", "It names the app's artifact.").needed(), text("metadata-uri", "The artifact with its options."), text("bootVersion", "2 or 3."), force)
	t.add("PUT /apps/{type}/{name}/{version}", modify, does(http.StatusAccepted, setDefaultApp), "Make a version the default", appType)
	t.add("DELETE /apps/{type}/{name}[/{version}]", destroy, does(ok, unregisterApp), "Unregister an app", appType)

	t.add("GET /streams/definitions", view, gives(ok, listDefinitions), "List the streams", sorted(search)...)
	t.add("POST /streams/definitions", create, gives(created, createStream), "Create a stream",
		text("name", "It names the stream.").needed(), text("definition", "It joins apps, as in time | log.").needed(),
		text("description", "Any text."), flag("deploy", "Deploy it, with the properties of a JSON body.")).withBody[properties]()
	t.add("DELETE /streams/definitions[/{name}]", destroy, does(ok, destroyStreams), "Destroy a stream, or all", purge)
	t.add("GET /streams/definitions/{name}", view, gives(ok, getDefinition), "Describe a stream")
	t.add("GET /streams/definitions/{name}/related", view, gives(ok, listRelated), "List a stream and its taps", sorted(flag("nested", "Also their taps."))...)
	t.add("GET /streams/definitions/{name}/applications", view, gives(ok, listStreamApps), "List a stream's apps")
	t.add("GET /streams/validation/{name}", view, gives(ok, validateStream), "Say which of a stream's apps can run")

	t.add("GET /streams/deployments/{name}", view, gives(ok, getDeployment), "Describe a deployment",
		flag("reuse-deployment-properties", "Give the last properties of a stream that is not deployed."))
	t.add("POST /streams/deployments/{name}", modify, does(created, deployStream), "Deploy a stream").withBody[properties]()
	t.add("DELETE /streams/deployments[/{name}]", deploy, does(ok, undeployStreams), "Undeploy a stream, or all")
	t.add("POST /streams/deployments/update/{name}", modify, does(created, updateStream), "Make a stream's next release").withBody[updateRequest]()
	t.add("POST /streams/deployments/rollback/{name}/{version}", modify, does(created, rollBack), "Run a release again, or for 0 the last good one", release)
	t.add("POST /streams/deployments/scale/{name}/{label}/instances/{count}", modify, does(created, scaleApp), "Set an app's number of instances",
		integer("count", 0, "The number of instances.")).withBody[properties]()
	t.add("POST /streams/deployments/pause/{name}[/{label}]", modify, does(ok, pause), "Pause a stream or an app")
	t.add("POST /streams/deployments/resume/{name}[/{label}]", modify, does(ok, resume), "Resume a stream or an app")
	t.add("GET /streams/deployments/history/{name}", view, gives(ok, listReleases), "List a stream's releases")
	t.add("GET /streams/deployments/manifest/{name}/{version}", view, gives(ok, getManifest), "Give a release, or for 0 the latest, as YAML", release)
	t.add("GET /streams/deployments/platform/list", view, gives(ok, listPlatforms), "List where streams can run")

	t.add("GET /streams/logs/{name}[/{label}]", view, action{logs, ok, jsonType, reflect.TypeFor[logsResource]()}, "Give the ends of the apps' logs",
		flag("follow", "Give plain text, and go on as the logs grow."))
	t.add("GET /streams/peek/{name}[/{label}]", view, action{peek, ok, ndjsonType, reflect.TypeFor[peeked]()}, "Watch records go by, one on each line",
		integer("limit", 0, "End after this many records."), text("timeout", "End after this long, such as 10s."))

	const instance = "/runtime/apps/{appId}/instances/{instanceId}"
	t.add("GET /runtime/streams[/{names}]", view, gives(ok, listStreamStatuses), "Say how streams are doing", sorted(text("names", "Names, separated by commas."))...)
	t.add("GET /runtime/apps", view, gives(ok, listAppStatuses), "List the apps that are deployed", sorted()...)
	t.add("GET /runtime/apps/{appId}", view, gives(ok, getAppStatus), "Say how an app is doing")
	t.add("GET /runtime/apps/{appId}/instances", view, gives(ok, listInstances), "List an app's instances", pages...)
	t.add("GET "+instance, view, gives(ok, getInstance), "Say how an instance is doing")
	t.add("GET "+instance+"/actuator", view, gives(ok, getActuator), "Read an actuator", text("endpoint", "It is health, info or bindings.").needed())
	t.add("POST "+instance+"/actuator", create, does(created, postActuator), "Set the state of a binding").withBody[actuatorRequest]()
	t.add("POST "+instance+"/post", create, action{relay, http.StatusAccepted, textType, nil}, "Pass a request on to an http source").withBody[any]()

	t.add("GET /completions/stream", view, gives(ok, completeStream), "Complete a stream's definition", typed...)
	t.add("GET /completions/task", view, gives(ok, completeTask), "Complete a task's definition", typed...)

	t.add("GET /audit-records", view, gives(ok, listAudit), "List who did what", sorted(text("actions", "Actions, separated by commas."),
		text("operations", "Operations, separated by commas."), text("fromDate", "An ISO time."), text("toDate", "An ISO time."))...)
	t.add("GET /audit-records/{id}", view, gives(ok, getAudit), "Give an audit record", integer("id", 0, "The record's id."))
	t.add("GET /audit-records/audit-action-types", view, gives(ok, listAuditActions), "List the actions of audit records")
	t.add("GET /audit-records/audit-operation-types", view, gives(ok, listAuditOperations), "List the operations of audit records")

	t.add("GET /status", view, gives(ok, status), "Watch all streams and destinations for a second")
	t.add("GET /dead-letters", view, gives(ok, listLetters), "List dead letters", letters()...)
	t.add("POST /dead-letters/replay", modify, gives(ok, replayLetters), "Send dead letters through their app again",
		letters(text("rate", "At most this many a second."), flag("dryRun", "Only count them."))...)
	t.add("DELETE /dead-letters", destroy, gives(ok, dropLetters), "Delete dead letters", letters(flag("all", "Needed where there is no filter."))...)
	t.add("GET /backup", []auth.Role{auth.Manage, auth.Code}, action{backup, ok, backupType, nil}, "Copy the server, with the key of its secrets")
	return t
}

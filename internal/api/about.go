package api

import (
	"net/http"
	"runtime"
	"slices"
	"strings"

	"github.com/weir/weir/internal/auth"
)

// Data Flow's client refuses another revision, and chooses its calls by the version.
const apiRevision, dataFlowVersion = 14, "2.11.5"

// An object is JSON that weir only writes for Data Flow's clients.
type object = map[string]any

// root leaves out the rels of tasks, jobs and the dashboard, and the bare streams/logs, which is no route.
// Clients fill the templates by position.
func root(c *call) (object, error) {
	links := object{}
	to := func(path string) link { return link{c.origin() + "/" + path, strings.Contains(path, "{")} }
	const instance = "runtime/apps/{appId}/instances/{instanceId}"
	for _, rel := range []string{
		"audit-records", "schema/versions", "schema/targets", "apps", "about", "streams/definitions", "streams/deployments",
		"streams/logs/{streamName}", "streams/logs/{streamName}/{appName}",
		"streams/deployments/{name}", "streams/deployments/history/{name}", "streams/deployments/manifest/{name}/{version}",
		"streams/deployments/platform/list", "streams/deployments/rollback/{name}/{version}", "streams/deployments/update/{name}",
		"streams/deployments/scale/{streamName}/{appName}/instances/{count}",
		"runtime/streams/{streamNames}", "runtime/apps", "runtime/apps/{appId}", "runtime/apps/{appId}/instances", instance, instance + "/post",
	} {
		links[rel] = to(rel)
	}
	links[instance+"/actuator"] = []link{to(instance + "/actuator?endpoint={endpoint}"), to(instance + "/actuator")}
	links["streams/definitions/definition"] = to("streams/definitions/{name}")
	links["streams/deployments/deployment"] = to("streams/deployments/{name}")
	links["streams/deployments/{name}{?reuse-deployment-properties}"] = to("streams/deployments/{name}?reuse-deployment-properties=false")
	links["streams/validation"] = to("streams/validation/{name}")
	links["runtime/streams"] = to("runtime/streams{?names}")
	links["completions/stream"] = to("completions/stream{?start,detailLevel}")
	links["completions/task"] = to("completions/task{?start,detailLevel}")
	return object{"_links": links, "api.revision": apiRevision}, nil
}

func about(c *call) (object, error) {
	weir := object{"name": "weir", "version": c.server.Version}
	return object{
		"featureInfo": object{"analyticsEnabled": false, "streamsEnabled": true, "tasksEnabled": false, "schedulesEnabled": false,
			"monitoringDashboardType": "NONE"},
		"versionInfo": object{"implementation": weir, "dashboard": weir, "shell": weir,
			"core": object{"name": "Spring Cloud Data Flow API", "version": dataFlowVersion}},
		"securityInfo": c.security(),
		"runtimeEnvironment": object{"taskLaunchers": []object{}, "appDeployer": object{
			"deployerName": "weir", "deployerImplementationVersion": c.server.Version, "deployerSpiVersion": c.server.Version,
			"platformType": "local", "platformApiVersion": runtime.Version(), "platformClientVersion": runtime.Version(),
			"platformHostVersion": runtime.GOOS + "/" + runtime.GOARCH, "platformSpecificInfo": object{},
			"javaVersion": nil, "springBootVersion": nil, "springVersion": nil}},
		"monitoringDashboardInfo": object{"url": "", "refreshInterval": 15, "dashboardType": "NONE", "source": "weir"},
		"gitAndBuildInfo":         object{},
		"_links":                  c.self("/about").Links,
	}, nil
}

type security struct {
	AuthenticationEnabled bool        `json:"authenticationEnabled"`
	Authenticated         bool        `json:"authenticated"`
	Username              *string     `json:"username"`
	Roles                 []auth.Role `json:"roles"`
	// MayRunCode stands for ROLE_CODE, as Data Flow's shell will not connect if it is told of a role that it does not know.
	MayRunCode bool `json:"mayRunCode"`
}

func (c *call) security() security {
	sender := c.sender()
	info := security{AuthenticationEnabled: c.guard.Enabled(), MayRunCode: sender.Has(auth.Code)}
	if sender.Authenticated {
		info.Authenticated, info.Username = true, &sender.Name
		info.Roles = slices.DeleteFunc(slices.Clone(sender.Roles), func(role auth.Role) bool { return role == auth.Code })
	}
	return info
}

type securityResource struct {
	security
	resource
}

func securityInfo(c *call) (securityResource, error) {
	return securityResource{c.security(), c.self("/security/info")}, nil
}

type healthResource struct {
	Status string `json:"status"`
}

func health(c *call) (healthResource, error) {
	select {
	case <-c.server.Closing():
		return healthResource{}, failf(http.StatusServiceUnavailable, "ServerStopping", "the server is stopping")
	default:
		return healthResource{"UP"}, nil
	}
}

func schemaVersions(*call) (object, error) {
	return object{"defaultSchemaVersion": "2", "versions": []string{"2", "3"}}, nil
}

func (c *call) schemaTargets() []object {
	target := func(version, prefix string) object {
		return object{"name": "boot" + version, "schemaVersion": version, "taskPrefix": prefix + "TASK_", "batchPrefix": prefix + "BATCH_",
			"datasource": nil, "_links": c.self("/schema/targets", "boot"+version).Links}
	}
	return []object{target("2", ""), target("3", "BOOT3_")}
}

func listSchemaTargets(c *call) (object, error) {
	return object{"defaultSchemaTarget": "boot2", "schemas": c.schemaTargets(), "_links": c.self("/schema/targets").Links}, nil
}

func getSchemaTarget(c *call) (object, error) {
	for _, target := range c.schemaTargets() {
		if target["name"] == c.text("name") {
			return target, nil
		}
	}
	return nil, failf(http.StatusNotFound, "NoSuchSchemaTarget", "the schema targets are boot2 and boot3")
}

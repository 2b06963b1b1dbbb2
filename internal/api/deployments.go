package api

import (
	"cmp"
	"encoding/json/v2"

	"github.com/weir/weir/internal/control"
)

// properties are deployment properties.
type properties = map[string]string

type deploymentResource struct {
	StreamName  string      `json:"streamName"`
	DSLText     string      `json:"dslText"`
	Description string      `json:"description"`
	Status      deployState `json:"status"`
	// DeploymentProperties is empty, or JSON with the properties of each label.
	DeploymentProperties string `json:"deploymentProperties"`
	resource
}

func getDeployment(c *call) (deploymentResource, error) {
	s, err := c.stream()
	described := deploymentResource{s.Name, s.Resolved, s.Description, streamState(s), "", c.self("/streams/deployments", s.Name)}
	if err != nil || !s.Deployed && (s.Release == 0 || !c.flag("reuse-deployment-properties")) {
		return described, err
	}
	byLabel := map[string]properties{}
	for _, a := range s.Apps {
		byLabel[a.Label] = deployerProperties(a)
		byLabel[a.Label]["resource"], byLabel[a.Label]["version"] = artifactOf(a)
	}
	data, err := json.Marshal(byLabel, replyOptions)
	described.DeploymentProperties = string(data)
	return described, err
}

// artifactOf returns what an app of a release ran, which can only be a built-in one.
func artifactOf(a control.StreamApp) (uri, version string) {
	return control.BuiltIn + ":" + a.Name, cmp.Or(a.Version, control.BuiltIn)
}

func deployerProperties(a control.StreamApp) properties {
	long := properties{}
	for name, value := range a.Deployer {
		long["spring.cloud.deployer."+name] = value
	}
	return long
}

func deployStream(c *call) error {
	given, err := c.decode[properties]()
	if err != nil {
		return err
	}
	return c.server.Deploy(c.actor(), c.text("name"), given)
}

func undeployStreams(c *call) error {
	return c.eachStream(func(name string) error { return c.server.Undeploy(c.actor(), name) })
}

// An updateRequest may also have Skipper's releaseName, packageIdentifier and appNames, which have no effect.
type updateRequest struct {
	UpdateProperties properties `json:"updateProperties,omitzero"`
	Force            bool       `json:"force,omitzero"`
	Definition       string     `json:"definition,omitzero"`
	Reset            []string   `json:"reset,omitzero"`
}

func updateStream(c *call) error {
	r, err := c.decode[updateRequest]()
	if err != nil {
		return err
	}
	return c.server.Update(c.actor(), c.text("name"), control.Change{Properties: r.UpdateProperties, Definition: r.Definition, Reset: r.Reset, Force: r.Force})
}

func rollBack(c *call) error {
	return c.server.Rollback(c.actor(), c.text("name"), c.integer("version"))
}

func scaleApp(c *call) error {
	given, err := c.decode[properties]()
	if err != nil {
		return err
	}
	return c.server.Scale(c.actor(), c.text("name"), c.text("label"), c.integer("count"), given)
}

func pause(c *call) error  { return c.server.Pause(c.actor(), c.text("name"), c.text("label")) }
func resume(c *call) error { return c.server.Resume(c.actor(), c.text("name"), c.text("label")) }

func listPlatforms(*call) ([]object, error) {
	return []object{{"id": nil, "name": control.Platform, "type": "local", "description": "The server's own process", "options": []object{}}}, nil
}

package api

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/deploy/local"
	"github.com/weir/weir/internal/store"
)

type streamStatus struct {
	Name         string              `json:"name"`
	Version      string              `json:"version"`
	Applications embedded[appStatus] `json:"applications"`
	// The rest is weir's own.
	State         store.State `json:"state"`
	Rate          float64     `json:"rate"`
	Backlog       int64       `json:"backlog"`
	DeadLetters   int64       `json:"deadLetters"`
	LastError     *string     `json:"lastError"`
	LastErrorTime *string     `json:"lastErrorTime"`
	resource
}

type appStatus struct {
	DeploymentID string                   `json:"deploymentId"`
	Name         string                   `json:"name"`
	State        deployState              `json:"state"`
	Instances    embedded[instanceStatus] `json:"instances"`
	resource
}

type instanceStatus struct {
	InstanceID string            `json:"instanceId"`
	State      deployState       `json:"state"`
	GUID       string            `json:"guid"`
	Attributes map[string]string `json:"attributes"`
	resource
}

func (streamStatus) listName() string   { return "streamStatusResourceList" }
func (appStatus) listName() string      { return "appStatusResourceList" }
func (instanceStatus) listName() string { return "appInstanceStatusResourceList" }

// A liveApp is an app of a deployed stream.
type liveApp struct {
	stream control.Stream
	local.AppStatus
}

func liveApps(s control.Stream) (apps []liveApp) {
	if s.Status != nil {
		for _, a := range s.Status.Apps {
			apps = append(apps, liveApp{s, a})
		}
	}
	return apps
}

func deploymentID(s control.Stream, label string) string {
	return fmt.Sprintf("%s.%s-v%d", s.Name, label, s.Release)
}

func (a liveApp) id() string                  { return deploymentID(a.stream, a.Label) }
func (a liveApp) instanceID(index int) string { return a.id() + "-" + strconv.Itoa(index) }

// liveApp finds the app that the path names.
func (c *call) liveApp() (liveApp, error) {
	name, _, _ := strings.Cut(c.text("appId"), ".")
	s, _ := c.server.Stream(name) // one that is unknown has no apps
	for _, a := range liveApps(s) {
		if a.id() == c.text("appId") {
			return a, nil
		}
	}
	return liveApp{}, failf(http.StatusNotFound, "NoSuchApp", "no app is deployed as %.200q; /runtime/apps has the current ids", c.text("appId"))
}

// liveInstance finds the instance that the path names.
func (c *call) liveInstance() (a liveApp, index int, err error) {
	if a, err = c.liveApp(); err != nil {
		return a, 0, err
	}
	for index := range a.Instances {
		if a.instanceID(index) == c.text("instanceId") {
			return a, index, nil
		}
	}
	return a, 0, failf(http.StatusNotFound, "NoSuchAppInstance", "%s has no instance %.200q; its first is %s", a.id(), c.text("instanceId"), a.instanceID(0))
}

func (c *call) describeInstances(a liveApp) (instances []instanceStatus) {
	workingDir, _ := os.Getwd() // empty if it is gone
	address := c.httpAddress(a)
	for index, instance := range a.Instances {
		id := a.instanceID(index)
		attributes := map[string]string{
			"guid": id, "pid": strconv.Itoa(os.Getpid()), "stdout": instance.LogFile, "stderr": instance.LogFile, "working.dir": workingDir,
			"skipper.application.name": a.Label, "skipper.release.name": a.stream.Name, "skipper.release.version": strconv.Itoa(a.stream.Release),
			"weir.state": string(instance.State),
		}
		if address.IsValid() {
			attributes["port"], attributes["url"] = strconv.Itoa(int(address.Port())), "http://"+address.String()
		}
		instances = append(instances, instanceStatus{id, instanceState(instance), id, attributes, c.self("/runtime/apps", a.id(), "instances", id)})
	}
	return instances
}

func (c *call) describeLiveApp(a liveApp) appStatus {
	return appStatus{a.id(), a.Label, appState(a.AppStatus), embed(c.describeInstances(a)), c.self("/runtime/apps", a.id())}
}

func (c *call) describeStreamStatus(name string) (streamStatus, error) {
	described := streamStatus{Name: name, Version: "no apps", State: store.State(undeployed), resource: c.self("/runtime/streams", name)}
	s, err := c.server.Stream(name)
	if err != nil {
		return described, err
	}
	if described.DeadLetters, err = c.server.Data().CountDead(store.Filter{Stream: name}); s.Status == nil {
		return described, err
	}
	var apps []appStatus
	for _, a := range liveApps(s) {
		apps = append(apps, c.describeLiveApp(a))
	}
	described.Version, described.Applications = strconv.Itoa(s.Release), embed(apps)
	described.State, described.Rate, described.Backlog = s.Status.State, s.Status.Rate, s.Status.Backlog
	if failure := s.Status.LastFailure; failure != nil {
		described.LastError, described.LastErrorTime = &failure.Message, javaDate(failure.Time)
	}
	return described, err
}

// listStreamStatuses leaves out the names that are unknown, unless only one is asked for.
func listStreamStatuses(c *call) (p page[streamStatus], err error) {
	names := c.list("names")
	switch len(names) {
	case 0:
		names = c.server.StreamNames(false)
	case 1:
		if _, err := c.server.Stream(names[0]); err != nil {
			return p, err
		}
	}
	if err := c.sortNames(names); err != nil {
		return p, err
	}
	return c.pageOf(names, c.describeStreamStatus)
}

// listAppStatuses only counts the apps of the streams that are not on the page.
func listAppStatuses(c *call) (page[appStatus], error) {
	names := c.server.StreamNames(true)
	if err := c.sortNames(names); err != nil {
		return page[appStatus]{}, err
	}
	var apps []appStatus
	w, total := c.window(), 0
	for _, name := range names {
		skip := max(w.offset()-total, 0)
		if total += c.server.RunningApps(name); total <= w.offset() || len(apps) == w.size {
			continue
		}
		s, _ := c.server.Stream(name) // one that has gone meanwhile has no apps
		for i, a := range liveApps(s) {
			if i >= skip && len(apps) < w.size {
				apps = append(apps, c.describeLiveApp(a))
			}
		}
	}
	return c.page(apps, w, total), nil
}

func getAppStatus(c *call) (appStatus, error) {
	a, err := c.liveApp()
	if err != nil {
		return appStatus{}, err
	}
	return c.describeLiveApp(a), nil
}

func listInstances(c *call) (page[instanceStatus], error) {
	a, err := c.liveApp()
	if err != nil {
		return page[instanceStatus]{}, err
	}
	return c.pageOf(c.describeInstances(a), func(instance instanceStatus) (instanceStatus, error) { return instance, nil })
}

func getInstance(c *call) (instanceStatus, error) {
	a, index, err := c.liveInstance()
	if err != nil {
		return instanceStatus{}, err
	}
	return c.describeInstances(a)[index], nil
}

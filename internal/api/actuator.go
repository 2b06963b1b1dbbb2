package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/store"
)

// A binding is an input or output of an app, as Spring Cloud Stream's actuator shows it.
type binding struct {
	BindingName string `json:"bindingName"`
	Name        string `json:"name"`
	Group       string `json:"group"`
	Input       bool   `json:"input"`
	Pausable    bool   `json:"pausable"`
	State       string `json:"state"`
}

func bindingsOf(a liveApp, index int) (bindings []binding) {
	state := "running"
	if now := a.Instances[index].State; now == store.Paused || slices.Contains(a.stream.Paused, a.Label) {
		state = "paused"
	} else if now == store.Failed || now == store.Finished {
		state = "stopped"
	}
	inbound, outbound := portsOf(a.Type)
	for _, port := range append(inbound, outbound...) {
		bindings = append(bindings, binding{port, port, a.stream.Name, slices.Contains(inbound, port), true, state})
	}
	return bindings
}

// actuatorPath spells an endpoint without what may stand around it.
func actuatorPath(endpoint string) string {
	return strings.TrimPrefix(strings.Trim(endpoint, "/"), "actuator/")
}

func findBinding(a liveApp, index int, endpoint string) (binding, error) {
	var known []string
	for _, b := range bindingsOf(a, index) {
		if known = append(known, "bindings/"+b.Name); actuatorPath(endpoint) == "bindings/"+b.Name {
			return b, nil
		}
	}
	return binding{}, failf(http.StatusNotFound, "NoSuchActuator", "%.60q is not for this request: %s shows health, info and bindings, and takes a state at %s",
		endpoint, a.Label, strings.Join(known, " or "))
}

func getActuator(c *call) (any, error) {
	a, index, err := c.liveInstance()
	if err != nil {
		return nil, err
	}
	switch actuatorPath(c.text("endpoint")) {
	case "health":
		if instanceState(a.Instances[index]) != deployed || a.Instances[index].State == store.Retrying {
			return healthResource{"DOWN"}, nil
		}
		return healthResource{"UP"}, nil
	case "info":
		return object{"app": object{"name": a.Name, "type": a.Type, "label": a.Label, "version": control.BuiltIn}}, nil
	case "bindings":
		return bindingsOf(a, index), nil
	}
	return findBinding(a, index, c.text("endpoint"))
}

type actuatorRequest struct {
	Endpoint string `json:"endpoint"`
	Body     struct {
		State string `json:"state"`
	} `json:"body"`
}

// postActuator pauses or resumes all instances of an app, whichever binding is named.
func postActuator(c *call) error {
	a, index, err := c.liveInstance()
	if err != nil {
		return err
	}
	request, err := c.decode[actuatorRequest]()
	if err != nil {
		return err
	}
	if _, err := findBinding(a, index, request.Endpoint); err != nil {
		return err
	}
	switch strings.ToUpper(request.Body.State) {
	case "PAUSED", "STOPPED":
		return c.server.Pause(c.actor(), a.stream.Name, a.Label)
	case "RESUMED", "STARTED":
		return c.server.Resume(c.actor(), a.stream.Name, a.Label)
	}
	return badValuef("a binding's state is PAUSED, STOPPED, RESUMED or STARTED, not %.60q", request.Body.State)
}

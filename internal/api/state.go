package api

import (
	"slices"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/deploy/local"
	"github.com/weir/weir/internal/store"
)

// A deployState is Data Flow's word for how a stream, an app or an instance is doing.
type deployState string

const (
	undeployed deployState = "undeployed"
	deploying  deployState = "deploying"
	deployed   deployState = "deployed"
	partial    deployState = "partial"
	failed     deployState = "failed"
)

func (state deployState) describe(s control.Stream) string {
	if (state == failed || state == partial) && s.Status.LastFailure != nil {
		return s.Status.LastFailure.Message
	}
	return map[deployState]string{
		undeployed: "The stream is not deployed",
		deploying:  "The stream is starting",
		deployed:   "The stream is deployed",
		partial:    "Some of the stream's apps do not run",
		failed:     "The stream has failed",
	}[state]
}

func instanceState(instance local.InstanceStatus) deployState {
	switch {
	case instance.State == store.Failed || instance.PausedItself:
		return failed
	case instance.State == local.Starting || instance.State == store.Stopped: // between two releases
		return deploying
	}
	return deployed
}

func appState(a local.AppStatus) deployState {
	var states []deployState
	for _, instance := range a.Instances {
		states = append(states, instanceState(instance))
	}
	switch states = slices.Compact(states); {
	case len(states) == 1:
		return states[0]
	case slices.Contains(states, deploying):
		return deploying
	}
	return partial
}

func streamState(s control.Stream) deployState {
	if s.Status == nil {
		return undeployed
	}
	var states []deployState
	for _, a := range s.Status.Apps {
		states = append(states, appState(a))
	}
	switch states = slices.Compact(states); {
	case len(states) == 0:
		return instanceState(local.InstanceStatus{State: s.Status.State})
	case len(states) == 1:
		return states[0]
	case slices.Contains(states, failed) && slices.Contains(states, deployed):
		return partial
	case slices.Contains(states, failed):
		return failed
	case slices.Contains(states, deploying):
		return deploying
	}
	return partial
}

package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// What an app keeps in the store is owned by its instance's name, its fingerprint and one of these.
const (
	positionsOwner = "/positions"
	stateOwner     = "/state"
	timersOwner    = "/timers"
)

// instanceName names an instance of an app in the store. The first keeps its name when the count changes.
func instanceName(stream *plan.Stream, label string, instance int) string {
	if instance == 0 {
		return stream.Name + "." + label
	}
	return fmt.Sprintf("%s.%s.%d", stream.Name, label, instance)
}

func ownerOf(stream *plan.Stream, a *plan.App, instance int) string {
	return instanceName(stream, a.Label, instance) + "/" + a.Fingerprint
}

func stageNames(p *plan.Plan, stream *plan.Stream) (names []string) {
	for _, stage := range p.Stages {
		for instance := 0; instance < stage.Instances && stage.Stream == stream; instance++ {
			names = append(names, instanceName(stream, stage.End().Label, instance))
		}
	}
	return names
}

// Orphans returns the labels whose stored state or timers no app of a plan with one stream would find.
func Orphans(st *store.Store, p *plan.Plan) (labels []string, err error) {
	stream, wanted := p.Streams[0], map[string]bool{}
	for _, stage := range p.Stages {
		for _, a := range stage.Apps {
			for instance := range stage.Instances {
				wanted[ownerOf(stream, a, instance)] = true
			}
		}
	}
	owners, err := st.Owners(stream.Name)
	for _, owner := range owners {
		if kind := strings.LastIndexByte(owner, '/'); owner[kind:] != positionsOwner && !wanted[owner[:kind]] {
			label := owner[len(stream.Name)+1:]
			labels = append(labels, label[:strings.IndexAny(label, "./")])
		}
	}
	return slices.Compact(labels), err
}

package control

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/deploy/local"
	"github.com/weir/weir/internal/store"
)

const releaseKind = "release"

// MaxHistory is how many releases of a stream are kept.
const MaxHistory = 100

// A ReleaseState is Skipper's word for what became of a release.
type ReleaseState string

// The states of a release.
const (
	Deployed ReleaseState = "DEPLOYED"
	Deleted  ReleaseState = "DELETED"
	Failed   ReleaseState = "FAILED"
)

// A ReleaseInfo is one deployment of a stream.
type ReleaseInfo struct {
	Number      int          `json:"number"`
	State       ReleaseState `json:"state"`
	Description string       `json:"description"`
	Started     time.Time    `json:"started"`
	Ended       time.Time    `json:"ended,omitzero"`
}

type release struct {
	ReleaseInfo
	Recipe recipe `json:"recipe"`
}

// A Release is a deployment and what it ran, with its secrets masked.
type Release struct {
	ReleaseInfo
	Recipe
}

func releaseKey(stream string, number int) string { return fmt.Sprintf("%s/%09d", stream, number) }

func (r *release) document(stream string) store.Document {
	return store.Document{Kind: releaseKind, Key: releaseKey(stream, r.Number), Value: r}
}

// History returns the releases of a stream, newest first.
func (s *Server) History(name string) (history []Release, err error) {
	if _, err := s.stream(name); err != nil {
		return nil, err
	}
	releases, err := s.control.Documents[release](releaseKind, name+"/")
	for _, r := range slices.Backward(releases) {
		history = append(history, Release{r.ReleaseInfo, s.show(name, r.Recipe)})
	}
	return history, err
}

// Deploy starts a stream. Of an earlier release's properties, those of its apps stay.
func (s *Server) Deploy(actor Actor, name string, properties map[string]string) error {
	return s.changeStream(name, func(st *stream) error {
		if st.Deployed {
			return failf(Conflict, "StreamAlreadyDeployed", "%s is deployed already; update it, or undeploy it first", name)
		}
		return s.deploy(actor, st, properties, nil, Deploy)
	})
}

func (s *Server) deploy(actor Actor, st *stream, properties map[string]string, others []store.Document, actions ...string) error {
	kept := recipe{st.Recipe.Definition, maps.Clone(st.Recipe.Properties)}
	maps.DeleteFunc(kept.Properties, func(key, _ string) bool { return !strings.HasPrefix(key, "app.") })
	next, err := s.with(kept, st.Name, properties)
	if err != nil {
		return err
	}
	return s.release(actor, st, next, nil, "Install complete", others, actions...)
}

// A Change is a request to update a stream.
type Change struct {
	// Properties merge over the current ones.
	Properties map[string]string
	// Definition replaces the current one, unless it is empty.
	Definition string
	// Reset labels the apps that give up their positions and state.
	Reset []string
	// Force makes a release even if nothing changes.
	Force bool
}

// Update replaces the release of a deployed stream. If the new one cannot start, the old one runs on.
func (s *Server) Update(actor Actor, name string, change Change) error {
	return s.changeRunning(name, "", func(st *stream) error {
		base, err := s.redefined(actor, st, change.Definition)
		if err != nil {
			return err
		}
		next, err := s.with(base, name, change.Properties)
		if err != nil {
			return err
		}
		labels := s.labels(name, st.Recipe, next)
		for _, label := range change.Reset {
			if !slices.Contains(labels, label) {
				return invalidf("%s has no app labelled %.60q to reset", name, label)
			}
		}
		if next.equal(st.Recipe) && !change.Force && len(change.Reset) == 0 {
			return failf(Invalid, "ReleaseUpgrade", "this update changes nothing in %s; force makes a release all the same", name)
		}
		return s.release(actor, st, next, change.Reset, "Upgrade complete", nil, Update)
	})
}

// redefined returns a stream's recipe under a new definition. That has the last word on its apps' options,
// and the properties of apps that it no longer has go.
func (s *Server) redefined(actor Actor, st *stream, definition string) (recipe, error) {
	if definition == "" {
		return st.Recipe, nil
	}
	if err := s.check(actor, st.Name, definition); err != nil {
		return recipe{}, err
	}
	parsed, err := parseDefinition(st.Name, definition)
	if err != nil {
		return recipe{}, err
	}
	next := recipe{definition, maps.Clone(st.Recipe.Properties)}
	labels := append(s.labels(st.Name, next), "*")
	maps.DeleteFunc(next.Properties, func(key, _ string) bool {
		kind, rest, _ := strings.Cut(key, ".")
		label, _, _ := strings.Cut(rest, ".")
		return slices.Contains([]string{"app", "deployer", "version"}, kind) && !slices.Contains(labels, label) ||
			s.valueOf(parsed, recipe{}, key) != ""
	})
	return next, nil
}

func (s *Server) labels(name string, recipes ...recipe) (labels []string) {
	for _, r := range recipes {
		for _, a := range s.show(name, recipe{Definition: r.Definition}).Apps {
			labels = append(labels, a.Label)
		}
	}
	return labels
}

// Rollback runs an earlier release again under a new number, or for 0 the last good one before the current.
// It never rewinds data.
func (s *Server) Rollback(actor Actor, name string, number int) error {
	return s.changeStream(name, func(st *stream) error {
		releases, err := s.control.Documents[release](releaseKind, name+"/")
		if err != nil {
			return err
		}
		for _, r := range slices.Backward(releases) {
			switch {
			case r.Number == number && r.State == Failed:
				return failf(Invalid, "ReleaseUpgrade", "release %d of %s never started, so there is nothing to go back to", number, name)
			case r.Number == number, number == 0 && r.State == Deleted:
				return s.release(actor, st, r.Recipe, nil, "Rollback to release "+strconv.Itoa(r.Number), nil, Rollback)
			}
		}
		if number == 0 {
			return failf(NotFound, "ReleaseNotFound", "%s has no earlier release", name)
		}
		return failf(NotFound, "ReleaseNotFound", "%s has no release %d", name, number)
	})
}

// release makes a recipe the stream's next release.
func (s *Server) release(actor Actor, st *stream, r recipe, reset []string, description string, others []store.Document, actions ...string) error {
	next := &release{ReleaseInfo{Number: st.Releases + 1, State: Deployed, Description: description, Started: time.Now()}, r}
	ended, err := s.amend(st, endRelease)
	if err != nil {
		return err
	}
	if oldest := next.Number - MaxHistory; oldest > 0 && oldest != st.Release {
		others = append(others, store.Document{Kind: releaseKind, Key: releaseKey(st.Name, oldest)})
	}
	started := *st
	started.Release, started.Releases = next.Number, next.Number
	err = s.run(actor, &started, r, reset, slices.Concat(ended, others, []store.Document{next.document(st.Name)}), actions...)
	if refused, ok := errors.AsType[local.Refused](err); ok {
		if st.Deployed {
			st.Releases, next.State, next.Description, next.Ended = next.Number, Failed, refused.Error(), time.Now()
			if err := s.save(actor, st, append(others, next.document(st.Name))); err != nil {
				return err
			}
			if st.broken == nil {
				return invalidf("release %d runs on, as the new one cannot start: %v", st.Release, refused)
			}
		}
		return invalidf("%v", refused)
	}
	return err
}

// run starts a stream on a recipe, and stores that once its apps are open.
func (s *Server) run(actor Actor, st *stream, r recipe, reset []string, others []store.Document, actions ...string) error {
	if err := r.allowed(actor); err != nil {
		return err
	}
	p, err := s.plan(st.Name, r, false)
	if err != nil {
		return err
	}
	for _, stage := range p.Stages {
		for _, a := range stage.Apps {
			if a.Local && !actor.MayRunCode {
				return failf(Forbidden, "AccessDenied", "%s would use the server's own files, which needs the right to register code, ROLE_CODE", a.Label)
			}
		}
	}
	if !st.Deployed || st.broken != nil {
		if err := s.deployer.CheckDrained(st.Joins, p, "give the properties of the last release, or roll back to it, until the backlog is gone"); err != nil {
			return err
		}
	}
	st.Recipe, st.Deployed = r, true
	st.runsBy(p)
	st.Paused = slices.DeleteFunc(slices.Clone(st.Paused), func(label string) bool { return label != "*" && p.App(label) == nil })
	return s.deployer.Apply(local.Spec{Plan: p, Paused: st.Paused}, reset, func() error { return s.save(actor, st, others, actions...) })
}

// amend returns the document that changes the release of a deployed stream.
func (s *Server) amend(st *stream, change func(*release)) (documents []store.Document, err error) {
	if !st.Deployed {
		return nil, nil
	}
	current, err := s.control.Documents[release](releaseKind, releaseKey(st.Name, st.Release))
	for _, r := range current {
		change(r)
		documents = append(documents, r.document(st.Name))
	}
	return documents, err
}

func endRelease(r *release) { r.State, r.Description, r.Ended = Deleted, "Delete complete", time.Now() }

// Scale sets the number of instances of an app, within the current release.
func (s *Server) Scale(actor Actor, name, label string, count int, properties map[string]string) error {
	return s.changeRunning(name, label, func(st *stream) error {
		given := map[string]string{"deployer." + label + ".count": strconv.Itoa(count)}
		for key, value := range properties {
			given[key] = cmp.Or(given[key], value)
		}
		next, err := s.with(st.Recipe, name, given)
		if err != nil || next.equal(st.Recipe) {
			return err
		}
		amended, err := s.amend(st, func(r *release) { r.Recipe = next })
		if err != nil {
			return err
		}
		// A count alone reaches nothing that the stream did not.
		actor.MayRunCode = actor.MayRunCode || len(properties) == 0
		err = s.run(actor, st, next, nil, amended, Update)
		if refused, ok := errors.AsType[local.Refused](err); ok {
			return invalidf("%v", refused)
		}
		return err
	})
}

// Undeploy stops a stream, if it runs, and returns when it has stopped. Its positions and backlog stay.
func (s *Server) Undeploy(actor Actor, name string) error {
	return s.changeStream(name, func(st *stream) error {
		ended, err := s.amend(st, endRelease)
		if err != nil || !st.Deployed {
			return err
		}
		stopped := *st
		stopped.Deployed, stopped.Paused, stopped.broken = false, nil, nil
		if err := s.save(actor, &stopped, ended, Undeploy); err != nil {
			return err
		}
		return s.takeDown(st)
	})
}

// takeDown stops a stream that is no longer stored as deployed.
func (s *Server) takeDown(st *stream) error {
	if st.broken != nil {
		return s.deployer.DetachTaps()
	}
	return s.deployer.Remove(st.Name)
}

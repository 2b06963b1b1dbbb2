package local

import (
	"errors"
	"slices"
	"strings"

	"github.com/weir/weir/internal/plan"
)

// DetachTaps lets go of the groups that no longer read the apps of running streams, so that they hold up nobody.
// A stream's own group goes only if it has no backlog, or is among those that were drained.
func (d *Deployer) DetachTaps(drained ...plan.Input) (err error) {
	for _, group := range d.store.Groups() {
		input, parent := plan.Input(group), d.parentOf(group.Destination)
		if parent == nil || slices.Contains(innerInputs(parent.spec().Plan), input) ||
			input.Group == parent.name && d.store.Backlog(group) > 0 && !slices.Contains(drained, input) {
			continue
		}
		if !d.reads(input) && !d.awaited(input) {
			err = errors.Join(err, d.store.Leave(group))
		}
	}
	return err
}

// parentOf returns the running stream whose app writes a destination, or nil for a named one.
func (d *Deployer) parentOf(destination string) *stream {
	name, label, _ := strings.Cut(destination, ".")
	if s := d.stream(name); s != nil && s.spec().Plan.App(label) != nil {
		return s
	}
	return nil
}

func (d *Deployer) isTap(p *plan.Plan) bool {
	return slices.ContainsFunc(outerInputs(p), func(input plan.Input) bool { return d.parentOf(input.Destination) != nil })
}

// meetsTaps reports whether a plan reads a destination that a tap may have left its group on.
func (d *Deployer) meetsTaps(p *plan.Plan) bool { return len(innerInputs(p)) > 0 || d.isTap(p) }

func (d *Deployer) reads(input plan.Input) bool {
	return slices.ContainsFunc(d.all(), func(s *stream) bool { return slices.Contains(outerInputs(s.spec().Plan), input) })
}

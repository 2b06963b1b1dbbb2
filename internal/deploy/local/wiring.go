package local

import (
	"github.com/weir/weir/internal/plan"
)

var defaultLimits = plan.Limits{Quota: plan.DefaultQuota}

// wiring is how the streams meet at their destinations. It is replaced as a whole whenever one changes.
type wiring struct {
	readers map[plan.Input][]reader
	read    map[string]bool
	limits  map[string]plan.Limits // where a stream has set them
}

type reader struct {
	stream    *stream
	instances int
}

func (d *Deployer) rewire() {
	w := &wiring{readers: map[plan.Input][]reader{}, read: map[string]bool{}, limits: map[string]plan.Limits{}}
	for _, s := range d.all() {
		p := s.spec().Plan
		for _, input := range outerInputs(p) {
			w.readers[input] = append(w.readers[input], reader{s, p.Stages[0].Instances})
			w.read[input.Destination] = w.read[input.Destination] || s.live
		}
		for _, stage := range p.Stages {
			for _, output := range stage.Outputs {
				if limits := p.LimitsOf(output.Destination); limits != defaultLimits {
					w.limits[output.Destination] = limits
				}
			}
		}
		for name, limits := range p.Limits {
			if name != "*" {
				w.limits[name] = limits
			}
		}
	}
	d.wiring.Store(w)
}

// Inputs returns what a stream reads from others, and the destinations that join its own stages.
func Inputs(p *plan.Plan) (outer, inner []plan.Input) { return outerInputs(p), innerInputs(p) }

// outerInputs returns what a stream reads from others.
func outerInputs(p *plan.Plan) []plan.Input { return p.Stages[0].Inputs }

// innerInputs returns the destinations that join a stream's own stages.
func innerInputs(p *plan.Plan) (inputs []plan.Input) {
	for _, stage := range p.Stages[1:] {
		inputs = append(inputs, stage.Inputs...)
	}
	return inputs
}

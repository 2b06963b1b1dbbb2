package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/manifest"
	"github.com/weir/weir/internal/suggest"
)

// maxInstances bounds deployer.<label>.count.
const maxInstances = 256

// A step is an app of a definition, with the deployment properties that concern it.
type step struct {
	dsl.App
	declaration      *app.Declaration
	settings         []setting // the last wins
	count            int
	key, keyProperty string // the expression that partitions its output, and where that was set
}

// A setting knows where it was written.
type setting struct {
	app.Setting
	errorf func(format string, args ...any) error
}

// setting returns where an option was last given, under any of its spellings, or nil.
func (s *step) setting(name string) *setting {
	option := s.declaration.Option(name)
	for i, given := range slices.Backward(s.settings) {
		if given.Name == name || option != nil && s.declaration.Option(given.Name) == option {
			return &s.settings[i]
		}
	}
	return nil
}

func (b *builder) steps(s *manifest.Stream, stream *Stream) (steps []*step, err error) {
	for _, a := range s.Apps {
		st := &step{App: a, count: 1}
		if st.declaration, err = b.catalogue.Find(a.Name, app.Type(a.Type)); err != nil {
			return nil, s.Errorf(a.Pos, "%v", err)
		}
		for _, o := range a.Options {
			st.settings = append(st.settings, setting{app.Setting{Name: o.Name, Value: o.Value},
				func(format string, args ...any) error { return s.Errorf(o.Pos, format, args...) }})
		}
		steps = append(steps, st)
	}
	if err := b.destinationOptions(s); err != nil {
		return nil, err
	}
	// "*" sorts before every label, so a label's own value wins.
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		p := property{builder: b, source: s, stream: stream, steps: steps, key: key, value: s.Properties[key]}
		if err := p.apply(); err != nil {
			return nil, s.PropertyErrorf(key, "%v", err)
		}
	}
	return steps, nil
}

// A property is one deployment property of a stream.
type property struct {
	*builder
	source     *manifest.Stream
	stream     *Stream
	steps      []*step
	key, value string
}

func (p *property) apply() error {
	kind, rest, _ := strings.Cut(p.key, ".")
	switch dot := strings.LastIndexByte(rest, '.'); {
	case kind == "app":
		return p.forSteps(rest, p.applyToApp)
	case kind == "deployer":
		return p.forSteps(rest, p.applyToDeployer)
	case kind == "destination" && dot > 0:
		return p.setLimit(rest[:dot], rest[dot+1:], p.value)
	case p.key == "dead-letters.quota":
		return parseQuota(p.value, &p.stream.DeadQuota)
	case p.hosted && (kind == "version" || strings.HasPrefix(p.key, "spring.cloud.dataflow.skipper.")):
		return nil // the server's business
	case kind == "version", strings.HasPrefix(p.key, "spring.cloud.dataflow.skipper."):
		return p.ignore()
	}
	return errors.New("a property is app.LABEL.OPTION, deployer.LABEL.count, destination.NAME.quota, destination.NAME.overflow or dead-letters.quota")
}

func (p *property) ignore() error {
	if notice := fmt.Sprintf("the property %s has no meaning in weir", p.key); !slices.Contains(p.Notices, notice) {
		p.noticef("%s", notice)
	}
	return nil
}

// forSteps applies the property to the step that it labels or, for "*", to each that it fits.
func (p *property) forSteps(labelled string, apply func(i int, name string) error) error {
	label, name, _ := strings.Cut(labelled, ".")
	var labels []string
	var misfit error
	fits := false
	for i, step := range p.steps {
		if labels = append(labels, step.Label); label == step.Label {
			return apply(i, name)
		} else if label == "*" {
			misfit = apply(i, name)
			fits = fits || misfit == nil
		}
	}
	switch {
	case fits:
		return nil
	case misfit != nil:
		return misfit
	}
	return fmt.Errorf("stream %s has no app labelled %q%s", p.stream.Name, label, suggest.Hint(label, labels))
}

func (p *property) applyToApp(i int, name string) error {
	step := p.steps[i]
	binding := strings.ToLower(strings.ReplaceAll(name, "-", ""))
	for _, long := range []string{"spring.cloud.stream.bindings.output.", "spring.cloud.stream.bindings.input."} {
		binding = strings.TrimPrefix(binding, long)
	}
	switch binding {
	case "producer.partitionkeyexpression":
		if step.Type == dsl.Sink {
			return fmt.Errorf("%s is a sink, and has no output to partition", step.Label)
		}
		step.key, step.keyProperty = p.value, p.key
	case "consumer.partitioned":
		if i > 0 && p.steps[i-1].key == "" && strings.EqualFold(p.value, "true") {
			p.steps[i-1].key = "payload"
		}
	case "producer.partitioncount": // the readers' counts decide
		return p.ignore()
	default:
		if err := step.declaration.Check(name); err != nil {
			return err
		}
		step.settings = append(step.settings, setting{app.Setting{Name: name, Value: p.value},
			func(format string, args ...any) error { return p.source.PropertyErrorf(p.key, format, args...) }})
	}
	return nil
}

func (p *property) applyToDeployer(i int, name string) error {
	if name != "count" {
		if hint := suggest.Hint(name, []string{"count"}); hint != "" {
			return fmt.Errorf("a deployer has no setting %q%s", name, hint)
		}
		return p.ignore()
	}
	count, err := strconv.Atoi(p.value)
	if err != nil || count < 1 || count > maxInstances {
		return fmt.Errorf("a count is a whole number from 1 to %d", maxInstances)
	}
	if count > 1 && p.steps[i].Type == dsl.Source {
		return fmt.Errorf("%s is a source, and each copy of it would read the same records", p.steps[i].Label)
	}
	p.steps[i].count = count
	return nil
}

package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/manifest"
	"github.com/weir/weir/internal/secret"
	"github.com/weir/weir/internal/suggest"
)

// The quotas that hold unless a definition sets others.
const (
	DefaultQuota     = 16 << 30
	DefaultDeadQuota = 1 << 30
)

// Build checks the streams against the catalogue and plans them together. Its error is an [Invalid].
func Build(streams []*manifest.Stream, catalogue Catalogue) (*Plan, error) {
	return (&builder{catalogue: catalogue, Plan: &Plan{}}).plan(streams...)
}

// BuildHosted plans a stream whose neighbours come and go, as on a server. What its env: and file: placeholders
// gave is secret. A draft may still lack options, and cannot be run.
func BuildHosted(stream *manifest.Stream, catalogue Catalogue, draft bool) (*Plan, error) {
	return (&builder{catalogue: catalogue, hosted: true, draft: draft, Plan: &Plan{Secrets: slices.Clone(stream.Secrets)}}).plan(stream)
}

func (b *builder) plan(streams ...*manifest.Stream) (*Plan, error) {
	b.limits = map[string]*limitSettings{}
	err := b.build(streams)
	if b.Mask = secret.Masker(b.Secrets); err != nil {
		return nil, Invalid{errors.New(b.Mask(err.Error()))}
	}
	for _, stream := range b.Streams {
		stream.Definition = b.Mask(stream.Definition)
	}
	return b.Plan, nil
}

type builder struct {
	*Plan
	catalogue     Catalogue
	hosted, draft bool
	limits        map[string]*limitSettings
}

func (b *builder) build(streams []*manifest.Stream) error {
	// An error shows its line of the definition, which may hold the secrets of apps not yet reached.
	for _, s := range streams {
		for _, a := range s.Apps {
			for _, o := range a.Options {
				b.Secrets = append(b.Secrets, b.catalogue.SecretsIn(a.Name, app.Setting{Name: o.Name, Value: o.Value})...)
			}
		}
	}
	for _, s := range streams {
		if err := b.stream(s); err != nil {
			return err
		}
	}
	for _, s := range streams {
		if err := b.connect(s); err != nil {
			return err
		}
	}
	b.resolveLimits()
	return nil
}

// SecretsIn returns the secrets in a setting of the apps with a name.
func (c Catalogue) SecretsIn(name string, s app.Setting) []string {
	declared, isSecret := false, false
	for _, d := range c.Named(name) {
		if option := d.Option(s.Name); option != nil {
			declared, isSecret = true, isSecret || option.Type == "secret"
		}
	}
	if isSecret || !declared && secret.IsName(s.Name) {
		return []string{s.Value}
	}
	return secret.InURL(s.Value)
}

// stream fuses a stream's apps, and cuts only where there is a reason.
func (b *builder) stream(s *manifest.Stream) error {
	if err := checkShape(s); err != nil {
		return err
	}
	stream := &Stream{Name: s.Name, Definition: s.Text, DeadQuota: DefaultDeadQuota}
	b.Streams = append(b.Streams, stream)
	steps, err := b.steps(s, stream)
	if err != nil {
		return err
	}
	stage, scope := &Stage{Stream: stream, First: true}, app.NewScope()
	if s.From != nil {
		stage.Inputs = []Input{{s.From.Name, cmp.Or(s.From.Group, s.Name)}}
	}
	for i, step := range steps {
		a, err := b.bind(s, step, scope)
		if err != nil {
			return err
		}
		stage.Apps, stage.Instances = append(stage.Apps, a), step.count
		output := Output{Destination: s.Name + "." + step.Label}
		if stage.Last = i == len(steps)-1; !stage.Last {
			if output.Reason = boundary(step, steps[i+1]); output.Reason == "" {
				continue
			}
		} else if s.To != nil {
			output = Output{Destination: s.To.Name, Reason: "the definition names it"}
		}
		if step.key != "" {
			if output.Key, err = scope.Compile(step.key); err != nil {
				return s.PropertyErrorf(step.keyProperty, "%v", err)
			}
		}
		if output.Reason != "" {
			stage.Outputs = []Output{output}
		}
		b.Stages = append(b.Stages, stage)
		stage, scope = &Stage{Stream: stream, Inputs: []Input{{output.Destination, s.Name}}}, app.NewScope()
	}
	return nil
}

func checkShape(s *manifest.Stream) error {
	first := s.Apps[0]
	switch {
	case s.Unbound:
		return s.Errorf(first.Pos, "nothing joins the apps of a || list; join them with |, or quote the option that holds the ||")
	case first.Type == dsl.Standalone:
		return s.Errorf(first.Pos, "a stream needs a source and a sink, as in `%s | stdout` or `stdin | %[1]s`", first.Name)
	}
	return nil
}

// boundary says why two neighbours cannot be fused, or returns "".
func boundary(from, to *step) string {
	switch {
	case from.declaration.Volatile:
		return from.Name + " cannot read a record again, so each is stored before its sender is answered"
	case from.key != "":
		return "it is partitioned by " + from.key
	case from.count != to.count:
		return fmt.Sprintf("%s runs as %d and %s as %d", from.Label, from.count, to.Label, to.count)
	}
	return ""
}

func (b *builder) bind(s *manifest.Stream, step *step, scope *app.Scope) (*App, error) {
	blame := func(invalid *app.Invalid) error {
		if culprit := step.setting(invalid.Option); culprit != nil {
			return culprit.errorf("%v", invalid)
		}
		return s.Errorf(step.Pos, "%v", invalid)
	}
	var settings []app.Setting
	for _, setting := range step.settings {
		settings = append(settings, setting.Setting)
		b.Secrets = append(b.Secrets, b.catalogue.SecretsIn(step.Name, setting.Setting)...)
	}
	bound, err := step.declaration.Bind(settings, scope)
	if invalid, ok := errors.AsType[*app.Invalid](err); ok {
		if !b.draft || step.setting(invalid.Option) != nil {
			return nil, blame(invalid)
		}
		bound = &app.Bound{Declaration: step.declaration}
	}
	if b.hosted && bound.Ephemeral {
		return nil, s.Errorf(step.Pos, "%s works only under `weir run`", step.Name)
	}
	if len(bound.Ignored) > 0 {
		b.noticef("%s ignores --%s, which has no meaning in weir", step.Label, strings.Join(bound.Ignored, " and --"))
	}
	return &App{Label: step.Label, Bound: bound, Settings: settings, Blame: func(invalid *app.Invalid) error {
		return Invalid{errors.New(b.Mask(blame(invalid).Error()))}
	}}, nil
}

// connect finds the writer of the destination that s reads. If that is an app inside a stage, the app gets a tap.
func (b *builder) connect(s *manifest.Stream) error {
	if s.From == nil {
		return nil
	}
	name := s.From.Name
	if s.To != nil && s.To.Name == name {
		return s.Errorf(s.To.Pos, "the stream writes to :%s, which it also reads, so its records would go round for ever", name)
	}
	if b.hosted {
		return nil
	}
	var written []string
	routed, tapsOwnStream := false, false
	for _, stage := range b.Stages {
		for _, output := range stage.Outputs {
			written = append(written, output.Destination)
		}
		routed = routed || stage.End().Routes
		tapsOwnStream = tapsOwnStream || strings.HasPrefix(name, stage.Stream.Name+".")
		for _, a := range stage.Apps {
			if tap := stage.Stream.Name + "." + a.Label; a.Type != app.SinkType && !slices.Contains(written, tap) {
				if written = append(written, tap); tap == name {
					a.Tap = tap
				}
			}
		}
	}
	switch hint := suggest.Hint(name, written); {
	case slices.Contains(written, name):
	case tapsOwnStream && !routed:
		return s.Errorf(s.From.Pos, "there is nothing to tap at :%s, as that stream has no source or processor with this label%s", name, hint)
	case !routed:
		b.noticef("nothing in this run writes to :%s, so %s reads only what earlier runs left there%s", name, s.Name, hint)
	}
	return nil
}

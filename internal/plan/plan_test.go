package plan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/manifest"
)

type options struct {
	Size  int        `opt:"size"`
	URL   string     `opt:"url"`
	Login app.Secret `opt:"login"`
}

func unopened[O, A any](context.Context, *app.Env, *O) (none A, err error) {
	return none, errors.ErrUnsupported
}

var catalogue = Catalogue{
	app.NewSource("read", "", unopened[struct{}, app.Source]),
	app.NewSource("listen", "", unopened[struct{}, app.Source], app.Volatile),
	app.NewProcessor("change", "", unopened[struct{}, app.Processor]),
	app.NewProcessor("bridge", "", unopened[struct{}, app.Processor]),
	app.NewSink("write", "", unopened[options, app.Sink]),
}

// build plans streams a, b, ... from definitions that are separated by "; ". The properties are the first's.
func build(t *testing.T, definitions string, properties ...string) (*Plan, error) {
	var streams []*manifest.Stream
	for i, definition := range strings.Split(definitions, "; ") {
		m, err := manifest.Inline(string(rune('a'+i)), definition, nil)
		if err != nil {
			t.Fatal(err)
		}
		streams = append(streams, m.Streams...)
	}
	for _, property := range properties {
		key, value, _ := strings.Cut(property, "=")
		streams[0].SetProperty(key, value)
	}
	return Build(streams, catalogue)
}

func sketch(p *Plan) string {
	var stages []string
	for _, s := range p.Stages {
		var parts []string
		for _, input := range s.Inputs {
			parts = append(parts, ":"+input.Destination+"@"+input.Group)
		}
		for _, a := range s.Apps {
			if parts = append(parts, a.Label); a.Tap != "" {
				parts = append(parts, "+"+a.Tap)
			}
		}
		for _, output := range s.Outputs {
			if parts = append(parts, ":"+output.Destination); output.Key != nil {
				parts = append(parts, "by "+output.Key.String())
			}
		}
		stages = append(stages, fmt.Sprintf("%dx%v", s.Instances, parts))
	}
	return strings.Join(stages, " ")
}

func TestStages(t *testing.T) {
	for _, c := range []struct {
		definitions string
		properties  []string
		want        string
	}{
		{"read | change | write", nil, "1x[read change write]"},
		{"listen | change | write", nil, "1x[listen :a.listen] 1x[:a.listen@a change write]"},
		{"listen > :d; :d --group=g > :e", nil, "1x[listen :d] 1x[:d@g bridge :e]"},
		{"read | change | write; :a.change > write", nil, "1x[read change +a.change write] 1x[:a.change@b write]"},
		{"listen | write; :a.listen > write", nil, "1x[listen :a.listen] 1x[:a.listen@a write] 1x[:a.listen@b write]"},
		{"read | change | write", []string{"deployer.change.count=3"}, "1x[read :a.read] 3x[:a.read@a change :a.change] 1x[:a.change@a write]"},
		{"read | change | write", []string{"deployer.*.count=2", "app.*.size=1"}, "1x[read :a.read] 2x[:a.read@a change write]"},
		{"read | write", []string{"app.read.producer.partition-key-expression=payload.id"}, "1x[read :a.read by payload.id] 1x[:a.read@a write]"},
		{"read | write", []string{"app.write.consumer.partitioned=true", "deployer.write.count=2"}, "1x[read :a.read by payload] 2x[:a.read@a write]"},
	} {
		if p, err := build(t, c.definitions, c.properties...); err != nil {
			t.Errorf("%s: %v", c.definitions, err)
		} else if got := sketch(p); got != c.want {
			t.Errorf("%s %v\ngot  %s\nwant %s", c.definitions, c.properties, got, c.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct{ definitions, property, want string }{
		{"read", "", "needs a source and a sink"},
		{"read || write", "", "nothing joins"},
		{"read | change", "", "change is a processor, but a stream ends with a sink"},
		{"raed | write", "", `no source "raed"; did you mean "read"?`},
		{"read | write --sise=1", "", "did you mean \"size\"?\n  read | write --sise=1\n               ^"},
		{":d > change > :d", "", "round for ever"},
		{":d.* > write", "", "wildcard"},
		{"read > :d --quota=0", "", "above zero"},
		{"read > :d --group=g", "", `but not "group"`},
		{"read | write; :a.raed > write", "", `nothing to tap at :a.raed`},
		{"read | write", "app.wirte.size=1", `did you mean "write"?`},
		{"read | write", "app.*.colour=red", `no option "colour"`},
		{"read | write", "app.write.size=x", "property app.write.size: write --size: want a whole number"},
		{"read | write", "deployer.read.count=2", "each copy of it would read the same"},
		{"read | write", "deployer.write.count=0", "from 1 to 256"},
		{"read | write", "app.read.producer.partitionKeyExpression=1 +", "partitionKeyExpression"},
		{"read | write", "destination.d.overflow=spill", "wait or drop-oldest"},
		{"read | write", "size=1", "a property is app.LABEL.OPTION"},
	} {
		_, err := build(t, c.definitions, strings.FieldsFunc(c.property, func(r rune) bool { return r == '\n' })...)
		if _, ok := errors.AsType[Invalid](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s\ngot  %v\nwant %s", c.definitions, c.property, err, c.want)
		}
	}
}

func TestLimitsAndNotices(t *testing.T) {
	p, err := build(t, "read | write --logging.level.root=off; :nobody > :d --overflow=drop-oldest",
		"destination.*.quota=1KiB", "destination.a.read.quota=2KiB", "deployer.*.memory=2g")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(p.LimitsOf("d"), p.LimitsOf("a.read"), p.LimitsOf("other")); got != "{1024 true} {2048 false} {1024 false}" {
		t.Error(got)
	}
	if len(p.Notices) != 3 {
		t.Errorf("want a notice each for memory, logging and :nobody, got %q", p.Notices)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	const sink = " | write --login=hunter2 --url=https://ada:swordfish@host"
	p, err := build(t, "read"+sink)
	if err != nil {
		t.Fatal(err)
	}
	_, mistake := build(t, "raed"+sink)
	for _, shown := range []string{p.Streams[0].Definition, mistake.Error(), p.Stages[0].End().Blame(&app.Invalid{Cause: errors.New("no")}).Error()} {
		if strings.Contains(shown, "hunter2") || strings.Contains(shown, "swordfish") || !strings.Contains(shown, "******") {
			t.Errorf("shown: %s", shown)
		}
	}
}

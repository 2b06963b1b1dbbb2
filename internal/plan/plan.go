// Package plan turns stream definitions into stages joined by destinations. It does no I/O.
package plan

import (
	"fmt"

	"github.com/weir/weir/app"
)

// A Plan is a graph of stages, in the order of their definitions.
type Plan struct {
	Streams []*Stream
	Stages  []*Stage
	// Limits has the destinations whose limits were set, and under "*" those of all others.
	Limits map[string]Limits
	// Notices tell of settings that have no effect.
	Notices []string
	// Secrets are the values that Mask hides in a text.
	Secrets []string
	Mask    func(string) string
}

// A Stream is what the stages of one definition share.
type Stream struct {
	Name string
	// Definition is as it was written, with secrets masked.
	Definition string
	// DeadQuota bounds the stream's dead letters, in bytes.
	DeadQuota int64
}

// Limits bound a destination.
type Limits struct {
	Quota      int64
	DropOldest bool
}

// LimitsOf returns the limits of any destination, also one that a router makes.
func (p *Plan) LimitsOf(destination string) Limits {
	if limits, ok := p.Limits[destination]; ok {
		return limits
	}
	return p.Limits["*"]
}

// A Stage is neighbouring apps, fused into function calls, that commit together.
type Stage struct {
	Stream *Stream
	// Instances is the number of copies that run, each with its share of the input.
	Instances int
	// Inputs are numbered as the first app sees them. A stage that starts with a source has none.
	Inputs []Input
	Apps   []*App
	// Outputs are numbered as the last app sees them. A stage that ends with a sink has none.
	Outputs []Output
	// First and Last mark the ends of the stream.
	First, Last bool
}

// Source returns the app that the stage starts with, if that is a source.
func (s *Stage) Source() *App {
	if s.Apps[0].Type == app.SourceType {
		return s.Apps[0]
	}
	return nil
}

// End returns the stage's last app.
func (s *Stage) End() *App { return s.Apps[len(s.Apps)-1] }

// An Input is a group's copy of a destination.
type Input struct{ Destination, Group string }

// An Output is a destination that a stage writes.
type Output struct {
	Destination string
	// Key, if not nil, keeps records with equal keys on one instance of each reader.
	Key *app.Expr
	// Reason says why the stage ends here.
	Reason string
}

// An App is an app at its place in a stream.
type App struct {
	Label string
	*app.Bound
	// Settings are the options that were given, secrets included. The last of a name wins.
	Settings []app.Setting
	// Tap is a destination that gets a copy of the app's output, or "".
	Tap string
	// Blame points an [*app.Invalid] at the place in the definition that caused it.
	Blame func(*app.Invalid) error
}

// Invalid is a mistake in a definition, with its place.
type Invalid struct{ error }

func (i Invalid) Unwrap() error { return i.error }

// Ephemeral reports whether the plan reads input that belongs to one run alone.
func (p *Plan) Ephemeral() bool {
	for _, stage := range p.Stages {
		if stage.Apps[0].Ephemeral {
			return true
		}
	}
	return false
}

// App returns the app with a label in a plan of one stream, or nil.
func (p *Plan) App(label string) *App {
	for _, stage := range p.Stages {
		for _, a := range stage.Apps {
			if a.Label == label {
				return a
			}
		}
	}
	return nil
}

func (p *Plan) noticef(format string, args ...any) {
	p.Notices = append(p.Notices, fmt.Sprintf(format, args...))
}

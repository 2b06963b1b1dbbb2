package app

import (
	"context"
	"reflect"
)

// Type is an app's place in a stream.
type Type string

// The types of app.
const (
	SourceType    Type = "source"
	ProcessorType Type = "processor"
	SinkType      Type = "sink"
)

// A Declaration describes an app once, for validation, help, completion and the reference pages.
type Declaration struct {
	Name     string   `json:"name"`
	Type     Type     `json:"type"`
	Summary  string   `json:"summary"`
	Details  string   `json:"details,omitempty"`
	Examples []string `json:"examples,omitempty"`
	Options  []Option `json:"options"`
	// Prefixes may stand before any option's name, as in the stock apps' full property names.
	Prefixes []string `json:"prefixes,omitempty"`

	// Volatile, Ephemeral and Routes are set by the traits of those names.
	Volatile  bool `json:"-"`
	Ephemeral bool `json:"-"`
	Routes    bool `json:"-"`

	foreign, local bool
	ignored        []string
	refused        map[string]string
	options        reflect.Type
	open           func(ctx context.Context, env *Env, options any) (any, error)
}

// An Opener makes a running app from its options, a struct that it may change.
//
// A field of that struct, or of one that it embeds, is an option if it has an opt tag:
//
//	Path string        `opt:"path,required,identity" doc:"File to read."`
//	Mode string        `opt:"mode" enum:"lines,csv" default:"lines" doc:"How to cut it into records."`
//	Poll time.Duration `opt:"poll" also:"delay-when-empty" default:"1s" doc:"How often to look."`
//
// "identity" marks an option that gives positions and state their meaning; changing it starts them anew.
// "local" marks one that reaches the files of the machine; see [Local].
// "also" lists other accepted names. A field is a string, bool, int, int64, float64, [time.Duration], [Size],
// [Secret], [*Expr], a []string (a comma list), an [encoding.TextUnmarshaler], or a pointer to one of those,
// which stays nil when the option is not given. Numbers may not be negative.
//
// If the struct has the method Validate(*Scope) error, that is called once the fields are set. It does no I/O,
// and may compile expressions that are part of an option's value into fields of its own.
type Opener[O, A any] func(ctx context.Context, env *Env, options *O) (A, error)

// NewSource declares a source.
func NewSource[O any](name, summary string, open Opener[O, Source], traits ...Trait) *Declaration {
	return declare(SourceType, name, summary, open, traits)
}

// NewProcessor declares a processor.
func NewProcessor[O any](name, summary string, open Opener[O, Processor], traits ...Trait) *Declaration {
	return declare(ProcessorType, name, summary, open, traits)
}

// NewSink declares a sink.
func NewSink[O any](name, summary string, open Opener[O, Sink], traits ...Trait) *Declaration {
	return declare(SinkType, name, summary, open, traits)
}

func declare[O, A any](kind Type, name, summary string, open Opener[O, A], traits []Trait) *Declaration {
	d := &Declaration{Name: name, Type: kind, Summary: summary, options: reflect.TypeFor[O](), refused: map[string]string{}}
	d.Options = optionsOf(d.options)
	d.open = func(ctx context.Context, env *Env, options any) (any, error) {
		own := *options.(*O)
		return open(ctx, env, &own)
	}
	for _, trait := range traits {
		trait(d)
	}
	return d
}

// Foreign declares an app of which only the name is known. It takes any option, and opening it fails with why.
func Foreign(kind Type, name string, why error) *Declaration {
	d := declare(kind, name, "", func(context.Context, *Env, *struct{}) (any, error) { return nil, &Invalid{Cause: why} }, nil)
	d.foreign = true
	return d
}

// A Trait adds to a declaration.
type Trait func(*Declaration)

// Details says, in Markdown, what the summary and the options leave out.
func Details(text string) Trait { return func(d *Declaration) { d.Details = text } }

// Example shows the app in a whole stream definition.
func Example(definition string) Trait {
	return func(d *Declaration) { d.Examples = append(d.Examples, definition) }
}

// Prefix accepts each option also as prefix.name.
func Prefix(prefixes ...string) Trait {
	return func(d *Declaration) { d.Prefixes = append(d.Prefixes, prefixes...) }
}

// Ignores accepts options of the stock app that change nothing here. Users are told so.
func Ignores(names ...string) Trait {
	return func(d *Declaration) { d.ignored = append(d.ignored, names...) }
}

// Refuses explains why options of the stock app cannot be honoured, and what to do instead.
func Refuses(why string, names ...string) Trait {
	return func(d *Declaration) {
		for _, name := range names {
			d.refused[name] = why
		}
	}
}

// Volatile marks a source that cannot read a record again, so what it takes in goes straight to a destination.
func Volatile(d *Declaration) { d.Volatile = true }

// Ephemeral marks a source whose input belongs to one run: it never resumes, and its end ends the run.
func Ephemeral(d *Declaration) { d.Ephemeral = true }

// Local marks an app that reads or writes the files of the machine that it runs on. Whoever can do that can read
// a server's secrets and plant programs, so a server asks for the right to run code.
func Local(d *Declaration) { d.local = true }

// Routes marks a sink that calls [Env.Send].
func Routes(d *Declaration) { d.Routes = true }

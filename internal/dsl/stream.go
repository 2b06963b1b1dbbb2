// Package dsl parses and prints the stream language of Spring Cloud Data Flow: `http --port=80 | log`.
package dsl

import "strings"

// Stream is a parsed definition. Every Pos in it is a byte offset into Text.
type Stream struct {
	Name       string
	InlineName string // From a `name = ` prefix, which is checked but has no effect.
	Text       string
	From, To   *Destination
	Apps       []App // Never empty: `:a > :b` has the one implicit app "bridge".
	Unbound    bool  // The apps form a || list, and nothing joins them.
}

// Destination is a named log that a stream reads or writes.
type Destination struct {
	Name    string
	Group   string // The value of --group, or "".
	Options []Option
	Pos     int // Of the colon.
}

// App is one step of a stream.
type App struct {
	Name    string
	Label   string // Unique in the stream; Name unless one was written.
	Type    string // Source, Processor, Sink or Standalone, by position.
	Options []Option
	Pos     int // Of the label if one was written, else of the name.
}

// Option is one --name=value. A repeated option is listed each time, and the last one wins.
type Option struct {
	Name, Value string
	Pos         int // Of the two dashes.
	ValuePos    int // Of the value as written, opening quote included.
}

// The types of app.
const (
	Source     = "source"
	Processor  = "processor"
	Sink       = "sink"
	Standalone = "app"
)

// Derive sets the fields that follow from the others: each app's Type and each destination's Group.
// Call it after changing a parsed stream.
func (s *Stream) Derive() {
	for i := range s.Apps {
		s.Apps[i].Type = s.typeAt(i)
	}
	for _, d := range []*Destination{s.From, s.To} {
		if d != nil {
			d.Group = lastValue(d.Options, "group")
		}
	}
}

func (s *Stream) typeAt(i int) string {
	reads, writes := i > 0 || s.From != nil, i < len(s.Apps)-1 || s.To != nil
	switch {
	case s.Unbound || !reads && !writes:
		return Standalone
	case !reads:
		return Source
	case !writes:
		return Sink
	}
	return Processor
}

func lastValue(options []Option, name string) (value string) {
	for _, o := range options {
		if strings.EqualFold(o.Name, name) {
			value = o.Value
		}
	}
	return value
}

// PosInValue returns where byte i of an option's value, as it was parsed, stands in the stream's text.
func (s *Stream) PosInValue(o Option, i int) int {
	written := s.Text[o.ValuePos:]
	if strings.HasPrefix(written, o.Value) {
		return o.ValuePos + i
	}
	return o.ValuePos + 1 + i + strings.Count(o.Value[:i], written[:1])
}

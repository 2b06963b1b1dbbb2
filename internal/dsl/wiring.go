package dsl

import "cmp"

// Wiring says which destination each app of a stream would read and write in Data Flow.
type Wiring struct {
	InlineName string     `json:"inlineName,omitzero"`
	From       string     `json:"from,omitzero"`
	To         string     `json:"to,omitzero"`
	Apps       []WiredApp `json:"apps"`
}

// WiredApp is an app with its Spring Cloud Stream bindings.
type WiredApp struct {
	Name           string      `json:"name"`
	Label          string      `json:"label"`
	Type           string      `json:"type"`
	Args           [][2]string `json:"args"`
	Input          string      `json:"input,omitzero"`
	Group          string      `json:"group,omitzero"`
	Output         string      `json:"output,omitzero"`
	RequiredGroups string      `json:"requiredGroups,omitzero"`
}

// Wiring returns the stream's bindings.
func (s *Stream) Wiring() Wiring {
	w := Wiring{InlineName: s.InlineName, Apps: make([]WiredApp, len(s.Apps))}
	for i, app := range s.Apps {
		wired := &w.Apps[i]
		wired.Name, wired.Label, wired.Type = app.Name, app.Label, app.Type
		for _, o := range app.Options {
			wired.Args = append(wired.Args, [2]string{o.Name, o.Value})
		}
		if i > 0 && !s.Unbound {
			producer := &w.Apps[i-1]
			producer.Output, producer.RequiredGroups = s.Name+"."+producer.Label, s.Name
			wired.Input, wired.Group = producer.Output, s.Name
		}
	}
	if s.From != nil {
		w.From = s.From.Name
		w.Apps[0].Input, w.Apps[0].Group = s.From.Name, cmp.Or(s.From.Group, s.Name)
	}
	if s.To != nil {
		w.To = s.To.Name
		w.Apps[len(w.Apps)-1].Output = s.To.Name
	}
	return w
}

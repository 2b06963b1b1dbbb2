package dsl

import "strings"

// String prints the stream on one line, unless a value holds a newline. Parsing the result gives the same stream.
func (s *Stream) String() string {
	var parts []string
	if s.From != nil {
		parts = append(parts, ":"+s.From.Name+printOptions(s.From.Options))
	}
	if !s.isBridge() {
		parts = append(parts, s.printApps())
	}
	if s.To != nil {
		parts = append(parts, ":"+s.To.Name+printOptions(s.To.Options))
	}
	text := strings.Join(parts, " > ")
	if s.InlineName != "" {
		return s.InlineName + " = " + text
	}
	return text
}

func (s *Stream) isBridge() bool {
	if s.From == nil || s.To == nil || len(s.Apps) != 1 {
		return false
	}
	app := s.Apps[0]
	return app.Name == bridge && app.Label == bridge && len(app.Options) == 0
}

func (s *Stream) printApps() string {
	apps := make([]string, len(s.Apps))
	for i, app := range s.Apps {
		apps[i] = app.Name + printOptions(app.Options)
		if app.Label != "" && app.Label != app.Name {
			apps[i] = app.Label + ": " + apps[i]
		}
	}
	if s.Unbound {
		return strings.Join(apps, " || ")
	}
	return strings.Join(apps, " | ")
}

func printOptions(options []Option) string {
	var b strings.Builder
	for _, o := range options {
		b.WriteString(" --" + o.Name + "=" + Quote(o.Value))
	}
	return b.String()
}

// Quote returns value as it must be written after an option's "=", with quotes only if it needs them.
func Quote(value string) string {
	switch {
	case value != "" && !strings.ContainsAny(value, valueEnders+quotes):
		return value
	case strings.Contains(value, "'") && !strings.Contains(value, `"`):
		return `"` + value + `"`
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

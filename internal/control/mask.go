package control

import (
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/secret"
)

// A Recipe is how a stream is put together, with its secrets masked.
type Recipe struct {
	// Definition is as it was written, or printed anew if it has a secret.
	Definition string
	// Resolved is the definition with the options that Properties give.
	Resolved   string
	Properties map[string]string
	// From is the destination that the stream reads, or "".
	From string
	Apps []StreamApp
}

// A StreamApp is an app of a stream.
type StreamApp struct {
	Label, Name, Type string
	// Version is empty for the default one.
	Version string
	// Options come from the definition and the properties, and Deployer from deployer.* without that prefix and the label.
	Options, Deployer map[string]string
}

// show returns a recipe that was valid when it was stored.
func (s *Server) show(name string, r recipe) Recipe {
	parsed, err := dsl.ParseLines(name, r.Definition)
	if err != nil {
		return Recipe{Definition: secret.Masker(secret.InDefinition(r.Definition))(r.Definition)}
	}
	shown := Recipe{Definition: r.Definition, Properties: map[string]string{}}
	if parsed.From != nil {
		shown.From = parsed.From.Name
	}
	for _, a := range parsed.Apps {
		for i, o := range a.Options {
			if a.Options[i].Value = s.maskOption(a.Name, o.Name, o.Value); a.Options[i].Value != o.Value {
				shown.Definition = ""
			}
		}
	}
	if shown.Definition == "" {
		shown.Definition = parsed.String()
	}
	for key, value := range r.Properties {
		shown.Properties[key] = s.maskProperty(parsed, key, value)
	}
	for i := range parsed.Apps {
		shown.Apps = append(shown.Apps, s.resolve(parsed, &parsed.Apps[i], shown.Properties))
	}
	shown.Resolved = parsed.String()
	return shown
}

// resolve writes the properties that set a's options into it.
func (s *Server) resolve(parsed *dsl.Stream, a *dsl.App, properties map[string]string) StreamApp {
	shown := StreamApp{Label: a.Label, Name: a.Name, Type: a.Type, Version: properties["version."+a.Label],
		Options: map[string]string{}, Deployer: map[string]string{}}
	own := func(option string) string { return s.canonical(parsed, "app."+a.Label+"."+option) }
	for _, key := range slices.Sorted(maps.Keys(properties)) { // "*" comes first, and loses
		kind, rest, _ := strings.Cut(key, ".")
		label, name, _ := strings.Cut(rest, ".")
		switch target, _ := s.option(parsed, own(name)); {
		case label != a.Label && label != "*":
		case kind == "deployer":
			shown.Deployer[name] = properties[key]
		case kind == "app" && target != nil:
			a.Options = slices.DeleteFunc(a.Options, func(o dsl.Option) bool { return own(o.Name) == own(name) })
			a.Options = append(a.Options, dsl.Option{Name: name, Value: properties[key]})
		case kind == "app" && label != "*":
			shown.Options[name] = properties[key]
		}
	}
	for _, o := range a.Options {
		shown.Options[o.Name] = o.Value
	}
	return shown
}

// maskOption leaves a lone placeholder as it is: that only says where the secret is.
func (s *Server) maskOption(appName, option, value string) string {
	if strings.HasPrefix(value, "${") && strings.IndexByte(value, '}') == len(value)-1 && strings.Count(value, ":") == 1 &&
		(strings.HasPrefix(value, "${env:") || strings.HasPrefix(value, "${file:")) {
		return value
	}
	return secret.Masker(s.Catalogue.SecretsIn(appName, app.Setting{Name: option, Value: value}))(value)
}

func (s *Server) maskProperty(parsed *dsl.Stream, key, value string) string {
	a, option := s.option(parsed, key)
	if a != nil {
		return s.maskOption(a.Name, option, value)
	}
	if !strings.HasPrefix(key, "app.*.") {
		return s.maskOption("", option, value)
	}
	for _, a := range parsed.Apps {
		value = s.maskOption(a.Name, option, value)
	}
	return value
}

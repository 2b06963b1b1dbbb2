package control

import (
	"encoding/json/v2"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/manifest"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/secret"
)

// MaxProperties bounds the deployment properties of a stream.
const MaxProperties = 1000

const skipperPrefix = "spring.cloud.dataflow.skipper"

// A recipe is all that a stream runs by, as the user wrote it: with its secrets, and with placeholders unfilled.
type recipe struct {
	Definition string            `json:"definition"`
	Properties map[string]string `json:"properties,omitempty"`
}

func (r recipe) equal(other recipe) bool {
	return r.Definition == other.Definition && maps.Equal(r.Properties, other.Properties)
}

// evidentSecrets are those that can be told without a plan.
func (r recipe) evidentSecrets() []string {
	secrets := secret.InDefinition(r.Definition)
	for key, value := range r.Properties {
		if secrets = append(secrets, secret.InURL(value)...); secret.IsName(key) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// allowed refuses a recipe that reads the server's environment or files, unless the actor may run code.
func (r recipe) allowed(actor Actor) error {
	for _, text := range append(slices.Collect(maps.Values(r.Properties)), r.Definition) {
		if !actor.MayRunCode && (strings.Contains(text, "${env:") || strings.Contains(text, "${file:")) {
			return failf(Forbidden, "AccessDenied", "the placeholders ${env:...} and ${file:...} need the right to register code, ROLE_CODE")
		}
	}
	return nil
}

func parseDefinition(name, definition string) (*dsl.Stream, error) {
	if !utf8.ValidString(definition) {
		return nil, invalidf("the definition is not UTF-8")
	}
	parsed, err := dsl.ParseLines(name, definition)
	if err != nil {
		return nil, invalidf("%s", secret.Masker(secret.InDefinition(definition))(err.Error()))
	}
	return parsed, nil
}

// with returns r with more deployment properties. A property replaces one that spells the same option otherwise.
// One that comes back masked, as it was shown, keeps its value.
func (s *Server) with(r recipe, name string, given map[string]string) (recipe, error) {
	parsed, err := parseDefinition(name, r.Definition)
	if err != nil {
		return r, err
	}
	merged := recipe{r.Definition, map[string]string{}}
	maps.Copy(merged.Properties, r.Properties)
	for _, written := range slices.Sorted(maps.Keys(given)) {
		key, value := s.canonical(parsed, written), given[written]
		switch {
		case key == skipperPrefix+".platformName" && value != Platform:
			return r, invalidf("there is no platform %.60q; this server has only %q", value, Platform)
		case strings.HasPrefix(key, skipperPrefix):
		case !strings.Contains(value, secret.Mask):
			merged.Properties[key] = value
		case s.maskProperty(parsed, key, s.valueOf(parsed, r, key)) != value:
			return r, invalidf("%s holds a mask, which is never stored; give the real value", written)
		}
	}
	if len(merged.Properties) > MaxProperties {
		return r, invalidf("a stream takes at most %d deployment properties", MaxProperties)
	}
	return merged, nil
}

// option takes a key of the form app.LABEL.OPTION apart. It returns the app only if the key names one of its options.
func (s *Server) option(parsed *dsl.Stream, key string) (a *dsl.App, option string) {
	rest, isApp := strings.CutPrefix(key, "app.")
	label, name, _ := strings.Cut(rest, ".")
	i := slices.IndexFunc(parsed.Apps, func(a dsl.App) bool { return a.Label == label })
	if !isApp || i < 0 {
		return nil, name
	}
	if d, err := s.Catalogue.Find(parsed.Apps[i].Name, app.Type(parsed.Apps[i].Type)); err == nil && d.Option(name) != nil {
		return &parsed.Apps[i], d.Option(name).Name
	}
	return nil, name
}

func (s *Server) canonical(parsed *dsl.Stream, key string) string {
	if a, option := s.option(parsed, key); a != nil {
		return "app." + a.Label + "." + option
	}
	return key
}

// valueOf returns what a canonical key is set to, by a property or by the definition.
func (s *Server) valueOf(parsed *dsl.Stream, r recipe, key string) (value string) {
	if value, ok := r.Properties[key]; ok {
		return value
	}
	if a, _ := s.option(parsed, key); a != nil {
		for _, o := range a.Options {
			if s.canonical(parsed, "app."+a.Label+"."+o.Name) == key {
				value = o.Value
			}
		}
	}
	return value
}

// plan checks a recipe against the registry. A draft may leave options for its deployment to give.
func (s *Server) plan(name string, r recipe, draft bool) (*plan.Plan, error) {
	stream, err := manifest.Deployed(name, r.Definition, r.Properties)
	if err != nil {
		return nil, invalidf("%s", secret.Masker(r.evidentSecrets())(err.Error()))
	}
	catalogue := s.Usable()
	for _, a := range stream.Apps {
		if version, ok := stream.Properties["version."+a.Label]; ok {
			chosen, err := s.App(a.Type, a.Name, version)
			if err != nil {
				return nil, invalidf("version.%s: %v", a.Label, err)
			}
			catalogue = with(catalogue, chosen.declaration())
		}
	}
	p, err := plan.BuildHosted(stream, catalogue, draft)
	if err != nil {
		return nil, invalidf("%v", err)
	}
	return p, nil
}

// builtIn returns r with the built-in version of each app that names none. A stream that has started runs those,
// and a default that was set since must not change it at a restart.
func (r recipe) builtIn(labels []string) recipe {
	properties := map[string]string{}
	for _, label := range labels {
		properties["version."+label] = BuiltIn
	}
	maps.Copy(properties, r.Properties)
	return recipe{r.Definition, properties}
}

func auditData(value any) string {
	data, _ := json.Marshal(value, json.Deterministic(true)) // all of it was checked to be text
	return string(data)
}

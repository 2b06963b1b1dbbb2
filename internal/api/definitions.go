package api

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/control"
)

type definitionResource struct {
	Name              string      `json:"name"`
	DSLText           string      `json:"dslText"`
	OriginalDSLText   string      `json:"originalDslText"`
	Description       string      `json:"description"`
	Status            deployState `json:"status"`
	StatusDescription string      `json:"statusDescription"`
	resource
}

func (definitionResource) listName() string { return "streamDefinitionResourceList" }

func (c *call) describeDefinition(name string) (definitionResource, error) {
	s, err := c.server.Stream(name)
	state := streamState(s)
	return definitionResource{name, s.Resolved, s.Original, s.Description, state, state.describe(s), c.self("/streams/definitions", name)}, err
}

func (c *call) definitionsPage(names []string) (page[definitionResource], error) {
	if err := c.sortNames(names); err != nil {
		return page[definitionResource]{}, err
	}
	return c.pageOf(names, c.describeDefinition)
}

func listDefinitions(c *call) (page[definitionResource], error) {
	return c.definitionsPage(slices.DeleteFunc(c.server.StreamNames(false), func(name string) bool { return !c.matches(name) }))
}

func getDefinition(c *call) (definitionResource, error) { return c.describeDefinition(c.text("name")) }

func createStream(c *call) (definitionResource, error) {
	given, err := c.decode[properties]()
	if err == nil {
		err = c.server.Create(c.actor(), control.NewStream{Name: c.text("name"), Definition: c.text("definition"),
			Description: c.text("description"), Deploy: c.flag("deploy"), Properties: given})
	}
	if err != nil {
		return definitionResource{}, err
	}
	return getDefinition(c)
}

func destroyStreams(c *call) error {
	return c.eachStream(func(name string) error { return c.server.Destroy(c.actor(), name, c.flag("purge")) })
}

// eachStream changes the stream that is named, or else all.
func (c *call) eachStream(change func(name string) error) error {
	if name := c.text("name"); name != "" || c.params.Has("name") {
		return change(name)
	}
	for _, name := range c.server.StreamNames(false) {
		if err := change(name); err != nil && !isNotFound(err) {
			return err
		}
	}
	return nil
}

func listRelated(c *call) (page[definitionResource], error) {
	first, err := c.stream()
	if err != nil {
		return page[definitionResource]{}, err
	}
	readers := map[string][]string{} // by the stream or destination that they read
	for _, name := range c.server.StreamNames(false) {
		if s, err := c.server.Stream(name); err == nil && name != first.Name {
			parent, _, _ := strings.Cut(s.From, ".")
			readers[parent] = append(readers[parent], name)
		}
	}
	// Each stream has one parent, and the first is nobody's reader, so none comes twice.
	related := []string{first.Name}
	for i := 0; i == 0 || i < len(related) && c.flag("nested"); i++ {
		related = append(related, readers[related[i]]...)
	}
	return c.definitionsPage(related)
}

// registered finds the app that a stream's app stands for. It has only a type and a name if it is no longer registered.
func (c *call) registered(a control.StreamApp) control.App {
	found, err := c.server.App(a.Type, a.Name, a.Version)
	if err != nil {
		found.Type, found.Name, found.Version = a.Type, a.Name, a.Version
	}
	return found
}

func listStreamApps(c *call) (apps []appResource, err error) {
	s, err := c.stream()
	for _, a := range s.Apps {
		described := c.describeApp(c.registered(a))
		described.Label = &a.Label
		apps = append(apps, described)
	}
	return apps, err
}

type validation struct {
	AppName     string            `json:"appName"`
	DSL         string            `json:"dsl"`
	Description string            `json:"description"`
	AppStatuses map[string]string `json:"appStatuses"`
	resource
}

func validateStream(c *call) (validation, error) {
	s, err := c.stream()
	statuses := map[string]string{}
	for _, a := range s.Apps {
		if statuses[a.Type+":"+a.Label] = "valid"; c.registered(a).Declaration == nil {
			statuses[a.Type+":"+a.Label] = "invalid"
		}
	}
	return validation{s.Name, s.Resolved, s.Description, statuses, c.self("/streams/validation", s.Name)}, err
}

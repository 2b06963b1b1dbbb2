package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/complete"
	"github.com/weir/weir/internal/control"
)

type appResource struct {
	Name           string    `json:"name"`
	Type           string    `json:"type"`
	URI            string    `json:"uri"`
	MetadataURI    *string   `json:"metaDataUri"`
	Version        string    `json:"version"`
	BootVersion    string    `json:"bootVersion"`
	DefaultVersion bool      `json:"defaultVersion"`
	Versions       *[]string `json:"versions"`
	Label          *string   `json:"label"`
	resource
}

func (appResource) listName() string { return "appRegistrationResourceList" }

func (c *call) describeApp(a control.App) appResource {
	return appResource{Name: a.Name, Type: a.Type, URI: a.URI, MetadataURI: orNull(a.MetadataURI), Version: a.Version,
		BootVersion: a.BootVersion, DefaultVersion: a.Default, resource: c.self("/apps", a.Type, a.Name, a.Version)}
}

func listApps(c *call) (page[appResource], error) {
	all, onlyDefaults := c.server.Apps(), c.flag("defaultVersion")
	versions := map[[2]string][]string{}
	for _, a := range all {
		id := [2]string{a.Type, a.Name}
		versions[id] = append(versions[id], a.Version)
	}
	kind, version := c.text("type"), c.text("version")
	chosen := slices.DeleteFunc(all, func(a control.App) bool {
		return cmp.Or(kind, a.Type) != a.Type || cmp.Or(version, a.Version) != a.Version || onlyDefaults && !a.Default || !c.matches(a.Name)
	})
	if err := c.sort(chosen, map[string]func(control.App) string{
		"name":    func(a control.App) string { return a.Name },
		"type":    func(a control.App) string { return a.Type },
		"uri":     func(a control.App) string { return a.URI },
		"version": func(a control.App) string { return a.Version },
	}); err != nil {
		return page[appResource]{}, err
	}
	return c.pageOf(chosen, func(a control.App) (appResource, error) {
		described := c.describeApp(a)
		if onlyDefaults {
			described.Versions = new(versions[[2]string{a.Type, a.Name}])
		}
		return described, nil
	})
}

type appDetail struct {
	appResource
	Options           []option `json:"options"`
	ShortDescription  *string  `json:"shortDescription"`
	InboundPortNames  []string `json:"inboundPortNames"`
	OutboundPortNames []string `json:"outboundPortNames"`
	OptionGroups      object   `json:"optionGroups"`
}

// An option is a record of Spring Boot's configuration metadata.
type option struct {
	ID               string  `json:"id"`
	Name             string  `json:"name"`
	Type             string  `json:"type"`
	Description      string  `json:"description"`
	ShortDescription string  `json:"shortDescription"`
	DefaultValue     *string `json:"defaultValue"`
	Hints            struct {
		KeyHints       []object `json:"keyHints"`
		KeyProviders   []object `json:"keyProviders"`
		ValueHints     []object `json:"valueHints"`
		ValueProviders []object `json:"valueProviders"`
	} `json:"hints"`
	Deprecation *object `json:"deprecation"`
	Deprecated  bool    `json:"deprecated"`
}

func getApp(c *call) (appDetail, error) {
	a, err := c.server.App(c.text("type"), c.text("name"), c.text("version"))
	if err != nil {
		return appDetail{}, err
	}
	detail := appDetail{appResource: c.describeApp(a)}
	if d := a.Declaration; d != nil {
		detail.ShortDescription = &d.Summary
		detail.InboundPortNames, detail.OutboundPortNames = portsOf(d.Type)
		for _, o := range d.Options {
			detail.Options = append(detail.Options, describeOption(o))
		}
	}
	return detail, nil
}

func portsOf(kind app.Type) (inbound, outbound []string) {
	if kind != app.SourceType {
		inbound = []string{"input"}
	}
	if kind != app.SinkType {
		outbound = []string{"output"}
	}
	return inbound, outbound
}

func describeOption(o app.Option) option {
	javaType := map[string]string{
		"boolean": "java.lang.Boolean", "integer": "java.lang.Long", "number": "java.lang.Double", "list": "java.lang.String[]",
		"duration": "java.time.Duration", "size": "org.springframework.util.unit.DataSize",
		"expression": "org.springframework.expression.Expression", "regex": "java.util.regex.Pattern",
	}[o.Type]
	described := option{ID: o.Name, Name: o.Name, Type: cmp.Or(javaType, "java.lang.String"), Description: o.Doc, ShortDescription: o.Doc,
		DefaultValue: orNull(o.Default)}
	if sentence, _, cut := strings.Cut(o.Doc, ". "); cut {
		described.ShortDescription = sentence + "."
	}
	for _, choice := range o.Enum {
		described.Hints.ValueHints = append(described.Hints.ValueHints, object{"value": choice, "description": nil, "shortDescription": nil})
	}
	return described
}

func registerApp(c *call) error {
	_, err := c.server.Register(c.actor(), []control.Registration{{Type: c.text("type"), Name: c.text("name"), Version: c.r.PathValue("version"),
		URI: c.text("uri"), MetadataURI: c.text("metadata-uri"), BootVersion: c.text("bootVersion")}}, c.flag("force"), false)
	return err
}

func setDefaultApp(c *call) error {
	return c.server.SetDefault(c.actor(), c.text("type"), c.text("name"), c.text("version"))
}

func unregisterApp(c *call) error {
	return c.server.Unregister(c.actor(), c.text("type"), c.text("name"), c.text("version"))
}

func unregisterApps(c *call) error { return c.server.UnregisterAll(c.actor()) }

type completions struct {
	Proposals []complete.Proposal `json:"proposals"`
}

// maxStart bounds a line to complete, which each proposal repeats.
const maxStart = 16 << 10

func completeStream(c *call) (completions, error) {
	if len(c.text("start")) > maxStart {
		return completions{}, badValuef("start has at most %d bytes", maxStart)
	}
	return completions{complete.Stream(c.server.Usable(), c.text("start"))}, nil
}

// completeTask has nothing to propose, as the server runs no tasks. Data Flow's client insists on the route.
func completeTask(*call) (completions, error) { return completions{}, nil }

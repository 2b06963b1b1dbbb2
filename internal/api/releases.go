package api

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/control"
)

// packageVersion is the one that Data Flow gives a stream's package unless told otherwise.
const packageVersion = "1.0.0"

type releaseResource struct {
	Name         string `json:"name"`
	Version      int    `json:"version"`
	PlatformName string `json:"platformName"`
	Info         struct {
		Status struct {
			StatusCode     control.ReleaseState `json:"statusCode"`
			PlatformStatus *string              `json:"platformStatus"`
		} `json:"status"`
		FirstDeployed *string `json:"firstDeployed"`
		LastDeployed  *string `json:"lastDeployed"`
		Deleted       *string `json:"deleted"`
		Description   string  `json:"description"`
	} `json:"info"`
	Package struct {
		Metadata struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"metadata"`
	} `json:"pkg"`
	ConfigValues struct {
		Raw string `json:"raw"`
	} `json:"configValues"`
	Manifest struct {
		Data string `json:"data"`
	} `json:"manifest"`
}

// javaDate is nil for the zero time.
func javaDate(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format("2006-01-02T15:04:05.000-07:00"))
}

func listReleases(c *call) (releases []releaseResource, err error) {
	name := c.text("name")
	history, err := c.server.History(name)
	for _, past := range history {
		r := releaseResource{Name: name, Version: past.Number, PlatformName: control.Platform}
		r.Info.Status.StatusCode, r.Info.Description = past.State, past.Description
		r.Info.FirstDeployed, r.Info.LastDeployed, r.Info.Deleted = javaDate(past.Started), javaDate(past.Started), javaDate(past.Ended)
		r.Package.Metadata.Name, r.Package.Metadata.Version = name, packageVersion
		r.ConfigValues.Raw, r.Manifest.Data = yamlMap("", past.Properties), manifestOf(past)
		releases = append(releases, r)
	}
	return releases, err
}

func getManifest(c *call) (string, error) {
	name, number := c.text("name"), c.integer("version")
	history, err := c.server.History(name)
	if err != nil {
		return "", err
	}
	for _, r := range history {
		if r.Number == number || number == 0 && r.State != control.Failed {
			return manifestOf(r), nil
		}
	}
	return "", failf(http.StatusNotFound, "ReleaseNotFound", "%s has no such release; its history lists those that it has", name)
}

func manifestOf(r control.Release) string {
	var manifest strings.Builder
	for _, a := range r.Apps {
		uri, version := artifactOf(a)
		fmt.Fprintf(&manifest, `---
apiVersion: skipper.spring.io/v1
kind: SpringCloudDeployerApplication
metadata:
  name: %s
spec:
  resource: %s
  resourceMetadata: %[2]s
  version: %s
  applicationProperties:
%s  deploymentProperties:
%s`, yamlText(a.Label), yamlText(uri), yamlText(version), yamlMap("    ", a.Options), yamlMap("    ", deployerProperties(a)))
	}
	return manifest.String()
}

func yamlMap(indent string, values map[string]string) string {
	if len(values) == 0 {
		return indent + "{}\n"
	}
	var lines strings.Builder
	for _, key := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(&lines, "%s%s: %s\n", indent, yamlText(key), yamlText(values[key]))
	}
	return lines.String()
}

// yamlText prefers single quotes: Data Flow's client undoes no escape of the JSON around a manifest but \n.
func yamlText(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text) // YAML has all of Go's escapes
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
)

func (c *cli) streamUpdateCommand() *cobra.Command {
	command := leaf("update NAME", "Change a deployed stream, as its next release",
		"weir stream update ticks --properties app.time.fixed-delay=5s",
		"weir stream update import --definition 'file --path=new.log | log' --reset=file")
	var update struct {
		ReleaseName string `json:"releaseName"`
		Package     struct {
			Name       string `json:"packageName"`
			Version    string `json:"packageVersion,omitempty"`
			Repository string `json:"repositoryName,omitempty"`
		} `json:"packageIdentifier"`
		Properties map[string]string `json:"updateProperties"`
		Force      bool              `json:"force"`
		AppNames   []string          `json:"appNames"`
		Definition string            `json:"definition,omitempty"`
		Reset      []string          `json:"reset,omitempty"`
	}
	name, given, flags := c.streamName(command), propertyFlags(command), command.Flags()
	flags.StringVar(&update.Definition, "definition", "", "replace the stream's `definition`")
	flags.StringSliceVar(&update.Reset, "reset", nil, "discard the positions and state of the apps with these `labels`")
	flags.BoolVar(&update.Force, "force", false, "make a release even if nothing has changed")
	flags.StringSliceVar(&update.AppNames, "app-names", nil, "with --force, the `labels` of the apps to restart")
	flags.StringVar(&update.Package.Version, "package-version", "", "the `version` to record for the stream's package")
	flags.StringVar(&update.Package.Repository, "repo-name", "", "accepted for Data Flow's scripts; weir has no package repositories")
	completeFlag(command, "definition", c.completeServerDefinition)
	completeFlag(command, "reset", c.completeLabel)
	completeFlag(command, "app-names", c.completeLabel)
	return c.acts(command, func(k call) (err error) {
		update.ReleaseName, update.Package.Name = *name, *name
		if update.Properties, err = given(); err != nil {
			return err
		}
		return k.change(post(client.Path(deploymentsRoute+"/update", *name), update), "Update request has been sent for the stream '%s'", *name)
	})
}

func (c *cli) streamRollbackCommand() *cobra.Command {
	command := leaf("rollback NAME", "Deploy an earlier release again; data is not rewound", "weir stream rollback ticks --release-version 1")
	name := c.streamName(command)
	version := command.Flags().Uint("release-version", 0, "the release's `number`; 0 is the last good one before this")
	return c.acts(command, func(k call) error {
		return k.change(post(client.Path(deploymentsRoute+"/rollback", *name, fmt.Sprint(*version)), nil),
			"Rollback request has been sent for the stream '%s'", *name)
	})
}

func (c *cli) streamHistoryCommand() *cobra.Command {
	command := leaf("history NAME", "List a stream's releases", "weir stream history ticks")
	name := c.streamName(command)
	type release struct {
		Version int
		Info    struct {
			Status       struct{ StatusCode string }
			LastDeployed time.Time
			Description  string
		}
		Pkg struct{ Metadata struct{ Version string } }
	}
	return c.shows(command, func(k call) error {
		return k.show(client.Get(client.Path(deploymentsRoute+"/history", *name)), func(releases []release) error {
			t := newTable(k.out, "VERSION", "UPDATED", "STATUS", "PACKAGE", "DESCRIPTION")
			for _, r := range releases {
				t.row(strconv.Itoa(r.Version), localTime(r.Info.LastDeployed), r.Info.Status.StatusCode, r.Pkg.Metadata.Version, r.Info.Description)
			}
			return t.Flush()
		})
	})
}

func (c *cli) streamManifestCommand() *cobra.Command {
	command := leaf("manifest NAME", "Show each app of a release with its properties, as YAML", "weir stream manifest ticks --release-version 1")
	name := c.streamName(command)
	version := command.Flags().Uint("release-version", 0, "the release's `number`; 0 is the latest")
	return c.shows(command, func(k call) error {
		return k.show(client.Get(client.Path(deploymentsRoute+"/manifest", *name, fmt.Sprint(*version))), func(manifest string) error {
			return k.say("%s", strings.TrimSuffix(manifest, "\n"))
		})
	})
}

func (c *cli) streamScaleCommand() *cobra.Command {
	const (
		short   = "Set how many instances of an app run"
		example = "weir stream scale app instances ticks --application-name log --count 2"
	)
	command := leaf("instances NAME --application-name LABEL --count N", short, example)
	name, given := c.streamName(command), propertyFlags(command)
	label := required(command, "application-name", "the app's `label`")
	completeFlag(command, "application-name", c.completeLabel)
	count := required(command, "count", "the `number` of instances")
	c.acts(command, func(k call) error {
		properties, err := given()
		if err != nil {
			return err
		}
		return k.change(post(client.Path(deploymentsRoute+"/scale", *name, *label, "instances", *count), properties),
			"Scale request has been sent for the stream '%s'", *name)
	})
	return group("scale", short, "  "+example, group("app", short, "  "+example, command))
}

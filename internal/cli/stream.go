package cli

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/cli/shell"
	"github.com/weir/weir/internal/client"
)

const (
	definitionsRoute = "/streams/definitions"
	deploymentsRoute = "/streams/deployments"
)

type streamDefinition struct{ Name, Description, DSLText, Status string }

func (c *cli) streamCommand() *cobra.Command {
	return group("stream", "Create, deploy and watch the streams of a server",
		"  weir stream create ticks --definition 'time | log' --deploy\n  weir stream logs ticks --follow",
		c.streamCreateCommand(), c.streamListCommand(), c.streamInfoCommand(), c.streamValidateCommand(),
		c.streamDeployCommand(), c.streamUndeployCommand(), c.streamDestroyCommand(), c.platformListCommand(),
		group("all", "Undeploy or destroy every stream", "  weir stream all undeploy --force",
			c.streamAllCommand("undeploy", "Undeploy every stream", deploymentsRoute, "Un-deployed all the streams"),
			c.streamAllCommand("destroy", "Destroy every stream", definitionsRoute, "Destroyed all streams")),
		c.streamUpdateCommand(), c.streamRollbackCommand(), c.streamHistoryCommand(), c.streamManifestCommand(), c.streamScaleCommand(),
		c.streamStatusCommand(), c.streamLogsCommand(), c.streamPeekCommand(),
		c.streamSwitchCommand("pause", "Hold up a stream, or an app and those fused with it", "Paused"),
		c.streamSwitchCommand("resume", "Let a paused stream or app go on", "Resumed"))
}

func (c *cli) streamName(command *cobra.Command) *string {
	return subject(command, "name", "the stream's `name`", c.completeStream)
}

func (c *cli) streamCreateCommand() *cobra.Command {
	command := leaf("create NAME --definition DEFINITION", "Create a stream", "weir stream create ticks --definition 'time | log' --deploy")
	name := subject(command, "name", "the stream's `name`", cobra.NoFileCompletions)
	definition := required(command, "definition", "the stream's `definition`: 'source | processor | sink'")
	completeFlag(command, "definition", c.completeServerDefinition)
	description := command.Flags().String("description", "", "what the stream is for")
	deploy := command.Flags().Bool("deploy", false, "deploy it at once")
	return c.acts(command, func(k call) error {
		form := url.Values{"name": {*name}, "definition": {*definition}, "description": {*description}, "deploy": {strconv.FormatBool(*deploy)}}
		if err := k.change(post(definitionsRoute, form), "Created new stream '%s'", *name); err != nil || !*deploy {
			return err
		}
		return k.say("Deployment request has been sent")
	})
}

func (c *cli) streamListCommand() *cobra.Command {
	return c.shows(leaf("list", "List the streams", "weir stream list"), func(k call) error {
		return k.showPages(client.Get(definitionsRoute), func(streams []streamDefinition) error {
			if len(streams) == 0 {
				return k.say("No streams.")
			}
			t := newTable(k.out, "NAME", "STATUS", "DEFINITION", "DESCRIPTION")
			for _, s := range streams {
				t.row(s.Name, s.Status, s.DSLText, s.Description)
			}
			return t.Flush()
		})
	})
}

func (c *cli) streamInfoCommand() *cobra.Command {
	command := leaf("info NAME", "Show a stream's definition and deployment properties", "weir stream info ticks")
	name := c.streamName(command)
	return c.shows(command, func(k call) error {
		type deployment struct{ StreamName, Description, DSLText, Status, DeploymentProperties string }
		return k.show(client.Get(client.Path(deploymentsRoute, *name)), func(d deployment) error {
			return printFields(k.out, "name", d.StreamName, "status", d.Status, "definition", d.DSLText,
				"description", d.Description, "properties", indented(d.DeploymentProperties))
		})
	})
}

func (c *cli) streamValidateCommand() *cobra.Command {
	command := leaf("validate NAME", "Check that a stream's apps are there", "weir stream validate ticks")
	name := c.streamName(command)
	return c.shows(command, func(k call) error {
		return k.show(client.Get(client.Path("/streams/validation", *name)), func(v struct{ AppStatuses map[string]string }) error {
			t, valid := newTable(k.out, "APP", "STATUS"), true
			for _, label := range slices.Sorted(maps.Keys(v.AppStatuses)) {
				t.row(label, v.AppStatuses[label])
				valid = valid && v.AppStatuses[label] == "valid"
			}
			if err := t.Flush(); err != nil {
				return err
			} else if !valid {
				return usagef("%s is an invalid stream", *name)
			}
			return k.say("%s is a valid stream.", *name)
		})
	})
}

func (c *cli) streamDeployCommand() *cobra.Command {
	command := leaf("deploy NAME", "Deploy a stream", "weir stream deploy ticks",
		"weir stream deploy ticks --properties app.time.fixed-delay=5s,deployer.log.count=2")
	name, given, flags := c.streamName(command), propertyFlags(command), command.Flags()
	skipper := map[string]*string{
		"packageVersion": flags.String("package-version", "1.0.0", "the `version` to record for the stream's package"),
		"platformName":   flags.String("platform-name", "", "deploy to the platform with this `name`"),
		"repoName":       flags.String("repo-name", "", "accepted for Data Flow's scripts; weir has no package repositories"),
	}
	return c.acts(command, func(k call) error {
		properties, err := given()
		if err != nil {
			return err
		}
		for key, value := range skipper {
			if flags.Changed(key) {
				properties["spring.cloud.dataflow.skipper."+key] = *value
			}
		}
		return k.change(post(client.Path(deploymentsRoute, *name), properties), "Deployment request has been sent for stream '%s'", *name)
	})
}

func (c *cli) streamUndeployCommand() *cobra.Command {
	command := leaf("undeploy NAME", "Stop a stream, and keep its definition and positions", "weir stream undeploy ticks")
	name := c.streamName(command)
	return c.acts(command, func(k call) error {
		return k.change(remove(client.Path(deploymentsRoute, *name)), "Un-deployed stream '%s'", *name)
	})
}

func (c *cli) streamDestroyCommand() *cobra.Command {
	command := leaf("destroy NAME", "Stop a stream, and delete its definition", "weir stream destroy ticks", "weir stream destroy ticks --purge")
	name := c.streamName(command)
	purge := command.Flags().Bool("purge", false, "delete its unread records and dead letters now, instead of after 7 days")
	return c.acts(command, func(k call) error {
		return k.change(with(remove(client.Path(definitionsRoute, *name)), "purge", *purge), "Destroyed stream '%s'", *name)
	})
}

func (c *cli) streamAllCommand(verb, short, route, done string) *cobra.Command {
	command := leaf(verb, short, "weir stream all "+verb+" --force")
	force := command.Flags().Bool("force", false, "do not ask first")
	return c.acts(command, func(k call) error {
		if !*force {
			if !isTerminal(os.Stdin) {
				return usagef("this would %s every stream of %s; --force says that you mean it", verb, k.URL())
			}
			answer, err := shell.Ask(fmt.Sprintf("Really %s every stream of %s? [y/N] ", verb, k.URL()), false)
			if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
				return exit{exitFailed, err}
			}
		}
		return k.change(remove(route), "%s", done)
	})
}

func (c *cli) platformListCommand() *cobra.Command {
	return c.shows(leaf("platform-list", "List the platforms that streams can be deployed to", "weir stream platform-list"), func(k call) error {
		return k.show(client.Get(deploymentsRoute+"/platform/list"), func(platforms []struct{ Name, Type, Description string }) error {
			t := newTable(k.out, "NAME", "TYPE", "DESCRIPTION")
			for _, p := range platforms {
				t.row(p.Name, p.Type, p.Description)
			}
			return t.Flush()
		})
	})
}

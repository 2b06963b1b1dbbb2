package cli

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
)

const runtimeAppsRoute = "/runtime/apps"

type appStatus struct {
	DeploymentID, Name, State string
	Instances                 client.Embedded[struct {
		InstanceID, State string
		Attributes        map[string]string
	}]
}

func (c *cli) runtimeCommand() *cobra.Command {
	const example = "weir runtime actuator get --app-id ticks.log-v1 --instance-id ticks.log-v1-0 --endpoint health"
	get := leaf("get --app-id ID --instance-id ID --endpoint NAME", "Read an actuator endpoint of an app's instance", example)
	send := leaf("post --app-id ID --instance-id ID --endpoint NAME", "Post to an actuator endpoint of an app's instance",
		`weir runtime actuator post --app-id ticks.log-v1 --instance-id ticks.log-v1-0 --endpoint bindings/input --data '{"state":"PAUSED"}'`)
	return group("runtime", "Look at the running apps of a server", "  weir runtime apps --summary", c.runtimeAppsCommand(),
		group("actuator", "Call an app's actuator through the server", "  "+example, c.actuatorGetCommand(get), c.actuatorPostCommand(send)))
}

func (c *cli) runtimeAppsCommand() *cobra.Command {
	command := leaf("apps", "List the running apps and their instances", "weir runtime apps --summary", "weir runtime apps --app-id ticks.log-v1")
	summary := command.Flags().Bool("summary", false, "leave out the instances")
	ids := command.Flags().StringSlice("app-id", nil, "only the apps with these `ids`")
	completeFlag(command, "app-id", c.completeAppID)
	return c.shows(command, func(k call) error {
		print := func(apps []appStatus) error { return printAppStatuses(k.out, apps, *summary) }
		if len(*ids) == 0 {
			return k.showPages(client.Get(runtimeAppsRoute), print)
		}
		apps := make([]jsontext.Value, len(*ids))
		for i, id := range *ids {
			if err := k.Call(k.ctx, client.Get(client.Path(runtimeAppsRoute, id)), &apps[i]); err != nil {
				return err
			}
		}
		return k.present(apps, print)
	})
}

func printAppStatuses(out io.Writer, apps []appStatus, summary bool) error {
	t := newTable(out, "APP / INSTANCE", "STATE", "INSTANCES / ATTRIBUTES")
	for _, a := range apps {
		t.row(a.DeploymentID, a.State, strconv.Itoa(len(a.Instances.Items())))
		if summary {
			continue
		}
		for _, instance := range a.Instances.Items() {
			var attributes []string
			for _, name := range slices.Sorted(maps.Keys(instance.Attributes)) {
				attributes = append(attributes, oneLine(name+" = "+instance.Attributes[name]))
			}
			fmt.Fprintf(t, "  %s\t%s\t%s\n", oneLine(instance.InstanceID), oneLine(instance.State), strings.Join(attributes, "\n\t\t"))
		}
	}
	return t.Flush()
}

func (c *cli) actuatorFlags(command *cobra.Command) (path func() string, endpoint *string) {
	app := required(command, "app-id", "the app's `id`, as `runtime apps` shows it")
	instance := required(command, "instance-id", "the instance's `id`")
	completeFlag(command, "app-id", c.completeAppID)
	path = func() string { return client.Path(runtimeAppsRoute, *app, "instances", *instance, "actuator") }
	return path, required(command, "endpoint", "the endpoint's `name`")
}

func (c *cli) actuatorGetCommand(command *cobra.Command) *cobra.Command {
	path, endpoint := c.actuatorFlags(command)
	return c.shows(command, func(k call) error {
		var reply strings.Builder
		if err := k.Copy(k.ctx, with(client.Get(path()), "endpoint", *endpoint), &reply); err != nil {
			return err
		} else if k.asJSON {
			return k.say("%s", strings.TrimSpace(reply.String()))
		}
		return k.say("%s", indented(reply.String()))
	})
}

func (c *cli) actuatorPostCommand(command *cobra.Command) *cobra.Command {
	path, endpoint := c.actuatorFlags(command)
	data := command.Flags().String("data", "{}", "the body, as a `JSON` object")
	return c.acts(command, func(k call) error {
		body := jsontext.Value(*data)
		if !body.IsValid() || body.Kind() != '{' {
			return usagef(`--data: want a JSON object, such as {"state":"PAUSED"}`)
		}
		return k.change(post(path(), map[string]any{"endpoint": *endpoint, "body": body}), "Posted to %s", *endpoint)
	})
}

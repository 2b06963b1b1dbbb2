package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
)

type securityInfo struct {
	AuthenticationEnabled, Authenticated bool
	Username                             string
	Roles                                []string
}

func (c *cli) dataflowCommand() *cobra.Command {
	const short, example = "Choose or describe the server", "  weir dataflow config info"
	return group("dataflow", short, example, group("config", short, example, c.configServerCommand(), c.configInfoCommand()))
}

func (c *cli) configServerCommand() *cobra.Command {
	command := leaf("server URI", "Check a server, and use it for the rest of the shell's commands",
		"weir dataflow config server https://weir.example.com --username ada")
	uri := subject(command, "uri", "the server's `URL`", cobra.NoFileCompletions)
	c.connection.shellFlags(command)
	registration := command.Flags().String("client-registration-id", "", "refused: weir gets no OAuth token by itself")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *registration != "" {
			return usagef("--client-registration-id: weir gets no OAuth token by itself; set WEIR_TOKEN, or give --credentials-provider-command")
		}
		c.connection.URL = *uri
		if c.session != nil {
			// Also after a failure, what follows must not go to the server that the user has turned away from.
			defer func() { c.session.connection = c.connection }()
		}
		k, err := c.newCall(command)
		if err != nil {
			return err
		}
		if err := k.change(client.Get("/about"), "Successfully targeted %s", k.URL()); err != nil || c.session != nil {
			return err
		}
		return k.say("That lasts only within `weir shell`; for other commands, set WEIR_SERVER.")
	}
	return command
}

func (c *cli) configInfoCommand() *cobra.Command {
	type about struct {
		VersionInfo struct {
			Implementation, Core struct{ Name, Version string }
		}
		FeatureInfo  struct{ StreamsEnabled, TasksEnabled, SchedulesEnabled bool }
		SecurityInfo securityInfo
	}
	return c.shows(leaf("info", "Show the server's address, version and features, and who you are to it", "weir dataflow config info"), func(k call) error {
		return k.show(client.Get("/about"), func(a about) error {
			server, features, login := a.VersionInfo.Implementation, a.FeatureInfo, "not needed"
			if a.SecurityInfo.AuthenticationEnabled {
				login = cmp.Or(a.SecurityInfo.Username, "needed")
			}
			return printFields(k.out, "target", k.URL(), "server", server.Name+" "+server.Version, "api", "Data Flow "+a.VersionInfo.Core.Version,
				"shell", "weir "+version(), "login", login, "roles", strings.Join(a.SecurityInfo.Roles, ", "),
				"features", fmt.Sprintf("streams: %t, tasks: %t, schedules: %t", features.StreamsEnabled, features.TasksEnabled, features.SchedulesEnabled))
		})
	})
}

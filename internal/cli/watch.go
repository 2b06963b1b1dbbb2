package cli

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/view"
)

func (c *cli) labelFlag(command *cobra.Command, usage string) *string {
	label := command.Flags().String("app", "", usage)
	completeFlag(command, "app", c.completeLabel)
	return label
}

func (c *cli) streamStatusCommand() *cobra.Command {
	command := leaf("status NAME", "Show a stream's state, rate, backlog, last error and apps", "weir stream status ticks")
	name := c.streamName(command)
	type status struct {
		view.Stream
		Version      string
		Applications client.Embedded[appStatus]
	}
	return c.shows(command, func(k call) error {
		// The runtime has an entry for any name, so only the definition tells a slip from a stream that is not deployed.
		var definition streamDefinition
		if err := k.Call(k.ctx, client.Get(client.Path(definitionsRoute, *name)), &definition); err != nil {
			return err
		}
		entries, err := k.List[jsontext.Value](k.ctx, client.Get(client.Path("/runtime/streams", *name)))
		if err != nil || len(entries) == 0 {
			return cmp.Or(err, fmt.Errorf("%s is %s", *name, definition.Status))
		}
		return k.present(entries[0], func(s status) error {
			if s.Error != "" {
				s.Error = humanize.Time(s.ErrorTime) + ": " + s.Error
			}
			err := printFields(k.out, "name", s.Name, "status", definition.Status, "state", string(s.State), "release", s.Version,
				"rate", perSecond(s.Rate), "backlog", humanize.Comma(s.Backlog), "dead letters", humanize.Comma(s.DeadLetters), "last error", s.Error)
			if err != nil || len(s.Applications.Items()) == 0 {
				return err
			}
			t := newTable(k.out)
			fmt.Fprintln(t)
			t.row("APP", "STATE", "INSTANCES")
			for _, a := range s.Applications.Items() {
				t.row(a.Name, a.State, strconv.Itoa(len(a.Instances.Items())))
			}
			return t.Flush()
		})
	})
}

func (c *cli) streamSwitchCommand(verb, short, done string) *cobra.Command {
	command := leaf(verb+" NAME", short, "weir stream "+verb+" ticks", "weir stream "+verb+" ingest --app http")
	name, label := c.streamName(command), c.labelFlag(command, "only the app with this `label`")
	return c.acts(command, func(k call) error {
		request := post(client.Path(deploymentsRoute, verb, *name, *label), nil)
		if *label == "" {
			return k.change(request, "%s stream '%s'", done, *name)
		}
		return k.change(request, "%s app '%s' of stream '%s'", done, *label, *name)
	})
}

func (c *cli) streamLogsCommand() *cobra.Command {
	command := leaf("logs NAME", "Show what a stream's apps have logged", "weir stream logs ticks", "weir stream logs ticks --app log --follow")
	name, label := c.streamName(command), c.labelFlag(command, "only the log of the app with this `label`")
	follow := command.Flags().BoolP("follow", "f", false, "go on printing new lines, until Ctrl-C")
	c.shows(command, func(k call) error {
		request := client.Get(client.Path("/streams/logs", *name, *label))
		if *follow {
			return k.eachLine(with(request, "follow", true), func(line string) error { return k.say("%s", line) })
		}
		return k.show(request, func(reply struct{ Logs map[string]string }) (err error) {
			maps.DeleteFunc(reply.Logs, func(_, log string) bool { return log == "" })
			for _, id := range slices.Sorted(maps.Keys(reply.Logs)) {
				if len(reply.Logs) > 1 {
					err = k.say("==> %s <==", id)
				}
				if err = cmp.Or(err, k.say("%s", strings.TrimSuffix(reply.Logs[id], "\n"))); err != nil {
					break
				}
			}
			return err
		})
	})
	command.MarkFlagsMutuallyExclusive("follow", "json")
	return command
}

func (c *cli) streamPeekCommand() *cobra.Command {
	command := leaf("peek NAME", "Show live records as they leave an app, without taking them",
		"weir stream peek ticks", "weir stream peek ingest --app filter --limit 100 --timeout 1m --json")
	name, label := c.streamName(command), c.labelFlag(command, "watch the app with this `label`, instead of what reaches the last")
	limit := command.Flags().Uint("limit", 10, "stop after this `number` of records; 0 is no limit")
	timeout := command.Flags().Duration("timeout", 10*time.Second, "stop after this long; 0 is no limit")
	type peeked struct {
		App string
		view.Content
	}
	return c.shows(command, func(k call) error {
		request := with(with(client.Get(client.Path("/streams/peek", *name, *label)), "limit", *limit), "timeout", *timeout)
		var seen bool
		err := k.eachLine(request, func(line string) error {
			seen = true
			return k.present(jsontext.Value(line), func(p peeked) error { return k.say("%s: %s", p.App, p.Bytes()) })
		})
		if err == nil && !seen {
			fmt.Fprintf(command.ErrOrStderr(), "No record passed in %v.\n", *timeout)
		}
		return err
	})
}

// eachLine visits the lines of a reply as they come.
func (k call) eachLine(r client.Request, visit func(string) error) error {
	body, err := k.Open(k.ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := bufio.NewReader(body); ; {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("the connection to the server broke: %w", err)
		} else if line == "" {
			return nil
		}
		if err := visit(strings.TrimSuffix(line, "\n")); err != nil {
			return err
		}
	}
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/view"
)

func pressureCells(p view.Pressure) (backlog, oldest, untilFull string) {
	oldest, untilFull = "-", "-"
	if !p.Oldest.IsZero() {
		oldest = brief(time.Since(p.Oldest))
	}
	if p.SecondsToFull > 0 {
		untilFull = humanize.RelTime(time.Time{}, time.Time{}.Add(time.Duration(min(p.SecondsToFull+1, 1e9))*time.Second), "", "")
	}
	return humanize.Comma(p.Backlog), oldest, untilFull
}

func (c *cli) statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show what is running, what is behind, and what stopped runs have left",
		Example: "  weir status\n  weir status --name ingest --json",
		Args:    cobra.NoArgs,
	}
	name, asJSON := c.nameFlag(command, "only the run with this `name`"), jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		runs, err := c.sample(command, *name)
		if err != nil && runs == nil {
			return err
		}
		if *asJSON {
			return errors.Join(err, printJSON(command.OutOrStdout(), runs))
		}
		return errors.Join(err, printStatus(command.OutOrStdout(), runs))
	}
	return command
}

// sample returns the status of one run, or of all if name is empty.
func (c *cli) sample(command *cobra.Command, name string) (runs []view.Run, err error) {
	if !c.asksServer(name) {
		dirs, err := c.runs(name)
		if err != nil {
			return nil, err
		}
		return view.Sample(dirs)
	}
	k, err := c.newCall(command)
	if err == nil {
		err = k.Call(k.ctx, client.Get("/status"), &runs)
	}
	return slices.DeleteFunc(runs, func(run view.Run) bool { return name != "" && run.Name != name }), err
}

func printStatus(out io.Writer, runs []view.Run) error {
	if len(runs) == 0 {
		fmt.Fprintln(out, "Nothing is running, and no run has left anything behind.")
	}
	for i, run := range runs {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if run.Name != view.ServerRun {
			fmt.Fprintf(out, "Run %s\n", oneLine(run.Name))
		} else if run.Running {
			fmt.Fprintln(out, "The server")
		} else {
			fmt.Fprintln(out, "The server, which is stopped")
		}
		t := newTable(out, "STREAM", "STATE", "RATE", "BACKLOG", "OLDEST", "FULL IN", "DEAD", "DEFINITION")
		for _, s := range run.Streams {
			backlog, oldest, untilFull := pressureCells(s.Pressure)
			t.row(s.Name, string(s.State), perSecond(s.Rate), backlog, oldest, untilFull,
				humanize.Comma(s.DeadLetters), shorten(oneLine(s.Definition), 70))
		}
		if len(run.Destinations) > 0 {
			fmt.Fprintln(t)
			t.row("DESTINATION", "GROUP", "BACKLOG", "OLDEST", "FULL IN", "DROPPED", "SIZE")
		}
		for _, d := range run.Destinations {
			backlog, oldest, untilFull := pressureCells(d.Pressure)
			t.row(d.Name, cmp.Or(d.Group, "(no reader)"), backlog, oldest, untilFull, humanize.Comma(d.Dropped),
				fmt.Sprintf("%v of %v", app.Size(d.Bytes), app.Size(d.Quota)))
		}
		if err := t.Flush(); err != nil {
			return err
		}
		for _, s := range run.Streams {
			if s.Error != "" {
				fmt.Fprintf(out, "Last error of %s, %s: %s\n", oneLine(s.Name), humanize.Time(s.ErrorTime), oneLine(s.Error))
			}
		}
	}
	return nil
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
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
		dirs, err := c.runs(*name)
		if err != nil {
			return err
		}
		runs, err := view.Sample(dirs)
		if *asJSON {
			return errors.Join(err, printJSON(command.OutOrStdout(), runs))
		}
		return errors.Join(err, printStatus(command.OutOrStdout(), runs))
	}
	return command
}

func printStatus(out io.Writer, runs []view.Run) error {
	if len(runs) == 0 {
		fmt.Fprintln(out, "Nothing is running, and no run has left anything behind.")
	}
	for i, run := range runs {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "Run %s\n", run.Name)
		t := newTable(out, "STREAM", "STATE", "RATE", "BACKLOG", "OLDEST", "FULL IN", "DEAD", "DEFINITION")
		for _, s := range run.Streams {
			backlog, oldest, untilFull := pressureCells(s.Pressure)
			t.row(s.Name, string(s.State), humanize.Comma(int64(s.Rate+0.5))+"/s", backlog, oldest, untilFull,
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
				fmt.Fprintf(out, "Last error of %s, %s: %s\n", s.Name, humanize.Time(s.ErrorTime), oneLine(s.Error))
			}
		}
	}
	return nil
}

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
	"github.com/weir/weir/internal/store"
)

// sampleTime is how long running stores are watched to find their rates.
const sampleTime = time.Second

type runView struct {
	Name         string            `json:"name"`
	Running      bool              `json:"running"`
	Streams      []streamView      `json:"streams"`
	Destinations []destinationView `json:"destinations"`
}

type streamView struct {
	Name       string      `json:"name"`
	Definition string      `json:"definition"`
	State      store.State `json:"state"`
	Read       int64       `json:"read"`
	Rate       float64     `json:"rate"`
	pressure
	DeadLetters int64     `json:"deadLetters"`
	Error       string    `json:"lastError,omitempty"`
	ErrorTime   time.Time `json:"lastErrorTime,omitzero"`
}

type destinationView struct {
	Name  string `json:"name"`
	Group string `json:"group"`
	pressure
	Bytes   int64 `json:"bytes"`
	Quota   int64 `json:"quota"`
	Dropped int64 `json:"dropped"`
}

// pressure is how far behind a reader is, and how long its destination can grow at the present rate.
type pressure struct {
	Backlog       int64     `json:"backlog"`
	Oldest        time.Time `json:"oldest,omitzero"`
	SecondsToFull float64   `json:"secondsUntilFull,omitzero"`
}

func (p *pressure) add(other pressure) {
	p.Backlog += other.Backlog
	if p.Oldest.IsZero() || !other.Oldest.IsZero() && other.Oldest.Before(p.Oldest) {
		p.Oldest = other.Oldest
	}
	if p.SecondsToFull == 0 || other.SecondsToFull > 0 && other.SecondsToFull < p.SecondsToFull {
		p.SecondsToFull = other.SecondsToFull
	}
}

func (p pressure) cells() (backlog, oldest, untilFull string) {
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
		runs, err := sample(dirs)
		if *asJSON {
			return errors.Join(err, printJSON(command.OutOrStdout(), runs))
		}
		return errors.Join(err, printStatus(command.OutOrStdout(), runs))
	}
	return command
}

// sample looks at running stores twice. One that cannot be read does not hide the others.
func sample(dirs []store.Dir) (runs []runView, failures error) {
	earlier, at := map[store.Dir]*store.Status{}, map[store.Dir]time.Time{}
	for _, dir := range dirs {
		if dir.Running() {
			earlier[dir], _ = statusOf(dir) // the second look reports it
			at[dir] = time.Now()
		}
	}
	if len(earlier) > 0 {
		time.Sleep(sampleTime)
	}
	for _, dir := range dirs {
		if now, err := statusOf(dir); err == nil {
			runs = append(runs, viewOf(dir, cmp.Or(earlier[dir], now), now, time.Since(at[dir]).Seconds()))
		} else if !errors.Is(err, store.ErrGone) {
			failures = errors.Join(failures, err)
		}
	}
	return runs, failures
}

func viewOf(dir store.Dir, before, now *store.Status, seconds float64) runView {
	run := runView{Name: dir.Name(), Running: now.Running}
	byReader := map[store.Input]pressure{}
	for _, d := range now.Destinations {
		var untilFull float64
		if i := slices.IndexFunc(before.Destinations, func(b store.DestinationStatus) bool { return b.Name == d.Name }); i >= 0 {
			if growth := d.Bytes - before.Destinations[i].Bytes; growth > 0 {
				untilFull = float64(max(min(d.Quota-d.Bytes, dir.Spare()), 1)) / float64(growth) * seconds
			}
		}
		for _, g := range d.Groups {
			p := pressure{Backlog: g.Backlog, Oldest: g.Oldest}
			if g.Backlog > 0 {
				p.SecondsToFull = untilFull
			}
			byReader[store.Input{Destination: d.Name, Group: g.Name}] = p
			run.Destinations = append(run.Destinations, destinationView{d.Name, g.Name, p, d.Bytes, d.Quota, d.Dropped})
		}
	}
	for _, s := range now.Streams {
		view := streamView{Name: s.Name, Definition: s.Definition, State: s.State, Read: s.Read, DeadLetters: s.DeadLetters, Error: s.Error, ErrorTime: s.ErrorTime}
		if i := slices.IndexFunc(before.Streams, func(b store.StreamStatus) bool { return b.Name == s.Name }); i >= 0 {
			view.Rate = float64(max(s.Read-before.Streams[i].Read, 0)) / seconds
		}
		for _, input := range s.Inputs {
			view.add(byReader[input])
		}
		run.Streams = append(run.Streams, view)
	}
	return run
}

func printStatus(out io.Writer, runs []runView) error {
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
			backlog, oldest, untilFull := s.cells()
			t.row(s.Name, string(s.State), humanize.Comma(int64(s.Rate+0.5))+"/s", backlog, oldest, untilFull,
				humanize.Comma(s.DeadLetters), shorten(oneLine(s.Definition), 70))
		}
		if len(run.Destinations) > 0 {
			fmt.Fprintln(t)
			t.row("DESTINATION", "GROUP", "BACKLOG", "OLDEST", "FULL IN", "DROPPED", "SIZE")
		}
		for _, d := range run.Destinations {
			backlog, oldest, untilFull := d.cells()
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

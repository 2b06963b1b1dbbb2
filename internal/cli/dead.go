package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/view"
)

func (c *cli) deadCommand() *cobra.Command {
	return group("dead", "List, show, replay or drop the records that apps refused",
		"  weir dead list\n  weir dead show 3\n  weir dead replay --app http --rate 100",
		c.deadListCommand(), c.deadShowCommand(), c.deadReplayCommand(), c.deadDropCommand())
}

// A choice is the flags and arguments that choose dead letters.
type choice struct {
	*cli
	command      *cobra.Command
	name         *string
	filter       store.Filter
	since, until string
}

func (c *cli) choiceFlags(command *cobra.Command) *choice {
	ch := &choice{cli: c, command: command, name: c.nameFlag(command, "only those of the run with this `name`")}
	flags := command.Flags()
	flags.StringVar(&ch.filter.Stream, "stream", "", "only those of this stream")
	completeFlag(command, "stream", c.completeStream)
	flags.StringVar(&ch.filter.App, "app", "", "only those that the app with this `label` refused")
	flags.StringVar(&ch.filter.Cause, "cause", "", "only those whose cause contains this `text`")
	flags.StringVar(&ch.filter.File, "file", "", "only those whose file's path contains this `text`")
	flags.StringVar(&ch.since, "since", "", "only those since a `time`: 2027-01-05T08:00:00Z, 2027-01-05, or an age such as 2h")
	flags.StringVar(&ch.until, "until", "", "only those before a `time`")
	flags.Int64Var(&ch.filter.Limit, "limit", 0, "at most this `number`, oldest first")
	return ch
}

// each calls visit with the filter of each store that ids, as `dead list` prints them, and the flags allow.
// Visit returns how many letters it took, which counts against the limit.
func (ch *choice) each(ids []string, visit func(letterbox, store.Filter) (int64, error)) (total int64, err error) {
	filter := ch.filter
	if filter.Since, err = parseTime("since", ch.since); err != nil {
		return 0, err
	}
	if filter.Until, err = parseTime("until", ch.until); err != nil {
		return 0, err
	}
	if filter.Limit < 0 {
		return 0, usagef("--limit %d: want a number, or 0 for all", filter.Limit)
	}
	boxes, err := ch.boxes(ids)
	if err != nil {
		return 0, err
	}
	byRun, err := locate(boxes, ids)
	if err != nil {
		return 0, err
	}
	for _, box := range boxes {
		if filter.IDs = byRun[box.name()]; len(ids) > 0 && filter.IDs == nil {
			continue
		}
		if ch.filter.Limit > 0 {
			if filter.Limit = ch.filter.Limit - total; filter.Limit == 0 {
				break
			}
		}
		n, failure := visit(box, filter)
		total, err = total+n, errors.Join(err, failure)
	}
	return total, err
}

// boxes returns the server's letterbox if the command is for the server, and otherwise those of the data directory.
func (ch *choice) boxes(ids []string) (boxes []letterbox, err error) {
	isLocal := func(id string) bool {
		run, _, _ := splitLetterID(id)
		return !ch.asksServer(run)
	}
	if ch.asksServer(*ch.name) && !slices.ContainsFunc(ids, isLocal) {
		k, err := ch.newCall(ch.command)
		return []letterbox{serverBox{k}}, err
	}
	dirs, err := ch.runs(*ch.name)
	for _, dir := range dirs {
		boxes = append(boxes, dirBox{dir})
	}
	return boxes, err
}

// locate finds the run of each id. The run's name may be left out where only one run has that number.
func locate(boxes []letterbox, ids []string) (map[string][]int64, error) {
	byRun := map[string][]int64{}
	for _, id := range ids {
		run, number, err := splitLetterID(id)
		if err != nil {
			return nil, err
		}
		var holders []string
		for _, box := range boxes {
			if run != "" && run != box.name() {
				continue
			}
			if n, err := box.count(store.Filter{IDs: []int64{number}}); err != nil {
				return nil, err
			} else if n > 0 {
				holders = append(holders, box.name())
			}
		}
		switch len(holders) {
		case 0:
			return nil, fmt.Errorf("there is no dead letter %s", id)
		case 1:
			byRun[holders[0]] = append(byRun[holders[0]], number)
		default:
			return nil, usagef("several runs have a dead letter %d; say which, as in %s/%[1]d", number, holders[0])
		}
	}
	return byRun, nil
}

func parseTime(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	age, err := app.ParseDuration(text)
	if err != nil {
		return time.Time{}, usagef("--%s %s: want a time such as 2027-01-05T08:00:00Z or 2027-01-05, or an age such as 2h", flag, text)
	}
	return time.Now().Add(-age), nil
}

func (c *cli) deadReplayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay [ID...]",
		Short: "Send dead letters through their app again",
		Long: `Move dead letters to the input of the app that refused them. A running stream takes them at once, and a
stopped one when it is next deployed, or run with its --name. One that fails again becomes a new dead letter.`,
		Example: "  weir dead replay --name ingest --cause 'status 400' --dry-run\n  weir dead replay --name ingest --rate 100",
	}
	ch := c.choiceFlags(command)
	rate := command.Flags().Float64("rate", 0, "at most this `number` of records a second; 0 is no limit")
	dryRun := command.Flags().Bool("dry-run", false, "only say what would be replayed")
	command.RunE = func(command *cobra.Command, ids []string) error {
		if !(*rate >= 0.001 || *rate == 0) {
			return usagef("--rate %v: want 0, or at least 0.001 records a second", *rate)
		}
		out := command.OutOrStdout()
		var chosen int64
		total, err := ch.each(ids, func(box letterbox, f store.Filter) (int64, error) {
			all, n, err := box.replay(f, *rate, *dryRun)
			if err != nil {
				return 0, err
			}
			if chosen += all; n > 0 {
				fmt.Fprintf(out, "%s: %s\n", box.name(), replayOutcome(box, count(n, "dead letter"), *dryRun))
			}
			return n, nil
		})
		if chosen > total {
			fmt.Fprintf(out, "Left %s: queued already, or input that a source could not read, which must be corrected where it came from.\n",
				count(chosen-total, "dead letter"))
		} else if err == nil && total == 0 {
			fmt.Fprintln(out, noLetters)
		}
		return err
	}
	return command
}

func replayOutcome(box letterbox, letters string, dryRun bool) string {
	switch {
	case dryRun:
		return "would replay " + letters
	case box.running():
		return "replaying " + letters
	case box.name() == view.ServerRun:
		return "queued " + letters + " for when the server starts"
	}
	return "queued " + letters + " for the next `weir run --name " + box.name() + "`"
}

func (c *cli) deadDropCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "drop [ID...]", Short: "Delete dead letters for good",
		Example: "  weir dead drop import/12\n  weir dead drop --name import --until 7d\n  weir dead drop --all",
	}
	ch := c.choiceFlags(command)
	all := command.Flags().Bool("all", false, "drop every dead letter, where no id or filter is given")
	command.RunE = func(command *cobra.Command, ids []string) error {
		f := ch.filter
		if !*all && len(ids) == 0 && *ch.name+f.Stream+f.App+f.Cause+f.File+ch.since+ch.until == "" {
			return usagef("say which dead letters to drop: by id, with a filter such as --name, or --all")
		}
		total, err := ch.each(ids, letterbox.drop)
		if err == nil || total > 0 {
			fmt.Fprintf(command.OutOrStdout(), "Dropped %s.\n", count(total, "dead letter"))
		}
		return err
	}
	return command
}

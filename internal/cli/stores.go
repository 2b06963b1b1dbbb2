package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/internal/view"
)

// runs returns the store with a name, or all if it is empty.
func (c *cli) runs(name string) ([]store.Dir, error) {
	dataDir, err := c.dataDirectory()
	if err != nil {
		return nil, err
	}
	dirs, err := store.Runs(dataDir)
	if err != nil || name == "" {
		return dirs, err
	}
	var names []string
	for _, dir := range dirs {
		if names = append(names, dir.Name()); dir.Name() == name {
			return []store.Dir{dir}, nil
		}
	}
	return nil, usagef("%s has no run called %q%s", dataDir, name, suggest.Hint(name, names))
}

func (c *cli) nameFlag(command *cobra.Command, usage string) *string {
	name := command.Flags().String("name", "", usage)
	completeFlag(command, "name", c.completeRun)
	command.ValidArgsFunction = cobra.NoFileCompletions
	return name
}

func (c *cli) purgeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "purge --name NAME",
		Short: "Delete what a stopped run has left",
		Long: `Delete a stopped run's store, with its positions, backlogs and dead letters; or only empty one of its
destinations; or only remove a group that no longer reads, so that the destination stops keeping records for it.`,
		Example: "  weir purge --name old-import\n  weir purge --name ingest --destination orders --group audit",
		Args:    cobra.NoArgs,
	}
	name := c.nameFlag(command, "the run's `name`, as `weir status` shows it")
	destination := command.Flags().String("destination", "", "only empty this destination")
	group := command.Flags().String("group", "", "only remove this group from the destination")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *name == "" || *group != "" && *destination == "" {
			return usagef("purge needs --name, and --group needs --destination")
		}
		if *name == view.ServerRun {
			return usagef("the server's store holds all its streams; `weir stream destroy NAME --purge` deletes what one of them has left")
		}
		dirs, err := c.runs(*name)
		if err != nil {
			return err
		}
		if *destination == "" {
			err = dirs[0].Remove()
		} else if s, openErr := store.Open(dirs[0]); openErr != nil {
			err = openErr
		} else {
			err = errors.Join(s.Forget(*destination, *group), s.Close(store.Ending{}))
		}
		if errors.Is(err, store.ErrBusy) {
			return fmt.Errorf("%s is running; stop it first", *name)
		}
		return err
	}
	return command
}

package cli

import "github.com/spf13/cobra"

func (c *cli) serverCommands() []*cobra.Command { return nil }

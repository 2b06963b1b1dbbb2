package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagAliases are the other names that Data Flow's shell has for some flags.
var flagAliases = map[string]string{
	"app-ids":                               "app-id",
	"dataflow.uri":                          "server",
	"dataflow.username":                     "username",
	"dataflow.password":                     "password",
	"dataflow.skip-ssl-validation":          "skip-ssl-validation",
	"dataflow.credentials-provider-command": "credentials-provider-command",
	"dataflow.proxy.uri":                    "proxy-uri",
	"dataflow.proxy.username":               "proxy-username",
	"dataflow.proxy.password":               "proxy-password",
	"spring.shell.command-file":             "command-file",
	"spring.shell.history-size":             "history-size",
}

// flagName makes --propertiesFile the same flag as --properties-file.
func flagName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	var kebab strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			kebab.WriteByte('-')
		}
		kebab.WriteRune(unicode.ToLower(r))
	}
	return pflag.NormalizedName(cmp.Or(flagAliases[kebab.String()], kebab.String()))
}

// joinSwitches turns `--deploy true` into `--deploy=true`, as Data Flow's shell takes both.
func joinSwitches(root *cobra.Command, args []string) []string {
	args = append([]string{}, args...) // never nil, for which cobra would take the program's own
	command, _, err := root.Find(args)
	if err != nil || command.Name() == "eval" { // whose argument may well be the word true
		return args
	}
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		name, isFlag := strings.CutPrefix(args[i], "--")
		switch flag, next := command.Flag(name), strings.ToLower(args[i+1]); {
		case !isFlag || flag == nil:
		case flag.NoOptDefVal == "":
			i++
		case next == "true" || next == "false":
			args = slices.Replace(args, i, i+2, args[i]+"="+next)
		}
	}
	return args
}

// subject adds the flag that says what a command is about, which may also be given as its one argument.
func subject(command *cobra.Command, flag, usage string, complete cobra.CompletionFunc) *string {
	value := command.Flags().String(flag, "", usage+"; may be given bare")
	completeFlag(command, flag, complete)
	command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 || *value != "" {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(command, args, typed)
	}
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 && *value == "" {
			*value, args = args[0], args[1:]
		}
		if len(args) > 0 {
			return fmt.Errorf("unexpected argument %q; a value with spaces needs quotes", args[0])
		} else if *value == "" {
			return fmt.Errorf("give %s", strings.ReplaceAll(usage, "`", ""))
		}
		return nil
	}
	return value
}

// required adds a flag that must be given.
func required(command *cobra.Command, flag, usage string) *string {
	value := command.Flags().String(flag, "", usage+" (required)")
	cobra.CheckErr(command.MarkFlagRequired(flag))
	return value
}

// checkFlags finds the mistakes that cobra would only find after a command has begun, and empty required values.
func checkFlags(command *cobra.Command) error {
	err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil && flag.Value.String() == "" {
			err = errors.Join(err, fmt.Errorf("--%s cannot be empty", flag.Name))
		}
	})
	return err
}

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, complete))
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// leaf returns a command that takes no arguments, until subject gives it one.
func leaf(use, short string, examples ...string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Example: "  " + strings.Join(examples, "\n  "),
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions}
}

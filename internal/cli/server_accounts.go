package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/cli/shell"
	"github.com/weir/weir/internal/suggest"
)

func (c *cli) userCommand() *cobra.Command {
	add := c.accountAddCommand(auth.User, func(command *cobra.Command, account *auth.Account) (string, error) {
		password, err := readNewPassword(command)
		if err != nil {
			return "", err
		} else if err := account.SetPassword(password); err != nil {
			return "", exit{exitUsage, err}
		}
		return "", nil
	})
	add.Short = "Add a user, whose password is asked for or read from standard input"
	add.Example = "  weir server user add ann --role view,create,deploy,modify\n  weir server user add ann --role view --replace < password.txt"
	return c.accountGroup(auth.User, "Manage the users who may log in to the server", add)
}

func (c *cli) tokenCommand() *cobra.Command {
	add := c.accountAddCommand(auth.Token, func(_ *cobra.Command, account *auth.Account) (string, error) {
		return account.NewToken() + "\n", nil
	})
	add.Short = "Add a token, and print it this once"
	add.Example = "  export WEIR_TOKEN=$(weir server token add ci --role view,modify)"
	return c.accountGroup(auth.Token, "Manage the bearer tokens that the server accepts", add)
}

func (c *cli) accountGroup(kind auth.Kind, short string, add *cobra.Command) *cobra.Command {
	command := group(string(kind), short, add.Example, add, c.accountListCommand(kind), c.accountRemoveCommand(kind))
	command.Long = short + ".\n\nA running server follows each change at once. From the first user or token on, every client must log in."
	return command
}

// accountAddCommand has equip give the account its secret. What that returns is printed once the account is stored.
func (c *cli) accountAddCommand(kind auth.Kind, equip func(*cobra.Command, *auth.Account) (string, error)) *cobra.Command {
	command := &cobra.Command{Use: "add NAME --role ROLES", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions}
	allRoles := strings.Join(auth.Words(auth.Roles()), ",")
	words := command.Flags().StringSlice("role", nil, "`roles`, none of which implies another: "+allRoles)
	replace := command.Flags().Bool("replace", false, fmt.Sprintf("replace the %s of that name, secret and roles alike", kind))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(auth.Words(auth.Roles()), cobra.ShellCompDirectiveNoFileComp)))
	command.RunE = c.atHome(func(command *cobra.Command, home serverHome, args []string) error {
		account := auth.Account{Name: args[0], Created: time.Now().UTC().Truncate(time.Second)}
		if err := auth.CheckName(account.Name); err != nil {
			return exit{exitUsage, err}
		} else if len(*words) == 0 {
			return usagef("give --role some of %s", allRoles)
		}
		for _, word := range *words {
			if role, err := auth.ParseRole(strings.TrimSpace(word)); err != nil {
				return exit{exitUsage, err}
			} else if !slices.Contains(account.Roles, role) {
				account.Roles = append(account.Roles, role)
			}
		}
		output, err := equip(command, &account)
		if err != nil {
			return err
		}
		if err := home.accounts().Update(func(accounts []auth.Account) ([]auth.Account, error) {
			switch i := slices.IndexFunc(accounts, func(a auth.Account) bool { return a.Name == account.Name }); {
			case i < 0:
				return append(accounts, account), nil
			case accounts[i].Kind != kind:
				return nil, usagef("a %s is already called %s; choose another name", accounts[i].Kind, account.Name)
			case !*replace:
				return nil, usagef("the %s %s exists already; --replace replaces it", kind, account.Name)
			default:
				return slices.Replace(accounts, i, i+1, account), nil
			}
		}); err != nil {
			return err
		}
		fmt.Fprintf(command.ErrOrStderr(), "Added the %s %s. Clients of the server on %s must log in.\n", kind, account.Name, home)
		_, err = io.WriteString(command.OutOrStdout(), output)
		return err
	})
	return command
}

func readNewPassword(command *cobra.Command) (string, error) {
	if !isTerminal(os.Stdin) {
		text, err := io.ReadAll(io.LimitReader(command.InOrStdin(), 4096))
		line, _, _ := strings.Cut(string(text), "\n")
		return strings.TrimSuffix(line, "\r"), err
	}
	password, err := shell.Ask("Password: ", true)
	if password == "" || err != nil {
		return "", err
	}
	again, err := shell.Ask("Password again: ", true)
	if err == nil && again != password {
		err = usagef("the two passwords differ")
	}
	return password, err
}

func (c *cli) accountListCommand(kind auth.Kind) *cobra.Command {
	command := &cobra.Command{
		Use: "list", Short: fmt.Sprintf("List the %ss and their roles", kind), Example: fmt.Sprintf("  weir server %s list", kind),
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = c.atHome(func(command *cobra.Command, home serverHome, _ []string) error {
		accounts, err := home.accounts().Read()
		if err != nil {
			return err
		}
		accounts = slices.DeleteFunc(accounts, func(a auth.Account) bool { return a.Kind != kind })
		if *asJSON {
			for i := range accounts {
				accounts[i].Hash = ""
			}
			return printJSON(command.OutOrStdout(), accounts)
		}
		table := newTable(command.OutOrStdout(), "NAME", "ROLES", "CREATED")
		for _, account := range accounts {
			table.row(account.Name, strings.Join(auth.Words(account.Roles), ","), account.Created.Local().Format(time.DateTime))
		}
		return table.Flush()
	})
	return command
}

func (c *cli) accountRemoveCommand(kind auth.Kind) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: fmt.Sprintf("Remove a %s", kind), Example: fmt.Sprintf("  weir server %s remove ann", kind),
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: c.atHome(func(command *cobra.Command, home serverHome, args []string) error {
			return home.accounts().Update(func(accounts []auth.Account) ([]auth.Account, error) {
				var others []string
				for i, account := range accounts {
					if account.Kind != kind {
						continue
					} else if account.Name != args[0] {
						others = append(others, account.Name)
						continue
					}
					if len(accounts) == 1 {
						fmt.Fprintf(command.ErrOrStderr(), "That was the last account, and login stays on. To do without, delete %s and restart the server.\n", home.accounts())
					}
					return slices.Delete(accounts, i, i+1), nil
				}
				return nil, usagef("%s has no %s called %q%s", home, kind, args[0], suggest.Hint(args[0], others))
			})
		}),
	}
}

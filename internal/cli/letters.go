package cli

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/view"
)

const (
	noLetters = "No dead letters."
	// tableRows is how many letters a table shows unless --limit says otherwise.
	tableRows = 100
)

func place(v view.Letter) string {
	if v.File == "" {
		return "-"
	}
	return fmt.Sprintf("%s:%d", v.File, v.Line)
}

// letters calls visit with each chosen letter.
func (ch *choice) letters(ids []string, visit func(view.Letter) error) (int64, error) {
	return ch.each(ids, func(box letterbox, f store.Filter) (n int64, err error) {
		for letter, err := range box.letters(f) {
			if err == nil {
				err = visit(letter)
			}
			if err != nil {
				return n, err
			}
			n++
		}
		return n, nil
	})
}

// printJSON writes the chosen letters as an array, without holding them all.
func (ch *choice) printJSON(w io.Writer, ids []string) error {
	out := bufio.NewWriter(w)
	encoder := jsontext.NewEncoder(out, jsonOptions)
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	n, err := ch.letters(ids, func(v view.Letter) error { return json.MarshalEncode(encoder, v) })
	if err != nil && n == 0 {
		return err
	}
	return errors.Join(err, encoder.WriteToken(jsontext.EndArray), out.Flush())
}

func (c *cli) deadListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List dead letters, oldest first", Args: cobra.NoArgs,
		Example: "  weir dead list\n  weir dead list --name import --app filter --json"}
	ch, asJSON := c.choiceFlags(command), jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		out := command.OutOrStdout()
		if *asJSON {
			return ch.printJSON(out, nil)
		}
		total, err := ch.each(nil, letterbox.count)
		if total == 0 {
			if err == nil {
				fmt.Fprintln(out, noLetters)
			}
			return err
		}
		if !command.Flags().Changed("limit") {
			ch.filter.Limit = tableRows
		}
		t := newTable(out, "ID", "TIME", "APP", "PLACE", "CAUSE")
		shown, err := ch.letters(nil, func(v view.Letter) error {
			if v.Queued {
				v.Cause = "(queued for replay) " + v.Cause
			}
			t.row(v.ID, localTime(v.Time), v.App, place(v), shorten(v.Cause, 200))
			return nil
		})
		if err = errors.Join(err, t.Flush()); shown < total {
			fmt.Fprintf(out, "Showing %d of %s; --limit 0 shows all.\n", shown, count(total, "dead letter"))
		}
		return err
	}
	return command
}

func (c *cli) deadShowCommand() *cobra.Command {
	command := &cobra.Command{Use: "show [ID...]", Short: "Show dead letters with their headers and payloads",
		Example: "  weir dead show import/12\n  weir dead show --name import --payload > refused.jsonl"}
	ch, asJSON := c.choiceFlags(command), jsonFlag(command)
	onlyPayload := command.Flags().Bool("payload", false, "print only each payload, unchanged, and a newline")
	command.RunE = func(command *cobra.Command, ids []string) error {
		if *asJSON {
			return ch.printJSON(command.OutOrStdout(), ids)
		}
		out := bufio.NewWriter(command.OutOrStdout())
		n, err := ch.letters(ids, func(v view.Letter) (err error) {
			if *onlyPayload {
				_, err = fmt.Fprintf(out, "%s\n", v.Bytes())
				return err
			}
			return printLetter(out, v)
		})
		if n == 0 && err == nil && !*onlyPayload {
			fmt.Fprintln(out, noLetters)
		}
		return errors.Join(err, out.Flush())
	}
	return command
}

func printLetter(out io.Writer, v view.Letter) error {
	t := newTable(out)
	t.row("id", v.ID)
	t.row("time", v.Time.Local().Format(time.RFC3339))
	t.row("stream", v.Stream)
	t.row("app", v.App)
	t.row("place", place(v))
	t.row("cause", v.Cause)
	for _, name := range slices.Sorted(maps.Keys(v.Headers)) {
		t.row("header", fmt.Sprintf("%s: %v", name, v.Headers[name]))
	}
	if err := t.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "\n%s\n\n", printable(string(v.Bytes())))
	return err
}

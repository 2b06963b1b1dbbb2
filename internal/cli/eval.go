package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/spel"
)

var payloadKinds = map[string]spel.PayloadKind{"string": spel.Text, "bytes": spel.Bytes, "json": spel.Parsed}

func evalCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "eval [flags] [--] 'EXPRESSION'",
		Short: "Try an expression on a payload",
		Example: `  weir eval --payload='{"user": {"name": "ada"}}' 'payload.user.name.toUpperCase()'
  weir eval --json --headers='{"retries": 2}' -- "-headers['retries']"`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	payload := command.Flags().String("payload", "", "the record's payload")
	kind := command.Flags().String("payload-type", "string", "string (which may hold JSON), bytes, or json (an already parsed map or list)")
	headers := command.Flags().String("headers", "{}", "the record's headers, as a `JSON` object")
	asJSON := jsonFlag(command)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("payload-type",
		cobra.FixedCompletions(slices.Sorted(maps.Keys(payloadKinds)), cobra.ShellCompDirectiveNoFileComp)))
	command.RunE = func(command *cobra.Command, args []string) error {
		message, err := messageOf(*payload, *kind, *headers)
		if err != nil {
			return err
		}
		out := command.OutOrStdout()
		value, err := evaluate(args[0], message)
		if failure, ok := errors.AsType[*spel.Error](err); ok {
			status := exitFailed
			if failure.Phase == "parse" {
				status = exitUsage
			}
			if *asJSON {
				return failJSON(out, status, map[string]any{"phase": failure.Phase, "pos": failure.Pos, "message": failure.Message})
			} else if failure.Pos >= 0 {
				err = &dsl.Error{Pos: failure.Pos, Message: failure.Message, Text: args[0]}
			}
			return exit{status, err}
		} else if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(out, map[string]any{"result": value.Describe()})
		}
		_, err = fmt.Fprintf(out, "%s\n", value.AppendPayload(nil))
		return err
	}
	return command
}

func evaluate(source string, message *spel.Message) (spel.Value, error) {
	expression, err := spel.NewScope().Compile(source)
	if err != nil {
		return spel.Value{}, err
	}
	return expression.Eval(new(spel.Machine), message)
}

func messageOf(payload, kindName, headersJSON string) (*spel.Message, error) {
	kind, ok := payloadKinds[kindName]
	if !ok {
		return nil, usagef("--payload-type %s: want string, bytes or json", kindName)
	}
	// Expressions read JSON with its integers whole.
	parsed, err := evaluate("payload", &spel.Message{Payload: []byte(headersJSON), Kind: spel.Parsed})
	headers, ok := parsed.Go().(map[string]any)
	if err != nil || !ok {
		return nil, usagef(`--headers %s: want a JSON object, such as {"region": "eu"}`, headersJSON)
	}
	record := &app.Record{Origin: &app.Origin{Time: time.Now()}}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		record.Headers = record.Headers.With(name, headers[name])
	}
	return &spel.Message{Payload: []byte(payload), Kind: kind, Headers: record}, nil
}

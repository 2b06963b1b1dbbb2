package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/plan"
)

func (c *cli) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain [flags] ('DEFINITION' | -f weir.yaml)",
		Short: "Check a pipeline and show its stages",
		Long:  "Check a pipeline without running it. Show which apps are fused into one stage, and why each boundary is there.",
		Example: `  weir explain "http | filter --expression='payload.level == ''error''' | log"
  weir explain --syntax --json --name orders -- ':orders > log'`,
	}
	d := c.definitionFlags(command, "the stream's `name`")
	syntax := command.Flags().Bool("syntax", false, "only parse, as Data Flow does, and show the wiring; the apps need not exist")
	asJSON := jsonFlag(command)
	command.MarkFlagsMutuallyExclusive("syntax", "file")
	command.RunE = func(command *cobra.Command, args []string) error {
		name, out := d.name, command.OutOrStdout()
		if !command.Flags().Changed("name") {
			name = "stream"
		}
		if *syntax {
			return explainSyntax(out, name, args[0], *asJSON)
		}
		apps, err := c.entries(command)
		if err != nil {
			return err
		}
		p, err := d.plan(name, args, defaults(apps))
		switch {
		case err != nil && *asJSON:
			return failJSON(out, exitUsage, map[string]string{"message": err.Error()})
		case err != nil:
			return err
		case *asJSON:
			return printJSON(out, map[string]any{"result": map[string]any{"stages": stageViews(p), "notices": p.Notices}})
		}
		printPlan(out, p)
		return nil
	}
	return command
}

// failJSON prints a failure where a caller that asked for JSON looks for it.
func failJSON(out io.Writer, status int, failure any) error {
	return cmp.Or(printJSON(out, map[string]any{"error": failure}), error(exit{status: status}))
}

func explainSyntax(out io.Writer, name, text string, asJSON bool) error {
	stream, err := dsl.Parse(name, text)
	if mistake, ok := errors.AsType[*dsl.Error](err); ok && asJSON {
		return failJSON(out, exitUsage, mistake)
	} else if err != nil {
		return exit{exitUsage, err}
	}
	if asJSON {
		return printJSON(out, map[string]any{"result": stream.Wiring()})
	}
	t := newTable(out, "LABEL", "APP", "TYPE", "OPTIONS")
	for _, a := range stream.Apps {
		var options []string
		for _, o := range a.Options {
			options = append(options, "--"+o.Name+"="+dsl.Quote(o.Value))
		}
		t.row(a.Label, a.Name, a.Type, strings.Join(options, " "))
	}
	return t.Flush()
}

type stageView struct {
	Stream    string       `json:"stream"`
	Instances int          `json:"instances"`
	Inputs    []inputView  `json:"inputs"`
	Apps      []appView    `json:"apps"`
	Outputs   []outputView `json:"outputs"`
}

type inputView struct {
	Destination string `json:"destination"`
	Group       string `json:"group"`
}

type appView struct {
	Label string   `json:"label"`
	Name  string   `json:"name"`
	Type  app.Type `json:"type"`
	Tap   string   `json:"tap,omitempty"`
}

type outputView struct {
	Destination string `json:"destination"`
	Reason      string `json:"reason"`
}

func stageViews(p *plan.Plan) (views []stageView) {
	for _, stage := range p.Stages {
		view := stageView{Stream: stage.Stream.Name, Instances: stage.Instances}
		for _, input := range stage.Inputs {
			view.Inputs = append(view.Inputs, inputView(input))
		}
		for _, a := range stage.Apps {
			view.Apps = append(view.Apps, appView{a.Label, a.Name, a.Type, a.Tap})
		}
		for _, output := range stage.Outputs {
			view.Outputs = append(view.Outputs, outputView{output.Destination, output.Reason})
		}
		views = append(views, view)
	}
	return views
}

func printPlan(out io.Writer, p *plan.Plan) {
	var number int
	for _, stage := range p.Stages {
		if number++; stage.First {
			number = 1
			fmt.Fprintln(out, stage.Stream.Name)
			for _, input := range stage.Inputs {
				fmt.Fprintf(out, "  :%s  is read as the group %s\n", input.Destination, input.Group)
			}
		}
		var labels, notes []string
		for _, a := range stage.Apps {
			if labels = append(labels, a.Label); a.Label != a.Name {
				labels[len(labels)-1] += ": " + a.Name
			}
		}
		if len(labels) > 1 {
			notes = append(notes, "fused, one commit")
		}
		if stage.Instances > 1 {
			notes = append(notes, count(int64(stage.Instances), "instance"))
		}
		line := fmt.Sprintf("  stage %d  %s", number, strings.Join(labels, " | "))
		if notes != nil {
			line += "  (" + strings.Join(notes, "; ") + ")"
		}
		fmt.Fprintln(out, line)
		for _, a := range stage.Apps {
			if a.Tap != "" {
				fmt.Fprintf(out, "    :%s  gets a copy, because a tap reads it\n", a.Tap)
			}
		}
		for _, output := range stage.Outputs {
			fmt.Fprintf(out, "  :%s  is a destination, because %s\n", output.Destination, printable(output.Reason))
		}
	}
	for _, notice := range p.Notices {
		fmt.Fprintln(out, "note:", notice)
	}
}

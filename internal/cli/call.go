package cli

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
)

// A call is one run of a command that talks to the server.
type call struct {
	*client.Client
	ctx    context.Context
	out    io.Writer
	asJSON bool
}

func (c *cli) newCall(command *cobra.Command) (call, error) {
	server, err := c.client()
	asJSON, _ := command.Flags().GetBool("json") // false for a command without the flag
	return call{server, command.Context(), command.OutOrStdout(), asJSON}, err
}

// acts makes run the work of a command.
func (c *cli) acts(command *cobra.Command, run func(call) error) *cobra.Command {
	command.RunE = func(command *cobra.Command, _ []string) error {
		k, err := c.newCall(command)
		if err != nil {
			return err
		}
		return run(k)
	}
	return command
}

// shows is acts for a command that prints data.
func (c *cli) shows(command *cobra.Command, run func(call) error) *cobra.Command {
	jsonFlag(command)
	return c.acts(command, run)
}

// change makes a request, and says that it is done.
func (k call) change(r client.Request, format string, args ...any) error {
	if err := k.Call(k.ctx, r, nil); err != nil {
		return err
	}
	return k.say(format, args...)
}

func (k call) say(format string, args ...any) error {
	_, err := fmt.Fprintln(k.out, printable(fmt.Sprintf(format, args...)))
	return err
}

// show prints the reply to a request: as it is for --json, and otherwise with print.
func (k call) show[T any](r client.Request, print func(T) error) error {
	var reply jsontext.Value
	if err := k.Call(k.ctx, r, &reply); err != nil {
		return err
	}
	return k.present(reply, print)
}

// showPages is show for the items of all pages.
func (k call) showPages[T any](r client.Request, print func([]T) error) error {
	items, err := k.List[jsontext.Value](k.ctx, r)
	if err != nil {
		return err
	}
	return k.present(items, print)
}

func (k call) present[T any](reply any, print func(T) error) error {
	if k.asJSON {
		return printJSON(k.out, reply)
	}
	text, err := json.Marshal(reply, jsonOptions)
	if err != nil {
		return err
	}
	var value T
	if err := json.Unmarshal(text, &value, client.Exact); err != nil {
		return fmt.Errorf("read the server's reply: %w", err)
	}
	return print(value)
}

func post(path string, body any) client.Request {
	return client.Request{Method: http.MethodPost, Path: path, Body: body}
}

func remove(path string) client.Request { return client.Request{Method: http.MethodDelete, Path: path} }

// with adds a parameter to a request's query.
func with(r client.Request, name string, value any) client.Request {
	if r.Query == nil {
		r.Query = url.Values{}
	}
	r.Query.Set(name, fmt.Sprint(value))
	return r
}

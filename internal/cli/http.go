package cli

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
)

func httpCommand() *cobra.Command {
	const example = "weir http post http://localhost:8080 --data hello"
	get := leaf("get URL", "Send a GET request, and print the answer", "weir http get http://localhost:9393/about")
	sendsHTTP(get, func() (client.Request, error) { return client.Get(""), nil })

	send := leaf("post URL (--data TEXT | --file PATH)", "Send a POST request, such as a record for an http source", example,
		"weir http post http://localhost:8080 --file order.json --content-type application/json")
	data := send.Flags().String("data", "", "the body")
	file := send.Flags().String("file", "", "take the body from this `path`")
	contentType := send.Flags().String("content-type", "text/plain", "the body's media `type`")
	send.MarkFlagsOneRequired("data", "file")
	send.MarkFlagsMutuallyExclusive("data", "file")
	sendsHTTP(send, func() (_ client.Request, err error) {
		content := client.Content{Type: *contentType, Data: []byte(*data)}
		if send.Flags().Changed("file") {
			content.Data, err = os.ReadFile(*file)
		}
		return post("", content), err
	})
	return group("http", "Send a request to any address", "  "+example, get, send)
}

// sendsHTTP makes a command send a request to its target, which never gets the credentials for the server.
func sendsHTTP(command *cobra.Command, request func() (client.Request, error)) {
	var config client.Config
	target, flags := subject(command, "target", "the `URL` to call", cobra.NoFileCompletions), command.Flags()
	flags.StringVar(&config.Username, "username", "", "sign in with this `name`")
	flags.StringVar(&config.Password, "password", "", "the password")
	flags.StringVar(&config.CAFile, "ca-file", "", "also trust the certificates in this PEM `file`")
	flags.BoolVar(&config.SkipVerify, "skip-ssl-validation", false, "accept any certificate, also an impostor's")
	command.RunE = func(command *cobra.Command, _ []string) error {
		config.URL = *target
		to, err := client.New(config)
		if err != nil {
			return exit{exitUsage, err}
		}
		r, err := request()
		if err != nil {
			return exit{exitUsage, err}
		}
		response, err := to.Send(command.Context(), r)
		if err != nil {
			return exit{exitFailed, err}
		}
		defer response.Body.Close()
		fmt.Fprintln(command.ErrOrStderr(), ">", oneLine(response.Status+" "+response.Header.Get("Location")))
		if err := printBody(command.OutOrStdout(), response.Body); err != nil || response.StatusCode >= http.StatusMultipleChoices {
			return exit{exitFailed, err}
		}
		return nil
	}
}

// printBody leaves a body unchanged, unless it goes to a terminal.
func printBody(out io.Writer, body io.Reader) error {
	if !isTerminal(os.Stdout) {
		_, err := io.Copy(out, body)
		return err
	}
	text, err := io.ReadAll(body)
	if len(text) > 0 {
		fmt.Fprintln(out, printable(strings.TrimRight(string(text), "\r\n")))
	}
	return err
}

package cli

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/internal/client"
)

const appsRoute = "/apps"

// A registration is one version of an app in the server's registry.
type registration struct {
	Name, Type, URI, Version string
	DefaultVersion           bool
}

func (r registration) isBuiltIn() bool { return strings.HasPrefix(r.URI, "builtin:") }

func (c *cli) appRegisterCommand() *cobra.Command {
	command := leaf("register NAME --type TYPE --uri URI", "Register an app with the server",
		"weir app register enrich --type processor --uri maven://com.example:enrich:1.0.0")
	name, kind := subject(command, "name", "the app's `name`", cobra.NoFileCompletions), requiredType(command)
	uri, flags := required(command, "uri", "the `URI` of the app: maven://, docker:, http(s):// or file://"), command.Flags()
	metadata := flags.StringP("metadata-uri", "m", "", "the `URI` of its metadata")
	boot := flags.StringP("boot-version", "b", "", "its Spring Boot `version`: 2 (the default) or 3")
	force := flags.Bool("force", false, "replace this version if it is registered already")
	return c.acts(command, func(k call) error {
		form := url.Values{"uri": {*uri}, "force": {strconv.FormatBool(*force)}}
		for key, value := range map[string]string{"metadata-uri": *metadata, "bootVersion": *boot} {
			if value != "" {
				form.Set(key, value)
			}
		}
		return k.change(post(client.Path(appsRoute, *kind, *name), form), "Successfully registered application '%s:%s'", *kind, *name)
	})
}

func requiredType(command *cobra.Command) *string {
	kind := required(command, "type", "the app's `type`: "+strings.Join(appTypes, ", "))
	completeFlag(command, "type", oneOf(appTypes...))
	return kind
}

func (c *cli) appUnregisterCommand() *cobra.Command {
	command := leaf("unregister NAME --type TYPE", "Remove a registered app", "weir app unregister enrich --type processor --version 1.0.0")
	name, kind := subject(command, "name", "the app's `name`", c.completeRegistered), requiredType(command)
	version := command.Flags().String("version", "", "remove this `version` instead of the default one")
	return c.acts(command, func(k call) error {
		return k.change(remove(client.Path(appsRoute, *kind, *name, *version)), "Successfully unregistered application '%s' with type '%s'.", *name, *kind)
	})
}

func (c *cli) appAllCommand() *cobra.Command {
	const short, example = "Remove every registered app that no deployed stream uses", "weir app all unregister"
	return group("all", short, "  "+example, c.acts(leaf("unregister", short, example), func(k call) error {
		return k.change(remove(appsRoute), "Successfully unregistered applications.")
	}))
}

func (c *cli) appDefaultCommand() *cobra.Command {
	command := leaf("default TYPE:NAME --version VERSION", "Choose the version of an app that streams get",
		"weir app default processor:enrich --version 1.1.0")
	id := subject(command, "id", "the app, as `type:name`", c.completeRegisteredID)
	version := required(command, "version", "a registered `version`")
	return c.acts(command, func(k call) error {
		kind, name, _ := strings.Cut(*id, ":")
		if !slices.Contains(appTypes, kind) || name == "" {
			return usagef("%q: want an app's type and name, as in processor:enrich", *id)
		}
		return k.change(client.Request{Method: http.MethodPut, Path: client.Path(appsRoute, kind, name, *version)},
			"New default Application %s:%s", *id, *version)
	})
}

func (c *cli) appImportCommand() *cobra.Command {
	command := leaf("import URI", "Register the apps of a file with lines such as source.name=URI", "weir app import --uri file:///etc/weir/apps.properties")
	uri := subject(command, "uri", "the file's path or `URI`", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
	local := command.Flags().Bool("local", true, "read the file here; with false, the server reads it")
	force := command.Flags().Bool("force", false, "replace the versions that are registered already")
	return c.acts(command, func(k call) error {
		form := url.Values{"force": {strconv.FormatBool(*force)}}
		if !*local {
			form.Set("uri", *uri)
		} else if text, err := k.read(*uri); err != nil {
			return exit{exitFailed, fmt.Errorf("read the list of apps: %w", err)}
		} else {
			form.Set("apps", text)
		}
		var saved struct {
			Page struct{ TotalElements int64 }
		}
		if err := k.Call(k.ctx, post(appsRoute, form), &saved); err != nil {
			return err
		}
		return k.say("Successfully registered %s", count(saved.Page.TotalElements, "application"))
	})
}

// read returns the text at a path, a file URI or a web address, which does not get the server's credentials.
func (k call) read(uri string) (string, error) {
	switch parsed, err := url.Parse(uri); {
	case err != nil:
	case parsed.Scheme == "file":
		uri = parsed.Path + parsed.Opaque
	case parsed.Scheme == "http" || parsed.Scheme == "https":
		web, err := client.New(client.Config{URL: uri, FollowRedirects: true})
		if err != nil {
			return "", err
		}
		var text strings.Builder
		err = web.Download(k.ctx, "", &text)
		return text.String(), err
	}
	text, err := os.ReadFile(uri)
	return string(text), err
}

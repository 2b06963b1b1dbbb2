package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/magiconair/properties"
	"github.com/spf13/cobra"
)

// propertyPrefixes start the keys of deployment properties.
var propertyPrefixes = []string{"app.", "deployer.", "version.", "scheduler.", "spring.cloud.dataflow.", "destination.", "dead-letters."}

// propertyFlags adds the flags that give deployment properties, and returns the function that reads them.
func propertyFlags(command *cobra.Command) func() (map[string]string, error) {
	list := command.Flags().String("properties", "", "deployment properties, as `key=value,key=value`")
	path := command.Flags().String("properties-file", "", "take them from a .properties, .yml or .yaml `file`")
	cobra.CheckErr(command.MarkFlagFilename("properties-file", "properties", "yml", "yaml"))
	command.MarkFlagsMutuallyExclusive("properties", "properties-file")
	return func() (map[string]string, error) {
		if !command.Flags().Changed("properties-file") {
			return splitProperties(*list)
		}
		content, err := os.ReadFile(*path)
		if err != nil {
			return nil, exit{exitUsage, err}
		}
		all, err := parsePropertiesFile(filepath.Ext(*path), content)
		if err != nil {
			return nil, usagef("%s: %w", *path, err)
		}
		return all, nil
	}
}

// splitProperties cuts a list at each comma that a deployment property's key follows. Other commas are part of a value.
func splitProperties(list string) (map[string]string, error) {
	all := map[string]string{}
	if strings.TrimSpace(list) == "" {
		return all, nil
	}
	var entries []string
	for piece := range strings.SplitSeq(list, ",") {
		starts := func(prefix string) bool { return strings.HasPrefix(strings.TrimSpace(piece), prefix) }
		if entries == nil || strings.Contains(piece, "=") && slices.ContainsFunc(propertyPrefixes, starts) {
			entries = append(entries, piece)
		} else {
			entries[len(entries)-1] += "," + piece
		}
	}
	for _, entry := range entries {
		key, value, ok := strings.Cut(entry, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, usagef("--properties: want key=value, as in app.log.level=WARN,deployer.log.count=2")
		}
		all[key] = strings.TrimSpace(value)
	}
	return all, nil
}

func parsePropertiesFile(extension string, content []byte) (map[string]string, error) {
	content = []byte(strings.TrimPrefix(string(content), "\ufeff"))
	if extension != ".yml" && extension != ".yaml" {
		parsed, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes(content)
		if err != nil {
			return nil, err
		}
		return parsed.Map(), nil
	}
	file, err := parser.ParseBytes(content, 0)
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n") // the rest quotes the file, secrets and all
		return nil, errors.New(message)
	}
	all := map[string]string{}
	for _, document := range file.Docs {
		if _, isMap := document.Body.(*ast.MappingNode); !isMap && document.Body != nil {
			return nil, errors.New("want a map of keys to values")
		}
		if err := flatten(all, "", document.Body); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// flatten joins nested keys with dots. It keeps each value as it was written, so the version 1.10 stays 1.10.
func flatten(all map[string]string, key string, node ast.Node) (err error) {
	switch node := node.(type) {
	case nil:
	case *ast.MappingNode:
		for _, entry := range node.Values {
			err = errors.Join(err, flatten(all, strings.TrimPrefix(key+"."+entry.Key.GetToken().Value, "."), entry.Value))
		}
	case *ast.SequenceNode:
		for i, item := range node.Values {
			err = errors.Join(err, flatten(all, fmt.Sprintf("%s[%d]", key, i), item))
		}
	case *ast.NullNode:
		all[key] = ""
	case *ast.LiteralNode:
		all[key] = node.Value.Value
	case *ast.AnchorNode, *ast.AliasNode, *ast.TagNode:
		return fmt.Errorf("%s: anchors, aliases and tags are not supported; quote a value that starts with &, ! or *", key)
	default:
		all[key] = node.GetToken().Value
	}
	return err
}

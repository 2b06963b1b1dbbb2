// Package route holds the sink that sends each record to destinations of an expression's choosing.
package route

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

// Apps are this package's declarations.
var Apps = []*app.Declaration{declaration}

type options struct {
	Expression         *app.Expr    `opt:"expression" default:"headers['routeTo']" doc:"Expression that gives a key, or several as a list or with commas between them."`
	Mappings           appkit.Pairs `opt:"destination-mappings" doc:"Lines of key=destination, separated by \\n."`
	Default            string       `opt:"default-output-binding" also:"default-output-channel" doc:"Destination of a record that has no other route."`
	ResolutionRequired bool         `opt:"resolution-required" default:"false" doc:"Never take a key that is missing from destination-mappings as a destination's name."`
}

var declaration = app.NewSink("router", "Sends each record to the named destinations that an expression picks.", open,
	app.Routes,
	app.Prefix("router"),
	app.Ignores("refresh-delay"),
	app.Refuses("weir runs no Groovy; write the rule as --expression, such as \"payload.total > 100 ? 'big' : 'small'\"",
		"script", "variables", "variables-location"),
	app.Details("Other streams read a destination with `:name >`. A record goes once to each destination that its keys give.\n\n"+
		"Without `--destination-mappings`, a key is the destination's name. With them, a key that they lack goes to the default; "+
		"if there is no default, it is taken as a name, unless `--resolution-required=true`. "+
		"A null or empty result, and a key that cannot be a name, also go to the default.\n\n"+
		"Where a default is needed and there is none, the record becomes a dead letter and goes to no destination. "+
		"While it runs, a router takes at most 1000 different keys as names. "+
		"If senders you do not trust control the key, list the destinations in the mappings and set a default or `--resolution-required=true`."),
	app.Example(`file --path=access.jsonl | router --expression="payload.status >= 500 ? 'errors' : 'served'"`),
	app.Example(`file --path=access.jsonl | router --expression=payload.status --destination-mappings='404=missing \n 500=errors' --default-output-binding=served`))

// maxNames keeps records from making destinations without end.
const maxNames = 1000

var errNoKey = errors.New("no route: the expression gave no key, and there is no --default-output-binding")

type router struct {
	*options
	send  func(destination string, records ...app.Record) error
	known map[string]string // destinations by key: the mappings, and the keys that were taken as names

	keys         []byte   // of the current record, with commas between them
	destinations []string // of the current record
}

func open(_ context.Context, env *app.Env, o *options) (app.Sink, error) {
	r := &router{options: o, send: env.Send, known: map[string]string{}}
	// The DSL writes a destination with a colon, so people will here too.
	r.Default = strings.TrimPrefix(o.Default, ":")
	for _, pair := range o.Mappings {
		r.known[pair.Name] = strings.TrimPrefix(pair.Value, ":")
	}
	return r, nil
}

func (r *router) Write(_ context.Context, b *app.Batch) error {
	for i := range b.Records {
		if err := r.route(b, &b.Records[i]); err != nil {
			b.Reject(b.Records[i], err)
			continue
		}
		for _, destination := range r.destinations {
			if err := r.send(destination, b.Records[i:i+1]...); err != nil {
				return fmt.Errorf("send to %s: %w", destination, err)
			}
		}
	}
	return nil
}

// route finds all of a record's destinations before any is sent to, so a dead letter has been delivered nowhere.
func (r *router) route(b *app.Batch, record *app.Record) error {
	result, err := r.Expression.Eval(b, record)
	if err != nil {
		return err
	}
	r.keys, r.destinations = appendKeys(r.keys[:0], result), r.destinations[:0]
	for key := range bytes.SplitSeq(r.keys, []byte(",")) {
		if key = bytes.TrimSpace(key); len(key) == 0 {
			continue
		}
		destination, err := r.resolve(key)
		if err != nil && r.Default == "" {
			return fmt.Errorf("no route for the key %.100q: %w", key, err)
		} else if err != nil {
			destination = r.Default
		}
		if !slices.Contains(r.destinations, destination) {
			r.destinations = append(r.destinations, destination)
		}
	}
	if len(r.destinations) == 0 {
		if r.Default == "" {
			return errNoKey
		}
		r.destinations = append(r.destinations, r.Default)
	}
	return nil
}

func appendKeys(keys []byte, result app.Value) []byte {
	if elements, isList := result.Elements(); isList {
		return appendEach(keys, elements)
	}
	if result.IsNull() {
		return keys
	}
	return append(result.AppendPayload(keys), ',')
}

func appendEach(keys []byte, elements iter.Seq[app.Value]) []byte {
	for element := range elements {
		keys = appendKeys(keys, element)
	}
	return keys
}

var (
	errUnmapped     = errors.New("it is not in --destination-mappings")
	errTooManyNames = fmt.Errorf("the router has reached its limit of %d destinations named by records", maxNames)
)

func (r *router) resolve(key []byte) (destination string, err error) {
	if destination, ok := r.known[string(key)]; ok {
		return destination, nil
	}
	if len(r.Mappings) > 0 && (r.Default != "" || r.ResolutionRequired) {
		return "", errUnmapped
	}
	if len(r.known) >= len(r.Mappings)+maxNames {
		return "", errTooManyNames
	}
	destination = strings.TrimPrefix(string(key), ":")
	if err := r.send(destination); err != nil { // sending nothing checks the name
		return "", err
	}
	r.known[string(key)] = destination
	return destination, nil
}

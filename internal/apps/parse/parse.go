// Package parse holds the processor that turns lines of text into JSON objects.
package parse

import (
	"context"
	"regexp"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/format/csv"
)

// Apps are this package's declarations.
var Apps = []*app.Declaration{declaration}

type options struct {
	Format    string         `opt:"format,identity" enum:"csv,regex,apache,logfmt" doc:"Format of the lines. With --pattern it is regex."`
	Pattern   *regexp.Regexp `opt:"pattern" doc:"For regex: a regular expression whose named groups, written (?<name>...), become the keys."`
	Columns   []string       `opt:"columns" doc:"For csv: the columns' names. Without them, the first line of each file or connection is its header."`
	Delimiter csv.Delimiter  `opt:"delimiter" doc:"For csv: the character between fields, or tab. Without it, the header decides among comma, semicolon and tab; with --columns it is a comma."`
}

var declaration = app.NewProcessor("parse", "Turns each line of CSV, an Apache log, logfmt or any regular format into a JSON object.", open,
	app.Prefix("parse"),
	app.Details(`| Format | Result |
|---|---|
| csv | A string for each column. A row must have as many fields as there are columns. To read CSV files, prefer `+"`file --mode=csv`"+`, which also takes a title above the header and line breaks inside quotes. |
| regex | A string for each named group, or null if the group took no part. The first match in the line counts, so use ^ and $ to require the whole line. The syntax is RE2's: no look-around or back-references. |
| apache | The common and combined log formats, which nginx also writes: remoteHost, remoteLogname, user, time, method, uri, proto, status, bytes, referer and userAgent. status and bytes are numbers, and a size of - is 0. Escapes are decoded, and further fields are ignored. What the line lacks is null; a request that is not HTTP is kept whole as uri. |
| logfmt | A string for each key=value, and true for a key alone. Of repeated keys the last wins. A line needs at least one =. |

Blank lines and empty CSV rows are passed over. A line that does not fit the format, or is not UTF-8, becomes a dead letter.`),
	app.Example(`file --path=access.log | parse --format=apache | filter --expression='payload.status >= 500' | stdout`),
	app.Example(`file --path=app.log | parse --pattern='^(?<level>[A-Z]+) (?<message>.*)$' | stdout`),
	app.Example(`stdin | parse --format=csv --columns=name,password,uid,gid,info,home,shell --delimiter=: | stdout`),
	app.Example(`stdin | parse --format=logfmt | stdout`))

func (o *options) Validate(*app.Scope) error {
	if o.Format == "" && o.Pattern != nil {
		o.Format = "regex"
	}
	switch {
	case o.Format == "":
		return app.Invalidf("", "give --format (csv, apache or logfmt), or --pattern with named groups")
	case o.Format == "regex" && o.Pattern == nil:
		return app.Invalidf("format", "--format=regex needs --pattern")
	case o.Format != "regex" && o.Pattern != nil:
		return app.Invalidf("pattern", "--pattern does not go with --format=%s", o.Format)
	case o.Format != "csv" && o.Columns != nil:
		return app.Invalidf("columns", "--columns does not go with --format=%s", o.Format)
	case o.Format != "csv" && o.Delimiter != 0:
		return app.Invalidf("delimiter", "--delimiter does not go with --format=%s", o.Format)
	case o.Format == "regex" && len(groupsOf(o.Pattern)) == 0:
		return app.Invalidf("pattern", `--pattern has no named group; name each part to keep, as in (?<level>\w+)`)
	}
	return appkit.CheckColumns(o.Columns)
}

func open(_ context.Context, env *app.Env, o *options) (app.Processor, error) {
	switch o.Format {
	case "csv":
		return openCSV(env, o)
	case "regex":
		return eachLine(regexParser(o.Pattern)), nil
	case "apache":
		return eachLine(appendApache), nil
	}
	return eachLine(appendLogfmt), nil
}

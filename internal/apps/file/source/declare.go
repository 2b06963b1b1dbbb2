// Package source reads files, on any file system, and standard input.
package source

import "github.com/weir/weir/app"

const modesTable = `
| Mode | One record is |
|---|---|
| ` + "`lines`" + ` | a line, without its line end |
| ` + "`csv`" + ` | a row, as a JSON object of strings keyed by the header |
| ` + "`json`" + ` | an element of a top-level array, a line of JSON lines, or one of several documents |
| ` + "`contents`" + ` | the whole input, byte for byte, up to 16 MiB |
`

const decoding = `
In the modes lines, csv and json, gzip and zstd are undone and a byte-order mark selects UTF-8 or UTF-16.
A record that cannot be read becomes a dead letter, and the rest flow on.`

// File reads local files.
var File = app.NewSource("file", "Reads a file, watches a directory or follows growing files.", openLocal,
	app.Local,
	app.Details("Give one of `--path`, `--directory` and `--tail`. A restarted run goes on where it stopped, "+
		"with no record lost or doubled; a named run reads only what is new.\n"+
		modesTable+"| `ref` | the file's absolute path, for a sink that copies files |\n"+decoding+
		"\nRecords carry the headers `file_name`, `file_originalFile`, `file_relativePath` and `contentType`."),
	app.Example("file --path=orders.csv --mode=csv | stdout"),
	app.Example("file --path='logs/*.jsonl.gz' | filter --expression='payload.status >= 500' | stdout"),
	app.Example("file --directory=inbox --filename-pattern=*.csv --mode=csv --move-to=done | out: file --path=rows.jsonl"),
	app.Example("file --tail=/var/log/nginx/access.log | log"),
	app.Prefix("file.supplier", "file.consumer", "file"), stockIgnored, stockRefused)

// Stdin reads standard input.
var Stdin = app.NewSource("stdin", "Reads standard input.", openStdin,
	app.Details("Records flow as soon as they arrive, and the end of the input ends the run. It never resumes.\n"+modesTable+decoding),
	app.Example("stdin | filter --expression='payload.level == \"error\"' | stdout"),
	app.Example("stdin --mode=csv | stdout"),
	app.Ephemeral)

// RemoteTraits say what becomes of the stock remote sources' options that [Options] does not have.
var RemoteTraits = []app.Trait{
	app.Prefix("file.consumer"), stockIgnored, stockRefused,
	app.Ignores("auto-create-local-dir", "tmp-file-suffix", "stream", "max-fetch", "fair"),
	app.Refuses("paths are separated by /", "remote-file-separator"),
	app.Refuses("use one stream for each directory, or --recursive", "directories"),
	app.Refuses("files are read in the order of their names", "sort-by.attribute", "sort-by.dir"),
}

var (
	stockIgnored = app.Ignores("markers-json", "metadata.store.type", "max-messages-per-poll",
		"spring.integration.poller.max-messages-per-poll")
	stockRefused = app.Refuses("files are taken as soon as they are complete; --poll sets how often to look",
		"cron", "spring.integration.poller.cron")
)

// Package sink writes records to files, each record exactly once, and to standard output.
//
// There are three writers. [inPlace] appends to local files that others may read and write meanwhile. [rolling]
// fills hidden spools and publishes each under a new name. [whole] makes a file of each record.
// All three share one token and one recovery, so a stream may change from one to another between runs.
package sink

import "github.com/weir/weir/app"

// File is the sink for local files.
var File = app.NewSink("file", "Writes records to local files: one file, files named by an expression, or rolling files.", openFile,
	app.Local,
	app.Prefix("file", "file.consumer"),
	app.Details("Each record is written exactly once, also across a crash.\n\n"+
		"`--path` appends to one file, which `tail -f` can follow. Its extension chooses the format: JSON objects become "+
		"rows in `.csv` and `.tsv`, and `.gz` and `.zst` are compressed. A `--once` run that starts afresh refuses a file "+
		"that has content, unless `--mode` says what to do with it.\n\n"+
		"A `--roll-` option, `--compress` or Parquet chooses rolling files in `--directory`. Each is hidden until it is "+
		"closed, at 128 MiB or 5 minutes by default, and then appears under a new name that sorts in writing order.\n\n"+
		"`--copy` makes one file of each record. So does a computed name with `--mode=REPLACE`, `FAIL` or `IGNORE`, "+
		"as in the stock sink."),
	app.Example("file --path=orders.csv --mode=csv | out: file --path=orders.jsonl"),
	app.Example("file --path=access.jsonl | out: file --path=access.csv --columns=ts,path,status"),
	app.Example("file --path=orders.jsonl | out: file --directory=by-country --name-expression=payload.country --suffix=csv"),
	app.Example("file --path=access.jsonl | out: file --directory=logs --date-pattern=yyyy/MM/dd --name=access --compress=zstd"),
	app.Example("file --directory=inbox --mode=ref | out: file --directory=archive --copy=ref"),
)

// Stdout is the sink for standard output.
var Stdout = app.NewSink("stdout", "Prints each record to standard output, as a line or a CSV row.", openStdout,
	app.Details("It prints payloads and nothing else, so it suits a shell pipe. A JSON object or array is kept on one line. "+
		"After a crash, records that were printed but not yet committed are printed again."),
	app.Example("stdin | filter --expression='payload.status >= 500' | stdout"),
	app.Example("file --path=access.jsonl | stdout --columns=ts,path,status"),
)

// RemoteTraits answer for the options of the stock s3, sftp and ftp sinks that [Options] lacks.
var RemoteTraits = []app.Trait{
	app.Ignores("auto-create-dir", "use-temporary-filename", "tmp-file-suffix", "temporary-remote-dir", "remote-file-separator"),
	app.Refuses("objects get the bucket's own access rules; set those with a bucket policy", "acl", "acl-expression"),
	app.Refuses("a sink writes to one bucket; put a router in front of one sink for each", "bucket-expression"),
}

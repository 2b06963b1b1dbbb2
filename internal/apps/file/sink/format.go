package sink

import (
	"bytes"
	"path"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
	"github.com/weir/weir/internal/format/csv"
	"github.com/weir/weir/internal/format/jsonscan"
)

const (
	formatLines   = "lines"
	formatCSV     = "csv"
	formatParquet = "parquet"
)

// formatting is the options that turn a record into bytes.
type formatting struct {
	Format    string        `opt:"format" enum:"lines,csv,parquet" doc:"How records are written. The default follows the file's extension, and is otherwise lines."`
	Columns   []string      `opt:"columns" doc:"Fields to write as CSV or Parquet, in order. Other fields are left out."`
	Delimiter csv.Delimiter `opt:"delimiter" doc:"Character between CSV cells, or tab. The default is the existing file's, a tab for .tsv, or else a comma."`
	Binary    bool          `opt:"binary" doc:"Writes each payload as it is, with no newline after it."`
	Charset   charset       `opt:"charset" default:"UTF-8" doc:"Encoding of the text that is written."`
}

// formatOption returns an option that changes payloads on their way out, or "".
func (f *formatting) formatOption() string {
	return firstOf(given{"format", f.Format != ""}, given{"columns", f.Columns != nil},
		given{"delimiter", f.Delimiter != 0}, given{"charset", !f.Charset.isUTF8()})
}

func (f *formatting) checkFormat(format string) error {
	if other := f.formatOption(); f.Binary && other != "" {
		return app.Invalidf(other, "--binary writes payloads as they are, so --%s does not apply", other)
	}
	if other := firstOf(
		given{"columns", f.Columns != nil && format == formatLines},
		given{"delimiter", f.Delimiter != 0 && format != formatCSV},
		given{"charset", !f.Charset.isUTF8() && format == formatParquet},
	); other != "" {
		return app.Invalidf(other, "--%s does not apply to the %s format", other, format)
	}
	return appkit.CheckColumns(f.Columns)
}

func (f *formatting) Validate(*app.Scope) error {
	if f.Format == formatParquet {
		return app.Invalidf("format", "Parquet needs files; use file --directory=DIR --format=parquet")
	}
	return f.checkFormat(f.formatOf(""))
}

// formatOf returns the format of the file with this name.
func (f *formatting) formatOf(name string) string {
	switch extension := extensionOf(name); {
	case f.Format != "":
		return f.Format
	case f.Binary:
		return formatLines
	case extension == ".parquet":
		return formatParquet
	case extension == ".csv", extension == ".tsv", f.Columns != nil, f.Delimiter != 0:
		return formatCSV
	}
	return formatLines
}

// compressionOf returns the compression that a file's name promises. Binary payloads are taken to have it already.
func (f *formatting) compressionOf(name string) compression {
	if f.Binary {
		return ""
	}
	_, c := cutCompression(name)
	return c
}

// extensionOf returns the extension that stands before any compression's, in lower case.
func extensionOf(name string) string {
	name, _ = cutCompression(name)
	return strings.ToLower(path.Ext(name))
}

// appendLine appends payload and a newline. A JSON object or array is kept on the one line.
func appendLine(dst, payload []byte) []byte {
	if bytes.IndexByte(payload, '\n') >= 0 && startsWith(payload, "{[") && jsonscan.Validate(payload) == nil {
		return append(jsonscan.AppendCompact(dst, payload), '\n')
	}
	return append(append(dst, payload...), '\n')
}

// startsWith reports whether the first byte after any white space is one of these.
func startsWith(payload []byte, these string) bool {
	payload = bytes.TrimLeft(payload, " \t\r\n")
	return len(payload) > 0 && strings.IndexByte(these, payload[0]) >= 0
}

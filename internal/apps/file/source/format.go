package source

import (
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/csv"
	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/jsondocs"
	"github.com/weir/weir/internal/format/text"
)

// A mode says what one record is.
type mode string

const (
	modeLines    mode = "lines"
	modeCSV      mode = "csv"
	modeJSON     mode = "json"
	modeContents mode = "contents"
	modeRef      mode = "ref"
)

// whole reports whether a file makes a single record.
func (m mode) whole() bool { return m == modeContents || m == modeRef }

func (m mode) contentType() string {
	switch m {
	case modeCSV, modeJSON:
		return "application/json"
	case modeContents:
		return "application/octet-stream"
	}
	return "text/plain"
}

// formatOptions say how text is cut into records.
type formatOptions struct {
	Charset   text.Charset  `opt:"charset,identity" doc:"Encoding of text that has no byte-order mark, such as windows-1252. The default is UTF-8."`
	Delimiter csv.Delimiter `opt:"delimiter" doc:"CSV: the character between fields, or tab. The default is to tell comma, semicolon, tab and | apart."`
	Columns   []string      `opt:"columns" doc:"CSV: names for the columns of a file without a header."`
	SkipLines *int          `opt:"skip-lines" doc:"CSV: how many lines stand above the header. The default is to recognise a title."`
}

func (o *formatOptions) check(m mode) error {
	switch {
	case m != modeCSV && (o.Delimiter != 0 || o.Columns != nil || o.SkipLines != nil):
		return app.Invalidf("mode", "--delimiter, --columns and --skip-lines need --mode=csv")
	case m.whole() && o.Charset != text.Charset{}:
		return app.Invalidf("charset", "--mode=%s leaves bytes as they are; --charset needs --mode=lines, csv or json", m)
	}
	return nil
}

func (o *formatOptions) newCutter(m mode, name string) cut.Cutter {
	switch m {
	case modeCSV:
		return &csv.Cutter{Delimiter: byte(o.Delimiter), Columns: o.Columns, SkipLines: o.SkipLines}
	case modeJSON:
		return new(jsondocs.Cutter)
	}
	extension := strings.ToLower(path.Ext(withoutCompression(name)))
	return &cut.Lines{JSON: slices.Contains([]string{".jsonl", ".ndjson"}, extension)}
}

func withoutCompression(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
}

package sink

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/csv"
	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/format/parquet"
)

// A layout encodes the records of one file, or of a series that share a CSV header.
type layout struct {
	*formatting
	format   string
	style    csv.Style
	existing []string // the header that the file came with
	hasText  bool     // the CSV file was started with plain text, so its header is not ours

	// table is set once the CSV header is settled. The encoder reads it from other goroutines.
	table atomic.Pointer[csv.Writer]
	// head starts each file: the byte-order mark and the header. It is replaced, never changed.
	head []byte
}

// encoded stands in for the headers of a record that the encoder has dealt with.
var encoded = new(app.Headers)

// newLayout returns the layout for a file with this name and, unless it is nil, this header.
func (f *formatting) newLayout(name string, existing *header) (*layout, error) {
	l := &layout{formatting: f, format: f.formatOf(name), head: []byte(f.Charset.mark)}
	if l.format != formatCSV {
		return l, nil
	}
	l.style = csv.Style{Delimiter: f.delimiterOf(name), Selects: f.Columns != nil}
	if existing != nil {
		l.existing, l.style.Delimiter, l.style.CRLF = existing.cells, existing.delimiter, existing.crlf
	}
	if f.Columns == nil {
		return l, nil
	}
	table := csv.NewWriter(f.Columns, l.style)
	if existing != nil && !existing.matches(table) {
		return nil, app.Invalidf("columns", "%s has the columns %.200s, which are not those of --columns", name, strings.Join(l.existing, ", "))
	}
	if err := l.settle(table); err != nil {
		return nil, app.Invalidf("columns", "--columns: %w", err)
	}
	return l, nil
}

func (f *formatting) delimiterOf(name string) byte {
	if extensionOf(name) == ".tsv" {
		return cmp.Or(byte(f.Delimiter), '\t')
	}
	return cmp.Or(byte(f.Delimiter), ',')
}

func (l *layout) settle(table *csv.Writer) error {
	header, err := l.Charset.encodeTail(table.AppendHeader(nil), 0)
	if err == nil {
		l.head = slices.Concat(l.head, header)
		l.table.Store(table)
	}
	return err
}

// append appends the bytes of r. With an error, which makes r a bad record, it returns dst as it was.
func (l *layout) append(dst []byte, r *app.Record) (_ []byte, err error) {
	start := len(dst)
	switch {
	case r.Headers == encoded, l.Binary:
		return append(dst, r.Payload...), nil
	case l.format == formatLines:
		dst = appendLine(dst, r.Payload)
	case l.format == formatParquet:
		dst, err = parquet.AppendRow(dst, r.Payload)
	case l.table.Load() != nil:
		dst, err = l.table.Load().AppendRow(dst, r.Payload)
	case l.Format == "" && l.Delimiter == 0 && !startsWith(r.Payload, "{"):
		dst, err = l.appendText(dst, r.Payload)
	default:
		return l.appendFirstRow(dst, r.Payload)
	}
	if err != nil {
		return dst[:start], err
	}
	return l.Charset.encodeTail(dst, start)
}

// appendText takes a line of text for a row that is CSV already. Only the file's extension asked for CSV.
func (l *layout) appendText(dst, text []byte) ([]byte, error) {
	if startsWith(text, "[") && jsonscan.Validate(text) == nil {
		return dst, errors.New("a CSV row is made from a JSON object, and the payload is an array; name its values, or split it with splitter")
	}
	if len(l.existing) > 1 && !l.hasText && bytes.IndexByte(text, l.style.Delimiter) < 0 {
		return dst, errors.New("the payload is neither a JSON object nor a row of this CSV file; --format=lines writes it as it is")
	}
	if !l.hasText && l.existing == nil {
		l.style.Delimiter = delimiterIn(text, l.style.Delimiter)
	}
	l.hasText = true
	return append(csv.AppendDisarmed(dst, text, delimiterIn(text, l.style.Delimiter)), '\n'), nil
}

// appendFirstRow settles the header, unless the object turns out to be a bad record.
func (l *layout) appendFirstRow(dst, object []byte) (_ []byte, err error) {
	columns := l.existing
	if columns == nil && l.hasText {
		return dst, errors.New("the CSV file starts with plain text, so a JSON object has no header to go under; " +
			"--format=csv takes only objects, and --format=lines takes everything as it is")
	}
	if columns == nil {
		if columns, err = csv.FieldNames(object); err != nil {
			return dst, err
		}
	}
	table := csv.NewWriter(columns, l.style)
	row, err := table.AppendRow(nil, object)
	if err == nil {
		row, err = l.Charset.encodeTail(row, 0)
	}
	if err != nil {
		return dst, err
	}
	if err := l.settle(table); err != nil {
		return dst, fmt.Errorf("CSV header: %w", err)
	}
	return append(dst, row...), nil
}

// encoder does the work of append on all cores, for a sink whose records all follow the layout that current returns.
// Until there is such a layout and its header is settled, records pass unchanged, for append to take in order.
func (f *formatting) encoder(name string, current func() *layout) app.Stateless {
	if f.formatOf(name) == formatLines && f.Charset.isUTF8() {
		return nil // a line is only copied
	}
	return func(_ *app.Batch, r *app.Record, out *app.Emitter) error {
		result := *r
		if l := current(); l != nil && (l.format != formatCSV || l.table.Load() != nil) {
			payload, err := l.append(out.Buffer(), r)
			if err != nil {
				return err
			}
			result.Payload, result.Headers = out.Keep(payload), encoded
		}
		out.Emit(result)
		return nil
	}
}

// reserve makes room in buf for the records of b.
func reserve(buf []byte, b *app.Batch) []byte {
	need := len(b.Records)
	for i := range b.Records {
		need += len(b.Records[i].Payload)
	}
	return grown(buf, need)
}

// grown makes room in buf by doubling, so that a round's bytes are seldom moved.
func grown(buf []byte, need int) []byte {
	if cap(buf)-len(buf) >= need {
		return buf
	}
	return append(make([]byte, 0, 2*(len(buf)+need)), buf...)
}

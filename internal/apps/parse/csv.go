package parse

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/csv"
	"github.com/weir/weir/internal/format/jsonscan"
)

func (o *options) validateCSV() error {
	if o.Delimiter == `\t` || strings.EqualFold(o.Delimiter, "tab") {
		o.Delimiter = "\t"
	}
	if len(o.Delimiter) > 1 || strings.ContainsAny(o.Delimiter, "\"\r\n") {
		return app.Invalidf("delimiter", "--delimiter must be tab, or one ASCII character other than a quote or a line break")
	}
	for i, name := range o.Columns {
		if slices.Contains(o.Columns[:i], name) {
			return app.Invalidf("columns", "--columns names %q twice", name)
		}
	}
	return nil
}

func openCSV(env *app.Env, o *options) (app.Processor, error) {
	var delimiter byte
	if o.Delimiter != "" {
		delimiter = o.Delimiter[0]
	}
	if o.Columns != nil {
		return eachLine(rowParser(&csv.Layout{Delimiter: cmp.Or(delimiter, ','), Names: o.Columns})), nil
	}
	if env.Instances > 1 {
		return nil, app.Invalidf("", "parse --format=csv needs --columns to run as several instances, since only one would see the header")
	}
	return &tables{state: env.State, delimiter: delimiter}, nil
}

func rowParser(layout *csv.Layout) parser {
	keys := make([][]byte, len(layout.Names))
	for i, name := range layout.Names {
		keys[i] = append(jsonscan.AppendQuoted([]byte(","), []byte(name)), ':')
	}
	named := len(keys) - layout.Unnamed
	return func(dst, line []byte) ([]byte, error) {
		start, n := len(dst), 0
		for field, err := range csv.Fields(line, layout.Delimiter) {
			if err != nil {
				return nil, fmt.Errorf("not a CSV row: %w", err)
			}
			if layout.Padded {
				field = bytes.TrimLeft(field, " ")
			}
			if n < named || n < len(keys) && len(field) > 0 {
				dst = jsonscan.AppendQuoted(append(dst, keys[n]...), field)
			}
			n++
		}
		if n < named || n > len(keys) {
			return nil, fmt.Errorf("expected %d fields, one for each column, but found %d; "+
				"quote values that contain the delimiter, or check --delimiter", named, n)
		}
		return closeObject(dst, start), nil
	}
}

// tables parses the rows of each origin by its first line, which it keeps in the state after that line's number and part.
type tables struct {
	state     app.State
	delimiter byte // 0 to find it from the header

	header []byte // the one that parse was made for
	err    error  // what is wrong with it
	parse  app.Stateless
}

const placeSize = 16

func appendPlace(dst []byte, r *app.Record) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(r.Line)), r.Part)
}

func (t *tables) Process(_ context.Context, in *app.Batch, out *app.Emitter) error {
	var origin *app.Origin
	var stored []byte
	for i := range in.Records {
		r := &in.Records[i]
		line := lineOf(r)
		if line == nil {
			continue
		}
		if stored == nil || r.Origin != origin {
			var err error
			if stored, err = t.state.Get(keyOf(r.Origin)); err != nil {
				return fmt.Errorf("read the CSV header: %w", err)
			}
			if origin = r.Origin; stored != nil {
				t.use(stored[placeSize:])
			}
		}
		// An origin that is read again brings its header again, in the same place.
		if place := appendPlace(make([]byte, 0, placeSize), r); stored == nil || bytes.HasPrefix(stored, place) {
			stored = slices.Concat(place, line)
			t.state.Put(keyOf(r.Origin), stored)
			if t.use(line); t.err != nil {
				in.Reject(*r, t.err)
			}
		} else if t.err != nil {
			in.Reject(*r, t.err)
		} else if err := t.parse(in, r, out); err != nil {
			in.Reject(*r, err)
		}
	}
	return nil
}

func keyOf(origin *app.Origin) string {
	if origin == nil {
		return "header:"
	}
	return "header:" + origin.Key
}

// use makes parse follow header. A bad header fails each of its rows, so that none is taken for the header instead.
func (t *tables) use(header []byte) {
	if bytes.Equal(header, t.header) {
		return
	}
	t.header = bytes.Clone(header)
	cutter := csv.Cutter{Delimiter: t.delimiter, SkipLines: new(0)}
	piece, err := cutter.Cut(t.header, true)
	switch {
	case err != nil:
		t.err = fmt.Errorf("the first line is not a CSV header: %w", err)
	case cutter.Layout == nil:
		t.err = fmt.Errorf("expected the names of the columns in the first line, but found %.40q", header)
	case piece.Size < len(header):
		t.err = errors.New("expected one row in each record, but the first has several; put splitter --delimiters='\\n' in front")
	default:
		t.parse, t.err = eachLine(rowParser(cutter.Layout)), nil
	}
}

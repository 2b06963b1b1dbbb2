package parse

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/csv"
)

func openCSV(env *app.Env, o *options) (app.Processor, error) {
	delimiter := byte(o.Delimiter)
	if o.Columns != nil {
		return eachLine((&csv.Layout{Delimiter: cmp.Or(delimiter, ','), Names: o.Columns}).Converter()), nil
	}
	if env.Instances > 1 {
		return nil, app.Invalidf("", "parse --format=csv needs --columns to run as several instances, since only one would see the header")
	}
	return &tables{state: env.State, delimiter: delimiter}, nil
}

var errTitle = errors.New("the row has several fields but the first line names one column; if that line is a title, " +
	"read the input with --mode=csv in place of parse, and if there is only one column, give a --delimiter that it lacks")

// rowParser parses the rows under a header. One with a single name may be a title, which only wider rows can show.
func (t *tables) rowParser(layout *csv.Layout) parser {
	convert, delimiters := layout.Converter(), []byte(",;\t")
	if len(layout.Names)-layout.Unnamed > 1 {
		return convert
	} else if t.delimiter != 0 {
		delimiters = []byte{t.delimiter}
	}
	return func(dst, line []byte) ([]byte, error) {
		if slices.ContainsFunc(delimiters, func(d byte) bool { return hasSecondValue(line, d) }) {
			return nil, errTitle
		}
		return convert(dst, line)
	}
}

func hasSecondValue(line []byte, delimiter byte) bool {
	n := 0
	for field, err := range csv.Fields(line, delimiter) {
		if n++; n > 1 && (len(field) > 0 || err != nil) {
			return true
		}
	}
	return false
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
		t.parse, t.err = eachLine(t.rowParser(cutter.Layout)), nil
	}
}

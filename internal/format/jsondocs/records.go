package jsondocs

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/jsonscan"
)

// A scanner is faster once it has learnt a stream's keys, so scanners are kept.
var scanners = sync.Pool{New: func() any { return jsonscan.NewScanner(new(jsonscan.Paths)) }}

type span struct {
	start, end int32
	element    bool
}

// records is the text of a piece, cut but not yet checked.
type records struct {
	data     []byte
	offset   uint64
	spans    []span
	unclosed bool // the input ends in its one span, inside an array
}

func (r records) decode(out cut.Output) {
	scanner := scanners.Get().(*jsonscan.Scanner)
	defer scanners.Put(scanner)
	line, counted := 0, 0
	place := func(start int) cut.Place {
		line, counted = line+bytes.Count(r.data[counted:start], []byte{'\n'}), start
		return cut.Place{Line: line, Part: r.offset + uint64(start) + 1}
	}
	for _, s := range r.spans {
		start, text := int(s.start), r.data[s.start:s.end:s.end]
		err := scanner.Scan(text, nil)
		switch {
		case r.unclosed:
			out.Reject(place(start), text, errUnclosed)
		case err == nil:
			emit(out, place(start), text)
		case !utf8.Valid(text):
			out.Reject(place(start), text, fmt.Errorf("%w; if the text is not UTF-8, name its encoding with --charset", err))
		default:
			documents := neighbours(text, scanner)
			if s.element || documents == nil {
				out.Reject(place(start), text, err)
				continue
			}
			for _, d := range documents {
				emit(out, place(start+int(d.start)), text[d.start:d.end:d.end])
			}
		}
	}
}

func emit(out cut.Output, at cut.Place, document []byte) {
	if len(document) > cut.MaxRecord {
		out.Reject(at, document, cut.ErrTooLarge)
		return
	}
	out.Record(at, out.Keep(jsonscan.AppendCompact(out.Buffer(), document)))
}

// neighbours splits text that holds several documents. It returns nil unless all of it is valid.
func neighbours(text []byte, scanner *jsonscan.Scanner) (documents []span) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for {
		value, err := decoder.ReadValue()
		if err == io.EOF {
			return documents
		}
		end := int(decoder.InputOffset())
		// Bare values that touch, as in the date 2024-01-05, are not documents.
		touching := err == nil && end < len(text) && !isSpace(text[end]) && value.Kind() != '{' && value.Kind() != '[' && value.Kind() != '"'
		if err != nil || touching || scanner.Scan(value, nil) != nil {
			return nil
		}
		documents = append(documents, span{start: int32(end - len(value)), end: int32(end)})
	}
}

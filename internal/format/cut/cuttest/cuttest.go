// Package cuttest drives a cutter as a source does.
package cuttest

import (
	"encoding/json/v2"
	"fmt"

	"github.com/weir/weir/internal/format/cut"
)

// A Record is a payload, or the text and cause of a rejection, with the line on which it starts.
type Record struct {
	Line  int
	Part  uint64
	Text  string
	Cause string
}

// A Result is all that a cutter made of a stream.
type Result struct {
	Records, Rejected []Record
	Notes             []string
	Lossy             bool
	Err               error

	lines int
}

// Payloads returns the text of the records.
func (r *Result) Payloads() []string {
	payloads := []string{}
	for _, record := range r.Records {
		payloads = append(payloads, record.Text)
	}
	return payloads
}

// Run shows text to a cutter, step more bytes at a time. After each piece it goes on with a new cutter that has
// only the stored state of the last. It panics if the cutter breaks its contract.
func Run(newCutter func() cut.Cutter, text string, step int) *Result {
	data, cutter, result := []byte(text), newCutter(), new(Result)
	for start, end := 0, 0; ; {
		final := end == len(data)
		piece, err := cutter.Cut(data[start:end:end], final)
		if result.Err = err; err != nil || piece.Size == 0 && start == len(data) {
			return result
		}
		if piece.Size == 0 {
			if final || end-start == cut.Window {
				panic(fmt.Sprintf("the cutter is stuck at offset %d", start))
			}
			end = min(end+step, len(data), start+cut.Window)
			continue
		}
		if piece.Decode != nil {
			piece.Decode((*output)(result))
		}
		if piece.Note != "" {
			result.Notes = append(result.Notes, piece.Note)
		}
		start, result.lines, result.Lossy = start+piece.Size, result.lines+piece.Lines, result.Lossy || piece.Lossy
		cutter = restore(newCutter(), cutter)
	}
}

func restore(fresh, used cut.Cutter) cut.Cutter {
	state, err := json.Marshal(used)
	if err == nil {
		err = json.Unmarshal(state, fresh)
	}
	if err != nil {
		panic(err)
	}
	return fresh
}

type output Result

func (o *output) Buffer() []byte             { return nil }
func (o *output) Keep(payload []byte) []byte { return payload }

func (o *output) Record(at cut.Place, payload []byte) {
	o.Records = append(o.Records, Record{Line: o.lines + at.Line + 1, Part: at.Part, Text: string(payload)})
}

func (o *output) Reject(at cut.Place, text []byte, cause error) {
	o.Rejected = append(o.Rejected, Record{o.lines + at.Line + 1, at.Part, string(text), cause.Error()})
}

package spel

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/spel/jayway"
)

// Machine is the scratch memory of one goroutine. The zero value is ready to use.
type Machine struct {
	arena

	// The evaluation in progress.
	message    Message
	spans      []jsonscan.Span // of the payload; nil until it has been scanned
	root, this Value           // of EvalRoot, and of the innermost projection or selection
	at         int             // offset in the source of the operation in progress

	finder  jayway.Finder
	readers []*reader
	scans   []scan // what a Memo counts, from 1
	kept    []jsonscan.Span
}

// maxReaders bounds the Scopes that a Machine remembers.
const maxReaders = 32

// A reader scans for the paths that a Scope had when the reader was made.
type reader struct {
	scope   *Scope
	slots   int
	scanner *jsonscan.Scanner
}

type scan struct {
	payload *byte
	length  int
	reader  *reader
	start   int // in Machine.kept
}

// Reset frees the Machine's memory for the next batch. Earlier Values and Memos lose their meaning.
func (m *Machine) Reset() {
	m.release()
	clear(m.scans)
	m.scans, m.kept = m.scans[:0], m.kept[:0]
	m.message, m.root, m.this = Message{}, Value{}, Value{}
}

func (m *Machine) run(eval evaluator) (v Value, err error) {
	finished := false
	defer func() {
		if !finished {
			err = m.caught(recover())
		}
	}()
	v = eval(m)
	finished = true
	return v, nil
}

func (m *Machine) caught(cause any) *Error {
	err, ok := cause.(*Error)
	if !ok {
		panic(cause)
	}
	m.stack = m.stack[:0]
	if err.Pos < 0 {
		err.Pos = m.at
	}
	return err
}

// failure is what an evaluation panics with. Its position is that of the operation in progress.
func failure(format string, args ...any) *Error {
	return &Error{evalPhase, -1, fmt.Sprintf(format, args...)}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(failure("%v", err))
	}
	return v
}

// scan sets m.spans for the payload, unless it is not JSON.
func (m *Machine) scan(scope *Scope) error {
	r, payload, memo := m.reader(scope), m.message.Payload, m.message.Memo
	s := scan{unsafe.SliceData(payload), len(payload), r, len(m.kept)}
	if memo != nil && uint(*memo-1) < uint(len(m.scans)) {
		if old := m.scans[*memo-1]; old.payload == s.payload && old.length == s.length && old.reader == r {
			m.spans = m.kept[old.start:][:r.slots]
			return nil
		}
	}
	m.kept = slices.Grow(m.kept, r.slots+1) // never nil, even with no slots
	spans := m.kept[s.start:][:r.slots]
	if err := r.scanner.Scan(payload, spans); err != nil {
		return err
	}
	m.spans = spans
	if memo != nil {
		m.kept, m.scans = m.kept[:s.start+r.slots], append(m.scans, s)
		*memo = Memo(len(m.scans))
	}
	return nil
}

func (m *Machine) reader(scope *Scope) *reader {
	for _, r := range m.readers {
		if r.scope == scope && r.slots == scope.paths.Len() {
			return r
		}
	}
	if len(m.readers) == maxReaders {
		m.readers = slices.Delete(m.readers, 0, 1)
	}
	r := &reader{scope, scope.paths.Len(), jsonscan.NewScanner(&scope.paths)}
	m.readers = append(m.readers, r)
	return r
}

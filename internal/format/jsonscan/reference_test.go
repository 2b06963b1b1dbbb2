package jsonscan

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A tree is a document as jsontext reads it.
type tree struct {
	span     Span
	steps    []Step // to each child
	children []*tree
}

func referenceTree(doc []byte) (*tree, error) {
	dec := jsontext.NewDecoder(bytes.NewReader(doc), jsontext.AllowDuplicateNames(true))
	top, err := readTree(dec)
	if err != nil {
		return nil, err
	}
	if _, err := dec.ReadToken(); err != io.EOF { //nolint:errorlint // Only a bare EOF is a clean end.
		return nil, errors.New("trailing text")
	}
	return top, nil
}

func readTree(dec *jsontext.Decoder) (*tree, error) {
	kind := dec.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := dec.ReadValue()
		end := uint32(dec.InputOffset())
		return &tree{span: Span{end - uint32(len(raw)), end}}, err
	}
	if _, err := dec.ReadToken(); err != nil {
		return nil, err
	}
	if dec.StackDepth() > MaxDepth {
		return nil, errors.New("too deep")
	}
	t := &tree{span: Span{Start: uint32(dec.InputOffset()) - 1}}
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		step := Index(len(t.steps))
		if kind == '{' {
			name, err := dec.ReadToken()
			if err != nil {
				return nil, err
			}
			step = Key(name.String())
		}
		child, err := readTree(dec)
		if err != nil {
			return nil, err
		}
		t.steps, t.children = append(t.steps, step), append(t.children, child)
	}
	_, err := dec.ReadToken()
	t.span.End = uint32(dec.InputOffset())
	return t, err
}

func (t *tree) find(path []Step) Span {
	if len(path) == 0 {
		return t.span
	}
	for i, step := range slices.Backward(t.steps) {
		if step == path[0] {
			return t.children[i].find(path[1:])
		}
	}
	return Span{}
}

func (t *tree) raw(doc []byte) []byte { return doc[t.span.Start:t.span.End] }

func pathsOf(paths ...[]Step) *Paths {
	var p Paths
	for _, path := range paths {
		p.Add(path...)
	}
	return &p
}

// checkDocument compares everything that the package says about doc with what jsontext says.
func checkDocument(t failer, s *Scanner, doc []byte) {
	t.Helper()
	doc = slices.Clip(doc) // so that slicing past the end panics
	want, wantErr := referenceTree(doc)
	spans := slices.Repeat([]Span{{7, 9}}, s.paths.Len())
	err := s.Scan(doc, spans)
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("Scan(%q) = %v; jsontext says %v", doc, err, wantErr)
	}
	unlearnt := Validate(doc)
	if (err == nil) != (unlearnt == nil) || err != nil && err.Error() != unlearnt.Error() {
		t.Fatalf("Scan(%q) = %v, but Validate = %v", doc, err, unlearnt)
	}
	if err != nil {
		return
	}
	for slot, path := range s.paths.slots {
		if spans[slot] != want.find(path) {
			t.Fatalf("Scan(%q): path %v has span %v, want %v", doc, path, spans[slot], want.find(path))
		}
	}

	compact := jsontext.Value(bytes.Clone(doc))
	if err := compact.Compact(); err != nil {
		t.Fatalf("jsontext cannot compact %q: %v", doc, err)
	}
	if got := AppendCompact([]byte("x"), doc); string(got) != "x"+string(compact) {
		t.Fatalf("AppendCompact(x, %q) = %q, want x and %q", doc, got, compact)
	}
	checkWalk(t, doc, doc, want)
}

// checkWalk checks Members, Elements and AppendUnquoted on a value of doc and on everything inside it.
func checkWalk(t failer, doc, value []byte, want *tree) {
	t.Helper()
	if raw := want.raw(doc); raw[0] == '"' {
		text, err := jsontext.AppendUnquote([]byte("x"), raw)
		if got := AppendUnquoted([]byte("x"), raw); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("AppendUnquoted(x, %q) = %q; jsontext says %q, %v", raw, got, text, err)
		}
	}
	var steps []Step
	var children [][]byte
	for key, child := range Members(value) {
		steps, children = append(steps, Key(string(AppendUnquoted(nil, key)))), append(children, child)
	}
	for child := range Elements(value) {
		steps, children = append(steps, Index(len(steps))), append(children, child)
	}
	if !slices.Equal(steps, want.steps) {
		t.Fatalf("%q has the children %v, want %v", value, steps, want.steps)
	}
	for i, child := range children {
		if raw := want.children[i].raw(doc); !bytes.Equal(child, raw) {
			t.Fatalf("child %d of %q is %q, want %q", i, value, child, raw)
		}
		checkWalk(t, doc, child, want.children[i])
	}
}

func checkQuoted(t failer, text []byte) {
	t.Helper()
	want, _ := jsontext.AppendQuote([]byte("x"), text) // It reports invalid UTF-8, but still replaces it.
	if got := AppendQuoted([]byte("x"), slices.Clip(text)); !bytes.Equal(got, want) {
		t.Fatalf("AppendQuoted(x, %q) = %q, want %q", text, got, want)
	}
}

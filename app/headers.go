package app

import (
	"iter"
	"slices"
	"strings"
)

// ContentType is the header that says what a payload is.
const ContentType = "contentType"

// Headers is an immutable set of named values; nil is the empty set. Each set extends another,
// so what many records share is stored once.
//
// A value is a string, int64, float64, bool, []byte or nil, or a []any or map[string]any of those.
type Headers struct {
	parent *Headers
	name   string
	value  any
	binary bool
}

// With returns h with one header added or replaced.
func (h *Headers) With(name string, value any) *Headers {
	binary := !h.Textual()
	if name == ContentType {
		kind, _ := value.(string)
		kind = strings.ToLower(kind)
		binary = kind != "" && !strings.Contains(kind, "text") && !strings.Contains(kind, "json") &&
			!strings.Contains(kind, "x-spring-tuple")
	}
	return &Headers{parent: h, name: name, value: value, binary: binary}
}

// Get returns the value of a header.
func (h *Headers) Get(name string) (any, bool) {
	for ; h != nil; h = h.parent {
		if h.name == name {
			return h.value, true
		}
	}
	return nil, false
}

// Last returns the header that was added last to a non-nil set, and the set that it extended.
func (h *Headers) Last() (name string, value any, rest *Headers) { return h.name, h.value, h.parent }

// All yields each header once, oldest first.
func (h *Headers) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		var current []*Headers
		seen := map[string]bool{}
		for node := h; node != nil; node = node.parent {
			if !seen[node.name] {
				seen[node.name] = true
				current = append(current, node)
			}
		}
		for _, node := range slices.Backward(current) {
			if !yield(node.name, node.value) {
				return
			}
		}
	}
}

// Textual reports whether expressions see the payload as a string: its content type is text, JSON or absent.
func (h *Headers) Textual() bool { return h == nil || !h.binary }

// Package jsonscan validates JSON and finds chosen values in it, in one pass and without building a tree.
//
// Records of one stream tend to look alike. A [Scanner] therefore remembers which key followed which, and compares the
// text with that guess before it parses a key. A wrong guess costs time for that key alone and never changes a result.
package jsonscan

import "math"

// MaxDepth is how deeply objects and arrays may nest.
const MaxDepth = 1000

// Scanner finds the values of a set of [Paths] in one document after another. It is for one goroutine.
// It allocates only while it learns new keys, and what it learns is bounded.
type Scanner struct {
	paths            *Paths
	top              *place
	learnt, unlearnt int
	spans            []Span // of the current document
	name             []byte // scratch space for a decoded key
}

// NewScanner returns a Scanner for p, which must not change afterwards. Scanners may share p.
func NewScanner(p *Paths) *Scanner {
	return &Scanner{paths: p, top: p.places()}
}

// Scan checks that doc is one JSON value (RFC 8259, in UTF-8, with surrogate escapes in pairs) and sets spans[slot] for
// every slot of the Scanner's paths. Of duplicate keys the last wins. An error is a [*SyntaxError]; spans then mean nothing.
func (s *Scanner) Scan(doc []byte, spans []Span) error {
	if s.unlearnt > maxUnlearnt {
		s.forget()
	}
	s.spans = spans
	return s.document(doc)
}

// Validate checks doc as [Scanner.Scan] does. For many similar documents, a Scanner with no paths is faster.
func Validate(doc []byte) error {
	s := Scanner{top: nowhere}
	return s.document(doc)
}

func (s *Scanner) document(doc []byte) error {
	if uint64(len(doc)) > math.MaxUint32 {
		return tooLong.at(doc, len(doc)-1)
	}
	i, f := s.value(doc, 0, s.top, 0)
	if f != none {
		return f.at(doc, i)
	}
	if i = skipSpace(doc, i); i < len(doc) {
		return wantEnd.at(doc, i)
	}
	return nil
}

// value scans the value that follows any white space at i. Like every scanning function here,
// it returns the offset just after what it read, or a fault and the offset of that.
func (s *Scanner) value(doc []byte, i int, at *place, depth int) (end int, f fault) {
	// What an earlier document, or an earlier duplicate of this key, had inside no longer counts.
	for _, slot := range at.below {
		s.spans[slot] = Span{}
	}
	i = skipSpace(doc, i)
	switch byteAt(doc, i) {
	case '"':
		end, f = scanString(doc, i)
	case '{':
		end, f = s.object(doc, i, at, depth+1)
	case '[':
		end, f = s.array(doc, i, at, depth+1)
	case 't':
		end, f = scanLiteral(doc, i, "true")
	case 'f':
		end, f = scanLiteral(doc, i, "false")
	case 'n':
		end, f = scanLiteral(doc, i, "null")
	default:
		end, f = scanNumber(doc, i)
	}
	s.found(at, i, end)
	return end, f
}

func (s *Scanner) found(at *place, start, end int) {
	if at.slot != noSlot {
		s.spans[at.slot] = Span{uint32(start), uint32(end)}
	}
}

func (s *Scanner) object(doc []byte, i int, at *place, depth int) (int, fault) {
	if depth > MaxDepth {
		return i, tooDeep
	}
	if end := skipSpace(doc, i+1); byteAt(doc, end) == '}' {
		return end + 1, none
	}
	for guess := &at.first; ; {
		i++
		var value *place
		var f fault
		if m := *guess; m.headMatches(doc, i) && m.tailMatches(doc, i) {
			value, guess, i = m.value, &m.next, i+len(m.lead)
		} else if value, guess, i, f = s.lead(doc, i, at, guess); f != none {
			return i, f
		}

		// Most values are plain strings or natural numbers with a comma after them, and those are not worth a call.
		end := len(doc)
		if c := byteAt(doc, i); c == '"' {
			if quote := skipPlain(doc, i+1); byteAt(doc, quote) == '"' {
				end = quote + 1
			}
		} else if '1' <= c && c <= '9' {
			end = skipDigits(doc, i+1)
		}
		if byteAt(doc, end) == ',' && len(value.below) == 0 {
			s.found(value, i, end)
			i = end
			continue
		}

		if i, f = s.value(doc, i, value, depth); f != none {
			return i, f
		}
		switch i = skipSpace(doc, i); byteAt(doc, i) {
		case ',':
		case '}':
			return i + 1, none
		default:
			return i, wantMember
		}
	}
}

func (s *Scanner) array(doc []byte, i int, at *place, depth int) (int, fault) {
	if depth > MaxDepth {
		return i, tooDeep
	}
	if end := skipSpace(doc, i+1); byteAt(doc, end) == ']' {
		return end + 1, none
	}
	others := s.elementPlace(at)
	for n := 0; ; n++ {
		element := others
		if at.indexes != nil {
			if p := at.indexes[n]; p != nil {
				element = p
			}
		}
		var f fault
		if i, f = s.value(doc, i+1, element, depth); f != none {
			return i, f
		}
		switch i = skipSpace(doc, i); byteAt(doc, i) {
		case ',':
		case ']':
			return i + 1, none
		default:
			return i, wantElement
		}
	}
}

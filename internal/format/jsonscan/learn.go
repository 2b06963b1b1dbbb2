package jsonscan

import "bytes"

// Limits on what a Scanner learns. Beyond them it is slower, never wrong.
const (
	maxLearnt = 2048 // members and element places
	maxLead   = 128  // bytes
	// After this many keys found no room, the Scanner starts afresh, in case the documents have changed for good.
	// The number is large so that learning again costs next to nothing per key.
	maxUnlearnt = 1 << 20
)

// lead reads a lead at i that guess did not foresee, in an object at the given place, and corrects the guess.
// It returns the place of the member's value, the guess for the member after it, and the end of the lead.
func (s *Scanner) lead(doc []byte, i int, at *place, guess **member) (*place, **member, int, fault) {
	cell := at.members.cached(doc, i)
	if cell != nil {
		if m := *cell; m.headMatches(doc, i) && m.tailMatches(doc, i) {
			*guess = m
			return m.value, &m.next, i + len(m.lead), none
		}
	}

	keyStart := skipSpace(doc, i)
	if byteAt(doc, keyStart) != '"' {
		return nil, nil, keyStart, wantKey
	}
	keyEnd, f := scanString(doc, keyStart)
	if f != none {
		return nil, nil, keyEnd, f
	}
	end := skipSpace(doc, keyEnd)
	if byteAt(doc, end) != ':' {
		return nil, nil, end, wantColon
	}
	end = skipSpace(doc, end+1)
	if at == nowhere {
		return nowhere, guess, end, none
	}

	m := at.members.byLead[string(doc[i:end])]
	if m == nil {
		value := s.wanted(at, doc[keyStart:keyEnd])
		if end-i > maxLead || !s.makeRoom() {
			return value, guess, end, none
		}
		if value == nowhere {
			value = newPlace()
		}
		m = newMember(doc[i:end], value)
		at.members.add(m)
	}
	if *guess = m; cell != nil {
		*cell = m
	}
	return m.value, &m.next, end, none
}

// wanted returns the place that the caller's paths name by this quoted key, or nowhere.
func (s *Scanner) wanted(at *place, key []byte) *place {
	if at.keys == nil {
		return nowhere
	}
	name := key[1 : len(key)-1]
	if bytes.IndexByte(name, '\\') >= 0 {
		s.name = AppendUnquoted(s.name[:0], key)
		name = s.name
	}
	if p := at.keys[string(name)]; p != nil {
		return p
	}
	return nowhere
}

// elementPlace returns the place of the elements of arrays at the given place, other than those wanted by index.
func (s *Scanner) elementPlace(at *place) *place {
	if at.elements == nil {
		if at == nowhere || !s.makeRoom() {
			return nowhere
		}
		at.elements = newPlace()
	}
	return at.elements
}

// makeRoom reports whether one more thing may be learnt, and counts it.
func (s *Scanner) makeRoom() bool {
	if s.learnt == maxLearnt {
		s.unlearnt++
		return false
	}
	s.learnt++
	return true
}

func (s *Scanner) forget() {
	s.top, s.learnt, s.unlearnt = s.paths.places(), 0, 0
}

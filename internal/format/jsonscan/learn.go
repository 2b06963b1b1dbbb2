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

// A member is a key that was seen at some place. Its lead is the text from just after the comma or brace up to the value,
// such as ` "status": `. A lead was validated when it was learnt, so text that equals it needs no parsing.
type member struct {
	head, mask [2]uint64 // the lead's first 16 bytes, and which of those bits count
	lead       string
	value      *place
	next       guess
}

// A guess holds the two members that came next most recently, latest first.
type guess [2]*member

func newMember(lead []byte, value *place) *member {
	m := &member{lead: string(lead), value: value}
	for i, c := range lead[:min(len(lead), 16)] {
		m.head[i/8] |= uint64(c) << (i % 8 * 8)
		m.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	return m
}

// leadsShort reports whether doc has m's lead at i. It also says no to a lead or a remainder that two words do not suit.
func (m *member) leadsShort(doc []byte, i int) bool {
	if m == nil || len(m.lead) > 16 || len(doc)-i < 16 {
		return false
	}
	text := (*[16]byte)(doc[i:])
	return (word(text[:8])^m.head[0])&m.mask[0]|(word(text[8:])^m.head[1])&m.mask[1] == 0
}

// leads reports whether doc has m's lead at i.
func (m *member) leads(doc []byte, i int) bool {
	return m != nil && len(doc)-i >= len(m.lead) && string(doc[i:i+len(m.lead)]) == m.lead
}

// lead reads the lead at i of an object at the given place. It returns the place of the member's value,
// the guess for the member after it, and the end of the lead.
func (s *Scanner) lead(doc []byte, i int, at *place, g *guess) (*place, *guess, int, fault) {
	for _, m := range g {
		if m.leads(doc, i) {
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

	m := at.members[string(doc[i:end])]
	if m == nil {
		value := s.wanted(at, doc[keyStart:keyEnd])
		if end-i > maxLead || !s.makeRoom(at) {
			return value, g, end, none
		}
		m = at.learn(doc[i:end], value)
	}
	g[0], g[1] = m, g[0]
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

func (at *place) learn(lead []byte, value *place) *member {
	if value == nowhere {
		value = newPlace()
	}
	if at.members == nil {
		at.members = map[string]*member{}
	}
	m := newMember(lead, value)
	at.members[m.lead] = m
	return m
}

// elementPlace returns the place of the elements of arrays at the given place, other than those wanted by index.
func (s *Scanner) elementPlace(at *place) *place {
	if at.elements == nil {
		if !s.makeRoom(at) {
			return nowhere
		}
		at.elements = newPlace()
	}
	return at.elements
}

// makeRoom reports whether one more thing may be learnt at the given place, and counts it.
func (s *Scanner) makeRoom(at *place) bool {
	switch {
	case at == nowhere:
		return false
	case s.learnt == maxLearnt:
		s.unlearnt++
		return false
	}
	s.learnt++
	return true
}

func (s *Scanner) forget() {
	s.top, s.learnt, s.unlearnt = s.paths.places(), 0, 0
}

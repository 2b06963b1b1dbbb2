package jsonscan

import "math/bits"

// A member is a key that was seen at some place. Its lead is the text from just after the comma or brace up to the value,
// such as ` "status": `. A lead was validated when it was learnt, so text that equals it needs no parsing.
type member struct {
	head, mask [2]uint64 // the lead's first 16 bytes, and which of those bits count
	lead       string
	value      *place
	next       *member // what followed it last time
}

func newMember(lead []byte, value *place) *member {
	m := &member{lead: string(lead), value: value}
	for i, c := range lead[:min(len(lead), 16)] {
		m.head[i/8] |= uint64(c) << (i % 8 * 8)
		m.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	return m
}

// headMatches and tailMatches together report whether doc has m's lead at i. They are two so that both are inlined.
// The first compares two words, if doc has that many left; the second covers the cases that this leaves open.
func (m *member) headMatches(doc []byte, i int) bool {
	if m == nil || i >= len(doc)-15 {
		return m != nil
	}
	text := (*[16]byte)(doc[i : i+16])
	return (word(text[:8])^m.head[0])&m.mask[0]|(word(text[8:])^m.head[1])&m.mask[1] == 0
}

func (m *member) tailMatches(doc []byte, i int) bool {
	return len(m.lead) <= 16 && i < len(doc)-15 || hasAt(doc, i, m.lead)
}

// members holds what has been learnt at one place.
type members struct {
	byLead map[string]*member
	byHead []*member // a cache of byLead that can be asked before the lead's end is known
}

// cached returns the cache's cell for the lead at i, which may hold another member or none. It returns nil if there is no cell.
func (ms *members) cached(doc []byte, i int) **member {
	if len(ms.byHead) == 0 || i >= len(doc)-15 {
		return nil
	}
	// The hash covers 16 bytes, less the first colon and all after it.
	text := (*[16]byte)(doc[i : i+16])
	first, second := word(text[:8]), word(text[8:])
	inFirst := bitsBeforeColon(first)
	inSecond := bitsBeforeColon(second) & -(inFirst >> 63)
	hash := (first&inFirst)*0x9e3779b97f4a7c15 + (second&inSecond)*0xc2b2ae3d27d4eb4f
	cell, _ := bits.Mul64(hash, uint64(len(ms.byHead)))
	return &ms.byHead[cell]
}

func (ms *members) add(m *member) {
	if ms.byLead == nil {
		ms.byLead = map[string]*member{}
	}
	ms.byLead[m.lead] = m
	if n := len(ms.byLead); len(ms.byHead) < 8*n { // A sparse cache has few collisions. It refills as it is used.
		ms.byHead = make([]*member, 16*n)
	}
}

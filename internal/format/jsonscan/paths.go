package jsonscan

import "slices"

// Step leads from an object to one of its members, or from an array to one of its elements.
type Step struct {
	key     string
	index   int
	inArray bool
}

// Key is the step to the member with this decoded name.
func Key(name string) Step { return Step{key: name} }

// Index is the step to an element, counted from 0. A negative index finds nothing.
func Index(i int) Step { return Step{index: i, inArray: true} }

// Paths numbers the values that a [Scanner] is to find. The zero value is empty and ready to use.
type Paths struct {
	slots [][]Step
}

// Add returns the slot of the value that steps lead to; no steps mean the whole document.
// Slots count up from 0, and the same path always gives the same slot. One path may be a prefix of another.
func (p *Paths) Add(steps ...Step) int {
	for slot, known := range p.slots {
		if slices.Equal(known, steps) {
			return slot
		}
	}
	p.slots = append(p.slots, slices.Clone(steps))
	return len(p.slots) - 1
}

// Len returns the number of slots.
func (p *Paths) Len() int { return len(p.slots) }

// Span locates a raw value, quotes included, as doc[Start:End]. End is 0 when the value is absent.
type Span struct{ Start, End uint32 }

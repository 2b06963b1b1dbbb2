package jsonscan

const noSlot = -1

// A place is a position in the documents' structure, such as "the user of the top object".
// It holds what the caller wants from there, and what earlier documents had there.
type place struct {
	slot    int   // where the value goes, or noSlot
	below   []int // the slots of everything wanted inside the value
	keys    map[string]*place
	indexes map[int]*place

	first    *member // how the last object here began
	members  members
	elements *place // shared by the array elements that indexes does not name
}

// nowhere stands for every place that is neither wanted nor learnt. Scanners share it, so it never changes.
var nowhere = newPlace()

func newPlace() *place { return &place{slot: noSlot} }

// places returns the top of a new tree that has a place for each path.
func (p *Paths) places() *place {
	top := newPlace()
	for slot, steps := range p.slots {
		at := top
		for _, step := range steps {
			at.below = append(at.below, slot)
			if step.inArray {
				at = ensure(&at.indexes, step.index)
			} else {
				at = ensure(&at.keys, step.key)
			}
		}
		at.slot = slot
	}
	return top
}

func ensure[K comparable](children *map[K]*place, key K) *place {
	if *children == nil {
		*children = map[K]*place{}
	}
	if (*children)[key] == nil {
		(*children)[key] = newPlace()
	}
	return (*children)[key]
}

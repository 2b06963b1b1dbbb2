package jq

import (
	"maps"
	"slices"
)

// maxShapes bounds the time that ordering one object takes.
const maxShapes = 64

// keyOrder orders the keys of an object as they are in the most similar object of the program or its input.
type keyOrder struct {
	literals
	shapes [][]string // the distinct key lists of the input's objects
}

func (o *keyOrder) forgetInput() { o.shapes = o.shapes[:0] }

// learn notes the keys of an object of the input, which has none twice.
func (o *keyOrder) learn(keys []string) {
	n := len(o.shapes)
	if len(keys) == 0 || n == maxShapes || slices.ContainsFunc(o.shapes, func(shape []string) bool { return slices.Equal(shape, keys) }) {
		return
	}
	o.shapes = slices.Grow(o.shapes, 1)[:n+1]
	o.shapes[n] = append(o.shapes[n][:0], keys...)
}

// appendKeys appends the keys of object, in order.
func (o *keyOrder) appendKeys(keys []string, object map[string]any) []string {
	for _, shapes := range [...][][]string{o.objects, o.shapes} {
		for _, shape := range shapes {
			if len(shape) == len(object) && common(shape, object) == len(shape) {
				return append(keys, shape...)
			}
		}
	}
	rest := maps.Clone(object)
	take := func(names []string) {
		for _, key := range names {
			if _, ok := rest[key]; ok {
				keys = append(keys, key)
				delete(rest, key)
			}
		}
	}
	take(o.nearest(rest))
	take(o.nearest(rest)) // a merge has two sides
	take(o.names)
	return append(keys, slices.Sorted(maps.Keys(rest))...)
}

// nearest returns the key list that has the largest share of keys in common with object.
// An object of the input that is there in full comes first, since it was most likely added to.
func (o *keyOrder) nearest(object map[string]any) (nearest []string) {
	best := 0.0
	for bonus, shapes := range [...][][]string{o.objects, o.shapes} {
		for _, shape := range shapes {
			if len(shape) > maxShapes*len(object) {
				continue // too unlike to be worth its look-ups
			}
			n := common(shape, object)
			score := float64(n) / float64(len(shape)+len(object)-n)
			if n == len(shape) {
				score += float64(bonus)
			}
			if score > best {
				best, nearest = score, shape
			}
		}
	}
	return nearest
}

func common(keys []string, object map[string]any) (n int) {
	for _, key := range keys {
		if _, ok := object[key]; ok {
			n++
		}
	}
	return n
}

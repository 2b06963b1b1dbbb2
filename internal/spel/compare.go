package spel

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
)

// same is the == operator, for which numbers of different kinds and all kinds of text can be equal.
func same(x, y Value) bool {
	switch {
	case x.kind.isText() && y.kind.isText():
		return x.str() == y.str()
	case x.kind.isNumber() && y.kind.isNumber():
		order, ordered := compareNumbers(x, y)
		return ordered && order == 0
	case x.kind.isTime() && x.kind == y.kind:
		return compare(x, y) == 0
	}
	return x.equals(y)
}

// equals is Object.equals, for which an Integer is never a Long.
func (v Value) equals(w Value) bool {
	switch {
	case v.kind != w.kind:
		return false
	case v.kind.isText(), v.kind == kindBytes:
		return v.str() == w.str()
	case v.kind <= kindLong, v.kind == kindChar:
		return v.bits == w.bits
	case v.kind.isFloating():
		return compareDoubles(v.float(), w.float()) == 0
	case v.kind == kindMap:
		a := scratch()
		x, y := a.items(v), a.items(w)
		// Merging keeps v's order and takes w's values, so equal maps merge into v itself.
		return len(x) == len(y) && slices.EqualFunc(x, distinct(slices.Concat(x, y), 2), Value.equals)
	case v.kind.isCollection():
		a := scratch()
		return slices.EqualFunc(a.items(v), a.items(w), Value.equals)
	case v.kind == kindDate:
		return compare(v, w) == 0
	}
	return v.String() == w.String()
}

// compareNumbers compares in the larger kind. NaN is not ordered.
func compareNumbers(x, y Value) (order int, ordered bool) {
	k := max(x.kind, y.kind)
	switch {
	case k.isInteger():
		return cmp.Compare(x.int(), y.int()), true
	case k.isBig():
		return x.decimal().Cmp(y.decimal()), true
	}
	a, b := x.float(), y.float()
	if k == kindFloat {
		a, b = float64(float32(a)), float64(float32(b))
	}
	return cmp.Compare(a, b), !math.IsNaN(a) && !math.IsNaN(b)
}

// compareDoubles is Double.compare: -0.0 is below 0.0, and NaN above everything.
func compareDoubles(a, b float64) int {
	if math.IsNaN(a) || math.IsNaN(b) {
		return -cmp.Compare(a, b)
	}
	return cmp.Or(cmp.Compare(a, b), cmp.Compare(math.Copysign(1, a), math.Copysign(1, b)))
}

// compare orders two values as compareTo does, with null below everything.
func compare(x, y Value) int {
	switch {
	case x.kind.isNumber() && y.kind.isNumber():
		if order, ordered := compareNumbers(x, y); ordered {
			return order
		}
		return compareDoubles(x.float(), y.float())
	case x.kind.isText() && y.kind.isText():
		return compareStrings(x.str(), y.str())
	case x.kind == kindNull || y.kind == kindNull:
		return cmp.Compare(x.kind, y.kind)
	case x.kind != y.kind:
	case x.kind == kindBool, x.kind == kindChar, x.kind == kindEnum:
		return int(x.int() - y.int())
	case x.kind.isTime(), x.kind == kindDuration:
		return cmp.Or(cmp.Compare(x.int(), y.int()), cmp.Compare(x.size, y.size))
	case x.kind == kindUUID:
		return cmp.Compare(x.String(), y.String())
	}
	panic(failure("cannot compare %s with %s%s", x.brief(), y.brief(), numberHint(x, y)))
}

func numberHint(x, y Value) string {
	if x.kind == kindString && y.kind.isNumber() || x.kind.isNumber() && y.kind == kindString {
		return "; convert the text with T(Integer).parseInt(...) or T(Double).parseDouble(...)"
	}
	return ""
}

// HashCode is Java's hashCode, on which Spring's partitioning rests. Where Java hashes by identity, as for bytes,
// it hashes the content.
func (v Value) HashCode() int32 {
	fold := func(bits uint64) int32 { return int32(bits ^ bits>>32) }
	var h int32
	switch {
	case v.kind == kindNull:
	case v.kind == kindBool:
		h = 1237 - 6*int32(v.bits)
	case v.kind == kindByte, v.kind == kindInt, v.kind == kindChar:
		h = int32(v.bits)
	case v.kind == kindLong:
		h = fold(v.bits)
	case v.kind == kindFloat:
		h = int32(math.Float32bits(float32(v.float())))
	case v.kind == kindDouble:
		h = fold(math.Float64bits(v.float()))
	case v.kind == kindUUID:
		h = fold(uint64(uuidHalf(v, 0) ^ uuidHalf(v, 1)))
	case v.kind.isSequence():
		h = 1
		for _, item := range scratch().items(v) {
			h = 31*h + item.HashCode()
		}
	case v.kind.isCollection():
		for pair := range slices.Chunk(scratch().items(v), 2) {
			h += pair[0].HashCode() ^ pair[1].HashCode()
		}
	default:
		for unit := range units(v.text()) {
			h = 31*h + unit
		}
	}
	return h
}

var seed = maphash.MakeSeed()

// spread is a hash for tables. Strings come from records, and Java's hash of them is easily made to collide.
func (v Value) spread() int32 {
	if v.kind == kindString {
		return int32(maphash.String(seed, v.str()))
	}
	return v.HashCode()
}

package jsonscan

import "iter"

// Members yields the raw key, with its quotes, and the raw value of each member of a validated object,
// in order and with duplicates. Any other value has no members.
func Members(obj []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for i := enter(obj, '{'); byteAt(obj, i) == '"'; {
			var key, value []byte
			key, i = take(obj, i)
			value, i = take(obj, i)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Elements yields each raw element of a validated array. Any other value has no elements.
func Elements(arr []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := enter(arr, '['); i < len(arr) && arr[i] != ']'; {
			var element []byte
			element, i = take(arr, i)
			if !yield(element) {
				return
			}
		}
	}
}

// AppendCompact appends a validated value without its insignificant white space.
func AppendCompact(dst, value []byte) []byte {
	copied := 0
	for i := 0; i < len(value); {
		switch c := value[i]; {
		case c == '"':
			i, _ = scanString(value, i)
		case isSpace(c):
			dst = append(dst, value[copied:i]...)
			i = skipSpace(value, i)
			copied = i
		default:
			i++
		}
	}
	return append(dst, value[copied:]...)
}

// enter returns the offset of the first thing inside b, or len(b) if b does not open with the bracket.
func enter(b []byte, bracket byte) int {
	i := skipSpace(b, 0)
	if byteAt(b, i) != bracket {
		return len(b)
	}
	return skipSpace(b, i+1)
}

// take returns the key or value at i, and the offset of what follows the comma, colon or bracket after it.
// The result has no spare capacity, so appending to it cannot damage b.
func take(b []byte, i int) (raw []byte, next int) {
	end := skipValue(b, i)
	return b[i:end:end], min(skipSpace(b, skipSpace(b, end)+1), len(b))
}

// skipValue returns the end of the validated value that starts at i.
func skipValue(b []byte, i int) int {
	for depth := 0; i < len(b); {
		switch c := b[i]; {
		case c == '"':
			i, _ = scanString(b, i)
		case c == '{' || c == '[':
			i, depth = i+1, depth+1
		case c == '}' || c == ']':
			i, depth = i+1, depth-1
		case depth > 0:
			i++
		case c == 't' || c == 'n':
			i += len("true")
		case c == 'f':
			i += len("false")
		default:
			i, _ = scanNumber(b, i)
		}
		if depth <= 0 {
			break
		}
	}
	return min(i, len(b))
}

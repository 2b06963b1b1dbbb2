package parse

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/format/jsonscan"
)

// A pair's value is nil if the key stands alone.
type pair struct{ key, value []byte }

// fewPairs is how many fit on the stack, and are quicker to compare than to hash.
const fewPairs = 32

func appendLogfmt(dst, line []byte) ([]byte, error) {
	pairs, what, rest := scanPairs(make([]pair, 0, fewPairs), line)
	if what != "" {
		return nil, fmt.Errorf("not a logfmt line: %w", expected(what, line, rest))
	}
	start := len(dst)
	for _, p := range mergeRepeats(pairs) {
		if dst = append(jsonscan.AppendQuoted(append(dst, ','), p.key), ':'); p.value == nil {
			dst = append(dst, "true"...)
		} else {
			dst = jsonscan.AppendQuoted(dst, p.value)
		}
	}
	return closeObject(dst, start), nil
}

// scanPairs appends the line's pairs, or returns what it expected and the rest of the line from there.
func scanPairs(pairs []pair, line []byte) (_ []pair, what string, at []byte) {
	hasValue := false
	for rest := line; len(rest) > 0; {
		if rest[0] <= ' ' {
			rest = rest[1:]
			continue
		}
		n := 0
		for n < len(rest) && rest[n] > ' ' && rest[n] != '=' && rest[n] != '"' {
			n++
		}
		if n == 0 || opensQuote(rest[n:]) {
			return nil, "a key", rest
		}
		p := pair{key: rest[:n]}
		if rest = rest[n:]; len(rest) > 0 && rest[0] == '=' {
			hasValue = true
			if p.value, rest, what = cutValue(rest[1:]); what != "" {
				return nil, what, rest
			}
		}
		pairs = append(pairs, p)
	}
	if !hasValue {
		return nil, "key=value", line
	}
	return pairs, "", nil
}

// cutValue cuts a bare or quoted value off rest, or returns what it expected and where.
func cutValue(rest []byte) (value, after []byte, what string) {
	if !opensQuote(rest) {
		n := 0
		for n < len(rest) && rest[n] > ' ' {
			n++
		}
		return rest[:n], rest[n:], ""
	}
	quoted, after, ok := cutQuoted(rest)
	switch {
	case !ok:
		return nil, rest, "a value with a closing quote"
	case len(after) > 0 && after[0] > ' ':
		return nil, after, "a space after the closing quote"
	case bytes.IndexByte(quoted, '\\') < 0:
		return quoted[1 : len(quoted)-1], after, ""
	case jsonscan.Validate(quoted) == nil:
		return jsonscan.AppendUnquoted(make([]byte, 0, len(quoted)), quoted), after, ""
	}
	return unescape(quoted[1 : len(quoted)-1]), after, "" // some loggers write Go's escapes, not JSON's
}

// mergeRepeats leaves each key in its first place, with its last value.
func mergeRepeats(pairs []pair) []pair {
	var places map[string]int
	if len(pairs) > fewPairs {
		places = map[string]int{}
	}
	merged := pairs[:0]
	for _, p := range pairs {
		var place int
		var seen bool
		if places == nil {
			place = slices.IndexFunc(merged, func(q pair) bool { return string(q.key) == string(p.key) })
			seen = place >= 0
		} else if place, seen = places[string(p.key)]; !seen {
			places[string(p.key)] = len(merged)
		}
		if seen {
			merged[place] = p
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

package spel

import (
	"errors"
	"regexp"
	"strings"

	"github.com/weir/weir/internal/spel/javaregex"
)

var patterns = cache[*javaregex.Regexp]{compile: javaregex.Compile}

func (v Value) toPattern() *javaregex.Regexp {
	if v.kind == kindPattern {
		return v.object[javaregex.Regexp]()
	}
	return must(patterns.get(v.toString()))
}

func toPatternValue(v Value) Value { return objectValue(kindPattern, v.toPattern()) }

// A Matcher is its pattern and text, held like a list. It keeps no position, so it has no group methods.
func regexClasses() []*class {
	return []*class{{
		name: classNames[kindPattern], kinds: []kind{kindPattern},
		fields: map[string]Value{
			"UNIX_LINES": intValue(1), "CASE_INSENSITIVE": intValue(2), "COMMENTS": intValue(4), "MULTILINE": intValue(8),
			"DOTALL": intValue(32), "UNICODE_CASE": intValue(64), "UNICODE_CHARACTER_CLASS": intValue(256),
		},
		statics: methods{
			"compile/1": func(_ *Machine, _ Value, a []Value) Value { return toPatternValue(a[0]) },
			"compile/2": func(_ *Machine, _ Value, a []Value) Value {
				var flags []byte
				for bit, letter := range []byte("dixm?su?U") {
					if a[1].toInt()>>bit&1 != 0 {
						flags = append(flags, letter)
					}
				}
				return toPatternValue(stringValue("(?" + string(flags) + ")" + a[0].toString()))
			},
			"matches/2": func(_ *Machine, _ Value, a []Value) Value {
				return boolValue(a[0].toPattern().Matches(a[1].toString()))
			},
			"quote/1": func(_ *Machine, _ Value, a []Value) Value { return stringValue(regexp.QuoteMeta(a[0].toString())) },
		},
		methods: methods{
			"pattern/0": toText,
			"matcher/1": func(m *Machine, v Value, a []Value) Value {
				return m.collectionOf(kindList, v, stringValue(a[0].toString())).as(kindMatcher)
			},
			"split/1-2": func(m *Machine, v Value, a []Value) Value {
				return m.split(stringValue(a[0].toString()), v, optional(a, 1, intValue(0)).toInt())
			},
		},
	}, {
		name: classNames[kindMatcher], kinds: []kind{kindMatcher},
		statics: methods{"quoteReplacement/1": func(_ *Machine, _ Value, a []Value) Value {
			return stringValue(strings.NewReplacer(`\`, `\\`, `$`, `\$`).Replace(a[0].toString()))
		}},
		methods: methods{
			"matches/0": func(_ *Machine, v Value, _ []Value) Value {
				return boolValue(v.held()[0].toPattern().Matches(v.held()[1].str()))
			},
			"find/0": func(_ *Machine, v Value, _ []Value) Value {
				return boolValue(v.held()[0].toPattern().Finds(v.held()[1].str()))
			},
			"replaceAll/1": func(m *Machine, v Value, a []Value) Value {
				return m.replaceMatches(v.held()[1], v.held()[0], a[0], true)
			},
			"replaceFirst/1": func(m *Machine, v Value, a []Value) Value {
				return m.replaceMatches(v.held()[1], v.held()[0], a[0], false)
			},
		},
	}}
}

func (m *Machine) replaceMatches(v, pattern, replacement Value, all bool) Value {
	b, err := pattern.toPattern().AppendReplaced(m.begin(), v.str(), replacement.toString(), all, MaxBuilt-m.spent)
	if errors.Is(err, javaregex.ErrTooLong) {
		tooLarge()
	}
	return m.finish(must(b, err))
}

func (m *Machine) split(v, pattern Value, limit int) Value {
	mark := m.mark()
	for piece := range pattern.toPattern().Split(v.str(), limit) {
		m.push(stringValue(piece).with(v.form))
	}
	for limit == 0 && v.size > 0 && m.mark() > mark && m.stack[m.mark()-1].size == 0 {
		m.stack = m.stack[:m.mark()-1]
	}
	return m.collect(kindArray, mark)
}

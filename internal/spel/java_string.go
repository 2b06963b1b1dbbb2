package spel

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func stringClasses() []*class {
	return []*class{
		{name: "java.lang.CharSequence", kinds: []kind{kindString, kindBuilder}, methods: charSequenceMethods},
		{name: classNames[kindString], kinds: []kind{kindString}, methods: stringMethods, statics: stringStatics},
		{
			name: classNames[kindBuilder], aliases: []string{"java.lang.StringBuffer"}, kinds: []kind{kindBuilder},
			methods: builderMethods, statics: methods{"new/0-1": newBuilder},
		},
		{name: classNames[kindChar], aliases: []string{"char"}, kinds: []kind{kindChar}, statics: characterStatics},
	}
}

var charSequenceMethods = methods{
	"length/0":      func(_ *Machine, v Value, _ []Value) Value { return intValue(unitLength(v.str())) },
	"isEmpty/0":     func(_ *Machine, v Value, _ []Value) Value { return boolValue(v.size == 0) },
	"charAt/1":      func(_ *Machine, v Value, a []Value) Value { return charValue(unitAt(v.str(), a[0].toInt())) },
	"substring/1":   func(_ *Machine, v Value, a []Value) Value { return substring(v, a[0].toInt(), unitLength(v.str())) },
	"substring/2":   between,
	"subSequence/2": between,
	"codePointAt/1": func(_ *Machine, v Value, a []Value) Value {
		if r, inside := runeAt(v.str(), a[0].toInt()); !inside {
			return intValue(r)
		}
		return intValue(unitAt(v.str(), a[0].toInt()))
	},
	"codePointCount/2": func(m *Machine, v Value, a []Value) Value {
		return intValue(utf8.RuneCountInString(between(m, v, a).str()))
	},
	"indexOf/1-2": func(_ *Machine, v Value, a []Value) Value {
		from, _ := unitOffset(v.str(), max(0, optional(a, 1, intValue(0)).toInt()))
		return unitIndex(v.str(), from, strings.Index(v.str()[from:], sought(a[0])))
	},
	"lastIndexOf/1-2": func(_ *Machine, v Value, a []Value) Value {
		s, part, last := v.str(), sought(a[0]), optional(a, 1, intValue(int(v.size))).toInt()
		if last < 0 {
			return intValue(-1)
		}
		from, _ := unitOffset(s, last)
		return unitIndex(s, 0, strings.LastIndex(s[:min(len(s), from+len(part))], part))
	},
}

func between(_ *Machine, v Value, a []Value) Value { return substring(v, a[0].toInt(), a[1].toInt()) }

// sought is the argument of indexOf, where a number is a character's code.
func sought(v Value) string {
	if v.kind == kindInt {
		return string(rune(v.int()))
	}
	return v.toString()
}

func unitIndex(s string, from, found int) Value {
	if found < 0 {
		return intValue(-1)
	}
	return intValue(unitLength(s[:from+found]))
}

var stringMethods = methods{
	"contains/1":      stringTest(strings.Contains),
	"startsWith/1":    stringTest(strings.HasPrefix),
	"endsWith/1":      stringTest(strings.HasSuffix),
	"contentEquals/1": stringTest(func(s, t string) bool { return s == t }),
	"equalsIgnoreCase/1": func(_ *Machine, v Value, a []Value) Value {
		return boolValue(!a[0].IsNull() && strings.EqualFold(v.str(), a[0].toString()))
	},
	"startsWith/2": func(_ *Machine, v Value, a []Value) Value {
		at := a[1].toInt()
		offset, _ := unitOffset(v.str(), max(at, 0))
		return boolValue(at >= 0 && strings.HasPrefix(v.str()[offset:], a[0].toString()))
	},
	"compareTo/1": func(_ *Machine, v Value, a []Value) Value { return intValue(compareStrings(v.str(), a[0].toString())) },
	"compareToIgnoreCase/1": func(_ *Machine, v Value, a []Value) Value {
		return intValue(compareStrings(strings.ToLower(v.str()), strings.ToLower(a[0].toString())))
	},
	"isBlank/0":       func(_ *Machine, v Value, _ []Value) Value { return boolValue(isBlank(v.str())) },
	"trim/0":          trimming(strings.TrimFunc, func(r rune) bool { return r <= ' ' }),
	"strip/0":         trimming(strings.TrimFunc, isWhitespace),
	"stripLeading/0":  trimming(strings.TrimLeftFunc, isWhitespace),
	"stripTrailing/0": trimming(strings.TrimRightFunc, isWhitespace),
	"toUpperCase/0-1": func(m *Machine, v Value, a []Value) Value { return m.changeCase(v, 'a', cases.Upper, a) },
	"toLowerCase/0-1": func(m *Machine, v Value, a []Value) Value { return m.changeCase(v, 'A', cases.Lower, a) },
	"concat/1":        func(m *Machine, v Value, a []Value) Value { return m.join(v, stringValue(a[0].toString())) },
	"repeat/1":        func(m *Machine, v Value, a []Value) Value { return m.repeat(v.str(), a[0].toInt()) },
	"replace/2":       func(m *Machine, v Value, a []Value) Value { return m.replace(v, a[0].toString(), a[1].toString()) },
	"intern/0":        itself,
	"formatted/0+":    func(m *Machine, v Value, a []Value) Value { return m.format(v.str(), a) },
	"getBytes/0-1":    func(_ *Machine, v Value, a []Value) Value { return bytesValue(charsetArgument(a, 0).encode(v.str())) },
	"matches/1":       func(_ *Machine, v Value, a []Value) Value { return boolValue(a[0].toPattern().Matches(v.str())) },
	"replaceAll/2":    func(m *Machine, v Value, a []Value) Value { return m.replaceMatches(v, a[0], a[1], true) },
	"replaceFirst/2":  func(m *Machine, v Value, a []Value) Value { return m.replaceMatches(v, a[0], a[1], false) },
	"split/1-2": func(m *Machine, v Value, a []Value) Value {
		return m.split(v, a[0], optional(a, 1, intValue(0)).toInt())
	},
	"toCharArray/0": func(m *Machine, v Value, _ []Value) Value { return m.characters(v, kindArray, kindChar) },
	"chars/0":       func(m *Machine, v Value, _ []Value) Value { return m.characters(v, kindList, kindInt) },
	"lines/0": func(m *Machine, v Value, _ []Value) Value {
		mark := m.mark()
		for rest := v.str(); rest != ""; {
			end := strings.IndexAny(rest, "\r\n")
			if end < 0 {
				end = len(rest)
			}
			m.push(stringValue(rest[:end]))
			rest = strings.TrimPrefix(strings.TrimPrefix(rest[end:], "\r"), "\n")
		}
		return m.collect(kindList, mark)
	},
}

var stringStatics = methods{
	"new/0": always(stringValue("")),
	"new/1-2": func(m *Machine, _ Value, a []Value) Value {
		if a[0].kind == kindBytes {
			return stringValue(charsetArgument(a, 1).decode(a[0].bytes()))
		}
		if a[0].kind == kindNull {
			panic(mismatch("a String or bytes", a[0]))
		}
		return m.valueOf(a[0])
	},
	"new/3-4": func(_ *Machine, _ Value, a []Value) Value {
		b, from := a[0].toBytes(), a[1].toInt()
		checkRange(from, from+a[2].toInt(), len(b))
		return stringValue(charsetArgument(a, 3).decode(b[from:][:a[2].toInt()]))
	},
	"valueOf/1": func(m *Machine, _ Value, a []Value) Value { return m.valueOf(a[0]) },
	"join/1+":   func(m *Machine, _ Value, a []Value) Value { return m.joinWith(a[0].toString(), m.variadic(a[1:])) },
	"format/1+": func(m *Machine, _ Value, a []Value) Value {
		if a[0].kind == kindLocale && len(a) > 1 {
			a = afterEnglishLocale(a)
		}
		return m.format(a[0].toString(), a[1:])
	},
}

// valueOf is String.valueOf, which makes a word of an array of characters.
func (m *Machine) valueOf(v Value) Value {
	switch {
	case v.kind.isText():
		return v.as(kindString)
	case v.kind == kindArray && v.size > 0 && v.held()[0].kind == kindChar:
		var word []uint16
		for _, char := range v.held() {
			word = append(word, uint16(char.bits))
		}
		return stringValue(string(utf16.Decode(word)))
	}
	return m.finish(v.appendText(m.begin()))
}

// variadic returns the arguments, or the items of a lone list or array.
func (m *Machine) variadic(args []Value) []Value {
	if len(args) == 1 && args[0].kind.isSequence() {
		return m.items(args[0])
	}
	return args
}

func (m *Machine) joinWith(separator string, items []Value) Value {
	b := m.begin()
	for i, item := range items {
		if i > 0 {
			b = append(b, separator...)
		}
		b = item.appendText(b)
		m.afford(len(b))
	}
	return m.finish(b)
}

func (m *Machine) characters(v Value, collection, item kind) Value {
	mark := m.mark()
	for unit := range units(v.str()) {
		m.push(charValue(unit).as(item))
	}
	return m.collect(collection, mark)
}

func stringTest(test func(s, t string) bool) function {
	return func(_ *Machine, v Value, a []Value) Value { return boolValue(test(v.str(), a[0].toString())) }
}

func trimming(trim func(string, func(rune) bool) string, unwanted func(rune) bool) function {
	return func(_ *Machine, v Value, _ []Value) Value { return stringValue(trim(v.str(), unwanted)).with(v.form) }
}

// isWhitespace is Character.isWhitespace, which leaves out the spaces that do not break.
func isWhitespace(r rune) bool {
	return 0x1c <= r && r <= 0x1f || unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
}

func isBlank(s string) bool { return strings.TrimLeftFunc(s, isWhitespace) == "" }

// changeCase moves the 26 letters from first on to their other case, and leaves the rest of Unicode to a Caser.
func (m *Machine) changeCase(v Value, first byte, caser func(language.Tag, ...cases.Option) cases.Caser, args []Value) Value {
	s, tag := v.str(), language.Und
	if len(args) > 0 {
		tag = *args[0].to(kindLocale).object[language.Tag]()
	}
	if tag != language.Und && !isEnglish(tag) || !isASCII(s) && strings.ContainsFunc(s, hasSpecialCase) {
		return m.finish(append(m.begin(), caser(tag).String(s)...))
	}
	b := m.begin()
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			if byte(r)-first < 26 {
				r ^= 'a' - 'A'
			}
			b = append(b, byte(r))
		case first == 'a':
			b = utf8.AppendRune(b, unicode.ToUpper(r))
		default:
			b = utf8.AppendRune(b, unicode.ToLower(r))
		}
	}
	return m.finish(b).with(v.form)
}

// hasSpecialCase reports the letters of Unicode's SpecialCasing.txt, whose other case is not one fixed letter.
func hasSpecialCase(r rune) bool {
	return r >= 'ß' && (slices.Contains([]rune("ßİŉǰΐΣΰև"), r) ||
		0x1e96 <= r && r <= 0x1e9a || 0x1f50 <= r && r <= 0x1ffc || 0xfb00 <= r && r <= 0xfb17)
}

func (m *Machine) replace(v Value, old, replacement string) Value {
	s := v.str()
	m.afford(len(s) + strings.Count(s, old)*(len(replacement)-len(old)))
	if old == "" {
		return m.finish(append(m.begin(), strings.ReplaceAll(s, old, replacement)...))
	}
	b := m.begin()
	for {
		before, after, found := strings.Cut(s, old)
		if b = append(b, before...); !found {
			return m.finish(b)
		}
		b, s = append(b, replacement...), after
	}
}

// A StringBuilder is immutable here: each method returns the new content. Without variables nothing can tell.
var builderMethods = methods{
	"append/1": func(m *Machine, v Value, a []Value) Value { return m.join(v, m.valueOf(a[0])).as(kindBuilder) },
	"insert/2": func(m *Machine, v Value, a []Value) Value {
		return m.splice(v, a[0].toInt(), a[0].toInt(), m.valueOf(a[1]))
	},
	"replace/3": func(m *Machine, v Value, a []Value) Value { return m.splice(v, a[0].toInt(), a[1].toInt(), a[2]) },
	"delete/2": func(m *Machine, v Value, a []Value) Value {
		return m.splice(v, a[0].toInt(), a[1].toInt(), stringValue(""))
	},
	"deleteCharAt/1": func(m *Machine, v Value, a []Value) Value {
		runeAt(v.str(), a[0].toInt()) // for its error
		return m.splice(v, a[0].toInt(), a[0].toInt()+1, stringValue(""))
	},
	"reverse/0": func(m *Machine, v Value, _ []Value) Value {
		b := m.begin()
		for s := v.str(); s != ""; {
			_, n := utf8.DecodeLastRuneInString(s)
			b, s = append(b, s[len(s)-n:]...), s[:len(s)-n]
		}
		return m.finish(b).as(kindBuilder)
	},
}

func newBuilder(_ *Machine, _ Value, args []Value) Value {
	if len(args) == 0 || args[0].kind == kindInt {
		return stringValue("").as(kindBuilder)
	}
	return stringValue(args[0].toString()).as(kindBuilder)
}

func (m *Machine) splice(v Value, from, to int, insert Value) Value {
	length := unitLength(v.str())
	to = min(to, length)
	checkRange(from, to, length)
	return m.join(substring(v, 0, from), insert, substring(v, to, length)).as(kindBuilder)
}

func checkRange(from, to, length int) {
	if from < 0 || from > to || to > length {
		panic(failure("the range %d to %d does not fit a length of %d", from, to, length))
	}
}

var characterStatics = methods{
	"valueOf/1":         charMapping(func(r rune) rune { return r }),
	"toUpperCase/1":     charMapping(unicode.ToUpper),
	"toLowerCase/1":     charMapping(unicode.ToLower),
	"isDigit/1":         charTest(unicode.IsDigit),
	"isLetter/1":        charTest(unicode.IsLetter),
	"isAlphabetic/1":    charTest(func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic) }),
	"isLetterOrDigit/1": charTest(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }),
	"isUpperCase/1":     charTest(unicode.IsUpper),
	"isLowerCase/1":     charTest(unicode.IsLower),
	"isWhitespace/1":    charTest(isWhitespace),
	"toString/1":        func(_ *Machine, _ Value, a []Value) Value { return stringValue(string(a[0].toChar())) },
	"getNumericValue/1": func(_ *Machine, _ Value, a []Value) Value {
		return intValue(strings.IndexRune("0123456789abcdefghijklmnopqrstuvwxyz", unicode.ToLower(a[0].toChar())))
	},
}

func charMapping(change func(rune) rune) function {
	return func(_ *Machine, _ Value, a []Value) Value { return charValue(change(a[0].toChar())) }
}

func charTest(test func(rune) bool) function {
	return func(_ *Machine, _ Value, a []Value) Value { return boolValue(test(a[0].toChar())) }
}

package spel

import (
	"crypto"
	"slices"
	"time"
	"uuid"

	"golang.org/x/text/language"

	"github.com/weir/weir/internal/format/javadate"
	"github.com/weir/weir/internal/spel/javaregex"
)

// allClasses lists general classes before the ones that refine their methods.
func allClasses() []*class {
	return slices.Concat(objectClasses(), stringClasses(), regexClasses(), encodingClasses(), numberClasses(),
		decimalClasses(), collectionClasses(), timeClasses(), durationClasses(), dateFormatClasses())
}

func kindRange(first, last kind) (kinds []kind) {
	for k := first; k <= last; k++ {
		kinds = append(kinds, k)
	}
	return kinds
}

func objectClasses() []*class {
	return []*class{
		{name: "java.lang.Object", kinds: kindRange(kindBool, kindCount-1), methods: objectMethods},
		{
			name: "java.lang.Comparable", kinds: slices.Concat(kindRange(kindBool, kindBuilder), kindRange(kindDate, kindDuration), []kind{kindEnum, kindUUID}),
			methods: methods{"compareTo/1": func(_ *Machine, v Value, a []Value) Value { return intValue(compare(v, a[0])) }},
		},
		{name: classNames[kindType], kinds: []kind{kindType}, methods: methods{
			"getName/0":       func(_ *Machine, v Value, _ []Value) Value { return stringValue(v.object[class]().name) },
			"getSimpleName/0": func(_ *Machine, v Value, _ []Value) Value { return stringValue(simpleName(v.object[class]().name)) },
			"isInstance/1":    func(_ *Machine, v Value, a []Value) Value { return boolValue(v.object[class]().holds(a[0])) },
		}},
		{name: classNames[kindBytes], kinds: []kind{kindBytes}},
		{name: classNames[kindArray], kinds: []kind{kindArray}},
		{name: "java.util.Objects", statics: objectsStatics},
		{name: "java.lang.System", statics: methods{
			"currentTimeMillis/0!": func(*Machine, Value, []Value) Value { return longValue(time.Now().UnixMilli()) },
			"nanoTime/0!":          func(*Machine, Value, []Value) Value { return longValue(time.Now().UnixNano()) },
			"lineSeparator/0":      always(stringValue("\n")),
		}},
		localeClass(), enumClass,
	}
}

var objectMethods = methods{
	"toString/0": toText,
	"equals/1":   func(_ *Machine, v Value, a []Value) Value { return boolValue(v.equals(a[0])) },
	"hashCode/0": func(_ *Machine, v Value, _ []Value) Value { return intValue(v.HashCode()) },
	"getClass/0": func(_ *Machine, v Value, _ []Value) Value {
		return objectValue(kindType, &class{name: classNames[v.kind], kinds: []kind{v.kind}})
	},
}

func toText(m *Machine, v Value, _ []Value) Value {
	if v.kind.isText() {
		return v.as(kindString)
	}
	return m.finish(v.appendText(m.begin()))
}

var objectsStatics = methods{
	"equals/2":   func(_ *Machine, _ Value, a []Value) Value { return boolValue(a[0].equals(a[1])) },
	"isNull/1":   func(_ *Machine, _ Value, a []Value) Value { return boolValue(a[0].IsNull()) },
	"nonNull/1":  func(_ *Machine, _ Value, a []Value) Value { return boolValue(!a[0].IsNull()) },
	"hashCode/1": func(_ *Machine, _ Value, a []Value) Value { return intValue(a[0].HashCode()) },
	"hash/0+":    func(m *Machine, _ Value, a []Value) Value { return intValue(m.collectionOf(kindList, a...).HashCode()) },
	"toString/1-2": func(m *Machine, _ Value, a []Value) Value {
		if a[0].IsNull() && len(a) == 2 {
			return a[1]
		}
		return toText(m, a[0], nil)
	},
	"requireNonNullElse/2": func(_ *Machine, _ Value, a []Value) Value {
		if a[0].IsNull() {
			return a[1]
		}
		return a[0]
	},
	"requireNonNull/1-2": func(_ *Machine, _ Value, a []Value) Value {
		if a[0].IsNull() {
			panic(failure("%s", optional(a, 1, stringValue("a required value is null"))))
		}
		return a[0]
	},
}

func localeClass() *class {
	locale := func(tag string) Value { return objectValue(kindLocale, new(language.Make(tag))) }
	named := func(_ *Machine, _ Value, a []Value) Value {
		if len(a) == 2 {
			return locale(a[0].toString() + "-" + a[1].toString())
		}
		return locale(a[0].toString())
	}
	return &class{
		name: classNames[kindLocale], kinds: []kind{kindLocale},
		statics: methods{"new/1-2": named, "of/1-2": named, "forLanguageTag/1": named, "getDefault/0": always(locale("en-US"))},
		fields: map[string]Value{
			"ROOT": locale("und"), "ENGLISH": locale("en"), "US": locale("en-US"), "UK": locale("en-GB"),
			"GERMAN": locale("de"), "GERMANY": locale("de-DE"), "FRENCH": locale("fr"), "FRANCE": locale("fr-FR"),
		},
	}
}

func isEnglish(tag language.Tag) bool {
	base, _ := tag.Base()
	return base.String() == "en"
}

// afterEnglishLocale drops a leading locale. Numbers and dates are written only in English, so it refuses any other.
func afterEnglishLocale(args []Value) []Value {
	if len(args) == 0 {
		return nil
	}
	if !isEnglish(*args[0].to(kindLocale).object[language.Tag]()) {
		panic(failure("numbers and dates can be formatted only in English, not in the locale %s", args[0]))
	}
	return args[1:]
}

func (v Value) appendObjectText(dst []byte) []byte {
	if v.kind.isTime() {
		return v.appendTime(dst)
	}
	switch v.kind {
	case kindDuration:
		return v.appendDuration(dst)
	case kindZone:
		return append(dst, javadate.ZoneID(time.Now().In(v.location()))...)
	case kindEnum:
		return append(dst, v.object[enum]().names[v.bits]...)
	case kindUUID:
		return append(dst, v.object[uuid.UUID]().String()...)
	case kindCharset:
		return append(dst, v.object[charset]().name...)
	case kindLocale:
		return append(dst, v.object[language.Tag]().String()...)
	case kindPattern:
		return append(dst, v.object[javaregex.Regexp]().String()...)
	case kindDigest:
		return append(dst, crypto.Hash(v.bits).String()...)
	case kindType:
		return append(append(dst, "class "...), v.object[class]().name...)
	default:
		return append(dst, classNames[v.kind]...)
	}
}

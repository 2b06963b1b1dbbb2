package spel

import (
	"time"

	"github.com/weir/weir/internal/format/javadate"
)

var (
	formatterPatterns = cache[*javadate.Pattern]{compile: javadate.CompileFormatter}
	simplePatterns    = cache[*javadate.Pattern]{compile: javadate.Compile}
)

// A formatter is a DateTimeFormatter: a pattern, or one of the ISO constants, whose fractions no pattern can express.
type formatter struct {
	pattern *javadate.Pattern
	needs   javadate.Parts
	iso     func(dst []byte, v Value) []byte
	zone    *time.Location // from withZone
}

func patternFormatter(pattern string) Value {
	p := must(formatterPatterns.get(pattern))
	return objectValue(kindFormatter, &formatter{pattern: p, needs: p.Needs()})
}

func isoFormatter(needs kind, write func(dst []byte, v Value) []byte) Value {
	return objectValue(kindFormatter, &formatter{needs: needs.parts(), iso: write})
}

func isoLayout(needs kind, layout string) Value {
	return isoFormatter(needs, func(dst []byte, v Value) []byte { return v.time().AppendFormat(dst, layout) })
}

const isoLocalDateTime = "2006-01-02T15:04:05.999999999"

func appendISODateTime(dst []byte, v Value) []byte {
	if v.kind == kindLocalDateTime {
		return v.time().AppendFormat(dst, isoLocalDateTime)
	}
	return appendRegion(v.time().AppendFormat(dst, time.RFC3339Nano), v.time())
}

func dateFormatClasses() []*class {
	return []*class{{
		name: classNames[kindFormatter], kinds: []kind{kindFormatter},
		fields: map[string]Value{
			"BASIC_ISO_DATE":       patternFormatter("yyyyMMdd[XX]"),
			"ISO_DATE":             patternFormatter("yyyy-MM-dd[XXX]"),
			"ISO_LOCAL_DATE":       patternFormatter("yyyy-MM-dd"),
			"RFC_1123_DATE_TIME":   patternFormatter("EEE, d MMM yyyy HH:mm:ss O"),
			"ISO_LOCAL_TIME":       isoLayout(kindLocalTime, "15:04:05.999999999"),
			"ISO_LOCAL_DATE_TIME":  isoLayout(kindLocalDateTime, isoLocalDateTime),
			"ISO_OFFSET_DATE_TIME": isoLayout(kindOffsetDateTime, time.RFC3339Nano),
			"ISO_DATE_TIME":        isoFormatter(kindLocalDateTime, appendISODateTime),
			"ISO_ZONED_DATE_TIME":  isoFormatter(kindZonedDateTime, appendISODateTime),
			"ISO_INSTANT": isoFormatter(kindInstant, func(dst []byte, v Value) []byte {
				return timeFrom(kindInstant, v.time(), v.kind.parts(), v).appendTime(dst)
			}),
		},
		statics: methods{"ofPattern/1-2": func(_ *Machine, _ Value, a []Value) Value {
			afterEnglishLocale(a[1:])
			return patternFormatter(a[0].toString())
		}},
		methods: methods{
			"format/1":     func(m *Machine, v Value, a []Value) Value { return m.formatTime(v, a[0]) },
			"withLocale/1": func(_ *Machine, v Value, a []Value) Value { afterEnglishLocale(a); return v },
			"withZone/1": func(_ *Machine, v Value, a []Value) Value {
				f := *v.object[formatter]()
				f.zone = a[0].toZone()
				return objectValue(kindFormatter, &f)
			},
			"parse/1": func(_ *Machine, v Value, a []Value) Value {
				t, has := v.object[formatter]().parse(a[0].toString())
				for _, k := range []kind{kindZonedDateTime, kindLocalDateTime, kindLocalTime} {
					if k.parts()&^has == 0 {
						return timeValue(k, t)
					}
				}
				return timeFrom(kindLocalDate, t, has, a[0])
			},
		},
	}, {
		name: classNames[kindDateFormat], kinds: []kind{kindDateFormat},
		statics: methods{"new/1-2": func(_ *Machine, _ Value, a []Value) Value {
			afterEnglishLocale(a[1:])
			return objectValue(kindDateFormat, must(simplePatterns.get(a[0].toString())))
		}},
		methods: methods{
			"format/1": func(m *Machine, v Value, a []Value) Value {
				return m.finish(v.object[javadate.Pattern]().AppendFormat(m.begin(), a[0].toMoment()))
			},
			"parse/1": func(_ *Machine, v Value, a []Value) Value {
				return timeValue(kindDate, must(v.object[javadate.Pattern]().Parse(a[0].toString(), time.Local)))
			},
		},
	}}
}

func (m *Machine) formatTime(with, v Value) Value {
	f, t := with.object[formatter](), v.toTime()
	if f.zone != nil && (v.kind == kindInstant || v.kind.parts()&javadate.Zone != 0) {
		v = timeValue(kindZonedDateTime, t.In(f.zone))
	}
	switch lacks := f.needs &^ v.kind.parts(); {
	case lacks != 0 && v.kind == kindInstant:
		panic(failure("an Instant has no date or time of day until it has a zone; use atZone or withZone"))
	case lacks != 0:
		panic(failure("%s has no %s to format", v.brief(), partNames(lacks)))
	case f.pattern == nil:
		return m.finish(f.iso(m.begin(), v))
	}
	return m.finish(f.pattern.AppendParts(m.begin(), v.time(), v.kind.parts()))
}

func (f *formatter) parse(text string) (t time.Time, has javadate.Parts) {
	if f.pattern == nil {
		t, has = parseISO(text)
	} else {
		var err error
		t, has, err = f.pattern.ParseParts(text, time.UTC)
		must(t, err)
	}
	if f.zone != nil && has&javadate.Zone == 0 {
		return sameClockIn(t, f.zone), has | javadate.Zone
	}
	return t, has
}

package spel

import (
	"strings"
	"time"

	"github.com/weir/weir/internal/format/javadate"
)

var (
	months   = newEnum("java.time.Month", "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER")
	weekdays = newEnum("java.time.DayOfWeek", "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY")
)

func timeClasses() []*class {
	dateTimeMethods := merged(calendarMethods(), clockMethods(), methods{
		"toLocalDate/0": becoming(kindLocalDate), "toLocalTime/0": becoming(kindLocalTime),
	})
	instant := timeClass(kindInstant, merged(instantMethods, shiftMethods("Nanos Millis Seconds")), instantStatics)
	instant.fields = map[string]Value{"EPOCH": timeValue(kindInstant, time.Unix(0, 0))}
	return []*class{
		{name: "java.time.temporal.Temporal", kinds: kindRange(kindInstant, kindZonedDateTime), methods: temporalMethods},
		{name: classNames[kindDate], kinds: []kind{kindDate}, methods: dateMethods, statics: dateStatics},
		instant,
		timeClass(kindLocalDate, merged(calendarMethods(), localDateMethods), methods{
			"of/3": timeOf(kindLocalDate),
			"ofEpochDay/1": func(_ *Machine, _ Value, a []Value) Value {
				return timeValue(kindLocalDate, time.Unix(int64(a[0].toInt())*secondsPerDay, 0).UTC())
			},
		}),
		timeClass(kindLocalTime, clockMethods(), methods{"of/2-4": timeOf(kindLocalTime)}),
		timeClass(kindLocalDateTime, merged(dateTimeMethods, localDateTimeMethods), methods{
			"of/2-7": timeOf(kindLocalDateTime),
			"ofEpochSecond/3": func(_ *Machine, _ Value, a []Value) Value {
				return timeValue(kindLocalDateTime, time.Unix(a[0].toLong(), a[1].toLong()).In(a[2].toZone()))
			},
		}),
		timeClass(kindOffsetDateTime, merged(dateTimeMethods, zonedMethods), methods{"of/2-8": timeOf(kindOffsetDateTime)}),
		timeClass(kindZonedDateTime, merged(dateTimeMethods, zonedMethods), methods{"of/2-8": timeOf(kindZonedDateTime)}),
		zoneClass(), months.class(), weekdays.class(),
	}
}

func timeClass(k kind, instance, statics methods) *class {
	return &class{name: classNames[k], kinds: []kind{k}, methods: instance, statics: merged(statics, methods{
		"now/0-1!":    func(_ *Machine, _ Value, a []Value) Value { return timeValue(k, time.Now().In(zoneArgument(a, 0))) },
		"ofInstant/2": func(_ *Machine, _ Value, a []Value) Value { return timeValue(k, a[0].toTime().In(a[1].toZone())) },
		"from/1":      func(_ *Machine, _ Value, a []Value) Value { return timeFrom(k, a[0].toTime(), a[0].kind.parts(), a[0]) },
		"parse/1-2": func(_ *Machine, _ Value, a []Value) Value {
			if len(a) == 2 {
				t, has := a[1].to(kindFormatter).object[formatter]().parse(a[0].toString())
				return timeFrom(k, t, has, a[0])
			}
			t, has := parseISO(a[0].toString())
			if k != kindInstant && has != k.parts() {
				panic(mismatch("the text of a "+k.String(), a[0]))
			}
			return timeFrom(k, t, has, a[0])
		},
	})}
}

// timeFrom makes a value of kind k from a source that must have all that k needs.
func timeFrom(k kind, t time.Time, has javadate.Parts, source Value) Value {
	needs := k.parts()
	if k == kindInstant && source.kind != k {
		needs = kindZonedDateTime.parts()
	}
	if needs&^has != 0 {
		panic(failure("%s lacks the %s that a %s needs", source.brief(), partNames(needs&^has), k))
	}
	return timeValue(k, t)
}

func partNames(parts javadate.Parts) string {
	var names []string
	for i, name := range []string{"date", "time of day", "zone"} {
		if parts>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// timeOf is the "of" method, whose arguments are numbers, months, dates, times and a zone, from large to small.
func timeOf(k kind) function {
	return func(_ *Machine, _ Value, args []Value) Value {
		var given []int
		if k == kindLocalTime {
			given = []int{1970, 1, 1}
		}
		zone := time.UTC
		for _, arg := range args {
			switch {
			case arg.kind == kindZone:
				zone = arg.toZone()
			case arg.kind == kindEnum:
				given = append(given, months.ordinal(arg)+1)
			case arg.kind.isTime():
				fields := fieldsOf(arg.time())
				if arg.kind != kindLocalTime {
					given = append(given, fields[:3]...)
				}
				if arg.kind != kindLocalDate {
					given = append(given, fields[3:]...)
				}
			default:
				given = append(given, arg.toInt())
			}
		}
		var fields [7]int
		copy(fields[:], given)
		return timeValue(k, civil(fields, zone))
	}
}

func becoming(k kind) function {
	return func(_ *Machine, v Value, _ []Value) Value { return timeValue(k, v.time()) }
}

func timeNumber(read func(time.Time) int) function {
	return func(_ *Machine, v Value, _ []Value) Value { return intValue(read(v.time())) }
}

func timeLong(read func(time.Time) int64) function {
	return func(_ *Machine, v Value, _ []Value) Value { return longValue(read(v.time())) }
}

func timeOrder(wanted int) function {
	return func(_ *Machine, v Value, a []Value) Value {
		return boolValue(v.time().Compare(a[0].toTime()) == wanted)
	}
}

// inZone shows the same moment in the zone of the argument.
func inZone(k kind) function {
	return func(_ *Machine, v Value, a []Value) Value { return timeValue(k, v.time().In(a[0].toZone())) }
}

// atZone places the same clock reading in the zone of the argument.
func atZone(k kind) function {
	return func(_ *Machine, v Value, a []Value) Value { return timeValue(k, sameClockIn(v.time(), a[0].toZone())) }
}

// fieldMethods makes getters and withers for named fields, of which the first has index first in fieldsOf.
func fieldMethods(first int, names ...string) methods {
	set := methods{}
	for i, name := range names {
		set["get"+name+"/0"] = timeNumber(func(t time.Time) int { return fieldsOf(t)[first+i] })
		set["with"+strings.TrimSuffix(name, "Value")+"/1"] = func(_ *Machine, v Value, a []Value) Value {
			fields := fieldsOf(v.time())
			if fields[first+i] = a[0].toInt(); first+i < 2 {
				fields[2] = min(fields[2], daysIn(fields[0], fields[1]))
			}
			return timeValue(v.kind, civil(fields, v.location()))
		}
	}
	return set
}

func (v Value) location() *time.Location { return v.object[time.Location]() }

func calendarMethods() methods {
	return merged(fieldMethods(0, "Year", "MonthValue", "DayOfMonth"), shiftMethods("Days Weeks Months Years"), methods{
		"getDayOfYear/0":  timeNumber(time.Time.YearDay),
		"lengthOfMonth/0": timeNumber(func(t time.Time) int { return daysIn(t.Year(), int(t.Month())) }),
		"isLeapYear/0":    func(_ *Machine, v Value, _ []Value) Value { return boolValue(daysIn(v.time().Year(), 2) == 29) },
		"getMonth/0":      func(_ *Machine, v Value, _ []Value) Value { return months.constant(int(v.time().Month()) - 1) },
		"getDayOfWeek/0":  func(_ *Machine, v Value, _ []Value) Value { return weekdays.constant(int(v.time().Weekday()+6) % 7) },
	})
}

func clockMethods() methods {
	return merged(fieldMethods(3, "Hour", "Minute", "Second", "Nano"), shiftMethods("Nanos Seconds Minutes Hours"), methods{
		"toSecondOfDay/0": timeNumber(func(t time.Time) int { return t.Hour()*3600 + t.Minute()*60 + t.Second() }),
	})
}

var temporalMethods = methods{
	"isBefore/1": timeOrder(-1), "isEqual/1": timeOrder(0), "isAfter/1": timeOrder(1),
	"plus/1-2": shiftBy(1), "minus/1-2": shiftBy(-1),
	"until/2":       func(_ *Machine, v Value, a []Value) Value { return a[1].toUnit().between(v, a[0]) },
	"truncatedTo/1": func(_ *Machine, v Value, a []Value) Value { return a[0].toUnit().truncate(v) },
	"format/1":      func(m *Machine, v Value, a []Value) Value { return m.formatTime(a[0].to(kindFormatter), v) },
}

var instantMethods = methods{
	"toEpochMilli/0": timeLong(time.Time.UnixMilli), "getEpochSecond/0": timeLong(time.Time.Unix), "getNano/0": timeNumber(time.Time.Nanosecond),
	"atZone/1": inZone(kindZonedDateTime), "atOffset/1": inZone(kindOffsetDateTime),
}

var instantStatics = methods{
	"ofEpochMilli/1": func(_ *Machine, _ Value, a []Value) Value {
		return timeValue(kindInstant, time.UnixMilli(a[0].toLong()))
	},
	"ofEpochSecond/1-2": func(_ *Machine, _ Value, a []Value) Value {
		return timeValue(kindInstant, time.Unix(a[0].toLong(), optional(a, 1, intValue(0)).toLong()))
	},
}

var localDateMethods = methods{
	"toEpochDay/0":   timeLong(func(t time.Time) int64 { return t.Unix() / secondsPerDay }),
	"atStartOfDay/0": becoming(kindLocalDateTime),
	"atStartOfDay/1": atZone(kindZonedDateTime),
	"atTime/1-4": func(m *Machine, v Value, a []Value) Value {
		return timeOf(kindLocalDateTime)(m, v, append([]Value{v}, a...))
	},
}

var localDateTimeMethods = methods{
	"atZone/1": atZone(kindZonedDateTime), "atOffset/1": atZone(kindOffsetDateTime), "toInstant/1": atZone(kindInstant),
	"toEpochSecond/1": then(atZone(kindInstant), timeLong(time.Time.Unix)),
}

var zonedMethods = methods{
	"toInstant/0": becoming(kindInstant), "toLocalDateTime/0": becoming(kindLocalDateTime),
	"toOffsetDateTime/0": becoming(kindOffsetDateTime), "toZonedDateTime/0": becoming(kindZonedDateTime),
	"toEpochSecond/0":       timeLong(time.Time.Unix),
	"withZoneSameInstant/1": inZone(kindZonedDateTime), "atZoneSameInstant/1": inZone(kindZonedDateTime),
	"withOffsetSameInstant/1": inZone(kindOffsetDateTime), "withZoneSameLocal/1": atZone(kindZonedDateTime),
	"getZone/0": zoneOf, "getOffset/0": then(becoming(kindOffsetDateTime), zoneOf),
}

func zoneOf(_ *Machine, v Value, _ []Value) Value { return objectValue(kindZone, v.location()) }

var dateStatics = methods{
	"new/0!": func(*Machine, Value, []Value) Value { return timeValue(kindDate, time.Now()) },
	"new/1":  func(_ *Machine, _ Value, a []Value) Value { return timeValue(kindDate, time.UnixMilli(a[0].toLong())) },
	"from/1": func(_ *Machine, _ Value, a []Value) Value { return timeValue(kindDate, a[0].to(kindInstant).time()) },
}

var dateMethods = methods{
	"getTime/0": timeLong(time.Time.UnixMilli), "toInstant/0": becoming(kindInstant),
	"before/1": timeOrder(-1), "after/1": timeOrder(1),
	"getYear/0":  timeNumber(func(t time.Time) int { return t.Year() - 1900 }),
	"getMonth/0": timeNumber(func(t time.Time) int { return int(t.Month()) - 1 }),
	"getDay/0":   timeNumber(func(t time.Time) int { return int(t.Weekday()) }),
	"getDate/0":  timeNumber(time.Time.Day), "getHours/0": timeNumber(time.Time.Hour),
	"getMinutes/0": timeNumber(time.Time.Minute), "getSeconds/0": timeNumber(time.Time.Second),
}

func zoneClass() *class {
	named := func(_ *Machine, _ Value, a []Value) Value { return objectValue(kindZone, a[0].toZone()) }
	local := always(objectValue(kindZone, time.Local))
	return &class{
		name: classNames[kindZone], aliases: []string{"java.time.ZoneOffset", "java.util.TimeZone"}, kinds: []kind{kindZone},
		fields:  map[string]Value{"UTC": objectValue(kindZone, javadate.Offset(0))},
		methods: methods{"getId/0": toText, "getID/0": toText, "toZoneId/0": itself},
		statics: methods{
			"of/1": named, "getTimeZone/1": named, "systemDefault/0": local, "getDefault/0": local,
			"ofHours/1": func(_ *Machine, _ Value, a []Value) Value {
				if hours := a[0].toInt(); -18 <= hours && hours <= 18 {
					return objectValue(kindZone, javadate.Offset(hours*3600))
				}
				panic(mismatch("an offset from -18 to 18 hours", a[0]))
			},
		},
	}
}

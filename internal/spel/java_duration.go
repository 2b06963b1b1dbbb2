package spel

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const secondsPerDay = 86400

// A unit is a ChronoUnit: a number of nanoseconds, days or months.
type unit struct{ nanos, days, months int64 }

var (
	chronoUnits = newEnum("java.time.temporal.ChronoUnit", "NANOS MICROS MILLIS SECONDS MINUTES HOURS HALF_DAYS DAYS WEEKS MONTHS YEARS")
	unitSizes   = []unit{
		{nanos: 1}, {nanos: 1e3}, {nanos: 1e6}, {nanos: 1e9}, {nanos: 60e9}, {nanos: 3600e9}, {nanos: 43200e9},
		{nanos: secondsPerDay * 1e9, days: 1}, {nanos: 7 * secondsPerDay * 1e9, days: 7}, {months: 1}, {months: 12},
	}
)

func (v Value) toUnit() unit { return unitSizes[chronoUnits.ordinal(v)] }

func unitNamed(name string) unit {
	return unitSizes[slices.Index(chronoUnits.names, strings.ToUpper(name))]
}

func plus(x, y int64) int64  { return integerArithmetic('+', x, y) }
func times(x, y int64) int64 { return integerArithmetic('*', x, y) }

// A Duration has whole seconds in bits, and from 0 to 999,999,999 more nanoseconds in size.
func durationValue(seconds, nanos int64) Value {
	return Value{kind: kindDuration, bits: uint64(plus(seconds, floorDiv(nanos, 1e9))), size: uint32(floorMod(nanos, 1e9))}
}

func scaled(d Value, n int64) Value { return durationValue(times(d.int(), n), times(int64(d.size), n)) }

// duration returns n of the unit.
func (u unit) duration(n int64) Value {
	switch {
	case u.months != 0:
		panic(failure("months and years have no fixed duration"))
	case u.nanos < 1e9:
		return durationValue(n/(1e9/u.nanos), n%(1e9/u.nanos)*u.nanos)
	}
	return durationValue(times(n, u.nanos/1e9), 0)
}

// count returns how many whole units are in a duration.
func (u unit) count(d Value) int64 {
	switch {
	case d.int() < 0:
		return -u.count(scaled(d, -1))
	case u.nanos < 1e9:
		return plus(times(d.int(), 1e9/u.nanos), int64(d.size)/u.nanos)
	}
	return d.int() / (u.nanos / 1e9)
}

// later adds a duration to a time or to another duration.
func later(v, d Value) Value {
	sum := durationValue(plus(v.int(), d.int()), int64(v.size)+int64(d.size))
	if v.kind == kindDuration {
		return sum
	}
	return timeValue(v.kind, time.Unix(sum.int(), int64(sum.size)).In(v.location()))
}

// shift adds n of the unit. Days and months move the calendar and keep the clock.
func (u unit) shift(v Value, n int64) Value {
	if v.kind == kindDuration || u.days == 0 && u.months == 0 {
		return later(v, u.duration(n))
	}
	f, steps := fieldsOf(v.time()), longValue(n).toInt()
	year, month := f[0], f[1]+steps*int(u.months)
	day := min(f[2], daysIn(year, month)) + steps*int(u.days)
	return timeValue(v.kind, sameClockIn(time.Date(year, time.Month(month), day, f[3], f[4], f[5], f[6], time.UTC), v.location()))
}

func elapsed(from, to time.Time) Value {
	return durationValue(to.Unix()-from.Unix(), int64(to.Nanosecond()-from.Nanosecond()))
}

func (u unit) between(from, to Value) Value {
	start, end := from.toTime(), to.toTime()
	if u.days != 0 || u.months != 0 {
		start, end = sameClockIn(start, time.UTC), sameClockIn(end.In(start.Location()), time.UTC)
	}
	if u.months == 0 {
		return longValue(u.count(elapsed(start, end)))
	}
	a, b := fieldsOf(start), fieldsOf(end)
	whole := (b[0]-a[0])*12 + b[1] - a[1]
	if rest := slices.Compare(b[2:], a[2:]); whole*rest < 0 {
		whole += rest
	}
	return longValue(int64(whole) / u.months)
}

func (u unit) truncate(v Value) Value {
	if u.months != 0 || u.days > 1 {
		panic(failure("a time cannot be truncated to a unit longer than a day"))
	}
	return timeValue(v.kind, sameClockIn(sameClockIn(v.time(), time.UTC).Truncate(time.Duration(u.nanos)), v.location()))
}

// shiftMethods makes plusDays, minusDays and so on for the named units.
func shiftMethods(names string) methods {
	set := methods{}
	for name := range strings.FieldsSeq(names) {
		u := unitNamed(name)
		set["plus"+name+"/1"] = func(_ *Machine, v Value, a []Value) Value { return u.shift(v, a[0].toLong()) }
		set["minus"+name+"/1"] = func(_ *Machine, v Value, a []Value) Value { return u.shift(v, times(a[0].toLong(), -1)) }
	}
	return set
}

// shiftBy is plus or minus, with a Duration or with an amount and a unit.
func shiftBy(sign int64) function {
	return func(_ *Machine, v Value, a []Value) Value {
		if len(a) == 2 {
			return a[1].toUnit().shift(v, times(a[0].toLong(), sign))
		}
		return later(v, scaled(a[0].to(kindDuration), sign))
	}
}

func durationClasses() []*class {
	const names = "Nanos Millis Seconds Minutes Hours Days"
	statics := methods{
		"between/2": func(_ *Machine, _ Value, a []Value) Value { return elapsed(a[0].toTime(), a[1].toTime()) },
		"of/2":      func(_ *Machine, _ Value, a []Value) Value { return a[1].toUnit().duration(a[0].toLong()) },
		"parse/1":   parseDuration,
	}
	instance := merged(shiftMethods(names), methods{
		"plus/1-2": shiftBy(1), "minus/1-2": shiftBy(-1),
		"getSeconds/0":   func(_ *Machine, v Value, _ []Value) Value { return longValue(v.int()) },
		"getNano/0":      func(_ *Machine, v Value, _ []Value) Value { return intValue(int(v.size)) },
		"isNegative/0":   func(_ *Machine, v Value, _ []Value) Value { return boolValue(v.int() < 0) },
		"isZero/0":       func(_ *Machine, v Value, _ []Value) Value { return boolValue(v.bits == 0 && v.size == 0) },
		"negated/0":      func(_ *Machine, v Value, _ []Value) Value { return scaled(v, -1) },
		"abs/0":          func(_ *Machine, v Value, _ []Value) Value { return scaled(v, v.int()>>63|1) },
		"multipliedBy/1": func(_ *Machine, v Value, a []Value) Value { return scaled(v, a[0].toLong()) },
	})
	for name := range strings.FieldsSeq(names) {
		u := unitNamed(name)
		statics["of"+name+"/1"] = func(_ *Machine, _ Value, a []Value) Value { return u.duration(a[0].toLong()) }
		instance["to"+name+"/0"] = func(_ *Machine, v Value, _ []Value) Value { return longValue(u.count(v)) }
	}
	units := chronoUnits.class()
	units.methods = methods{"between/2": func(_ *Machine, v Value, a []Value) Value { return v.toUnit().between(a[0], a[1]) }}
	return []*class{units, {
		name: classNames[kindDuration], kinds: []kind{kindDuration}, methods: instance, statics: statics,
		fields: map[string]Value{"ZERO": durationValue(0, 0)},
	}}
}

var isoDuration = regexp.MustCompile(`^(?i)(-?)P(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?\d+)(?:\.(\d{1,9}))?S)?)?$`)

func parseDuration(_ *Machine, _ Value, args []Value) Value {
	parts := isoDuration.FindStringSubmatch(args[0].toString())
	if parts == nil || strings.Join(parts[2:], "") == "" {
		panic(mismatch("a duration such as PT1H30M", args[0]))
	}
	d := durationValue(0, parseInteger((parts[6] + "000000000")[:9], 10, 64))
	if strings.HasPrefix(parts[5], "-") {
		d = scaled(d, -1)
	}
	for i, name := range []string{"Days", "Hours", "Minutes", "Seconds"} {
		if amount := parts[2+i]; amount != "" {
			d = unitNamed(name).shift(d, parseInteger(amount, 10, 64))
		}
	}
	if parts[1] == "-" {
		return scaled(d, -1)
	}
	return d
}

// appendDuration is Duration.toString, as in PT1H30M.
func (v Value) appendDuration(dst []byte) []byte {
	sign, seconds, nanos := "", v.bits, v.size
	if v.int() < 0 {
		if sign, seconds = "-", -seconds; nanos > 0 {
			seconds, nanos = seconds-1, 1e9-nanos
		}
	}
	dst = append(dst, "PT"...)
	if hours := seconds / 3600; hours > 0 {
		dst = fmt.Appendf(dst, "%s%dH", sign, hours)
	}
	if minutes := seconds / 60 % 60; minutes > 0 {
		dst = fmt.Appendf(dst, "%s%dM", sign, minutes)
	}
	if seconds%60 > 0 || nanos > 0 || seconds == 0 {
		dst = bytes.TrimRight(fmt.Appendf(dst, "%s%d.%09d", sign, seconds%60, nanos), "0")
		dst = append(bytes.TrimSuffix(dst, []byte(".")), 'S')
	}
	return dst
}

package spel

import (
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/weir/weir/internal/format/javadate"
)

const maxYear = 999_999

// timeValue keeps what kind k has of t. Local kinds hold their wall clock as if it were UTC.
func timeValue(k kind, t time.Time) Value {
	if year := t.Year(); year < -maxYear || year > maxYear {
		panic(failure("the time is beyond the year %d", maxYear))
	}
	_, offset := t.Zone()
	seconds, nanos, zone := t.Unix(), t.Nanosecond(), time.UTC
	wall := seconds + int64(offset)
	switch k {
	case kindDate:
		nanos, zone = nanos-nanos%1e6, time.Local
	case kindLocalDate:
		seconds, nanos = wall-floorMod(wall, secondsPerDay), 0
	case kindLocalTime:
		seconds = floorMod(wall, secondsPerDay)
	case kindLocalDateTime:
		seconds = wall
	case kindOffsetDateTime:
		zone = javadate.Offset(offset)
	case kindZonedDateTime:
		zone = t.Location()
	}
	return Value{tag{kind: k}, uint32(nanos), uint64(seconds), unsafe.Pointer(zone)}
}

func (v Value) time() time.Time {
	return time.Unix(v.int(), int64(v.size)).In(v.object[time.Location]())
}

func (v Value) toTime() time.Time {
	if !v.kind.isTime() {
		panic(mismatch("a date or time", v))
	}
	return v.time()
}

// toMoment also takes a number, as milliseconds since 1970.
func (v Value) toMoment() time.Time {
	if v.kind.isNumber() {
		return time.UnixMilli(v.toLong())
	}
	return v.toTime()
}

func (v Value) toZone() *time.Location {
	if v.kind == kindZone {
		return v.object[time.Location]()
	}
	return must(javadate.LoadZone(v.toString()))
}

func zoneArgument(args []Value, i int) *time.Location {
	if i < len(args) {
		return args[i].toZone()
	}
	return time.Local
}

// sameClockIn returns the moment at which clocks in zone show what t's clock shows. Like Java, it moves a time that
// daylight saving skips forward, and takes the earlier of two that it repeats.
func sameClockIn(t time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.Zone()
		return time.Duration(seconds) * time.Second
	}
	wall := t.Add(offsetAt(t)).In(zone)
	before, after := offsetAt(wall.Add(-24*time.Hour)), offsetAt(wall.Add(24*time.Hour))
	if offsetAt(wall.Add(-before)) != before && offsetAt(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

// civil returns the time with these fields, from year to nanosecond, which must all be in range.
func civil(fields [7]int, zone *time.Location) time.Time {
	t := time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], fields[6], time.UTC)
	if fieldsOf(t) != fields {
		panic(failure("there is no such time as %04d-%02d-%02d %02d:%02d:%02d", fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]))
	}
	return sameClockIn(t, zone)
}

func fieldsOf(t time.Time) [7]int {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return [7]int{year, int(month), day, hour, minute, second, t.Nanosecond()}
}

func daysIn(year, month int) int {
	return time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// parts says what a date pattern can show of a kind.
func (k kind) parts() javadate.Parts {
	switch k {
	case kindInstant:
		return 0
	case kindLocalDate:
		return javadate.Date
	case kindLocalTime:
		return javadate.Clock
	case kindLocalDateTime:
		return javadate.Date | javadate.Clock
	}
	return javadate.Date | javadate.Clock | javadate.Zone
}

// appendTime is toString for dates and times.
func (v Value) appendTime(dst []byte) []byte {
	t := v.time()
	switch v.kind {
	case kindDate:
		return t.AppendFormat(dst, "Mon Jan 02 15:04:05 MST 2006")
	case kindLocalDate:
		return t.AppendFormat(dst, time.DateOnly)
	case kindLocalTime:
	default:
		dst = t.AppendFormat(dst, time.DateOnly+"T")
	}
	switch nanos := t.Nanosecond(); {
	case nanos%1e3 != 0:
		dst = t.AppendFormat(dst, "15:04:05.000000000")
	case nanos%1e6 != 0:
		dst = t.AppendFormat(dst, "15:04:05.000000")
	case nanos != 0:
		dst = t.AppendFormat(dst, "15:04:05.000")
	case t.Second() != 0 || v.kind == kindInstant:
		dst = t.AppendFormat(dst, time.TimeOnly)
	default:
		dst = t.AppendFormat(dst, "15:04")
	}
	if v.kind == kindInstant || v.kind >= kindOffsetDateTime {
		dst = t.AppendFormat(dst, "Z07:00")
	}
	if v.kind == kindZonedDateTime {
		dst = appendRegion(dst, t)
	}
	return dst
}

func appendRegion(dst []byte, t time.Time) []byte {
	if id := javadate.ZoneID(t); id != "Z" && id[0] != '+' && id[0] != '-' {
		return fmt.Appendf(dst, "[%s]", id)
	}
	return dst
}

var isoLayouts = []struct {
	layout string
	kind   kind
}{
	{time.RFC3339, kindOffsetDateTime}, {"2006-01-02T15:04:05", kindLocalDateTime}, {time.DateOnly, kindLocalDate},
	{time.TimeOnly, kindLocalTime}, {"2006-01-02T15:04Z07:00", kindOffsetDateTime}, {"2006-01-02T15:04", kindLocalDateTime},
	{"15:04", kindLocalTime},
}

// parseISO reads any of the forms that appendTime writes for java.time, and says which parts it had.
func parseISO(text string) (time.Time, javadate.Parts) {
	stamp, region, hasRegion := strings.Cut(text, "[")
	for _, iso := range isoLayouts {
		t, err := time.ParseInLocation(iso.layout, stamp, time.UTC)
		switch _, offset := t.Zone(); {
		case err != nil:
		case hasRegion:
			return t.In(must(javadate.LoadZone(strings.TrimSuffix(region, "]")))), iso.kind.parts()
		default:
			return t.In(javadate.Offset(offset)), iso.kind.parts()
		}
	}
	panic(failure("%s is not an ISO 8601 date or time", excerpt(text)))
}

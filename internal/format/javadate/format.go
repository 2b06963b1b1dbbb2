package javadate

import (
	"strconv"
	"time"
)

// AppendFormat appends t, in its own location, to dst.
func (p *Pattern) AppendFormat(dst []byte, t time.Time) []byte {
	return p.AppendParts(dst, t, Date|Clock|Zone)
}

// AppendParts is AppendFormat for a time that has only some parts: optional sections that need others are left out.
func (p *Pattern) AppendParts(dst []byte, t time.Time, has Parts) []byte {
	return appendItems(dst, p.items, t, has)
}

func appendItems(dst []byte, items []item, t time.Time, has Parts) []byte {
	for _, it := range items {
		switch {
		case it.letter == 0:
			dst = append(dst, it.text...)
		case it.letter == '[':
			if needs(it.section)&^has == 0 {
				dst = appendItems(dst, it.section, t, has)
			}
		case it.numeric():
			dst = appendPadded(dst, it.number(t), it.count)
		default:
			dst = it.appendText(dst, t)
		}
	}
	return dst
}

func (it item) number(t time.Time) int {
	switch it.letter {
	case 'y', 'u', 'Y':
		if it.letter == 'Y' {
			t = endOfWeek(t)
		}
		if it.count == 2 {
			return t.Year() % 100
		}
		return t.Year()
	case 'Q', 'q':
		return quarter(t)
	case 'M', 'L':
		return int(t.Month())
	case 'w':
		return (endOfWeek(t).YearDay() + 6) / 7
	case 'W':
		return (t.Day() - int(t.Weekday()) + 12) / 7
	case 'D':
		return t.YearDay()
	case 'd':
		return t.Day()
	case 'F':
		return (t.Day() + 6) / 7
	case 'e', 'c':
		return int(t.Weekday()) + 1
	case isoWeekday:
		return (int(t.Weekday())+6)%7 + 1
	}
	return it.clockNumber(t)
}

func (it item) clockNumber(t time.Time) int {
	hour, minute, second := t.Clock()
	switch it.letter {
	case 'H':
		return hour
	case 'k':
		return (hour+23)%24 + 1
	case 'K':
		return hour % 12
	case 'h':
		return (hour+11)%12 + 1
	case 'm':
		return minute
	case 's':
		return second
	case 'S':
		return t.Nanosecond() / pow10(9-it.count)
	case milliseconds:
		return t.Nanosecond() / 1e6
	case 'n':
		return t.Nanosecond()
	}
	nanos := (hour*3600+minute*60+second)*1e9 + t.Nanosecond()
	if it.letter == 'A' {
		return nanos / 1e6
	}
	return nanos
}

func (it item) appendText(dst []byte, t time.Time) []byte {
	abbreviation, offset := t.Zone()
	switch it.letter {
	case 'G':
		if t.Year() < 1 {
			return append(dst, "BC"...)
		}
		return append(dst, "AD"...)
	case 'M', 'L':
		return append(dst, shorten(t.Month().String(), it.count)...)
	case 'E', 'e', 'c':
		return append(dst, shorten(t.Weekday().String(), it.count)...)
	case 'Q', 'q':
		return appendPadded(append(dst, 'Q'), quarter(t), 1)
	case 'a':
		return t.AppendFormat(dst, "PM")
	case 'V':
		return append(dst, ZoneID(t)...)
	case 'z':
		return append(dst, abbreviation...)
	}
	return it.appendOffset(dst, t, offset)
}

func (it item) appendOffset(dst []byte, t time.Time, offset int) []byte {
	switch {
	case it.letter == 'O' || it.letter == 'Z' && it.count == 4:
		if dst = append(dst, "GMT"...); offset == 0 {
			return dst
		}
		if it.count == 4 {
			return t.AppendFormat(dst, "-07:00")
		}
		dst = appendPadded(append(dst, t.Format("-07")[0]), max(offset, -offset)/3600, 1)
		if offset%3600 != 0 {
			dst = appendPadded(append(dst, ':'), max(offset, -offset)/60%60, 2)
		}
		return dst
	case offset == 0 && (it.letter == 'X' || it.letter == 'Z' && it.count == 5):
		return append(dst, 'Z')
	case it.count == 5 || it.count == 3 && it.letter != 'Z':
		return t.AppendFormat(dst, "-07:00")
	case it.count == 1 && it.letter != 'Z' && offset%3600 == 0:
		return t.AppendFormat(dst, "-07")
	}
	return t.AppendFormat(dst, "-0700")
}

func shorten(name string, count int) string {
	switch count {
	case 4:
		return name
	case 5:
		return name[:1]
	}
	return name[:3]
}

func appendPadded(dst []byte, n, width int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	var scratch [20]byte
	digits := strconv.AppendInt(scratch[:0], int64(n), 10)
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func quarter(t time.Time) int { return (int(t.Month()) + 2) / 3 }

func endOfWeek(t time.Time) time.Time { return t.AddDate(0, 0, int(time.Saturday-t.Weekday())) }

func pow10(n int) int {
	p := 1
	for range n {
		p *= 10
	}
	return p
}

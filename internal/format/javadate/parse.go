package javadate

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Parse reads the whole of text. A text that names no zone is taken to be in loc, and fields that the pattern lacks
// are those of 1970-01-01T00:00. A date that does not exist, such as 30 February, is an error.
func (p *Pattern) Parse(text string, loc *time.Location) (time.Time, error) {
	t, _, err := p.ParseParts(text, loc)
	return t, err
}

// ParseParts is Parse that also says which parts the text gave in full.
func (p *Pattern) ParseParts(text string, loc *time.Location) (time.Time, Parts, error) {
	r := reader{rest: text, formatter: p.formatter, year: 1970, month: 1, day: 1, zone: loc}
	if !r.read(p.items) || r.rest != "" {
		return time.Time{}, 0, fmt.Errorf("%q does not match the date pattern %q at offset %d", text, p.source, len(text)-len(r.rest))
	}
	t, err := r.time()
	if err != nil {
		return time.Time{}, 0, fmt.Errorf("%q with the date pattern %q: %w", text, p.source, err)
	}
	if r.hasYear && (r.hasMonth && r.hasDay || r.yearDay > 0) {
		r.parts |= Date
	}
	return t, r.parts, nil
}

type reader struct {
	rest      string
	formatter bool

	year, month, day, yearDay    int
	hour, minute, second, nanos  int
	hasYear, hasMonth, hasDay    bool
	twelveHour, afternoon, weeks bool
	zone                         *time.Location
	parts                        Parts
}

func (r *reader) read(items []item) bool {
	for i, it := range items {
		ok := true
		switch {
		case it.letter == 0:
			r.rest, ok = strings.CutPrefix(r.rest, it.text)
		case it.letter == '[':
			if before := *r; !r.read(it.section) {
				*r = before
			}
		case it.numeric():
			ok = r.readNumber(it, i+1 < len(items) && items[i+1].numeric())
		default:
			ok = r.readText(it)
		}
		if !ok {
			return false
		}
	}
	return true
}

// readNumber takes exactly as many digits as the field has letters when another number abuts it.
func (r *reader) readNumber(it item, abutted bool) bool {
	least, most := 1, 18
	switch {
	case abutted, r.formatter && (it.count == 2 && it.letter != 'D' || it.letter == 'S'):
		least, most = it.count, it.count
	case it.letter == 'S':
		most = 9
	case r.formatter:
		least = it.count
	default:
		r.rest = strings.TrimLeft(r.rest, " ")
	}
	n, rest, ok := readDigits(r.rest, least, max(most, least))
	if ok = ok && r.set(it, n, len(r.rest)-len(rest)); ok {
		r.rest = rest
	}
	return ok
}

// set stores a field and reports whether its value is in range.
func (r *reader) set(it item, n, digits int) bool {
	switch it.letter {
	case 'y', 'u', 'Y':
		if digits == 2 && it.count <= 2 {
			n = r.century(n)
		}
		r.year, r.hasYear = n, true
		return n < 1e9
	case 'M', 'L':
		r.month, r.hasMonth = n, true
		return 1 <= n && n <= 12
	case 'd':
		r.day, r.hasDay = n, true
		return 1 <= n && n <= 31
	case 'D':
		r.yearDay = n
		return 1 <= n && n <= 366
	case 'H', 'k':
		r.hour, r.parts = n%24, r.parts|Clock
		return n < 24 || n == 24 && it.letter == 'k'
	case 'h', 'K':
		r.hour, r.twelveHour, r.parts = n%12, true, r.parts|Clock
		return n <= 12
	case 'm':
		r.minute = n
		return n < 60
	case 's':
		r.second = n
		return n < 60
	case milliseconds:
		r.nanos = n * 1e6
		return n < 1000
	case 'S':
		r.nanos = n * pow10(9-digits)
	case 'n':
		r.nanos = n
		return n < 1e9
	case 'A':
		r.nanos, r.parts = n*1e6, r.parts|Clock
		return n < 86400e3
	case 'N':
		r.nanos, r.parts = n, r.parts|Clock
		return n < 86400e9
	case 'w', 'W', 'F':
		r.weeks = true
	}
	return true
}

// century completes a two-digit year: DateTimeFormatter counts from 2000, SimpleDateFormat from 80 years ago.
func (r *reader) century(year int) int {
	if r.formatter {
		return 2000 + year
	}
	first := time.Now().Year() - 80
	return first + (year-first%100+100)%100
}

var (
	months   = strings.Fields("January February March April May June July August September October November December")
	weekdays = strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
)

func (r *reader) readText(it item) (ok bool) {
	var index int
	switch it.letter {
	case 'M', 'L':
		index, ok = r.readName(months...)
		r.month, r.hasMonth = index+1, true
	case 'E', 'e', 'c':
		_, ok = r.readName(weekdays...)
	case 'Q', 'q':
		_, ok = r.readName("Q1", "Q2", "Q3", "Q4")
	case 'G':
		_, ok = r.readName("AD")
	case 'a':
		index, ok = r.readName("AM", "PM")
		r.afternoon = index == 1
	default:
		r.parts |= Zone
		if seconds, rest, found := readOffset(r.rest); found {
			r.zone, r.rest = Offset(seconds), rest
			return true
		}
		r.zone, r.rest, ok = readZone(r.rest)
	}
	return ok
}

// readName takes one of names, in full or by its first three letters, in any case.
func (r *reader) readName(names ...string) (index int, ok bool) {
	for i, name := range names {
		for _, n := range []int{len(name), min(3, len(name))} {
			if len(r.rest) >= n && strings.EqualFold(r.rest[:n], name[:n]) {
				r.rest = r.rest[n:]
				return i, true
			}
		}
	}
	return 0, false
}

func (r *reader) time() (time.Time, error) {
	if r.weeks && !r.hasDay && r.yearDay == 0 {
		return time.Time{}, errors.New("a date cannot be read from week numbers")
	}
	date := time.Date(r.year, time.Month(r.month), r.day, 0, 0, 0, 0, time.UTC)
	exists := date.Day() == r.day
	if r.yearDay > 0 {
		date = time.Date(r.year, time.January, r.yearDay, 0, 0, 0, 0, time.UTC)
		exists = date.Year() == r.year
	}
	if !exists {
		return time.Time{}, errors.New("there is no such day")
	}
	if r.twelveHour && r.afternoon {
		r.hour += 12
	}
	return time.Date(r.year, date.Month(), date.Day(), r.hour, r.minute, r.second, r.nanos, r.zone), nil
}

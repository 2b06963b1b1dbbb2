package syslog

import (
	"strconv"
	"time"
)

// fits reports whether text starts with the pattern, in which 0 is any digit.
func fits(text []byte, pattern string) bool {
	if len(text) < len(pattern) {
		return false
	}
	for i, c := range text[:len(pattern)] {
		if c != pattern[i] && (pattern[i] != '0' || !isDigit(c)) {
			return false
		}
	}
	return true
}

func twoDigits(text []byte) int { return int(text[0]-'0')*10 + int(text[1]-'0') }

// isClock reports whether text starts with a time of day.
func isClock(text []byte) bool {
	return fits(text, "00:00:00") && twoDigits(text) < 24 && twoDigits(text[3:]) < 60 && twoDigits(text[6:]) < 60
}

func isDate(year, month, day int) bool {
	return 1 <= month && month <= 12 && 1 <= day &&
		(day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day)
}

func isRFC3339(stamp []byte) bool {
	if !fits(stamp, "0000-00-00T") || !isClock(stamp[11:]) ||
		!isDate(twoDigits(stamp)*100+twoDigits(stamp[2:]), twoDigits(stamp[5:]), twoDigits(stamp[8:])) {
		return false
	}
	zone := stamp[19+fractionLength(stamp[19:]):]
	return string(zone) == "Z" ||
		len(zone) == 6 && (fits(zone, "+00:00") || fits(zone, "-00:00")) && twoDigits(zone[1:]) < 24 && twoDigits(zone[4:]) < 60
}

// fractionLength measures the point and digits that text starts with.
func fractionLength(text []byte) (n int) {
	if !fits(text, ".0") {
		return 0
	}
	for n = 2; n < len(text) && isDigit(text[n]); {
		n++
	}
	return n
}

// clockOffset returns where the time of day starts in "Mar  4 05:06:07", "Mar 04 05:06:07" or "Mar 4 05:06:07".
func clockOffset(stamp []byte) int {
	if stamp[5] == ' ' {
		return 6
	}
	return 7
}

// yearlessLength measures the stamp of RFC 3164 that line starts with, or returns 0. A space must follow it.
func yearlessLength(line []byte) int {
	if len(line) < len("Mar 4 05:06:07 ") || !fits(line[3:], " 00 ") && !fits(line[3:], "  0 ") && !fits(line[3:], " 0 ") {
		return 0
	}
	n := clockOffset(line)
	if !isClock(line[n:]) {
		return 0
	}
	n += len("05:06:07")
	if n += fractionLength(line[n:]); n == len(line) || line[n] != ' ' {
		return 0
	}
	return n
}

// A calendar gives stamps of RFC 3164 the year and zone that they lack.
// Neighbouring messages mostly share their minute, so it remembers the last.
type calendar struct {
	arrival              time.Time
	minute, before, zone []byte // "Mar  4 05:06" was "2031-03-04T05:06" and "+01:00"
}

// appendStamp appends the stamp in the form of RFC 3339, if there is such a day.
func (c *calendar) appendStamp(dst, stamp []byte) ([]byte, bool) {
	clock := clockOffset(stamp)
	minute := stamp[:clock+len("05:06")]
	if string(minute) != string(c.minute) {
		wall, offset, ok := c.nearest(minute, clock)
		if !ok {
			return dst, false
		}
		c.minute = append(c.minute[:0], minute...)
		c.before = wall.AppendFormat(c.before[:0], time.RFC3339)[:len("2031-03-04T05:06")]
		c.zone = appendOffset(c.zone[:0], offset)
	}
	return append(append(append(dst, c.before...), stamp[len(minute):]...), c.zone...), true
}

// nearest returns the reading of the sender's clock, as if in UTC, in the year that puts it nearest to the arrival.
func (c *calendar) nearest(minute []byte, clock int) (wall time.Time, offset int, ok bool) {
	month := 12
	for month > 0 && time.Month(month).String()[:3] != string(minute[:3]) {
		month--
	}
	day := int(minute[clock-2] - '0')
	if isDigit(minute[clock-3]) {
		day = twoDigits(minute[clock-3:])
	}
	_, offset = c.arrival.Zone()
	now := c.arrival.UTC().Add(time.Duration(offset) * time.Second)
	reach := 1
	if month == 2 && day == 29 {
		reach = 4
	}
	for year := now.Year() - reach; year <= now.Year()+reach; year++ {
		t := time.Date(year, time.Month(month), day, twoDigits(minute[clock:]), twoDigits(minute[clock+3:]), 0, 0, time.UTC)
		if isDate(year, month, day) && (!ok || t.Sub(now).Abs() < wall.Sub(now).Abs()) {
			wall, ok = t, true
		}
	}
	// Starting from the arrival's offset settles the hour that a clock shows twice.
	for range 2 {
		_, offset = wall.Add(-time.Duration(offset) * time.Second).In(c.arrival.Location()).Zone()
	}
	return wall, offset, ok
}

func appendOffset(dst []byte, seconds int) []byte {
	if seconds == 0 {
		return append(dst, 'Z')
	}
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	return appendPadded(append(appendPadded(append(dst, sign), seconds/3600), ':'), seconds/60%60)
}

func appendPadded(dst []byte, n int) []byte {
	if n < 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

package javadate

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // named zones must work on machines without a zone database
)

// regions keeps the zones that have been loaded. A name may come from a record, and file systems accept many
// spellings of one path, so the cache is capped.
var regions = struct {
	sync.RWMutex
	byName map[string]*time.Location
}{byName: map[string]*time.Location{}}

const maxRegions = 1024

// LoadZone finds a zone by its Java id: "Europe/Paris", "UTC", "Z", "+02:00" or "GMT+2".
func LoadZone(id string) (*time.Location, error) {
	if seconds, rest, ok := readOffset(id); ok && rest == "" {
		return Offset(seconds), nil
	}
	if id == "UTC" {
		return time.UTC, nil
	}
	if prefix := id[:min(3, len(id))]; prefix == "UTC" || prefix == "GMT" {
		if seconds, rest, ok := readOffset(id[3:]); ok && rest == "" {
			return time.FixedZone(prefix+Offset(seconds).String(), seconds), nil
		}
	}
	regions.RLock()
	zone := regions.byName[id]
	regions.RUnlock()
	if zone != nil {
		return zone, nil
	}
	id = strings.Clone(id) // the zone keeps its name, and the caller may reuse the memory
	zone, err := time.LoadLocation(id)
	if err != nil || id == "" {
		return nil, fmt.Errorf("unknown time zone %q", id)
	}
	regions.Lock()
	defer regions.Unlock()
	if len(regions.byName) < maxRegions {
		regions.byName[id] = zone
	}
	return zone, nil
}

var zulu = time.FixedZone("Z", 0)

// Offset returns the zone that is a fixed number of seconds east of UTC, named as Java names it.
func Offset(seconds int) *time.Location {
	if seconds == 0 {
		return zulu
	}
	name := time.Unix(0, 0).In(time.FixedZone("", seconds)).Format("-07:00:00")
	return time.FixedZone(strings.TrimSuffix(name, ":00"), seconds)
}

// ZoneID returns the Java id of t's zone. The machine's own zone has no name in Go, so its offset stands in.
func ZoneID(t time.Time) string {
	if name := t.Location().String(); name != "Local" && name != "" {
		return name
	}
	if _, seconds := t.Zone(); seconds != 0 {
		return Offset(seconds).String()
	}
	return "UTC"
}

// readOffset reads Z, +h, +hh, +hhmm or +hh:mm from the start of s.
func readOffset(s string) (seconds int, rest string, ok bool) {
	if rest, ok := strings.CutPrefix(s, "Z"); ok {
		return 0, rest, true
	}
	if s == "" || s[0] != '+' && s[0] != '-' {
		return 0, s, false
	}
	hours, rest, ok := readDigits(s[1:], 1, 2)
	minutes, after, hasMinutes := readDigits(strings.TrimPrefix(rest, ":"), 2, 2)
	if hasMinutes {
		rest = after
	}
	if seconds = hours*3600 + minutes*60; s[0] == '-' {
		seconds = -seconds
	}
	return seconds, rest, ok && hours <= 18 && minutes < 60
}

func readDigits(s string, least, most int) (n int, rest string, ok bool) {
	end := 0
	for end < min(most, len(s)) && '0' <= s[end] && s[end] <= '9' {
		end++
	}
	if end < least {
		return 0, s, false
	}
	n, err := strconv.Atoi(s[:end])
	return n, s[end:], err == nil
}

// abbreviations gives hours east of UTC for the zone names that logs commonly carry.
var abbreviations = map[string]int{
	"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
	"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
	"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
}

// readZone reads an offset, a zone id or an abbreviation from the start of s.
func readZone(s string) (zone *time.Location, rest string, ok bool) {
	const idCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-:"
	const longestID = 40
	run := min(len(s)-len(strings.TrimLeft(s, idCharacters)), longestID)
	for end := run; end > 0; end-- {
		if hours, ok := abbreviations[s[:end]]; ok {
			return time.FixedZone(strings.Clone(s[:end]), hours*3600), s[end:], true
		}
		if zone, err := LoadZone(s[:end]); err == nil {
			return zone, s[end:], true
		}
	}
	return nil, s, false
}

package store

import (
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/app"
)

// DiskRoom says why the disk can take no new records, or returns nil.
func (s *Store) DiskRoom() error {
	if s.diskLow() {
		return s.Dir.nearlyFull()
	}
	return nil
}

func (d Dir) nearlyFull() error { return fmt.Errorf("the disk of %s is nearly full", d) }

// diskLow is cheap enough to ask for each request.
func (s *Store) diskLow() bool {
	const remembered = 20 * time.Millisecond
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.disk.measured) > remembered {
		s.disk.low, s.disk.measured = s.Dir.Spare() <= 0, time.Now()
	}
	return s.disk.low
}

// Room says why a destination can take no more, or returns nil.
func (s *Store) Room(destination string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.logs[destination]
	if l == nil {
		return nil
	}
	limits := s.limitsOf(destination)
	if limits.DropOldest || l.end-l.start < limits.Quota {
		return nil
	}
	var slowest []string
	for _, group := range l.groups() {
		if l.passed(group) == l.first {
			slowest = append(slowest, group)
		}
	}
	cause := "nothing reads it"
	if slowest != nil {
		cause = "it waits for the group " + strings.Join(slowest, " and ")
	}
	return fmt.Errorf("destination %s is at its quota of %s: %s", destination, app.Size(limits.Quota), cause)
}

// DeadRoom says why a stream can keep no more dead letters, or returns nil.
func (s *Store) DeadRoom(stream string, quota int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.deadBytes[stream] >= quota {
		return fmt.Errorf("the dead letters of %s are at their quota of %s: replay or drop some with `weir dead`", stream, app.Size(quota))
	}
	return nil
}

// Destinations returns the names of all that exist.
func (s *Store) Destinations() (names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.logs {
		names = append(names, name)
	}
	return names
}

// Groups returns those of all destinations.
func (s *Store) Groups() (groups []Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, l := range s.logs {
		for _, group := range l.groups() {
			groups = append(groups, Input{name, group})
		}
	}
	return groups
}

// Backlog returns how many records a group has yet to commit.
func (s *Store) Backlog(input Input) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.logs[input.Destination]; l != nil {
		return l.next - l.passed(input.Group)
	}
	return 0
}

func (s *Store) limitsOf(destination string) Limits {
	if limits := s.limits.Load(); limits != nil {
		return (*limits)(destination)
	}
	return Limits{}
}

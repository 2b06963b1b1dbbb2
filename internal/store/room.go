package store

import (
	"fmt"
	"strings"

	"github.com/weir/weir/app"
)

// DiskRoom says why the disk can take no new records, or returns nil.
func (s *Store) DiskRoom() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Space comes back without a commit to notice it.
	if s.diskLow = s.diskLow && s.Dir.Spare() <= 0; s.diskLow {
		return fmt.Errorf("the disk of %s is nearly full", s.Dir)
	}
	return nil
}

// Room says why a destination can take no more, or returns nil.
func (s *Store) Room(destination string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.logs[destination]
	if l == nil {
		return nil
	}
	limits := s.limits(destination)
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

// Forget removes a group from a destination, so that what it has not read need not be kept.
// With no group it empties the destination.
func (s *Store) Forget(destination, group string) error {
	return s.do(func(tx *transaction) error {
		if s.logs[destination] == nil {
			return fmt.Errorf("there is no destination %q", destination)
		}
		l := tx.log(destination)
		if group != "" && tx.exec(`DELETE FROM cursors WHERE destination = ? AND grp = ?`, l.id, group) == 0 {
			return fmt.Errorf("destination %s has no group %q", destination, group)
		}
		for member := range l.cursors {
			if member.Group == group {
				delete(l.cursors, member)
			} else if group == "" {
				l.advance(tx, member, l.next)
			}
		}
		if group == "" {
			l.discard(tx, l.next)
		}
		return nil
	})
}

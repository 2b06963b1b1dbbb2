package store

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Forget removes a group from a destination, so that what it has not read need not be kept.
// With no group it empties the destination.
func (s *Store) Forget(destination, group string) error {
	return s.do(func(tx *transaction) error {
		if s.logs[destination] == nil {
			return fmt.Errorf("there is no destination %q", destination)
		}
		l := tx.log(destination)
		switch {
		case group == "":
			l.empty(tx)
		case slices.Contains(l.groups(), group):
			l.forget(tx, group)
		default:
			return fmt.Errorf("destination %s has no group %q", destination, group)
		}
		return nil
	})
}

// Leave removes a group that would otherwise hold up the other readers of a destination.
func (s *Store) Leave(input Input) error {
	return s.do(func(tx *transaction) error {
		if l := tx.log(input.Destination); len(l.groups()) > 1 {
			l.forget(tx, input.Group)
		}
		return nil
	})
}

// Retire forgets a stopped stream's positions and state. Its unread records and dead letters stay.
func (s *Store) Retire(stream string) error {
	return s.do(func(tx *transaction) error {
		tx.retire(stream)
		return nil
	})
}

// Purge deletes all that a stopped stream has left. Other streams keep what they have yet to read.
func (s *Store) Purge(stream string) error {
	type input struct {
		Input
		own bool
	}
	inputs, err := collect(rows(s.sql, func(i *input) []any { return []any{&i.Destination, &i.Group, &i.own} },
		`SELECT DISTINCT destination, grp, own FROM inputs AS mine WHERE `+within("stage")+` AND NOT EXISTS
			(SELECT * FROM inputs WHERE destination = mine.destination AND grp = mine.grp AND NOT (`+within("stage")+`))`, stream))
	if err != nil {
		return s.describe(err)
	}
	err = s.do(func(tx *transaction) error {
		tx.retire(stream)
		for _, in := range inputs {
			l := tx.log(in.Destination)
			// Only a named destination waits for its next reader.
			if l.forget(tx, in.Group); in.own && len(l.cursors) == 0 {
				l.empty(tx)
			}
		}
		tx.exec(`DELETE FROM inputs WHERE `+within("stage"), stream)
		tx.exec(`UPDATE stages SET token = NULL WHERE `+within("name"), stream)
		tx.exec(`DELETE FROM dead WHERE stream = ?`, stream)
		delete(tx.ownDeadBytes(), stream)
		return nil
	})
	dirs, _ := os.ReadDir(s.Dir.path(appsDir)) // there may be none
	for _, dir := range dirs {
		if err == nil && strings.HasPrefix(dir.Name(), stream+".") {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.Dir.path(appsDir), dir.Name())))
		}
	}
	return err
}

func (tx *transaction) retire(stream string) {
	tx.forgetEntries(stream)
	tx.exec(`DELETE FROM streams WHERE name = ?`, stream)
	tx.exec(`UPDATE stages SET current = 0, continues = 0 WHERE `+within("name"), stream)
}

// forgetEntries deletes the entries of a stream, or of an app named stream.label.
func (tx *transaction) forgetEntries(of string) {
	tx.exec(`DELETE FROM entries WHERE `+within("owner"), of)
}

func (l *logChange) forget(tx *transaction, group string) {
	l.trim(tx) // what the group has read is not for the next one
	maps.DeleteFunc(l.cursors, func(m Member, _ int64) bool { return m.Group == group })
	tx.exec(`DELETE FROM cursors WHERE destination = ? AND grp = ?`, l.id, group)
}

func (l *logChange) empty(tx *transaction) {
	for member := range l.cursors {
		l.advance(tx, member, l.next)
	}
	l.discard(tx, l.next)
}

package store

import (
	"iter"
	"strings"

	"github.com/weir/weir/app"
)

// Entry returns the committed value of a key, or nil.
func (db *DB) Entry(owner, key string) ([]byte, error) {
	for entry, err := range db.entries(`owner = ? AND key = CAST(? AS BLOB)`, owner, key) {
		return entry.Value, err
	}
	return nil, nil
}

// Entries yields an owner's committed entries whose key starts with prefix, in key order.
func (db *DB) Entries(owner, prefix string) iter.Seq2[app.Entry, error] {
	return func(yield func(app.Entry, error) bool) {
		for entry, err := range db.entries(`owner = ? AND key >= CAST(? AS BLOB) ORDER BY key`, owner, prefix) {
			if err == nil && !strings.HasPrefix(entry.Key, prefix) || !yield(entry, err) {
				return
			}
		}
	}
}

func (db *DB) entries(where string, args ...any) iter.Seq2[app.Entry, error] {
	columns := func(e *app.Entry) []any { return []any{&e.Key, &e.Value} }
	return func(yield func(app.Entry, error) bool) {
		for entry, err := range rows(db.sql, columns, `SELECT key, value FROM entries WHERE `+where, args...) {
			if entry.Value == nil {
				entry.Value = []byte{} // the driver's reading of an empty value
			}
			if !yield(entry, db.describe(err)) {
				return
			}
		}
	}
}

func (tx *transaction) putEntries(owner string, entries map[string][]byte) {
	for key, value := range entries {
		if value == nil {
			tx.exec(`DELETE FROM entries WHERE owner = ? AND key = CAST(? AS BLOB)`, owner, key)
		} else {
			tx.exec(`INSERT OR REPLACE INTO entries VALUES (?, CAST(? AS BLOB), ?)`, owner, key, value)
		}
	}
}

// Owners returns those who have entries among the apps of a stream.
func (db *DB) Owners(stream string) (owners []string, err error) {
	for owner := ""; ; owners = append(owners, owner) {
		var next *string
		if err := db.sql.QueryRow(`SELECT min(owner) FROM entries WHERE owner > max(?1 || '.', ?2) AND owner < ?1 || '/'`, stream, owner).Scan(&next); err != nil || next == nil {
			return owners, db.describe(err)
		}
		owner = *next
	}
}

// Package store keeps positions, state, destinations and dead letters in SQLite, and moves them forward together.
//
// A [Store] belongs to the one process that runs its streams. Any process may look into it through a [DB].
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/weir/weir/app"
)

const dbFile = "store.db"

// A DB is a store's database, open beside the run that may be using it.
type DB struct {
	Dir Dir
	sql *sql.DB
}

func openDB(dir Dir, mode string) (*DB, error) {
	settings := url.Values{
		"_pragma":       {"page_size(16384)", "auto_vacuum(INCREMENTAL)", "temp_store(MEMORY)", "journal_size_limit(67108864)"},
		"_busy_timeout": {"10000"}, "_journal_mode": {"WAL"}, "_synchronous": {"FULL"}, "_txlock": {"immediate"}, "mode": {mode},
	}
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.Join(string(dir), dbFile), RawQuery: settings.Encode()}
	handle, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db := &DB{dir, handle}
	if err := migrate(handle); err != nil {
		return nil, errors.Join(db.describe(err), handle.Close())
	}
	return db, nil
}

// Close releases the database.
func (db *DB) Close() error { return db.sql.Close() }

// describe names the store in err, and marks as an outage what may pass.
func (db *DB) describe(err error) error {
	if err == nil {
		return nil
	}
	path := filepath.Join(string(db.Dir), dbFile)
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() & 0xff {
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY:
			return &app.Outage{Cause: fmt.Errorf("store %s: %w", path, err)}
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return fmt.Errorf("store %s is damaged: %w", path, err)
		}
	}
	return fmt.Errorf("store %s: %w", path, err)
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// rows yields the rows of a query, scanned into the fields that columns points at.
func rows[T any](db querier, columns func(*T) []any, query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		result, err := db.Query(query, args...)
		if err == nil {
			defer result.Close()
			for err == nil && result.Next() {
				var row T
				if err = result.Scan(columns(&row)...); err == nil && !yield(row, nil) {
					return
				}
			}
			err = errors.Join(err, result.Err())
		}
		if err != nil {
			yield(*new(T), err)
		}
	}
}

func collect[T any](rows iter.Seq2[T, error]) (all []T, err error) {
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

// optional makes a missing row no error.
func optional(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

func inTransaction(db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // SQLite may have done so already
		return err
	}
	return tx.Commit()
}

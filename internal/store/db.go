// Package store keeps positions, state, destinations and dead letters in SQLite, and moves them forward together.
//
// A [Store] belongs to the one process that runs its streams. Any process may look into it through a [DB].
package store

import (
	"database/sql"
	"errors"
	"fmt"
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
	database
}

func openDB(dir Dir, mode string) (*DB, error) {
	db, err := openDatabase(dir.path(dbFile), mode, migrations)
	return &DB{dir, db}, err
}

// A database is one SQLite file.
type database struct {
	path string
	sql  *sql.DB
}

func openDatabase(path, mode string, migrations []string) (database, error) {
	settings := url.Values{
		"_pragma":       {"page_size(16384)", "auto_vacuum(INCREMENTAL)", "temp_store(MEMORY)", "journal_size_limit(67108864)"},
		"_busy_timeout": {"10000"}, "_journal_mode": {"WAL"}, "_synchronous": {"FULL"}, "_txlock": {"immediate"}, "mode": {mode},
	}
	source := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: settings.Encode()}
	handle, err := sql.Open("sqlite", source.String())
	if err != nil {
		return database{}, err
	}
	// Each connection has a cache of its own, and a thousand streams may start at once.
	const connections = 6
	handle.SetMaxOpenConns(connections)
	handle.SetMaxIdleConns(connections)
	db := database{path, handle}
	if err := migrate(handle, migrations); err != nil {
		return database{}, errors.Join(db.describe(err), handle.Close())
	}
	return db, nil
}

// Close releases the database.
func (db database) Close() error { return db.sql.Close() }

// Snapshot writes a consistent copy of the database into a directory, under the same name.
func (db database) Snapshot(dir string) error {
	_, err := db.sql.Exec(`VACUUM INTO ?`, filepath.Join(dir, filepath.Base(db.path)))
	return db.describe(err)
}

// describe names the store in err, and marks as an outage what may pass.
func (db database) describe(err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() & 0xff {
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY:
			return &app.Outage{Cause: fmt.Errorf("store %s: %w", db.path, err)}
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return fmt.Errorf("store %s is damaged: %w", db.path, err)
		}
	}
	return fmt.Errorf("store %s: %w", db.path, err)
}

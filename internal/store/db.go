// Package store keeps positions, state, destinations and dead letters in SQLite, and moves them forward together.
//
// A [Store] belongs to the one process that runs its streams. Any process may look into it through a [DB].
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/privatefile"
)

const dbFile = "store.db"

// A DB is a store's database, open beside the run that may be using it.
type DB struct {
	Dir Dir
	database
}

func openDB(dir Dir, create bool) (*DB, error) {
	db, err := openDatabase(dir.path(dbFile), create, migrations)
	return &DB{dir, db}, err
}

// A database is one SQLite file.
type database struct {
	path string
	sql  *sql.DB
}

func openDatabase(path string, create bool, migrations []string) (database, error) {
	if _, err := os.Stat(path); create && errors.Is(err, fs.ErrNotExist) {
		if err := createDatabase(path, migrations); err != nil {
			return database{}, database{path: path}.describe(err)
		}
	}
	// None of these writes, so a database can be read on a full disk.
	handle, err := connect(path, url.Values{"mode": {"rw"}, "_pragma": {"temp_store(MEMORY)", "journal_size_limit(67108864)"},
		"_busy_timeout": {"10000"}, "_synchronous": {"FULL"}, "_txlock": {"immediate"}})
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

// createDatabase builds the file under another name, so that it appears whole and needs one sync.
func createDatabase(path string, migrations []string) error {
	return privatefile.Write(path, func(file *os.File) error {
		handle, err := connect(file.Name(), url.Values{"_pragma": {"page_size = 16384; PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA auto_vacuum = INCREMENTAL"}})
		if err != nil {
			return err
		}
		if err = migrate(handle, migrations); err == nil {
			_, err = handle.Exec("PRAGMA journal_mode = WAL")
		}
		return errors.Join(err, handle.Close())
	})
}

func connect(path string, settings url.Values) (*sql.DB, error) {
	source := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: settings.Encode()}
	return sql.Open("sqlite", source.String())
}

// Close releases the database.
func (db database) Close() error { return db.sql.Close() }

// Snapshot writes a consistent copy of the database into a directory, under the same name.
func (db database) Snapshot(dir string) error {
	path := filepath.Join(dir, filepath.Base(db.path))
	if _, err := db.sql.Exec(`VACUUM INTO ?`, path); err != nil {
		return db.describe(err)
	}
	copied, err := connect(path, url.Values{"_journal_mode": {"WAL"}}) // which a copy does not inherit
	if err != nil {
		return err
	}
	return db.describe(errors.Join(copied.Ping(), copied.Close()))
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

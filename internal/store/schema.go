package store

import (
	"database/sql"
	"fmt"
)

// Migration n takes a store from user_version n to n+1. A released migration never changes.
var migrations = []string{`
CREATE TABLE run (started INTEGER NOT NULL);

CREATE TABLE streams (name TEXT PRIMARY KEY, definition TEXT NOT NULL) WITHOUT ROWID;

-- Every group that a stage has read. Its own come from its own stream.
CREATE TABLE inputs (
	stage TEXT, destination TEXT, grp TEXT, current INTEGER NOT NULL, own INTEGER NOT NULL,
	PRIMARY KEY (stage, destination, grp)
) WITHOUT ROWID;

CREATE TABLE stages (
	name TEXT PRIMARY KEY, stream TEXT NOT NULL, epoch INTEGER NOT NULL,
	current INTEGER NOT NULL, first INTEGER NOT NULL, -- in the latest run; at the head of its stream
	read INTEGER NOT NULL DEFAULT 0, written INTEGER NOT NULL DEFAULT 0,
	state TEXT NOT NULL DEFAULT '', error TEXT NOT NULL DEFAULT '', error_time INTEGER NOT NULL DEFAULT 0,
	token BLOB, continues INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- Positions, state and timers.
CREATE TABLE entries (owner TEXT, key BLOB, value BLOB NOT NULL, PRIMARY KEY (owner, key)) WITHOUT ROWID;

CREATE TABLE destinations (
	id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, quota INTEGER NOT NULL, dropped INTEGER NOT NULL DEFAULT 0
);

-- The id is the destination's in the high bits and the first record's number in the low ones.
-- Start counts the bytes of all the destination's earlier frames, so no size is ever summed.
CREATE TABLE frames (
	id INTEGER PRIMARY KEY, records INTEGER NOT NULL, start INTEGER NOT NULL, time INTEGER NOT NULL, data BLOB NOT NULL
);

CREATE TABLE cursors (
	destination INTEGER, grp TEXT, members INTEGER, member INTEGER, next INTEGER NOT NULL,
	PRIMARY KEY (destination, grp, members, member)
) WITHOUT ROWID;

-- A letter with a pace, in nanoseconds, has been moved to the input of its app.
CREATE TABLE dead (
	id INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT NOT NULL, app TEXT NOT NULL, instance INTEGER NOT NULL,
	input INTEGER NOT NULL, time INTEGER NOT NULL, cause TEXT NOT NULL, file TEXT NOT NULL,
	replayable INTEGER NOT NULL, pace INTEGER, size INTEGER NOT NULL, record BLOB NOT NULL
);
CREATE INDEX dead_sizes ON dead (stream, size);
CREATE INDEX dead_replays ON dead (stream, id) WHERE pace IS NOT NULL;
`}

func migrate(db *sql.DB, migrations []string) error {
	version, err := schemaVersion(db, migrations)
	if err != nil || version == len(migrations) {
		return err
	}
	return inTransaction(db, func(tx *sql.Tx) error {
		// Another process may have got there first.
		if version, err = schemaVersion(tx, migrations); err != nil {
			return err
		}
		for _, migration := range migrations[version:] {
			if _, err := tx.Exec(migration); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(migrations)))
		return err
	})
}

func schemaVersion(db querier, migrations []string) (version int, err error) {
	if err = db.QueryRow("PRAGMA user_version").Scan(&version); err == nil && version > len(migrations) {
		err = fmt.Errorf("it has format %d, and this weir knows up to %d: upgrade weir", version, len(migrations))
	}
	return version, err
}

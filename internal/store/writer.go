package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
)

// maxGroup is the most requests that share one transaction.
const maxGroup = 256

type request struct {
	change func(*transaction) error // may be called again after a rollback
	done   chan error
}

// do has the writer make a change, and waits until that is durable.
func (s *Store) do(change func(*transaction) error) error {
	r := &request{change, make(chan error, 1)}
	s.requests <- r
	return s.describe(<-r.done)
}

// The writer commits all that is waiting in one transaction, so that busy stages share an fsync.
// It never calls an app and never waits for room.
type writer struct {
	store      *Store
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// trimmed counts the bytes that were freed since the file was last found not worth shrinking.
	trimmed int64
}

func newWriter(s *Store) (*writer, error) {
	conn, err := s.sql.Conn(context.Background())
	return &writer{store: s, conn: conn, statements: map[string]*sql.Stmt{}}, err
}

func (w *writer) run() {
	for first := range w.store.requests {
		group := []*request{first}
		for len(group) < maxGroup && len(w.store.requests) > 0 {
			group = append(group, <-w.store.requests)
		}
		err := w.commit(group...)
		for _, r := range group {
			if err != nil && len(group) > 1 {
				r.done <- w.commit(r) // one stage's failure is not the others'
			} else {
				r.done <- err
			}
		}
		for w.shrink() && len(w.store.requests) == 0 {
		}
	}
	for w.shrink() {
	}
}

func (w *writer) commit(group ...*request) error {
	tx := &transaction{writer: w, logs: map[string]*logChange{}}
	tx.exec("BEGIN IMMEDIATE")
	for _, r := range group {
		if tx.err == nil {
			err := r.change(tx)
			tx.fail(err)
		}
	}
	for _, change := range tx.logs {
		change.trim(tx)
	}
	if tx.exec("COMMIT"); tx.err != nil {
		_, _ = w.conn.ExecContext(context.Background(), "ROLLBACK") // SQLite may have done so already
		return tx.err
	}
	tx.publish()
	return nil
}

// shrink gives some free pages back to the disk, and reports whether more should follow. Pages come off the
// file's end, where a backlog has its newest frames, so it waits until little is left to move or the disk is low.
func (w *writer) shrink() bool {
	const worthwhile, step = 32 << 20, "PRAGMA incremental_vacuum(512)"
	diskLow := w.store.diskLow()
	if w.trimmed == 0 || w.trimmed < worthwhile && !diskLow {
		return false
	}
	var free, used int64
	tx := &transaction{writer: w}
	tx.scan(`SELECT freelist_count * page_size, (page_count - freelist_count) * page_size
		FROM pragma_freelist_count, pragma_page_count, pragma_page_size`, nil, &free, &used)
	switch {
	case diskLow && free > 0, free > worthwhile && used < free/8 && used < 4*worthwhile:
		tx.exec(step)
		return tx.err == nil
	case diskLow:
		tx.exec("PRAGMA wal_checkpoint(TRUNCATE)")
	case free > worthwhile:
		return false
	}
	w.trimmed = 0
	return false
}

func (w *writer) close() (err error) {
	for statement := range maps.Values(w.statements) {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, w.conn.Close())
}

// A transaction does nothing more after its first error. What it changes in memory takes effect when it commits.
type transaction struct {
	*writer
	err       error
	logs      map[string]*logChange
	deadBytes map[string]int64 // if not nil, replaces the store's
}

func (tx *transaction) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

func (tx *transaction) prepare(query string) *sql.Stmt {
	statement := tx.statements[query]
	if statement == nil && tx.err == nil {
		if statement, tx.err = tx.conn.PrepareContext(context.Background(), query); tx.err == nil {
			tx.statements[query] = statement
		}
	}
	return statement
}

// exec returns the number of rows changed.
func (tx *transaction) exec(query string, args ...any) (changed int64) {
	if statement := tx.prepare(query); tx.err == nil {
		var result sql.Result
		if result, tx.err = statement.Exec(args...); tx.err == nil {
			changed, tx.err = result.RowsAffected()
		}
	}
	return changed
}

// scan reads a query's first row, and leaves columns alone if there is none.
func (tx *transaction) scan(query string, args []any, columns ...any) {
	if statement := tx.prepare(query); tx.err == nil {
		tx.err = optional(statement.QueryRow(args...).Scan(columns...))
	}
}

func (tx *transaction) publish() {
	s := tx.store
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, change := range tx.logs {
		tx.trimmed += change.publish(s, name)
	}
	if tx.deadBytes != nil {
		s.deadBytes = tx.deadBytes
	}
	s.committed.fire()
}

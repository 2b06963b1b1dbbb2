package store

import (
	"database/sql"
	"encoding/json/v2"
	"errors"
	"iter"
	"time"
)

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

// A where is a condition that is put together from the parts that were asked for.
type where struct {
	text string
	args []any
}

func (w *where) add(given bool, condition string, arg any) {
	if !given {
		return
	}
	if w.args = append(w.args, arg); w.text == "" {
		w.text = " WHERE " + condition
	} else {
		w.text += " AND " + condition
	}
}

func (w *where) in[T int64 | string](values []T, column string) {
	list, _ := json.Marshal(values) // text that is not valid leaves the list malformed, and fails the query
	w.add(values != nil, column+` IN (SELECT value FROM json_each(?))`, string(list))
}

// millis scans a time that is stored as Unix milliseconds.
type millis struct{ *time.Time }

func (m millis) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return errors.New("a time is not a number")
	}
	*m.Time = time.UnixMilli(n)
	return nil
}

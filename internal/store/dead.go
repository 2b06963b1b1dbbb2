package store

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store/frame"
)

// A DeadLetter is a record that an app refused, as that app got it.
type DeadLetter struct {
	ID              int64
	Stream, App     string
	Instance, Input int
	Time            time.Time
	Cause           string
	Record          app.Record
	// Replayable is false for what a source could not make a record of, as no app's input would take it.
	Replayable bool
	// Queued letters have been moved to their app's input, which takes one each Pace.
	Queued bool
	Pace   time.Duration
}

// A Filter chooses dead letters. Its zero fields choose all.
type Filter struct {
	IDs []int64
	// After leaves out the ids up to it.
	After       int64
	Stream, App string
	// Cause and File match any part, in any letter case.
	Cause, File  string
	Since, Until time.Time
	// Replayable leaves out the letters that cannot be replayed or are queued already.
	Replayable bool
	Limit      int64
}

// selection returns a query for the ids that f chooses, oldest first.
func (f Filter) selection() (string, []any) {
	var w where
	w.in(f.IDs, `id`)
	w.add(f.After > 0, `id > ?`, f.After)
	w.add(f.Stream != "", `stream = ?`, f.Stream)
	w.add(f.App != "", `app = ?`, f.App)
	w.add(f.Cause != "", `instr(lower(cause), lower(?))`, f.Cause)
	w.add(f.File != "", `instr(lower(file), lower(?))`, f.File)
	w.add(!f.Since.IsZero(), `time >= ?`, f.Since.UnixMilli())
	w.add(!f.Until.IsZero(), `time < ?`, f.Until.UnixMilli())
	w.add(f.Replayable, `pace IS NULL AND replayable = ?`, true)
	return `SELECT id FROM dead` + w.text + ` ORDER BY id LIMIT ?`, append(w.args, cmp.Or(f.Limit, -1))
}

// DeadLetters yields the chosen letters, oldest first.
func (db *DB) DeadLetters(f Filter) iter.Seq2[DeadLetter, error] {
	selection, args := f.selection()
	return db.letters(`id IN (`+selection+`) ORDER BY id`, args...)
}

// Queued yields the letters of a stream, above an id, that wait to be replayed.
func (s *Store) Queued(stream string, after int64) iter.Seq2[DeadLetter, error] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.deadBytes[stream] == 0 {
		return func(func(DeadLetter, error) bool) {}
	}
	return s.letters(`pace IS NOT NULL AND stream = ? AND id > ? ORDER BY id`, stream, after)
}

func (db *DB) letters(where string, args ...any) iter.Seq2[DeadLetter, error] {
	type row struct {
		DeadLetter
		sealed []byte
	}
	columns := func(r *row) []any {
		return []any{&r.ID, &r.Stream, &r.App, &r.Instance, &r.Input, millis{&r.Time}, &r.Cause, &r.Replayable, &r.Queued, &r.Pace, &r.sealed}
	}
	return func(yield func(DeadLetter, error) bool) {
		for r, err := range rows(db.sql, columns, `SELECT id, stream, app, instance, input, time, cause, replayable,
			pace IS NOT NULL, coalesce(pace, 0), record FROM dead WHERE `+where, args...) {
			if damage := r.unseal(r.sealed); damage != nil {
				r.Record, r.Replayable = app.Record{Payload: r.sealed}, false
				r.Cause = fmt.Sprintf("the stored record is damaged: %v; its cause was: %s", damage, r.Cause)
			}
			if !yield(r.DeadLetter, db.describe(err)) {
				return
			}
		}
	}
}

func (d *DeadLetter) unseal(sealed []byte) error {
	body, err := frame.Unseal(sealed, func(n int) []byte { return make([]byte, n) })
	if err != nil {
		return err
	}
	records, err := frame.Decode(nil, body, nil)
	for _, d.Record = range records {
	}
	return err
}

// CountDead returns how many letters f chooses.
func (db *DB) CountDead(f Filter) (n int64, err error) {
	selection, args := f.selection()
	err = db.sql.QueryRow(`SELECT count(*) FROM (`+selection+`)`, args...).Scan(&n)
	return n, db.describe(err)
}

// DropDead deletes the chosen letters, and returns their number.
func (db *DB) DropDead(f Filter) (int64, error) { return db.changeDead(`DELETE FROM dead`, f) }

// Replay moves the chosen letters to the inputs of the apps that refused them, and returns their number.
func (db *DB) Replay(f Filter, pace time.Duration) (int64, error) {
	f.Replayable = true
	return db.changeDead(`UPDATE dead SET pace = ?`, f, int64(pace))
}

func (db *DB) changeDead(change string, f Filter, args ...any) (int64, error) {
	selection, selectionArgs := f.selection()
	result, err := db.sql.Exec(change+` WHERE id IN (`+selection+`)`, append(args, selectionArgs...)...)
	if err != nil {
		return 0, db.describe(err)
	}
	db.Dir.ring([]byte{changed})
	return result.RowsAffected()
}

func (db *DB) measureDead() (map[string]int64, error) {
	type total struct {
		stream string
		bytes  int64
	}
	totals := map[string]int64{}
	for t, err := range rows(db.sql, func(t *total) []any { return []any{&t.stream, &t.bytes} }, `SELECT stream, sum(size) FROM dead GROUP BY stream`) {
		if err != nil {
			return nil, err
		}
		totals[t.stream] = t.bytes
	}
	return totals, nil
}

// bury stores new letters, and deletes those that were replayed.
func (tx *transaction) bury(letters []DeadLetter, replayed []int64) {
	var sealed []byte
	for _, d := range letters {
		var b frame.Builder
		b.Add(&d.Record, frame.NoKey)
		sealed = frame.Seal(sealed, b.Body)
		size, file := len(sealed)+len(d.Cause), ""
		if d.Record.Origin != nil {
			file = d.Record.Origin.Name
		}
		tx.exec(`INSERT INTO dead (stream, app, instance, input, time, cause, file, replayable, size, record) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			d.Stream, d.App, d.Instance, d.Input, d.Time.UnixMilli(), d.Cause, file, d.Replayable, size, sealed)
		tx.ownDeadBytes()[d.Stream] += int64(size)
	}
	for _, id := range replayed {
		var stream string
		var size int64
		tx.scan(`DELETE FROM dead WHERE id = ? RETURNING stream, size`, []any{id}, &stream, &size)
		tx.ownDeadBytes()[stream] -= size
	}
}

// ownDeadBytes returns the sizes by stream for the transaction to change.
func (tx *transaction) ownDeadBytes() map[string]int64 {
	if tx.deadBytes == nil {
		tx.deadBytes = maps.Clone(tx.store.deadBytes) // only the writer changes it
	}
	return tx.deadBytes
}

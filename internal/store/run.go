package store

import "time"

// A Run is what the store must know about the streams that are about to use it.
type Run struct {
	// Definitions are shown by the status, by stream.
	Definitions map[string]string
	Stages      []Stage
	Limits      func(destination string) Limits
	// Fresh forgets positions and state. Unread records, dead letters and sinks' tokens stay.
	Fresh bool
}

// A Stage is named for the app at its end, as that is whose token it keeps.
type Stage struct {
	Name, Stream string
	// First marks the stages whose input is their stream's.
	First bool
	// Members are the stage's shares of the destinations that it reads.
	Members []Member
}

// LastRun is the latest run of a store. A run that resumes another is the same run.
type LastRun struct {
	// Started is zero if the store has never run.
	Started  time.Time
	Finished bool
}

// Interrupted reports whether the run has started and not reached its end.
func (r LastRun) Interrupted() bool { return !r.Started.IsZero() && !r.Finished }

// LastRun returns the run that is under way, or else the one before.
func (db *DB) LastRun() (run LastRun, err error) {
	var millis int64
	if err = db.sql.QueryRow(`SELECT started, finished FROM run`).Scan(&millis, &run.Finished); err == nil {
		run.Started = time.UnixMilli(millis)
	}
	return run, db.describe(optional(err))
}

// Peek returns what a stage's next lease would start from.
func (db *DB) Peek(stage string) (*Lease, error) {
	lease := &Lease{Stage: stage}
	err := db.sql.QueryRow(`SELECT token, continues FROM stages WHERE name = ?`, stage).Scan(&lease.Token, &lease.Continues)
	return lease, db.describe(optional(err))
}

// Begin starts a run, and returns the epoch of each of its stages. Earlier epochs can no longer commit.
func (s *Store) Begin(run Run) (epochs []int64, err error) {
	epochs = make([]int64, len(run.Stages))
	s.mu.Lock()
	s.limits = run.Limits
	s.mu.Unlock()
	return epochs, s.do(func(tx *transaction) error {
		tx.exec(`DELETE FROM streams; DELETE FROM inputs; UPDATE stages SET current = 0`)
		tx.exec(`DELETE FROM run WHERE finished OR ?`, run.Fresh)
		tx.exec(`INSERT INTO run SELECT ?, 0 WHERE NOT EXISTS (SELECT * FROM run)`, time.Now().UnixMilli())
		if run.Fresh {
			tx.exec(`DELETE FROM entries; UPDATE stages SET continues = 0`)
		}
		for name, definition := range run.Definitions {
			tx.exec(`INSERT INTO streams VALUES (?, ?)`, name, definition)
		}
		for i, stage := range run.Stages {
			tx.scan(`INSERT INTO stages (name, stream, epoch, current, first, state) VALUES (?1, ?2, 1, 1, ?3, ?4)
				ON CONFLICT DO UPDATE SET epoch = epoch + 1, current = 1, first = ?3, state = ?4, read = 0, written = 0, error = '', error_time = 0
				RETURNING epoch`, []any{stage.Name, stage.Stream, stage.First, string(Running)}, &epochs[i])
			for _, member := range stage.Members {
				tx.exec(`INSERT OR IGNORE INTO inputs VALUES (?, ?, ?)`, stage.Stream, member.Destination, member.Group)
				tx.log(member.Destination).join(tx, member)
			}
		}
		for name := range s.logs { // only the writer changes the map
			tx.exec(`UPDATE destinations SET quota = ? WHERE id = ?`, run.Limits(name).Quota, tx.log(name).id)
		}
		return nil
	})
}

// Finish records that the run reached its end.
func (s *Store) Finish() error {
	return s.do(func(tx *transaction) error {
		tx.exec(`UPDATE run SET finished = 1`)
		return nil
	})
}

package store

import (
	"encoding/json/v2"
	"errors"
	"os"
	"time"

	"github.com/weir/weir/internal/vfs"
)

// A Run is what the store must know about stages that are about to use it.
type Run struct {
	Streams []Stream
	// Stages are those that start. The others of their streams may be running.
	Stages []Stage
	// Limits is asked from now on about any destination.
	Limits func(destination string) Limits
	// Alone says that the run has the store to itself. It is then what [DB.LastRun] tells of.
	Alone bool
	// Fresh forgets all positions and state. Unread records, dead letters and sinks' tokens stay.
	Fresh bool
	// Reset forgets those of some apps, each named as stream.label.
	Reset []string
}

// A Stream is a definition and the names of all its stages.
type Stream struct {
	Name, Definition string
	Stages           []string
}

// A Stage is named for the app at its end, as that is whose token it keeps.
type Stage struct {
	Name, Stream string
	// First marks the stages whose input is their stream's.
	First bool
	// Members are the stage's shares of the destinations that it reads.
	Members []Member
	// Outputs are the destinations that it is known to write.
	Outputs []string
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
	err = db.sql.QueryRow(`SELECT started FROM run`).Scan(millis{&run.Started})
	run.Finished = db.Dir.has(finishedFile)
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
	s.limits.Store(&run.Limits)
	finished := run.Alone && s.Dir.has(finishedFile)
	err = s.do(func(tx *transaction) error {
		if run.Alone {
			tx.exec(`DELETE FROM streams; UPDATE stages SET current = 0`)
			tx.exec(`DELETE FROM run WHERE ?`, finished || run.Fresh)
			tx.exec(`INSERT INTO run SELECT ? WHERE NOT EXISTS (SELECT * FROM run)`, time.Now().UnixMilli())
		}
		if run.Fresh {
			tx.exec(`DELETE FROM entries; UPDATE stages SET continues = 0`)
		}
		for _, app := range run.Reset {
			tx.forgetEntries(app)
		}
		for _, stream := range run.Streams {
			stages, _ := json.Marshal(stream.Stages) // names are valid text
			tx.exec(`INSERT OR REPLACE INTO streams VALUES (?, ?)`, stream.Name, stream.Definition)
			tx.exec(`UPDATE stages SET current = 0 WHERE `+within("name")+` AND name NOT IN (SELECT value FROM json_each(?2))`, stream.Name, string(stages))
		}
		for i, stage := range run.Stages {
			epochs[i] = tx.begin(stage)
		}
		return nil
	})
	if err == nil && finished {
		err = errors.Join(os.Remove(s.Dir.path(finishedFile)), vfs.SyncDir(string(s.Dir)))
	}
	return epochs, err
}

// within is the condition that a column is the first argument followed by a dot or a slash, and more.
func within(column string) string { return column + ` > ?1 || '.' AND ` + column + ` < ?1 || '0'` }

func (tx *transaction) begin(stage Stage) (epoch int64) {
	tx.scan(`INSERT INTO stages (name, stream, epoch, current, first, state) VALUES (?1, ?2, 1, 1, ?3, ?4)
		ON CONFLICT DO UPDATE SET epoch = epoch + 1, current = 1, first = ?3, state = ?4, read = 0, written = 0, error = '', error_time = 0
		RETURNING epoch`, []any{stage.Name, stage.Stream, stage.First, string(Running)}, &epoch)
	tx.exec(`UPDATE inputs SET current = 0 WHERE stage = ?`, stage.Name)
	for _, member := range stage.Members {
		tx.exec(`INSERT OR REPLACE INTO inputs VALUES (?, ?, ?, 1, ?)`, stage.Name, member.Destination, member.Group, !stage.First)
		tx.log(member.Destination).join(tx, member)
		tx.log(member.Destination).noteQuota(tx)
	}
	for _, destination := range stage.Outputs {
		tx.log(destination).noteQuota(tx)
	}
	return epoch
}

package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"
)

// Status is what a store holds at one moment.
type Status struct {
	Running      bool
	Streams      []StreamStatus
	Destinations []DestinationStatus
	// HeldBytes is what apps hold back in their own directories.
	HeldBytes int64
}

// StreamStatus describes a stream of the current or last run, or an earlier one that left dead letters.
type StreamStatus struct {
	Name, Definition string
	State            State
	// Read counts what the first stage has committed in this run.
	Read        int64
	DeadLetters int64
	Error       string
	ErrorTime   time.Time
	Inputs      []Input
}

// An Input is a group's copy of a destination.
type Input struct{ Destination, Group string }

// DestinationStatus describes a destination.
type DestinationStatus struct {
	Name         string
	Bytes, Quota int64
	// Dropped counts the unread records that drop-oldest gave up.
	Dropped int64
	// Groups has one entry with no name if nothing has ever read the destination.
	Groups []GroupStatus
}

// GroupStatus says how far a group is behind.
type GroupStatus struct {
	Name    string
	Backlog int64
	Oldest  time.Time
}

// Backlog counts the records that some group has yet to read.
func (s *Status) Backlog() (records int64) {
	for _, d := range s.Destinations {
		records += slices.MaxFunc(d.Groups, func(a, b GroupStatus) int { return cmp.Compare(a.Backlog, b.Backlog) }).Backlog
	}
	return records
}

// DeadLetters counts those of all streams.
func (s *Status) DeadLetters() (letters int64) {
	for _, stream := range s.Streams {
		letters += stream.DeadLetters
	}
	return letters
}

// Status reads a consistent view, in a time that does not depend on the backlog.
func (db *DB) Status() (*Status, error) {
	status := &Status{Running: db.Dir.Running(), HeldBytes: db.Dir.HeldBytes()}
	tx, err := db.sql.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, db.describe(err)
	}
	defer tx.Rollback() //nolint:errcheck // it only read
	if status.Streams, err = streamStatuses(tx, status.Running); err == nil {
		status.Destinations, err = destinationStatuses(tx)
	}
	// A stream cannot store that there is no room to store anything.
	if status.Running && len(status.Destinations) > 0 && db.Dir.Spare() <= 0 {
		for i := range status.Streams {
			if s := &status.Streams[i]; s.State == Running {
				s.State, s.Error, s.ErrorTime = Full, db.Dir.nearlyFull().Error(), time.Now()
			}
		}
	}
	return status, db.describe(err)
}

// Graver returns the state of a stream that has stages in both states.
func Graver(a, b State) State {
	gravity := []State{Finished, Stopped, Running, Full, Retrying, Paused, Failed}
	return gravity[max(slices.Index(gravity, a), slices.Index(gravity, b), 0)]
}

func streamStatuses(db querier, running bool) ([]StreamStatus, error) {
	streams, err := collect(rows(db, func(s *StreamStatus) []any { return []any{&s.Name, &s.Definition, &s.DeadLetters} },
		`SELECT name, max(definition), sum(letters) FROM (
			SELECT name, definition, 0 AS letters FROM streams UNION ALL SELECT stream, '', count(*) FROM dead GROUP BY stream
		) GROUP BY name ORDER BY name`))
	if err != nil {
		return nil, err
	}
	byName := map[string]*StreamStatus{}
	for i := range streams {
		streams[i].State = Finished
		byName[streams[i].Name] = &streams[i]
	}
	for st, err := range rows(db, func(s *StreamStatus) []any { return []any{&s.Name, &s.State, &s.Read, &s.Error, millis{&s.ErrorTime}} },
		`SELECT stream, state, read * first, error, error_time FROM stages WHERE current`) {
		if err != nil {
			return nil, err
		}
		if !running && st.State != Finished && st.State != Failed {
			st.State = Stopped
		}
		stream := byName[st.Name]
		stream.Read += st.Read
		stream.State = Graver(stream.State, st.State)
		if st.Error != "" && st.ErrorTime.After(stream.ErrorTime) {
			stream.Error, stream.ErrorTime = st.Error, st.ErrorTime
		}
	}
	type input struct {
		Input
		stream string
	}
	for in, err := range rows(db, func(i *input) []any { return []any{&i.stream, &i.Destination, &i.Group} },
		`SELECT DISTINCT stream, destination, grp FROM inputs JOIN stages ON name = stage WHERE inputs.current AND stages.current`) {
		if err != nil {
			return nil, err
		}
		byName[in.stream].Inputs = append(byName[in.stream].Inputs, in.Input)
	}
	return streams, nil
}

func destinationStatuses(db querier) (destinations []DestinationStatus, err error) {
	logs, err := loadLogs(db)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(logs)) {
		l := logs[name]
		if len(l.cursors) == 0 && l.first == l.next {
			continue
		}
		d := DestinationStatus{Name: name, Bytes: l.end - l.start}
		if err := db.QueryRow(`SELECT quota, dropped FROM destinations WHERE id = ?`, l.id).Scan(&d.Quota, &d.Dropped); err != nil {
			return nil, err
		}
		groups := l.groups()
		if len(groups) == 0 {
			groups = []string{""}
		}
		for _, group := range groups {
			g := GroupStatus{Name: group, Backlog: l.next - l.passed(group)}
			if g.Backlog > 0 {
				if err := db.QueryRow(`SELECT time FROM frames WHERE id >= ? ORDER BY id LIMIT 1`, l.frameID(l.passed(group))).Scan(millis{&g.Oldest}); err != nil {
					return nil, err
				}
			}
			d.Groups = append(d.Groups, g)
		}
		destinations = append(destinations, d)
	}
	return destinations, nil
}

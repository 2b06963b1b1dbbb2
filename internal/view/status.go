// Package view holds the JSON shapes that the command line prints and the server sends.
package view

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/weir/weir/internal/store"
)

// sampleTime is how long running stores are watched to find their rates.
const sampleTime = time.Second

// A Run is one store, with the streams that use it.
type Run struct {
	Name         string        `json:"name"`
	Running      bool          `json:"running"`
	Streams      []Stream      `json:"streams"`
	Destinations []Destination `json:"destinations"`
}

// A Stream is the state of one stream. Its Rate is in records a second.
type Stream struct {
	Name       string      `json:"name"`
	Definition string      `json:"definition"`
	State      store.State `json:"state"`
	Read       int64       `json:"read"`
	Rate       float64     `json:"rate"`
	Pressure
	DeadLetters int64     `json:"deadLetters"`
	Error       string    `json:"lastError,omitempty"`
	ErrorTime   time.Time `json:"lastErrorTime,omitzero"`
}

// A Destination is one group's view of a destination.
type Destination struct {
	Name  string `json:"name"`
	Group string `json:"group"`
	Pressure
	Bytes   int64 `json:"bytes"`
	Quota   int64 `json:"quota"`
	Dropped int64 `json:"dropped"`
}

// Pressure is how far behind a reader is, and how long its destination can grow at the present rate.
type Pressure struct {
	Backlog       int64     `json:"backlog"`
	Oldest        time.Time `json:"oldest,omitzero"`
	SecondsToFull float64   `json:"secondsUntilFull,omitzero"`
}

func (p *Pressure) add(other Pressure) {
	p.Backlog += other.Backlog
	if p.Oldest.IsZero() || !other.Oldest.IsZero() && other.Oldest.Before(p.Oldest) {
		p.Oldest = other.Oldest
	}
	if p.SecondsToFull == 0 || other.SecondsToFull > 0 && other.SecondsToFull < p.SecondsToFull {
		p.SecondsToFull = other.SecondsToFull
	}
}

// Sample looks at running stores twice, a second apart. One that cannot be read does not hide the others.
func Sample(dirs []store.Dir) (runs []Run, failures error) {
	earlier, at := map[store.Dir]*store.Status{}, map[store.Dir]time.Time{}
	for _, dir := range dirs {
		if dir.Running() {
			earlier[dir], _ = StatusOf(dir) // the second look reports it
			at[dir] = time.Now()
		}
	}
	if len(earlier) > 0 {
		time.Sleep(sampleTime)
	}
	for _, dir := range dirs {
		if now, err := StatusOf(dir); err == nil {
			runs = append(runs, runOf(dir, cmp.Or(earlier[dir], now), now, time.Since(at[dir]).Seconds()))
		} else if !errors.Is(err, store.ErrGone) {
			failures = errors.Join(failures, err)
		}
	}
	return runs, failures
}

func runOf(dir store.Dir, before, now *store.Status, seconds float64) Run {
	run := Run{Name: dir.Name(), Running: now.Running}
	byReader := map[store.Input]Pressure{}
	for _, d := range now.Destinations {
		var untilFull float64
		if i := slices.IndexFunc(before.Destinations, func(b store.DestinationStatus) bool { return b.Name == d.Name }); i >= 0 {
			if growth := d.Bytes - before.Destinations[i].Bytes; growth > 0 {
				untilFull = float64(max(min(d.Quota-d.Bytes, dir.Spare()), 1)) / float64(growth) * seconds
			}
		}
		for _, g := range d.Groups {
			p := Pressure{Backlog: g.Backlog, Oldest: g.Oldest}
			if g.Backlog > 0 {
				p.SecondsToFull = untilFull
			}
			byReader[store.Input{Destination: d.Name, Group: g.Name}] = p
			run.Destinations = append(run.Destinations, Destination{d.Name, g.Name, p, d.Bytes, d.Quota, d.Dropped})
		}
	}
	for _, s := range now.Streams {
		view := Stream{Name: s.Name, Definition: s.Definition, State: s.State, Read: s.Read, DeadLetters: s.DeadLetters, Error: s.Error, ErrorTime: s.ErrorTime}
		if i := slices.IndexFunc(before.Streams, func(b store.StreamStatus) bool { return b.Name == s.Name }); i >= 0 {
			view.Rate = float64(max(s.Read-before.Streams[i].Read, 0)) / seconds
		}
		for _, input := range s.Inputs {
			view.add(byReader[input])
		}
		run.Streams = append(run.Streams, view)
	}
	return run
}

// StatusOf reads a store's status, whether or not it is running.
func StatusOf(dir store.Dir) (*store.Status, error) {
	db, err := dir.Inspect()
	if err != nil {
		return nil, err
	}
	status, err := db.Status()
	return status, errors.Join(err, db.Close())
}

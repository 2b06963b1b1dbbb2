package store

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weir/weir/internal/store/frame"
)

const (
	// numberBits of a frame's id hold its first record's number.
	numberBits = 44
	// maxCached bounds the frames that stay in memory for readers that keep up.
	maxCached = 24 << 20
)

// Limits bound a destination.
type Limits struct {
	// Quota is in stored bytes, after compression.
	Quota int64
	// DropOldest makes room at the quota, where writers would otherwise wait.
	DropOldest bool
}

// A Member is one of the readers that share a group's copy of a destination.
// Of Count members, the one at Index gets the records whose key leaves that remainder.
type Member struct {
	Destination, Group string
	Index, Count       int
}

// A Frame is neighbouring records of a destination, which numbers its records from 0.
type Frame struct {
	First, Records int64
	// Body is set if the frame came from memory, and Sealed if it came from the disk.
	Body, Sealed []byte
}

// An extent is what a destination holds. It is replaced, never changed, once others can see it.
type extent struct {
	id          int64
	first, next int64 // record numbers
	start, end  int64 // bytes ever appended before the first frame, and in all
	cursors     map[Member]int64
}

func (e *extent) frameID(number int64) int64 { return e.id<<numberBits | number }

// A log is a destination as its readers see it. Store.mu guards it.
type log struct {
	extent
	tail     []Frame // the newest frames, with no gap
	appended signal
}

func loadLogs(db querier) (map[string]*log, error) {
	type destination struct {
		extent
		name string
	}
	logs := map[string]*log{}
	destinations, err := collect(rows(db, func(d *destination) []any { return []any{&d.id, &d.name} }, `SELECT id, name FROM destinations`))
	if err != nil {
		return nil, err
	}
	for _, d := range destinations {
		if err := d.load(db, d.name); err != nil {
			return nil, err
		}
		logs[d.name] = &log{extent: d.extent}
	}
	return logs, nil
}

// load reads the cursors and the two outer frames, so it takes no longer for a large backlog.
func (e *extent) load(db querier, name string) error {
	type cursor struct {
		Member
		next int64
	}
	e.cursors = map[Member]int64{}
	for c, err := range rows(db, func(c *cursor) []any { return []any{&c.Group, &c.Count, &c.Index, &c.next} },
		`SELECT grp, members, member, next FROM cursors WHERE destination = ?`, e.id) {
		if err != nil {
			return err
		}
		c.Destination = name
		e.cursors[c.Member] = c.next
		e.first, e.next = max(e.next, c.next), max(e.next, c.next)
	}
	const outerFrame = `FROM frames WHERE id BETWEEN ?1 AND ?2 ORDER BY id`
	from, to := e.frameID(0), e.frameID(1<<numberBits-1)
	if err := db.QueryRow(`SELECT id - ?1, start `+outerFrame+` LIMIT 1`, from, to).Scan(&e.first, &e.start); err != nil {
		return optional(err)
	}
	return optional(db.QueryRow(`SELECT id - ?1 + records, start + length(data) `+outerFrame+` DESC LIMIT 1`, from, to).Scan(&e.next, &e.end))
}

// passed returns the number below which a group has read every record.
//
// A group whose size has changed has cursors for each size, and a record is read if it is under any of them.
func (e *extent) passed(group string) (passed int64) {
	slowest := map[int]int64{}
	for member, next := range e.cursors {
		if known, ok := slowest[member.Count]; member.Group == group && (!ok || next < known) {
			slowest[member.Count] = next
		}
	}
	for _, next := range slowest {
		passed = max(passed, next)
	}
	return max(passed, e.first)
}

func (e *extent) groups() []string {
	names := map[string]bool{}
	for member := range e.cursors {
		names[member.Group] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// A logChange is a destination as a transaction leaves it.
type logChange struct {
	extent
	limits   Limits
	appended []Frame
}

// log returns the named destination, which it creates if need be.
func (tx *transaction) log(name string) *logChange {
	if change := tx.logs[name]; change != nil {
		return change
	}
	change := &logChange{cursors: map[Member]int64{}, limits: tx.store.limitsOf(name)}
	if current := tx.store.logs[name]; current != nil { // only the writer changes it
		change.extent = current.extent
		change.cursors = maps.Clone(current.cursors)
	} else {
		tx.scan(`INSERT INTO destinations (name, quota) VALUES (?, ?) RETURNING id`, []any{name, change.limits.Quota}, &change.id)
	}
	tx.logs[name] = change
	return change
}

func (l *logChange) append(tx *transaction, frames []Frame) {
	for _, f := range frames {
		tx.exec(`INSERT INTO frames VALUES (?, ?, ?, ?, ?)`, l.frameID(l.next), f.Records, l.end, time.Now().UnixMilli(), f.Sealed)
		l.appended = append(l.appended, Frame{First: l.next, Records: f.Records, Body: f.Body})
		l.next, l.end = l.next+f.Records, l.end+int64(len(f.Sealed))
	}
}

// join gives a member a cursor, and forgets those of the group's other sizes that tell nothing any more.
func (l *logChange) join(tx *transaction, m Member) {
	passed := l.passed(m.Group)
	// The others may start later, and must find their records still there.
	for peer := (Member{m.Destination, m.Group, 0, m.Count}); peer.Index < m.Count; peer.Index++ {
		if next, ok := l.cursors[peer]; !ok || next < passed {
			l.advance(tx, peer, passed)
		}
	}
	useful := map[int]bool{m.Count: true}
	for other, next := range l.cursors {
		useful[other.Count] = useful[other.Count] || other.Group == m.Group && next > passed
	}
	for other := range l.cursors {
		if other.Group == m.Group && !useful[other.Count] {
			delete(l.cursors, other)
			tx.exec(`DELETE FROM cursors WHERE destination = ? AND grp = ? AND members = ?`, l.id, m.Group, other.Count)
		}
	}
}

// noteQuota lets the status show the quota that now holds.
func (l *logChange) noteQuota(tx *transaction) {
	tx.exec(`UPDATE destinations SET quota = ? WHERE id = ?`, l.limits.Quota, l.id)
}

func (l *logChange) advance(tx *transaction, m Member, next int64) {
	l.cursors[m] = max(l.cursors[m], next)
	tx.exec(`INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?)`, l.id, m.Group, m.Count, m.Index, l.cursors[m])
}

// trim deletes the frames that every group has passed, and those that drop-oldest gives up.
func (l *logChange) trim(tx *transaction) {
	keep := l.first
	if len(l.cursors) > 0 {
		keep = math.MaxInt64
		for _, group := range l.groups() {
			keep = min(keep, l.passed(group))
		}
	}
	if l.limits.DropOldest && l.end-l.start > l.limits.Quota {
		unread := keep
		// The newest frame always stays, as it carries the numbering.
		tx.scan(`SELECT id - ?1 FROM frames WHERE id >= ?1 + ?2 AND id < ?1 + ?3 AND (start >= ?4 OR id + records = ?1 + ?3) ORDER BY id LIMIT 1`,
			[]any{l.frameID(0), keep, l.next, l.end - l.limits.Quota}, &keep)
		tx.exec(`UPDATE destinations SET dropped = dropped + ? WHERE id = ?`, keep-unread, l.id)
	}
	l.discard(tx, keep)
}

// discard deletes the frames before the record numbered keep.
func (l *logChange) discard(tx *transaction, keep int64) {
	if keep == l.first {
		return
	}
	tx.exec(`DELETE FROM frames WHERE id >= ? AND id < ?`, l.frameID(l.first), l.frameID(keep))
	if l.first, l.start = keep, l.end; keep < l.next {
		tx.scan(`SELECT start FROM frames WHERE id = ?`, []any{l.frameID(keep)}, &l.start)
	}
}

// publish shows the change to readers, and returns the bytes that it freed. The caller holds s.mu.
func (l *logChange) publish(s *Store, name string) (freed int64) {
	current := s.logs[name]
	if current == nil {
		current = new(log)
		s.logs[name] = current
	}
	freed, current.extent = l.start-current.start, l.extent
	for _, f := range l.appended {
		current.tail = append(current.tail, f)
		s.cached += cap(f.Body)
	}
	for len(current.tail) > 0 && (current.tail[0].First < l.first || s.cached > maxCached || len(l.cursors) == 0) {
		s.cached -= cap(current.tail[0].Body)
		frame.Recycle(current.tail[0].Body)
		current.tail[0] = Frame{}
		current.tail = current.tail[1:]
	}
	if len(l.appended) > 0 {
		current.appended.fire()
	}
	return freed
}

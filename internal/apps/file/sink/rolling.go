package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/parquet"
	"github.com/weir/weir/internal/vfs"
)

const (
	defaultRollSize = 128 << 20
	defaultRollAge  = 5 * time.Minute
	// maxRolling bounds the open rolling files, and with them the token. They hold no descriptor between rounds.
	maxRolling = 1024
	// maxCompressors bounds memory. With more open files than this, each round ends its compressed streams.
	maxCompressors = 8
)

// rolling writes series of files that appear whole. Write only buffers and decides where files end;
// each round extends the spools, and those that it closed are published after its commit.
type rolling struct {
	*ledger
	options *Options
	names   *namer
	size    int64
	age     time.Duration

	shared *layout // of all files, unless expressions choose among them
	writer string  // sets this sink's names apart from those of any other
	stamp  int64

	open   map[string]*part // by the path that the namer gives
	closed []*part          // since the last Prepare
	record []byte
	clock  int64 // counts records, to order the parts by their last use
}

// A part is one file of a series.
type part struct {
	series          string
	layout          *layout
	pending         []byte
	bytes, records  int64
	opened, written time.Time
	stamp, used     int64

	// Once the part exists, only rounds touch these.
	spool      spool
	compressor compressor
}

func openRolling(l *ledger, o *Options, names *namer) (_ app.Sink, err error) {
	if !o.appends() {
		return nil, app.Invalidf("mode", "rolling files always get new names, so --mode=%s does not apply", o.Mode)
	}
	if names.file == nil {
		names.name = cmp.Or(names.name, "part")
	}
	s := &rolling{ledger: l, options: o, names: names, writer: strings.ToLower(rand.Text()[:10]), open: map[string]*part{}}
	// The defaults must not cut short the files of a batch that asked for a count.
	if o.RollSize != nil {
		s.size = int64(*o.RollSize)
	} else if o.RollCount == 0 {
		s.size = defaultRollSize
	}
	if o.RollAge != nil {
		s.age = *o.RollAge
	} else if o.RollCount == 0 || !l.env.Once {
		s.age = defaultRollAge
	}
	series := o.suffixed(cmp.Or(names.name, "part"))
	if !o.computed() {
		if s.shared, err = o.newLayout(series, nil); err != nil {
			return nil, err
		}
	}
	example, _, err := s.nameIn(series, time.Now().UnixMicro())
	if err != nil {
		return nil, app.Invalidf("name", "--name: %w", err)
	}
	return s, names.admitRoot(example)
}

func (s *rolling) Encoder() app.Stateless {
	if s.shared == nil {
		return nil
	}
	return s.options.encoder(s.options.suffixed(s.names.name), func() *layout { return s.shared })
}

func (s *rolling) Recover(ctx context.Context, data []byte) error {
	t, err := s.recover(ctx, data)
	s.stamp = t.Stamp
	return outage(err)
}

func (s *rolling) Write(_ context.Context, b *app.Batch) error {
	now := time.Now()
	s.closeDue(now)
	var at place
	var origin *app.Origin
	return eachRecord(b, func(r *app.Record) (err error) {
		if s.shared == nil || at.path == "" || r.Origin != origin {
			if at, err = s.names.place(b, r); err != nil {
				return err
			}
			origin = r.Origin
		}
		return s.add(at, r, now)
	})
}

func (s *rolling) add(at place, r *app.Record, now time.Time) (err error) {
	p := s.open[at.path]
	l := s.shared
	if p != nil {
		l = p.layout
	} else if l == nil {
		if l, err = s.options.newLayout(at.path, nil); err != nil {
			return err
		}
	}
	if s.record, err = l.append(s.record[:0], r); err != nil {
		return err
	}
	if p != nil && s.size > 0 && p.bytes+int64(len(s.record)) > s.size {
		s.close(p)
		p = nil
	}
	if p == nil {
		if p, err = s.start(at, l, now); err != nil {
			return err
		}
	}
	s.clock++
	p.pending = append(grown(p.pending, len(s.record)), s.record...)
	p.bytes, p.records, p.written, p.used = p.bytes+int64(len(s.record)), p.records+1, now, s.clock
	if p.records == s.options.RollCount || s.size > 0 && p.bytes >= s.size {
		s.close(p)
	}
	return nil
}

func (s *rolling) start(at place, l *layout, now time.Time) (*part, error) {
	stamp := max(s.stamp+1, now.UnixMicro())
	name, c, err := s.nameIn(at.path, stamp)
	if err != nil {
		return nil, err
	}
	if s.shared == nil {
		if err := s.names.admit(place{at.root, name}); err != nil {
			return nil, err
		}
		if s.local() {
			if err := vfs.MkdirAll(path.Dir(name), 0o777); err != nil {
				return nil, blame(err)
			}
		}
	}
	p := &part{series: at.path, layout: l, pending: slices.Clone(l.head), bytes: int64(len(l.head)), opened: now}
	p.spool = spool{ID: spoolPrefix + rand.Text(), Path: name}
	if l.format == formatParquet {
		p.spool.Parquet = &parquet.Settings{Columns: l.Columns, Compression: string(c)}
	} else {
		p.spool.Beside, p.compressor.kind = s.local(), c
	}
	if len(s.open) >= maxRolling {
		s.close(slices.MinFunc(slices.Collect(maps.Values(s.open)), func(a, b *part) int { return cmp.Compare(a.used, b.used) }))
	}
	s.stamp, s.open[at.path], p.stamp = stamp, p, stamp
	return p, nil
}

func (s *rolling) close(p *part) {
	delete(s.open, p.series)
	s.closed = append(s.closed, p)
}

func (s *rolling) closeDue(now time.Time) {
	for _, p := range s.open {
		if due := s.due(p); !due.IsZero() && !due.After(now) {
			s.close(p)
		}
	}
}

// due returns when p is to be closed, or the zero time.
func (s *rolling) due(p *part) (due time.Time) {
	if s.age > 0 {
		due = p.opened.Add(s.age)
	}
	if s.options.RollIdle > 0 {
		due = earlier(due, p.written.Add(s.options.RollIdle))
	}
	return due
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}

func (s *rolling) Deadline() (first time.Time) {
	for _, p := range s.open {
		first = earlier(first, s.due(p))
	}
	return first
}

// An instalment is what one round adds to one part.
type instalment struct {
	*part
	content []byte
	closes  bool
	encoded bool
}

func (s *rolling) Prepare(last bool) app.Sync {
	s.closeDue(time.Now())
	var round []*instalment
	for i, p := range slices.AppendSeq(s.closed, maps.Values(s.open)) {
		round = append(round, &instalment{part: p, content: p.pending, closes: last || i < len(s.closed)})
		p.pending = nil
	}
	slices.SortFunc(round, func(a, b *instalment) int { return cmp.Compare(a.stamp, b.stamp) })
	if s.closed = nil; last {
		clear(s.open)
	}
	crowded := len(s.open) > maxCompressors
	next := s.nextToken()
	next.Directory, next.Stamp = s.directory, s.stamp
	return func(context.Context) ([]byte, error) {
		if err := inParallel(round, func(i *instalment) error { return s.sync(i, crowded) }); err != nil {
			return nil, outage(err)
		}
		for _, i := range round {
			next.Spools = append(next.Spools, i.spool)
		}
		return next.encode()
	}
}

// sync adds an instalment to its spool. It compresses once, however often the write must be tried.
func (s *rolling) sync(i *instalment, crowded bool) error {
	if !i.encoded {
		i.content, i.encoded = i.compressor.next(i.content, i.closes || crowded), true
	}
	if empty := i.closes && i.spool.Size == 0 && len(i.content) == 0; empty || len(i.content) > 0 {
		if empty { // binary records may have no bytes
			i.content = i.compressor.kind.whole(nil, nil)
		}
		if err := s.extend(&i.spool, i.content); err != nil {
			return err
		}
	}
	i.spool.Size, i.content = i.spool.Size+int64(len(i.content)), nil
	i.spool.Trailer, i.spool.Closed = i.compressor.trailer(), i.closes
	return nil
}

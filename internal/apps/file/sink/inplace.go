package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/app"
)

// maxKnownFiles is about how many files a writer remembers facts about that it could also read from the disk.
const maxKnownFiles = 4096

// inPlace appends to local files. Write only buffers; each round notes its appends in the journal and then makes them.
type inPlace struct {
	*ledger
	options *Options
	names   *namer
	journal *journal

	path  string                 // of the only file, or "" if records choose theirs
	only  atomic.Pointer[layout] // that file's, for the encoder
	files map[string]*target
	dirty []*target
	// started has the files of a run that must not add to an earlier run's output, and is otherwise nil.
	started map[string]bool
	echoes  map[string]echoes

	output   span // for the token; only rounds touch it
	round    string
	ignoring bool
	written  bool
}

// A target is a file that is appended to.
type target struct {
	path    string
	layout  *layout
	pending []byte
	dirty   bool
}

// buffers holds the large buffers of sinks with only one file.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func openInPlace(l *ledger, o *Options, names *namer) (app.Sink, error) {
	if names.file == nil {
		names.name = cmp.Or(names.name, stockName)
	}
	s := &inPlace{
		ledger: l, options: o, names: names, journal: l.newJournal(),
		path: names.fixed(), files: map[string]*target{},
	}
	switch {
	case !o.appends() && l.env.Instances > 1:
		return nil, app.Invalidf("mode", "%d instances share the file, so --mode must be APPEND; rolling files give each its own", l.env.Instances)
	case !o.appends() && s.path == "":
		return nil, app.Invalidf("mode", "files by date are appended to, so --mode must be APPEND")
	case s.path != "":
		return s, s.checkOnlyFile()
	case s.wouldDouble() && l.env.Instances <= 1:
		s.started = map[string]bool{}
	}
	return s, names.admitRoot(o.suffixed(cmp.Or(names.name, stockName)))
}

func (s *inPlace) Encoder() app.Stateless {
	if s.path == "" {
		return nil // the names need the payload as it came
	}
	return s.options.encoder(s.path, s.only.Load)
}

func (s *inPlace) Recover(ctx context.Context, data []byte) error {
	t, err := s.recover(ctx, data)
	if err != nil {
		return outage(err)
	}
	if info, err := os.Stat(t.refused); err == nil && info.Size() > 0 && s.options.Mode == "" && s.path == "" {
		return earlierOutput(t.refused)
	}
	s.round, s.ignoring, s.echoes = rand.Text(), t.Ignoring && s.options.Mode == modeIgnore, map[string]echoes{}
	for _, kept := range t.Kept {
		s.echoes[kept.Path] = append(s.echoes[kept.Path], readEcho(kept, s.options.compressionOf(kept.Path)))
	}
	if s.path == "" {
		return nil
	}
	if err := s.resumeOutput(t.Output); err != nil {
		return err
	}
	return outage(s.startOnlyFile(ctx))
}

func (s *inPlace) Write(_ context.Context, b *app.Batch) error {
	if s.ignoring {
		return nil
	}
	t := s.files[s.path]
	if t != nil {
		if t.pending == nil {
			t.pending = *buffers.Get().(*[]byte)
		}
		t.pending = reserve(t.pending, b)
	}
	return eachRecord(b, func(r *app.Record) (err error) {
		if s.path == "" {
			if t, err = s.targetOf(b, r); err != nil {
				return err
			}
		}
		return s.add(t, r)
	})
}

func (s *inPlace) targetOf(b *app.Batch, r *app.Record) (*target, error) {
	p, err := s.names.place(b, r)
	if err != nil {
		return nil, err
	}
	if t := s.files[p.path]; t != nil {
		return t, nil
	}
	if err := s.names.admit(p); err != nil {
		return nil, err
	}
	if s.options.formatOf(p.path) == formatParquet {
		return nil, fmt.Errorf("%s cannot be appended to; --format=parquet writes rolling files", p.path)
	}
	t, err := s.meet(p.path)
	return t, blame(err)
}

func (s *inPlace) add(t *target, r *app.Record) (err error) {
	start := len(t.pending)
	if t.pending, err = t.layout.append(t.pending, r); err != nil {
		return err
	}
	if len(s.echoes) > 0 && s.echoed(t.path, t.pending[start:]) {
		t.pending = t.pending[:start]
	} else {
		s.touch(t)
	}
	return nil
}

func (s *inPlace) echoed(path string, record []byte) bool {
	e := s.echoes[path]
	skip := e.skip(record)
	if s.echoes[path] = e; len(e) == 0 {
		delete(s.echoes, path)
	}
	return skip
}

func (s *inPlace) touch(t *target) {
	if !t.dirty {
		t.dirty, s.dirty, s.written = true, append(s.dirty, t), true
	}
}

func (s *inPlace) Prepare(last bool) app.Sync {
	if t := s.files[s.path]; t != nil && last && !s.written {
		s.touch(t) // an empty result is a file too, with its header if that is known
	}
	if len(s.files) > maxKnownFiles {
		maps.DeleteFunc(s.files, func(_ string, t *target) bool { return !t.dirty })
	}
	round := &appendRound{journal: s.journal, after: s.round}
	for _, t := range s.dirty {
		round.todo = append(round.todo, &addition{path: t.path, layout: t.layout, head: t.layout.head, table: t.layout.table.Load(), records: t.pending})
		t.pending, t.dirty = nil, false
	}
	if len(s.dirty) > 0 {
		s.dirty, s.round = nil, rand.Text()
	}
	if last {
		s.retire(s.journal)
	}
	next := s.nextToken()
	next.Round, next.Ignoring = s.round, s.ignoring
	for _, path := range slices.Sorted(maps.Keys(s.echoes)) {
		for _, e := range s.echoes[path] {
			next.Kept = append(next.Kept, e.span)
		}
	}
	return func(ctx context.Context) ([]byte, error) {
		todo := slices.Clone(round.todo)
		if err := round.run(ctx); err != nil {
			return nil, outage(err)
		}
		if s.path != "" && len(todo) == 1 {
			buffers.Put(new(todo[0].records[:0]))
			if s.env.Once {
				s.output = todo[0].note.span
			}
		}
		next.Output = s.output
		return next.encode()
	}
}

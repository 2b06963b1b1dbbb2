package sink

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/jsonscan"
	"github.com/weir/weir/internal/vfs"
)

// whole makes one file of each record, and stores it at once, so that a large file is streamed and never spooled.
// It notes each record's path first. A replay then stores the same file again in the same place,
// even if the path depends on the clock or the mode forbids replacing a file.
type whole struct {
	*ledger
	options *Options
	names   *namer
	journal *journal // of the records since the last Prepare, or nil
	// placed has the paths of records that were noted and may come again, by id.
	placed map[string]string
	// scheme ends each id, so that a path noted under other options, such as a mistyped directory, is not used.
	scheme string
	// authors has the record that last wrote each recent path.
	authors map[string]author
}

type author struct{ origin, id string }

// A delivery is one record on its way to its file.
type delivery struct {
	author
	path    string
	content []byte
	ref     string // the local file to copy instead
	err     error
}

func (d *delivery) collides(other *delivery) bool {
	return d.err == nil && other.err == nil && (within(d.path, other.path) || within(other.path, d.path))
}

func openWhole(l *ledger, o *Options, names *namer) (app.Sink, error) {
	s := &whole{ledger: l, options: o, names: names, placed: map[string]string{}, authors: map[string]author{}}
	s.scheme = fmt.Sprintf("/%08x", checksum(fmt.Appendln(nil, l.fs.Location(names.root), names.subdirectory, o.DatePattern, names.name, names.file, o.Suffix)))
	return s, names.admitRoot(o.suffixed(cmp.Or(names.name, stockName)))
}

func (s *whole) Recover(ctx context.Context, data []byte) error {
	t, err := s.recover(ctx, data)
	for id, path := range t.Placed {
		if strings.HasSuffix(id, s.scheme) {
			s.placed[id] = path
		}
	}
	return outage(err)
}

func (s *whole) Write(ctx context.Context, b *app.Batch) error {
	for done := 0; done < len(b.Records); {
		wave := s.planWave(ctx, b, b.Records[done:])
		if err := s.note(wave); err != nil {
			return judge(b, done, outage(err))
		}
		_ = inParallel(wave, func(d *delivery) error {
			if d.path != "" {
				d.err = s.deliver(ctx, d)
			}
			return d.err
		})
		for _, d := range wave {
			if d.err != nil {
				if err := judge(b, done, d.err); err != nil {
					return err
				}
			} else if d.path != "" {
				s.remember(d)
			}
			delete(s.placed, d.id)
			done++
		}
	}
	return nil
}

// planWave plans the first records, as many as can be stored in any order. One with nothing to store has no path.
func (s *whole) planWave(ctx context.Context, b *app.Batch, records []app.Record) (wave []*delivery) {
	for i := range records[:min(len(records), maxOpenFiles)] {
		d := s.plan(b, &records[i])
		if slices.ContainsFunc(wave, d.collides) {
			break
		}
		wave = append(wave, d)
	}
	_ = inParallel(wave, func(d *delivery) error {
		if d.err == nil {
			d.err = s.checkMode(ctx, d)
		}
		if d.err != nil {
			d.path = ""
		}
		return d.err
	})
	return wave
}

func (s *whole) plan(b *app.Batch, r *app.Record) *delivery {
	d := &delivery{id: r.ID().String() + s.scheme}
	if r.Origin != nil && r.Origin.Name != "" {
		d.origin = r.Origin.Key
	}
	at, err := s.names.place(b, r)
	if err == nil {
		err = s.names.admit(at)
	}
	if d.path, d.err = cmp.Or(s.placed[d.id], at.path), err; err != nil {
		return d
	}
	switch {
	case s.options.Copy == "ref":
		d.ref = refOf(r.Payload)
	case s.options.Copy != "", !s.local() && s.options.formatOption() == "":
		d.content = r.Payload
	default:
		d.content, d.err = s.format(r)
	}
	return d
}

// refOf returns the path that a payload holds, as text or as a JSON string.
func refOf(payload []byte) string {
	if startsWith(payload, `"`) && jsonscan.Validate(payload) == nil {
		payload = jsonscan.AppendUnquoted(nil, bytes.TrimSpace(payload))
	}
	return string(payload)
}

// format returns a file of one record. As with the stock sink, the name has no say in what that is.
func (s *whole) format(r *app.Record) ([]byte, error) {
	l, err := s.options.newLayout("", nil)
	if err != nil {
		return nil, err
	}
	if l.format == formatLines && l.Charset.isUTF8() && !l.Binary {
		return append(slices.Clip(r.Payload), '\n'), nil
	}
	record, err := l.append(nil, r)
	return slices.Concat(l.head, record), err
}

// checkMode fails, or clears d's path, if the mode protects a file that is there.
func (s *whole) checkMode(ctx context.Context, d *delivery) error {
	if last := s.authors[d.path]; s.options.Mode == "" && d.origin != "" && last.origin == d.origin && last.id != d.id {
		return fmt.Errorf("the record would replace %s, which an earlier record of the same input wrote; "+
			"read whole files with --mode=contents or ref, or allow this with --mode=REPLACE", s.fs.Location(d.path))
	}
	if s.options.Mode != modeFail && s.options.Mode != modeIgnore || s.placed[d.id] != "" {
		return nil
	}
	switch _, err := s.fs.Stat(ctx, d.path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return blame(err)
	case s.options.Mode == modeFail:
		return fmt.Errorf("%s exists, and --mode is FAIL", s.fs.Location(d.path))
	}
	d.path = ""
	return nil
}

func (s *whole) remember(d *delivery) {
	if len(s.authors) >= maxKnownFiles {
		clear(s.authors)
	}
	s.authors[d.path] = d.author
}

func (s *whole) note(wave []*delivery) error {
	paths := map[string]string{}
	for _, d := range wave {
		if d.path != "" {
			paths[d.id] = d.path
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if s.journal == nil {
		s.journal = s.newJournal()
	}
	if err := s.journal.note(intent{Placed: paths}); err != nil {
		return err
	}
	maps.Copy(s.placed, paths)
	return nil
}

func (s *whole) deliver(ctx context.Context, d *delivery) error {
	if s.options.Copy != "ref" {
		return blame(s.fs.Put(ctx, d.path, bytes.NewReader(d.content), int64(len(d.content))))
	}
	if err := checkReadable(d.ref); err != nil {
		return fmt.Errorf("--copy=ref needs the path of a file as the payload: %.300s", err.Error())
	}
	return blame(vfs.PutFile(ctx, s.fs, d.path, d.ref))
}

func checkReadable(path string) error {
	if info, err := os.Stat(path); err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return f.Close()
}

func (s *whole) Prepare(bool) app.Sync {
	if s.journal != nil {
		s.retire(s.journal)
		s.journal = nil
	}
	next := s.nextToken()
	next.Placed = maps.Clone(s.placed)
	return func(context.Context) ([]byte, error) { return next.encode() }
}

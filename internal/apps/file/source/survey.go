package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
)

// A survey is one look at the followed files: who has moved where, and who is new.
type survey struct {
	*tail
	matches  map[string]file   // by id
	claimed  map[string]bool   // ids that have a follower
	siblings map[string][]file // by directory
	// vacated has, for each name whose latest known file is no longer there, the follower of that file.
	vacated map[string]*follower
}

func (t *tail) newSurvey() *survey {
	return &survey{tail: t, matches: map[string]file{}, claimed: map[string]bool{}, siblings: map[string][]file{}, vacated: map[string]*follower{}}
}

// checkUnread makes sure, before a file's first read, that it was not copied and truncated since the look.
// From then on the sample of its start would show that.
func (t *tail) checkUnread(ctx context.Context, f *follower) error {
	f.growing.sampleStart()
	if info, err := f.growing.file.Stat(); err != nil || info.ModTime().UnixNano() == f.now.Modified {
		return err
	}
	s := t.newSurvey()
	for _, other := range t.followers {
		s.claimed[other.Followed.ID] = true
	}
	if s.wasCopiedAway(ctx, f, f.path()) {
		return errChanged
	}
	return nil
}

func (t *tail) look(ctx context.Context) error {
	found, err := t.list(ctx)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	t.waiting = false
	s := t.newSurvey()
	// A compressed file cannot grow. It is read only as the rotated form of one that did.
	found.files = slices.DeleteFunc(found.files, func(f file) bool {
		return f.id == "" || withoutCompression(f.path) != f.path && f.path != t.literal
	})
	slices.SortStableFunc(found.files, byAge)
	for _, f := range found.files {
		s.matches[f.id] = f
	}
	var lost []*follower
	for _, f := range t.followers {
		if !s.locate(ctx, f) {
			lost = append(lost, f)
		}
	}
	// The more was read of a file, the less likely its text is to be found in another by chance.
	slices.SortStableFunc(lost, func(a, b *follower) int { return cmp.Compare(b.At.Offset, a.At.Offset) })
	for _, f := range lost {
		if err := s.recover(ctx, f); err != nil {
			return err
		}
	}
	for name, last := range s.vacated {
		s.followMissed(ctx, name, last)
	}
	for _, f := range found.files {
		if !s.claimed[f.id] && isMine(t.env, f.relative) {
			s.follow(f, f.path, f.relative)
		}
	}
	if !t.env.Once {
		t.watch.looked(s.directories(found))
	}
	return nil
}

// locate finds a follower's file by its id.
func (s *survey) locate(ctx context.Context, f *follower) bool {
	at, ok := s.matches[f.Followed.ID]
	if !ok {
		neighbours := s.neighbours(ctx, f.name())
		if i := slices.IndexFunc(neighbours, func(n file) bool { return n.id == f.Followed.ID }); i >= 0 {
			at, ok = neighbours[i], true
		}
	}
	if ok && !f.replaced && s.wasRefilled(ctx, f, at) {
		f.replaced = true
		clear(s.siblings) // its copy may be newer than the listing
	}
	ok = ok && !f.replaced && !s.claimed[at.id]
	if s.vacated[f.name()] = f; ok && at.path == f.name() {
		delete(s.vacated, f.name())
	}
	if ok {
		s.place(f, at)
	}
	return ok
}

// wasRefilled reports whether a file was truncated, so that its earlier text is elsewhere if anywhere.
func (s *survey) wasRefilled(ctx context.Context, f *follower, at file) bool {
	switch {
	case at.stamp == f.Stamp:
		return false
	case f.At.Offset == 0 && f.path() == f.name():
		return s.wasCopiedAway(ctx, f, at.path)
	case f.reader != nil:
		return !f.growing.intact()
	}
	return errors.Is(s.open(ctx, f, at), errChanged)
}

// wasCopiedAway is wasRefilled for a file of which nothing was read, so that only a copy can tell.
// While the file at path still starts with the copy's text, its truncation is yet to come.
func (s *survey) wasCopiedAway(ctx context.Context, f *follower, path string) bool {
	_, copies := s.rotations(ctx, f.name(), f.Followed.Written+1)
	return slices.ContainsFunc(copies, func(c file) bool { return c.id != f.Followed.ID && !startsWith(path, c.path) })
}

func (s *survey) place(f *follower, at file) {
	if f.path() != at.path || f.Followed.ID != at.id {
		f.Followed.Path, f.Followed.ID = []byte(at.path), at.id
		s.moved = append(s.moved, f)
	}
	_, matches := s.matches[at.id]
	s.claimed[at.id], f.rotated = true, !matches
	s.update(f, at.stamp)
}

// update notes a file's present stamp, and whether to read it.
func (s *survey) update(f *follower, now stamp) {
	waits := f.reader != nil && (f.rotated || s.env.Once)
	changed := now != f.Stamp && (now != f.now || f.Fault == "")
	f.now, f.unread = now, f.unread || changed || waits
	if f.reader == nil && now.Size == 0 && f.At.Offset == 0 {
		f.unread = false // its first bytes will tell its encoding
	}
}

// recover goes on in a copy of a file that was truncated, compressed or moved. If there is none,
// what can still be read of an open file is read, and then the file is forgotten.
func (s *survey) recover(ctx context.Context, f *follower) error {
	if f.Followed.ID != "" && s.adoptCopy(ctx, f) {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if f.reader != nil {
		if f.replaced {
			f.reader.ended, f.Followed.ID = true, "" // a line that it held is all there will be of it
		}
		if info, err := f.growing.file.Stat(); err == nil {
			f.Followed.Path, f.rotated, f.replaced = nil, true, false
			s.update(f, stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()})
			s.moved = append(s.moved, f)
			return nil
		}
	}
	if !f.Done && !f.replaced && f.path() != "" {
		s.env.Log.Warn("a followed file is gone; what it gained after the last line read is out of reach", "file", f.path(), "lines", f.At.Lines)
	}
	f.close()
	s.followers = slices.DeleteFunc(s.followers, func(other *follower) bool { return other == f })
	s.dropped = append(s.dropped, f.key)
	return nil
}

func (s *survey) adoptCopy(ctx context.Context, f *follower) bool {
	for try, stale := 0, true; stale && try < tries; try++ {
		older, copies := s.rotations(ctx, f.name(), f.Followed.Written)
		if len(older) > 0 && f.At.Offset > 0 {
			copies = append(copies, older[len(older)-1]) // writing goes on between a copy and the truncation
		}
		stale = false
		for _, copied := range copies {
			err := s.open(ctx, f, copied)
			if err == nil {
				f.replaced, f.unread = false, !f.Done
				s.place(f, copied)
				return true
			}
			if stale = errors.Is(err, fs.ErrNotExist); stale { // it was compressed or renamed just now
				clear(s.siblings)
				break
			}
		}
	}
	return false
}

// followMissed starts on the files that had a name and were rotated away, all between two looks.
func (s *survey) followMissed(ctx context.Context, name string, last *follower) {
	since := last.Followed.Written
	if !s.claimed[last.Followed.ID] {
		since++ // a copy from that very moment lacks the last lines that were read, and has no others
	}
	_, newer := s.rotations(ctx, name, since)
	for _, missed := range newer {
		s.follow(missed, name, string(last.Followed.Relative))
	}
}

// follow starts on a file that is at, or was rotated away from, a followed name.
func (s *survey) follow(at file, name, relative string) {
	p := newPosition(stamp{}, s.fs.Location(name), at.id)
	if last := s.vacated[name]; last != nil {
		p.Origin = digest(p.Origin, last.Origin)
	}
	p.Followed = &followed{Name: []byte(name), Relative: []byte(relative), Written: at.stamp.Modified}
	if len(s.followers) > 0 {
		p.Followed.Order = s.followers[len(s.followers)-1].Followed.Order + 1
	}
	f := &follower{key: digest(p.Origin, p.Followed.Order), position: p}
	s.followers = append(s.followers, f)
	s.place(f, at)
}

// directories returns where changes to the followed files show, which for a link is beside its target.
func (s *survey) directories(found *listing) []string {
	dirs := found.dirs
	if dirs == nil {
		return nil
	}
	for _, f := range found.files {
		dirs = append(dirs, path.Dir(target(f.path)))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

package control

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/secret"
	"github.com/weir/weir/internal/suggest"
)

func (st *stream) mustRun() error {
	if !st.Deployed {
		return failf(Conflict, "StreamNotDeployed", "%s is not deployed; deploy it first", st.Name)
	}
	return nil
}

// mustHave accepts an empty label, which means the whole stream.
func (s *Server) mustHave(st *stream, label string) error {
	if labels := s.labels(st.Name, st.Recipe); label != "" && !slices.Contains(labels, label) {
		return failf(NotFound, "NoSuchApp", "%s has no app labelled %.60q%s", st.Name, label, suggest.Hint(label, labels))
	}
	return nil
}

// Pause holds up an app and those fused with it, also across a restart. With no label it holds up the stream,
// but for a network source, which goes on storing what it is sent.
func (s *Server) Pause(actor Actor, name, label string) error {
	return s.changeRunning(name, label, func(st *stream) error {
		return s.setPaused(actor, st, slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(st.Paused), cmp.Or(label, "*"))))))
	})
}

// Resume ends the pause of an app or, with no label, every pause. A stream that has failed or paused by itself
// starts again at once.
func (s *Server) Resume(actor Actor, name, label string) error {
	return s.changeRunning(name, label, func(st *stream) error {
		if label != "" && !slices.Contains(st.Paused, label) && slices.Contains(st.Paused, "*") {
			return failf(Conflict, "StreamPaused", "%s has no pause of its own, but all of %s has; resume the stream", label, name)
		}
		kept := slices.DeleteFunc(slices.Clone(st.Paused), func(other string) bool { return label == "" || other == label })
		if err := s.setPaused(actor, st, kept); err != nil {
			return err
		}
		if st.broken != nil {
			_ = s.start(name) // as with any failure, the status has the cause
		} else {
			s.deployer.Wake(name)
		}
		return nil
	})
}

// changeRunning runs one change to a deployed stream that has a label.
func (s *Server) changeRunning(name, label string, do func(*stream) error) error {
	return s.changeStream(name, func(st *stream) error {
		if err := cmp.Or(s.mustHave(st, label), st.mustRun()); err != nil {
			return err
		}
		return do(st)
	})
}

func (s *Server) setPaused(actor Actor, st *stream, labels []string) error {
	st.Paused = labels
	if err := s.save(actor, st, nil, Update); err != nil {
		return err
	}
	s.deployer.SetPaused(st.Name, labels)
	return nil
}

// Peek yields what an app emits from now on, or what a sink takes; with no label, the stream's last app.
// It misses records rather than hold the stream up, and ends with ctx, which the caller must end.
func (s *Server) Peek(ctx context.Context, name, label string) (watched string, records iter.Seq[app.Record], err error) {
	st, err := s.stream(name)
	if err != nil {
		return "", nil, err
	}
	if err := cmp.Or(s.mustHave(st, label), st.mustRun()); err != nil {
		return "", nil, err
	}
	labels := s.labels(name, st.Recipe)
	watched = cmp.Or(label, labels[len(labels)-1])
	seen, mask := s.deployer.Peek(ctx, name, watched), s.Masker()
	return watched, func(yield func(app.Record) bool) {
		for r := range seen {
			if !yield(mask(name, r)) {
				return
			}
		}
	}, nil
}

// Masker returns a function, for one goroutine, that hides a stream's secrets where its apps have put them in a record.
func (s *Server) Masker() func(stream string, r app.Record) app.Record {
	type version struct {
		stream string
		number int
	}
	masks := map[version]func(string) string{}
	return func(name string, r app.Record) app.Record {
		st, err := s.stream(name)
		if err != nil {
			return r
		}
		current := version{name, st.Release}
		if masks[current] == nil {
			masks[current] = s.maskOf(st)
		}
		mask, headers := masks[current], r.Headers
		r.Payload, r.Headers = []byte(mask(string(r.Payload))), nil
		for header, value := range headers.All() {
			if text := fmt.Sprintf("%s", value); mask(text) != text {
				value = mask(text)
			}
			r.Headers = r.Headers.With(header, value)
		}
		return r
	}
}

// maskOf hides the secrets of each release that a stream has kept, since a record may come from any of them.
func (s *Server) maskOf(st *stream) func(string) string {
	secrets := slices.Clone(st.secrets)
	releases, _ := s.control.Documents[release](releaseKind, st.Name+"/") // one that cannot be read has nothing to tell
	for _, r := range releases {
		if p, err := s.plan(st.Name, r.Recipe, true); err == nil {
			secrets = append(secrets, p.Secrets...)
		} else {
			secrets = append(secrets, r.Recipe.evidentSecrets()...)
		}
	}
	return secret.Masker(secrets)
}

// LogFile returns the path of an instance's log, which outlasts its release. It is set aside as PATH.1 when it is large.
func (s *Server) LogFile(name, label string, instance int) string {
	return s.deployer.LogFile(name, label, instance)
}

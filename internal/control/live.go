package control

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/weir/weir/app"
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
	return s.setPaused(actor, name, label, func(paused []string) []string {
		return slices.Compact(slices.Sorted(slices.Values(append(paused, cmp.Or(label, "*")))))
	})
}

// Resume ends the pause of an app or, with no label, every pause. A stream that has failed or paused by itself
// starts again at once.
func (s *Server) Resume(actor Actor, name, label string) error {
	return s.setPaused(actor, name, label, func(paused []string) []string {
		return slices.DeleteFunc(paused, func(other string) bool { return label == "" || other == label })
	})
}

func (s *Server) setPaused(actor Actor, name, label string, change func([]string) []string) error {
	return s.changeStream(name, func(st *stream) error {
		if err := cmp.Or(s.mustHave(st, label), st.mustRun()); err != nil {
			return err
		}
		st.Paused = change(slices.Clone(st.Paused))
		if err := s.save(actor, st, nil, Update); err != nil {
			return err
		}
		s.deployer.SetPaused(name, st.Paused)
		return nil
	})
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
	return watched, s.deployer.Peek(ctx, name, watched), nil
}

// LogFile returns the path of an instance's log, which outlasts its release. It is set aside as PATH.1 when it is large.
func (s *Server) LogFile(name, label string, instance int) string {
	return s.deployer.LogFile(name, label, instance)
}

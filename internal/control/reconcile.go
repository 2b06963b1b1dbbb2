package control

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weir/weir/internal/deploy/local"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/store"
)

// Retention is how long the backlog and dead letters of a destroyed stream are kept.
const Retention = 7 * 24 * time.Hour

const remainsKind = "remains"

// remains stand for what a destroyed stream has left in the store.
type remains struct {
	Name  string    `json:"name"`
	Until time.Time `json:"until"`
}

// reconcile starts what is stored as deployed, and finishes any destroy that a crash cut short.
func (s *Server) reconcile() {
	if err := s.start(s.StreamNames(true)...); err != nil {
		s.Log.Error("deployed streams cannot start, and are tried again", "cause", err)
	}
	if err := s.deployer.DetachTaps(); err != nil {
		s.Log.Error("cannot let go of the taps that were undeployed", "cause", err)
	}
	s.clearAll(func(*remains) bool { return true })
	abandoned, _ := fs.Glob(os.DirFS(string(s.data.Dir)), stagingPrefix+"*")
	for _, name := range abandoned {
		_ = os.RemoveAll(filepath.Join(string(s.data.Dir), name)) // it only takes up space
	}
}

// start runs deployed streams as they are stored. Those that cannot be planned are broken.
func (s *Server) start(names ...string) (failures error) {
	var specs []local.Spec
	for _, name := range names {
		st := new(*s.streams[name])
		if p, err := s.plan(name, st.Recipe.builtIn(s.labels(name, st.Recipe)), false); err != nil {
			st.broken = &local.Failure{Message: err.Error(), Time: time.Now()}
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		} else {
			st.runsBy(p)
			specs = append(specs, local.Spec{Plan: p, Paused: st.Paused})
		}
		s.put(st)
	}
	s.deployer.Restore(specs)
	return failures
}

func (s *Server) brokenStreams() (names []string) {
	for name, st := range s.streams {
		if st.broken != nil {
			names = append(names, name)
		}
	}
	return names
}

// awaited reports whether a broken stream will read an input.
func (s *Server) awaited(input plan.Input) bool {
	return slices.ContainsFunc(s.brokenStreams(), func(name string) bool { return slices.Contains(s.streams[name].Reads, input) })
}

// mend tries the broken streams again, with back-off, until there are none or the server closes.
func (s *Server) mend() {
	for delay, mended := local.FirstDelay, false; !mended && s.wait(delay); delay = min(2*delay, local.MaxDelay) {
		s.changing.Lock()
		broken := s.brokenStreams()
		mended = len(broken) == 0 || s.start(broken...) == nil
		s.changing.Unlock()
	}
}

// wait returns false if the server closes meanwhile.
func (s *Server) wait(delay time.Duration) bool {
	select {
	case <-s.closing:
		return false
	case <-time.After(delay):
		return true
	}
}

// sweep purges remains when their time has come, until the server closes.
func (s *Server) sweep() {
	for s.wait(time.Hour) {
		s.changing.Lock()
		s.clearAll(func(r *remains) bool { return time.Now().After(r.Until) })
		s.changing.Unlock()
	}
}

func (s *Server) clearAll(chosen func(*remains) bool) {
	all, err := s.control.Documents[remains](remainsKind, "")
	for _, r := range all {
		if chosen(r) {
			err = errors.Join(err, s.clear(r))
		}
	}
	if err != nil {
		s.Log.Error("cannot clear away what destroyed streams have left", "cause", err)
	}
}

// clear removes what a destroyed stream may no longer keep. It can be repeated.
func (s *Server) clear(r *remains) error {
	if err := os.RemoveAll(s.deployer.LogDir(r.Name)); err != nil {
		return err
	}
	if time.Now().Before(r.Until) {
		return s.data.Retire(r.Name)
	}
	if err := s.data.Purge(r.Name); err != nil {
		return err
	}
	return s.control.Write([]store.Document{{Kind: remainsKind, Key: r.Name}})
}

func (s *Server) hasRemains(name string) bool {
	all, _ := s.control.Documents[remains](remainsKind, name) // what cannot be read cannot be purged either
	return len(all) > 0 && all[0].Name == name
}

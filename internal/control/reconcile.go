package control

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weir/weir/internal/deploy/local"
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
	var specs []local.Spec
	for _, name := range s.StreamNames(true) {
		st := new(*s.streams[name])
		p, err := s.plan(name, st.Recipe.builtIn(s.labels(name, st.Recipe)), false)
		if err == nil {
			specs = append(specs, local.Spec{Plan: p, Paused: st.Paused})
			continue
		}
		s.Log.Error("a deployed stream cannot start; correct the cause and restart the server, or update the stream", "stream", name, "cause", err)
		st.broken = &local.Failure{Message: err.Error(), Time: time.Now()}
		s.mu.Lock()
		s.streams[name] = st
		s.mu.Unlock()
	}
	s.deployer.Restore(specs)
	s.clearAll(func(*remains) bool { return true })
	abandoned, _ := fs.Glob(os.DirFS(string(s.data.Dir)), stagingPrefix+"*")
	for _, name := range abandoned {
		_ = os.RemoveAll(filepath.Join(string(s.data.Dir), name)) // it only takes up space
	}
}

// sweep purges remains when their time has come, until the server closes.
func (s *Server) sweep() {
	for hours := time.Tick(time.Hour); ; {
		select {
		case <-s.closing:
			return
		case <-hours:
		}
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

// Package control is what the server does: its registry, streams and releases. It knows nothing of HTTP.
//
// Every change is stored before it takes effect, and what is stored is started again after a crash.
// Nothing that this package returns holds a secret.
package control

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/weir/weir/internal/deploy/local"
	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/privatefile"
	"github.com/weir/weir/internal/secret"
	"github.com/weir/weir/internal/store"
)

// KeyVariable names the environment variable that can hold the key of a server's secrets, in place of its key file.
const KeyVariable = "WEIR_SECRET_KEY"

const keyFile = "key"

// Config says how to run a server.
type Config struct {
	DataDir   string
	Catalogue plan.Catalogue // the built-in apps
	Log       *slog.Logger
	Version   string
}

// A Server is safe for concurrent use. Changes take turns, and never hold up reading.
type Server struct {
	Config
	data     *store.Store
	control  *store.Control
	deployer *local.Deployer

	// changing is held through each change, and taken before mu. Its holder may read the maps without mu.
	changing sync.Mutex
	closed   bool
	sweeping sync.WaitGroup
	closing  chan struct{}

	mu      sync.RWMutex
	apps    map[string]*registration // by key
	streams map[string]*stream
}

// An Actor is who asks for a change.
type Actor struct {
	Name string
	// MayRunCode allows registering apps, and streams that reach the server's environment or files.
	MayRunCode bool
}

// Open opens the server of a data directory, and starts its streams in the background.
// It fails with [store.ErrBusy] if that server is running.
func Open(config Config) (*Server, error) {
	s := &Server{Config: config, apps: map[string]*registration{}, streams: map[string]*stream{}, closing: make(chan struct{})}
	var err error
	if s.data, err = store.Open(store.ServerDir(config.DataDir)); err != nil {
		return nil, err
	}
	box, err := openBox(s.data.Dir)
	if err == nil {
		s.control, err = store.OpenControl(s.data.Dir, box)
	}
	if err != nil {
		return nil, errors.Join(err, s.data.Close(store.Ending{}))
	}
	s.deployer = local.New(s.data, s.awaited)
	if err := s.load(); err != nil {
		err = fmt.Errorf("%w; the key is $%s, or else the file %s", err, KeyVariable, filepath.Join(string(s.data.Dir), keyFile))
		return nil, errors.Join(err, s.control.Close(), s.data.Close(store.Ending{}))
	}
	s.changing.Lock()
	s.sweeping.Go(func() {
		s.reconcile()
		s.changing.Unlock()
		s.mend()
	})
	s.sweeping.Go(s.sweep)
	return s, nil
}

func openBox(dir store.Dir) (*secret.Box, error) {
	if key := os.Getenv(KeyVariable); key != "" {
		return secret.NewBox([]byte(key))
	}
	path := filepath.Join(string(dir), keyFile)
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key = []byte(rand.Text() + rand.Text())
		err = privatefile.WriteBytes(path, key)
	}
	if err != nil {
		return nil, err
	}
	return secret.NewBox(key)
}

func (s *Server) load() error {
	apps, err := s.control.Documents[registration](appKind, "")
	if err != nil {
		return err
	}
	for _, a := range apps {
		s.apps[a.key()] = a
	}
	streams, err := s.control.Documents[stream](streamKind, "")
	for _, st := range streams {
		s.streams[st.Name] = st
	}
	return err
}

// Close lets the streams drain, and stops them. They start again with the server.
func (s *Server) Close() error {
	close(s.closing)
	s.sweeping.Wait()
	s.changing.Lock()
	defer s.changing.Unlock()
	s.closed = true
	s.deployer.Close()
	return errors.Join(s.control.Close(), s.data.Close(store.Ending{}))
}

// change runs one change at a time.
func (s *Server) change(do func() error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.closed {
		return failf(Unavailable, "ServerStopping", "the server is stopping")
	}
	return do()
}

// Data returns the streams' store, for its status and dead letters.
func (s *Server) Data() *store.DB { return s.data.DB }

// Audit returns a page of the audit log, and the number of all records that match.
func (s *Server) Audit(q store.AuditQuery) ([]store.AuditRecord, int, error) {
	return s.control.Audit(q)
}

// Record adds to the audit log what was done without the server's help, such as dropping dead letters.
func (s *Server) Record(record store.AuditRecord) error { return s.control.Write(nil, record) }

// The operations and actions of audit records, as Data Flow names them.
const (
	AppOperation    = "APP_REGISTRATION"
	StreamOperation = "STREAM"

	Create   = "CREATE"
	Delete   = "DELETE"
	Deploy   = "DEPLOY"
	Rollback = "ROLLBACK"
	Undeploy = "UNDEPLOY"
	Update   = "UPDATE"
)

package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Store is a database that this process has locked in order to run streams on it. It is safe for concurrent use.
type Store struct {
	*DB
	lock, bell *os.File
	writer     *writer
	requests   chan *request
	writing    sync.WaitGroup
	listening  sync.WaitGroup
	limits     atomic.Pointer[func(destination string) Limits]

	mu        sync.Mutex
	logs      map[string]*log
	cached    int              // bytes in the tails of all logs
	deadBytes map[string]int64 // by stream
	disk      struct {
		low      bool
		measured time.Time
	}
	committed signal
	rung      signal
}

// Open locks a store, which it creates if need be. It fails with [ErrBusy] if another process has it.
func Open(dir Dir) (s *Store, err error) {
	s = &Store{requests: make(chan *request, maxGroup)}
	if s.lock, err = dir.lock(); err != nil {
		return nil, err
	}
	created := !dir.has(dbFile)
	if s.DB, err = openDB(dir, true); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if err = s.start(created); err != nil {
		return nil, errors.Join(s.describe(err), s.DB.Close(), s.lock.Close())
	}
	return s, nil
}

func (s *Store) start(created bool) (err error) {
	if created {
		err = s.Dir.syncPath()
	} else if err = os.Remove(s.Dir.path(settledFile)); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return err
	}
	if s.logs, err = loadLogs(s.sql); err != nil {
		return err
	}
	if s.deadBytes, err = s.measureDead(); err != nil {
		return err
	}
	if s.bell, err = s.Dir.listen(); err != nil {
		return err
	}
	if s.writer, err = newWriter(s); err != nil {
		return errors.Join(err, s.bell.Close())
	}
	s.writing.Go(s.writer.run)
	s.listening.Go(s.listen)
	return nil
}

// listen follows what other processes do to the dead letters.
func (s *Store) listen() {
	sound := make([]byte, 64)
	for {
		if n, err := s.bell.Read(sound); err != nil || slices.Contains(sound[:n], closing) {
			return
		}
		_ = s.do(func(tx *transaction) (err error) { // after a failure, the next ring measures again
			tx.deadBytes, err = s.measureDead()
			return err
		})
		s.mu.Lock()
		s.rung.fire()
		s.mu.Unlock()
	}
}

// The sounds of the bell.
const (
	changed = iota
	closing
)

// An Ending says what becomes of a store that is closed.
type Ending struct {
	// Finished records that the run reached its end. That is the last thing to be done, since whoever kills the
	// process before it exits expects the next run to resume.
	Finished bool
	// Discard deletes the store, unless it holds something for a user to come back to.
	Discard bool
}

// Close ends all use of the store.
func (s *Store) Close(ending Ending) error {
	defer s.lock.Close()
	// Not every system interrupts the read of a named pipe that is closed.
	_, err := s.bell.Write([]byte{closing})
	s.listening.Wait()
	close(s.requests)
	s.writing.Wait()
	status, statusErr := s.Status()
	if err = errors.Join(err, statusErr, s.writer.close(), s.DB.Close(), s.bell.Close()); err != nil {
		return err
	}
	if status.Backlog() == 0 && status.HeldBytes == 0 {
		if ending.Discard && status.DeadLetters() == 0 {
			return s.Dir.remove()
		}
		err = os.WriteFile(s.Dir.path(settledFile), nil, 0o600)
	}
	if ending.Finished {
		err = errors.Join(err, os.WriteFile(s.Dir.path(finishedFile), nil, 0o600))
	}
	return err
}

// Committed returns a channel that is closed by the next commit.
func (s *Store) Committed() <-chan struct{} { return s.await(&s.committed).Done() }

// Rung returns a context that ends when dead letters are next replayed or dropped.
func (s *Store) Rung() context.Context { return s.await(&s.rung) }

func (s *Store) await(event *signal) context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	return event.next()
}

// A signal wakes all who wait for it. Store.mu guards it.
type signal struct {
	awaited context.Context
	end     context.CancelFunc
}

func (s *signal) next() context.Context {
	if s.awaited == nil {
		s.awaited, s.end = context.WithCancel(context.Background())
	}
	return s.awaited
}

func (s *signal) fire() {
	if s.awaited != nil {
		s.end()
		*s = signal{}
	}
}

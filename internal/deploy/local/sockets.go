package local

import (
	"errors"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// sockets keeps a stream's listening sockets open while its intake is replaced. Clients wait in the system's queue.
type sockets struct {
	mu   sync.Mutex
	held map[string]*socket
}

type socket struct {
	*os.File
	claimed bool
}

// offer starts a round of claims.
func (s *sockets) offer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, held := range s.held {
		held.claimed = false
	}
}

// claim returns a copy of the socket at an address.
func (s *sockets) claim(address string, open func() (*os.File, error)) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[address] == nil {
		file, err := open()
		if errors.Is(err, syscall.EADDRINUSE) && s.release(false) { // perhaps by us, under another host
			file, err = open()
		}
		if err != nil {
			return nil, err
		}
		if s.held == nil {
			s.held = map[string]*socket{}
		}
		s.held[address] = &socket{File: file}
	}
	s.held[address].claimed = true
	return duplicate(s.held[address].File)
}

// duplicate does without File.Fd, which would make the socket block.
func duplicate(file *os.File) (twin *os.File, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	controlErr := raw.Control(func(fd uintptr) {
		var copied int
		if copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0); err == nil {
			twin = os.NewFile(uintptr(copied), file.Name())
		}
	})
	return twin, errors.Join(controlErr, err)
}

func (s *sockets) closeUnclaimed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(false)
}

func (s *sockets) closeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(true)
}

func (s *sockets) release(claimedToo bool) (released bool) {
	for address, held := range s.held {
		if claimedToo || !held.claimed {
			held.Close()
			delete(s.held, address)
			released = true
		}
	}
	return released
}

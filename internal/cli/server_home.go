package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/weir/weir/internal/auth"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/vfs"
)

// A serverHome is a data directory. What belongs to the process rather than to its streams lies outside the store,
// so that a backup holds none of it and a restore replaces none of it.
type serverHome string

func (h serverHome) path(name string) string     { return filepath.Join(string(h), name) }
func (h serverHome) lockFile() string            { return h.path(".server.lock") }
func (h serverHome) logFile() string             { return h.path("server.log") }
func (h serverHome) certificateFile() string     { return h.path("tls/cert.pem") }
func (h serverHome) keyFile() string             { return h.path("tls/key.pem") }
func (h serverHome) accounts() auth.AccountsFile { return auth.AccountsFile(h.path("accounts.json")) }

func (h serverHome) addressFile() string {
	return filepath.Join(string(store.ServerDir(string(h))), "address")
}

// atHome makes the body of a command that works on the data directory.
func (c *cli) atHome(run func(*cobra.Command, serverHome, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		dataDir, err := c.dataDirectory()
		if err != nil {
			return err
		}
		return run(command, serverHome(dataDir), args)
	}
}

// A serverPhase is how far a server has come in its life.
type serverPhase string

const (
	serverStarting serverPhase = "starting"
	serverRunning  serverPhase = "running"
	serverStopping serverPhase = "stopping"
	serverStopped  serverPhase = "stopped"
)

// A live server locks one byte of the lock file for each of these that it has reached.
var livePhases = []serverPhase{serverStarting, serverRunning, serverStopping}

// A serverClaim is the lock file's descriptor, which stays open until the process ends. The kernel names the holder of
// a record lock and drops the lock when it dies, so a process id learnt that way is never stale. The server must not
// open the file again, as closing it would drop the lock too; its name is hidden so that a stream which
// watches the directory passes it by.
type serverClaim uintptr

// claim makes this process the directory's one server.
func (h serverHome) claim() (serverClaim, error) {
	if err := vfs.MkdirAll(string(h), 0o700); err != nil {
		return 0, err
	}
	fd, err := unix.Open(h.lockFile(), unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return 0, fmt.Errorf("open %s: %w", h.lockFile(), err)
	}
	claim := serverClaim(fd)
	// A server that has just been killed takes a moment to go.
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if err := claim.reach(serverStarting); err == nil {
			return claim, nil
		} else if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES) {
			return 0, fmt.Errorf("lock %s: %w", h.lockFile(), err)
		}
	}
	state, _ := h.state() // it only adds detail
	return 0, fmt.Errorf("%s already has a server, %s; `weir server stop` ends it, and another --data-dir runs a second", h, state)
}

func (c serverClaim) reach(phase serverPhase) error {
	return unix.FcntlFlock(uintptr(c), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK, Len: int64(slices.Index(livePhases, phase)) + 1})
}

type serverState struct {
	Phase serverPhase `json:"state"`
	// PID is 0 for a process that has no id here, such as one in another container.
	PID int    `json:"pid,omitzero"`
	URL string `json:"url,omitzero"`
}

func (s serverState) String() string {
	text := string(s.Phase)
	if s.URL != "" {
		text += " at " + s.URL
	}
	if s.PID != 0 {
		text += fmt.Sprintf(" (pid %d)", s.PID)
	}
	return text
}

func (h serverHome) state() (serverState, error) {
	state := serverState{Phase: serverStopped}
	file, err := os.Open(h.lockFile())
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	} else if err != nil {
		return state, err
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_RDLCK, Len: 1}
	if err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock); err != nil {
		return state, fmt.Errorf("find the holder of %s: %w", h.lockFile(), err)
	}
	if lock.Type != unix.F_UNLCK && lock.Len > 0 && lock.Len <= int64(len(livePhases)) {
		state.Phase, state.PID = livePhases[lock.Len-1], max(int(lock.Pid), 0)
	}
	if state.Phase == serverRunning {
		address, _ := os.ReadFile(h.addressFile()) // a server that has just begun to stop has removed it
		state.URL = strings.TrimSpace(string(address))
	}
	return state, nil
}

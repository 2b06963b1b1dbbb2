package auth

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sys/unix"

	"github.com/weir/weir/internal/privatefile"
	"github.com/weir/weir/internal/vfs"
)

// A Kind is a way to log in.
type Kind string

// A user has a password of their choice. A token is a random secret.
const (
	User  Kind = "user"
	Token Kind = "token"
)

const (
	tokenPrefix = "weir_"
	longestName = 128
)

// An Account is a user or a token. Its name is unique among both, so that the audit trail is unambiguous.
type Account struct {
	Name    string    `json:"name"`
	Kind    Kind      `json:"kind"`
	Roles   []Role    `json:"roles"`
	Created time.Time `json:"created"`
	Hash    string    `json:"hash,omitempty"`
}

// SetPassword makes the account a user.
func (a *Account) SetPassword(password string) error {
	if len(password) < shortestPassword || len(password) > longestPassword {
		return fmt.Errorf("a password has %d to %d bytes", shortestPassword, longestPassword)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), hashCost)
	a.Kind, a.Hash = User, string(hash)
	return err
}

// NewToken makes the account a token, and returns the only copy of its secret.
func (a *Account) NewToken() string {
	token := tokenPrefix + rand.Text()
	a.Kind, a.Hash = Token, tokenHash(token)
	return token
}

// tokenHash can be fast, as 128 random bits are beyond guessing.
func tokenHash(token string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(token))) }

// CheckName refuses a name that Basic authentication or a log line could not carry.
func CheckName(name string) error {
	if !madeOf(name, ".-_@+") || len(name) > longestName {
		return fmt.Errorf("the name %q is not 1 to %d letters, digits and signs among . - _ @ +", name, longestName)
	}
	return nil
}

func (a Account) check() error {
	for _, role := range a.Roles {
		if !slices.Contains(Roles(), role) {
			return fmt.Errorf("%s has the unknown role %q", a.Name, role)
		}
	}
	_, err := bcrypt.Cost([]byte(a.Hash))
	if usable := a.Kind == User && err == nil || a.Kind == Token && len(a.Hash) == len(tokenHash("")); !usable {
		return fmt.Errorf("%s is neither a user with a bcrypt hash nor a token with a SHA-256 hash", a.Name)
	}
	return CheckName(a.Name)
}

func (a Account) identity() Identity { return Identity{a.Name, a.Roles, true} }

func checkAll(accounts []Account) error {
	seen := map[string]bool{}
	for _, account := range accounts {
		if err := account.check(); err != nil {
			return err
		} else if seen[account.Name] {
			return fmt.Errorf("two accounts are called %s", account.Name)
		}
		seen[account.Name] = true
	}
	return nil
}

// An AccountsFile is the path of a JSON list of accounts.
type AccountsFile string

// Read returns no accounts if the file does not exist.
func (f AccountsFile) Read() ([]Account, error) {
	content, err := f.content()
	if err != nil {
		return nil, err
	}
	return f.parse(content)
}

func (f AccountsFile) content() ([]byte, error) {
	content, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return []byte("[]"), nil
	}
	return content, err
}

func (f AccountsFile) parse(content []byte) (accounts []Account, err error) {
	if err = json.Unmarshal(content, &accounts, json.RejectUnknownMembers(true)); err == nil {
		err = checkAll(accounts)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", f, err)
	}
	return accounts, nil
}

// Update stores what change makes of the accounts. Processes take turns, so none undoes another's removal.
func (f AccountsFile) Update(change func([]Account) ([]Account, error)) error {
	if err := vfs.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(string(f)+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", f, err)
	}
	accounts, err := f.Read()
	if err != nil {
		return err
	}
	if accounts, err = change(accounts); err != nil {
		return err
	}
	if err := checkAll(accounts); err != nil {
		return err
	}
	content, err := json.Marshal(accounts, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return privatefile.WriteBytes(string(f), append(content, '\n'))
}

// liveAccounts reads the file for each login, so that a removal counts from the next request.
type liveAccounts struct {
	file     AccountsFile
	log      *slog.Logger
	expected atomic.Bool // the file has existed, so that losing it lets nobody in rather than everybody

	mu      sync.Mutex
	content []byte
	index   *accountIndex // of content
	fault   string        // the one last logged
}

type accountIndex struct {
	users  map[string]Account // by name
	tokens map[string]Account // by hash
}

func (l *liveAccounts) inUse() bool {
	if l.file != "" && !l.expected.Load() {
		if _, err := os.Lstat(string(l.file)); !errors.Is(err, fs.ErrNotExist) {
			l.expected.Store(true)
		}
	}
	return l.expected.Load()
}

func (l *liveAccounts) current() (*accountIndex, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.refresh()
	if err == nil {
		l.fault = ""
		return l.index, nil
	}
	if l.fault != err.Error() {
		l.fault = err.Error()
		l.log.Error("no user or token can log in", "error", err)
	}
	return nil, &Refusal{Status: http.StatusServiceUnavailable, Message: "the server cannot read its accounts; its log says why"}
}

func (l *liveAccounts) refresh() error {
	content, err := l.file.content()
	if err != nil || l.index != nil && bytes.Equal(content, l.content) {
		return err
	}
	accounts, err := l.file.parse(content)
	if err != nil {
		return err
	}
	l.content, l.index = content, &accountIndex{map[string]Account{}, map[string]Account{}}
	for _, account := range accounts {
		if account.Kind == User {
			l.index.users[account.Name] = account
		} else {
			l.index.tokens[account.Hash] = account
		}
	}
	return nil
}

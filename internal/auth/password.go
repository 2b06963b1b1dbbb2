package auth

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"
)

const (
	shortestPassword = 8
	longestPassword  = 72 // bcrypt reads no further
	hashCost         = 10

	mostRemembered = 4096
	longestWait    = 5 * time.Second
	// restFactor times its own duration passes after a failed check, so guessing gets a quarter of a core at most.
	restFactor = 3
)

// nobodysHash matches no password, and takes as long to say so as a user's.
var nobodysHash = fmt.Sprintf("$2a$%02d$%s", hashCost, strings.Repeat(".", 53))

// passwords checks one password at a time against its slow hash, and remembers those that were right.
type passwords struct {
	compare func(hash, password []byte) error
	key     []byte
	// A request takes its network's lane and then the turn, so a flood from one network waits behind itself.
	lanes [256]chan struct{}
	turn  chan struct{}

	mu         sync.Mutex
	remembered map[login][]byte
}

// A login is a user on one network.
type login struct {
	hash    string
	network netip.Prefix
}

func newPasswords() *passwords {
	p := &passwords{compare: bcrypt.CompareHashAndPassword, key: []byte(rand.Text()),
		turn: make(chan struct{}, 1), remembered: map[login][]byte{}}
	for i := range p.lanes {
		p.lanes[i] = make(chan struct{}, 1)
	}
	return p
}

// check takes an empty hash for a user who does not exist.
func (p *passwords) check(r *http.Request, hash, password string) (right bool, err error) {
	who, mac := login{cmp.Or(hash, nobodysHash), networkOf(r)}, hmac.New(sha256.New, p.key)
	mac.Write([]byte(password))
	digest := mac.Sum(nil)
	if len(password) > longestPassword {
		return false, nil
	} else if p.recall(who, digest) {
		return true, nil
	}

	ctx, cancel := context.WithTimeout(r.Context(), longestWait)
	defer cancel()
	lane := p.lanes[crc32.ChecksumIEEE(who.network.Addr().AsSlice())%uint32(len(p.lanes))]
	if err := enter(ctx, lane); err != nil {
		return false, err
	}
	defer func() { <-lane }()
	if err := enter(ctx, p.turn); err != nil {
		return false, err
	}
	// The request ahead may have brought the same password.
	if began := time.Now(); !p.recall(who, digest) && p.compare([]byte(who.hash), []byte(password)) != nil {
		time.AfterFunc(restFactor*time.Since(began), func() { <-p.turn })
		return false, nil
	}
	p.remember(who, digest)
	<-p.turn
	return true, nil
}

// recall forgets a login at the first wrong guess. Otherwise its prompt answer would let guesses be tried at full speed.
func (p *passwords) recall(who login, digest []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	same := hmac.Equal(p.remembered[who], digest)
	if !same {
		delete(p.remembered, who)
	}
	return same
}

func (p *passwords) remember(who login, digest []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.remembered) >= mostRemembered {
		clear(p.remembered)
	}
	p.remembered[who] = digest
}

func enter(ctx context.Context, gate chan<- struct{}) error {
	select {
	case gate <- struct{}{}:
		return nil
	case <-ctx.Done():
		return &Refusal{Status: http.StatusTooManyRequests, Message: "too many passwords are waiting to be checked; try again shortly, or use a token"}
	}
}

// networkOf returns the sender's IPv4 address, or its IPv6 /64, all of which one machine can use.
func networkOf(r *http.Request) netip.Prefix {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // senders without an address count as one
	address := remote.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

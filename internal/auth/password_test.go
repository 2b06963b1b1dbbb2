package auth

import (
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/bcrypt"
)

const checkTime = 50 * time.Millisecond

// slowPasswords takes each hash for the password itself, and counts its slow checks.
func slowPasswords() (*passwords, *atomic.Int64) {
	p, checks := newPasswords(), new(atomic.Int64)
	p.compare = func(hash, password []byte) error {
		checks.Add(1)
		if time.Sleep(checkTime); string(hash) != string(password) {
			return bcrypt.ErrMismatchedHashAndPassword
		}
		return nil
	}
	return p, checks
}

func from(address string) *http.Request { return &http.Request{RemoteAddr: address} }

func TestARightPasswordIsCheckedOnceUntilItsSenderGuessesWrong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, checks := slowPasswords()
		try := func(address, password string, wantChecks int64) {
			if right, err := p.check(from(address), "right", password); err != nil || right != (password == "right") || checks.Load() != wantChecks {
				t.Errorf("%s from %s: %v, %v after %d checks; want %d", password, address, right, err, checks.Load(), wantChecks)
			}
		}
		var clients sync.WaitGroup
		for range 50 {
			clients.Go(func() { try("[2001:db8::1]:1", "right", 1) })
		}
		clients.Wait()
		try("192.0.2.9:1", "wrong", 2)
		try("[2001:db8::2]:2", "right", 2)
		try("192.0.2.9:1", "right", 3)
		try("192.0.2.9:2", "wrong", 4)
		try("192.0.2.9:3", "right", 5)
	})
}

func TestAFloodOfGuessesGetsLittleTimeAndLetsOthersIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, checks := slowPasswords()
		began := time.Now()
		var flood sync.WaitGroup
		var turnedAway atomic.Int64
		for range 1000 {
			flood.Go(func() {
				right, err := p.check(from("192.0.2.9:1"), "right", "wrong")
				if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusTooManyRequests {
					turnedAway.Add(1)
				} else if right || err != nil {
					t.Error(right, err)
				}
			})
		}
		synctest.Wait()
		if right, err := p.check(from("192.0.2.1:1"), "right", "right"); !right || time.Since(began) > 10*checkTime {
			t.Errorf("a user got %v, %v after %s", right, err, time.Since(began))
		}
		flood.Wait()
		if busy := time.Duration(checks.Load()) * checkTime; busy > time.Since(began)*3/10 || turnedAway.Load() < 950 {
			t.Errorf("checked for %s of %s, and turned %d away", busy, time.Since(began), turnedAway.Load())
		}
	})
}

func TestAnUnknownUserCostsAWholeCheck(t *testing.T) {
	if err := bcrypt.CompareHashAndPassword([]byte(nobodysHash), nil); !errors.Is(err, bcrypt.ErrMismatchedHashAndPassword) {
		t.Error(err)
	}
}

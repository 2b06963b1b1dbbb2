package session

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// keepIdle outlasts the usual wait between polls, and is shorter than servers' own limits.
const keepIdle = 30 * time.Second

var errHungUp = errors.New("the server closed the connection")

// A pool keeps sessions between calls.
type pool struct {
	server Server

	mu     sync.Mutex
	idle   []idleLink
	closed bool
}

type idleLink struct {
	*link
	expiry *time.Timer
}

// borrow runs call on a session and, if that succeeds, leaves the session for the caller to release.
// An idle session may have died unnoticed, so after a failure there call runs again on a new one.
func (p *pool) borrow(ctx context.Context, call func(Session) error) (*link, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if l := p.take(); l != nil {
		err := p.try(ctx, l, call)
		if err == nil || ctx.Err() != nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, os.ErrDeadlineExceeded) {
			return l, err
		}
	}
	l := newLink(p.server.Patience)
	return l, p.try(ctx, l, call)
}

func (p *pool) try(ctx context.Context, l *link, call func(Session) error) error {
	err := l.during(ctx, func() error {
		if l.session == nil {
			s, err := p.server.Login(l.dial)
			if err != nil {
				return err
			}
			l.session = s
		}
		return call(l.session)
	})
	switch {
	case err == nil:
	case errors.Is(err, fs.ErrNotExist) && l.session != nil:
		p.release(l)
	default:
		l.close()
	}
	if errors.Is(err, io.EOF) {
		return errHungUp // callers must not take it for the end of their input
	}
	return err
}

func (p *pool) take() *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	last.expiry.Stop()
	return last.link
}

func (p *pool) release(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		l.close()
		return
	}
	p.idle = append(p.idle, idleLink{l, time.AfterFunc(keepIdle, func() { p.expire(l) })})
}

func (p *pool) expire(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.idle, func(idle idleLink) bool { return idle.link == l }); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		l.close()
	}
}

// Close ends the idle sessions now, and the others when their calls return.
func (p *pool) Close() error {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	for l := p.take(); l != nil; l = p.take() {
		l.close()
	}
	return nil
}

package session

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"
)

// A link is a session and its connections. Cutting those is the one way to interrupt any client library.
type link struct {
	session  Session
	patience time.Duration
	alive    context.Context
	cut      context.CancelFunc

	mu       sync.Mutex
	conns    map[*conn]struct{}
	waiting  bool
	timedOut bool
}

func newLink(patience time.Duration) *link {
	l := &link{patience: patience, conns: map[*conn]struct{}{}}
	l.alive, l.cut = context.WithCancel(context.Background())
	return l
}

// during runs a call, which fails if ctx ends or the server goes silent. Between calls silence is normal.
func (l *link) during(ctx context.Context, call func() error) error {
	defer context.AfterFunc(ctx, l.cut)()
	l.setWaiting(true)
	err := call()
	timedOut := l.setWaiting(false)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case timedOut:
		return fmt.Errorf("the server was silent for %s: %w", l.patience, os.ErrDeadlineExceeded)
	}
	return err
}

// setWaiting also moves the deadline of a read that a client keeps pending in the background.
func (l *link) setWaiting(waiting bool) (timedOut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	timedOut, l.timedOut, l.waiting = l.timedOut, false, waiting
	for c := range l.conns {
		_ = c.SetDeadline(l.deadline())
	}
	return timedOut
}

// deadline needs l.mu.
func (l *link) deadline() time.Time {
	if !l.waiting {
		return time.Time{}
	}
	return time.Now().Add(l.patience)
}

func (l *link) dial(address string) (net.Conn, error) {
	raw, err := (&net.Dialer{Timeout: l.patience}).DialContext(l.alive, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: raw, link: l, forget: context.AfterFunc(l.alive, func() { raw.Close() })}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[c] = struct{}{}
	return c, nil
}

// close cuts first, so that it never waits for the server.
func (l *link) close() {
	l.cut()
	if l.session != nil {
		l.session.Close()
	}
}

// A conn gives each read and write a deadline of its own.
type conn struct {
	net.Conn
	link   *link
	forget func() bool
}

func (c *conn) Read(p []byte) (int, error)  { return c.timed(c.SetReadDeadline, c.Conn.Read, p) }
func (c *conn) Write(p []byte) (int, error) { return c.timed(c.SetWriteDeadline, c.Conn.Write, p) }

func (c *conn) timed(setDeadline func(time.Time) error, transfer func([]byte) (int, error), p []byte) (int, error) {
	l := c.link
	l.mu.Lock()
	_ = setDeadline(l.deadline()) // fails only on a closed connection, as the transfer then does
	l.mu.Unlock()
	n, err := transfer(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		l.mu.Lock()
		l.timedOut = true
		l.mu.Unlock()
	}
	return n, err
}

func (c *conn) Close() error {
	c.forget()
	c.link.mu.Lock()
	delete(c.link.conns, c)
	c.link.mu.Unlock()
	return c.Conn.Close()
}

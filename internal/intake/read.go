package intake

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"syscall"
	"time"
)

// A buffer is lent to a connection from the moment that bytes are waiting until they are in the inbox.
type buffer struct {
	bytes  [128 << 10]byte
	parcel Parcel
}

// Buffered returns the bytes that were received and not discarded. The caller may change them.
// They move at the next call of Fill, Put, Offer or Write.
func (c *Conn) Buffered() []byte { return c.data }

// Discard drops the first n buffered bytes.
func (c *Conn) Discard(n int) {
	c.data, c.advanced = c.data[n:], c.advanced || n > 0
}

// Fill waits for more bytes until the deadline, if that is not zero. Its error is io.EOF if the client has closed,
// [ErrTimeout], [ErrCrowded], [ErrStopped], or the network's.
func (c *Conn) Fill(deadline time.Time) error {
	c.rest()
	for c.readErr == nil && c.lent == nil {
		final, cause := c.setDeadline(deadline)
		if final {
			return cause
		}
		err := c.raw.Read(c.tryRead)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			c.readErr = cmp.Or(c.readErr, err)
			continue
		}
		if cause == nil && !deadline.IsZero() && !time.Now().Before(deadline) {
			return ErrTimeout
		}
		if cause != nil { // A deadline that has passed hides bytes that are waiting, so look once more.
			var found bool
			if c.raw.Control(func(fd uintptr) { found = c.read(fd) }) != nil || !found {
				return cause
			}
		}
	}
	return c.readErr
}

// setDeadline shortens the deadline if there is a cause to end the connection. After a final one nothing more is read.
// Whoever gives a cause then calls wake, so the causes are looked at after the deadline is set.
func (c *Conn) setDeadline(deadline time.Time) (final bool, cause error) {
	_ = c.tcp.SetReadDeadline(deadline)
	switch deadline = c.source.stopDeadline(); {
	case c.revoked.Load():
		return true, ErrCrowded
	case !deadline.IsZero():
		_ = c.tcp.SetReadDeadline(deadline)
		return deadline.Equal(*c.source.stoppedAt.Load()), ErrStopped
	case c.displaced.Load():
		c.wake()
		return false, ErrCrowded
	}
	return false, nil
}

// wake interrupts a read.
func (c *Conn) wake() { _ = c.tcp.SetReadDeadline(time.Unix(1, 0)) }

// read takes the bytes that are waiting, and reports whether there were any or the stream has ended.
func (c *Conn) read(fd uintptr) bool {
	c.borrow()
	space, kept := c.lent.bytes[:], 0
	if len(c.data) <= freeBytes {
		kept = copy(space, c.data)
	}
	c.tcp.fd = int(fd)
	n, err := c.stream.Read(space[kept:])
	c.tcp.fd = -1
	switch {
	case n == 0:
		c.giveBack()
		if errors.Is(err, syscall.EAGAIN) {
			return false
		}
		c.readErr = err
	case kept == len(c.data):
		c.data, c.held = space[:kept+n], 0
	default:
		room := cap(c.data)
		if c.data = append(c.data, space[:n]...); cap(c.data) != room {
			c.held = cap(c.data)
		}
	}
	c.heardAt.Store(time.Now().UnixNano())
	return true
}

func (c *Conn) borrow() {
	if c.lent == nil {
		if c.lent = <-c.source.buffers; c.lent == nil {
			c.lent = new(buffer)
		}
	}
}

func (c *Conn) giveBack() {
	if c.lent != nil {
		c.lent.parcel.reset()
		c.source.buffers <- c.lent
		c.lent = nil
	}
}

// rest leaves the connection holding about as much memory as it has unused bytes, and accounts for it.
func (c *Conn) rest() {
	if len(c.data) == 0 {
		c.data, c.held = nil, 0
	} else if c.held == 0 || c.advanced && len(c.data) < c.held/2 {
		c.data = bytes.Clone(c.data)
		c.held = cap(c.data)
	}
	c.giveBack()
	if c.advanced && c.claimed > 0 { // the next frame starts at the back of the queue
		c.source.partial.set(&c.claim, 0)
		c.claimed = 0
		c.revoked.Store(false)
	}
	if need := max(c.held-freeBytes, 0); need != c.claimed && !c.revoked.Load() {
		c.source.partial.set(&c.claim, need)
		c.claimed = need
	}
	c.advanced = false
}

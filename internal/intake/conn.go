package intake

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/weir/weir/app"
)

// Reasons why a connection is no longer read.
var (
	ErrTimeout = errors.New("the sender took too long")
	ErrCrowded = errors.New("the listener is at its limit of connections or of memory for unfinished messages")
)

const handshakeTimeout = 10 * time.Second

// A Conn is one client, and one goroutine uses it. It must not block between [Conn.Fill] and the next call
// of Fill, Put, Offer or Write, which give the read buffer back.
type Conn struct {
	source *Source
	tcp    socket
	raw    syscall.RawConn
	stream net.Conn // tcp, or TLS over it

	data     []byte // received, and not yet discarded
	lent     *buffer
	held     int // the size of the allocation that data is in, or 0 if it is in the lent buffer
	claim    claim
	claimed  int  // what claim was last set to
	advanced bool // bytes were discarded since then

	tryRead func(fd uintptr) bool // c.read, made once
	readErr error

	heardAt   atomic.Int64
	displaced atomic.Bool // by a newer connection
	revoked   atomic.Bool // the unfinished frame has lost its memory
}

func newConn(s *Source, tcp *net.TCPConn) *Conn {
	c := &Conn{source: s, tcp: socket{TCPConn: tcp, source: s, fd: -1}}
	c.raw, _ = tcp.SyscallConn() // fails only for a nil connection
	c.stream, c.tryRead = &c.tcp, c.read
	c.claim.revoke = func() {
		c.revoked.Store(true)
		c.wake()
	}
	c.heardAt.Store(time.Now().UnixNano())
	return c
}

func (c *Conn) serve() {
	defer func() {
		c.Discard(len(c.data))
		c.rest()
		c.stream.Close()
	}()
	if config := c.source.tcp.tls; config != nil {
		secure := tls.Server(&c.tcp, config)
		c.stream = secure
		if final, _ := c.setDeadline(time.Now().Add(handshakeTimeout)); final {
			return
		}
		if err := secure.Handshake(); err != nil {
			c.Warn("TLS handshake failed", err)
			return
		}
	}
	c.source.config.Serve(c)
}

// Warn logs a client's mistake, unless there have just been others.
func (c *Conn) Warn(message string, err error) {
	c.source.warn(message, "client", c.tcp.RemoteAddr().String(), "error", err)
}

// Headers returns the source's headers with those that name the client.
func (c *Conn) Headers() *app.Headers {
	remote := c.tcp.RemoteAddr().(*net.TCPAddr)
	address := remote.IP.String()
	name := address
	if c.source.config.ReverseLookup {
		ctx, cancel := context.WithTimeout(c.source.life, stopGrace/2)
		defer cancel()
		if names, _ := net.DefaultResolver.LookupAddr(ctx, address); len(names) > 0 {
			name = strings.TrimSuffix(names[0], ".")
		}
	}
	return c.source.senderHeaders(address, name).With("ip_tcp_remotePort", int64(remote.Port))
}

// Stopping reports whether the connection should end once it has answered.
func (c *Conn) Stopping() bool { return c.source.stoppedAt.Load() != nil || c.displaced.Load() }

// Parcel returns the empty parcel that the next Put or Offer hands over.
func (c *Conn) Parcel(headers *app.Headers) *Parcel {
	c.borrow()
	c.lent.parcel.headers = headers
	return &c.lent.parcel
}

// Put hands over the parcel, and waits for room if it must.
func (c *Conn) Put() (*Receipt, error) {
	defer c.rest()
	return c.source.inbox.put(c.source.life, &c.lent.parcel, true)
}

// Offer is Put that returns [ErrFull] instead of waiting.
func (c *Conn) Offer() (*Receipt, error) {
	defer c.rest()
	return c.source.inbox.put(c.source.life, &c.lent.parcel, false)
}

// Write sends an answer.
func (c *Conn) Write(answer []byte) error {
	c.rest()
	_, err := c.stream.Write(answer)
	return err
}

func (c *Conn) closeWrite() {
	if secure, ok := c.stream.(*tls.Conn); ok {
		_ = secure.CloseWrite()
	}
	_ = c.tcp.CloseWrite()
}

// Linger drops for a moment what the client still sends. Closing with unread bytes
// would reset the connection, which can destroy an answer that the client has not read yet.
func (c *Conn) Linger() {
	c.closeWrite()
	deadline := time.Now().Add(stopGrace)
	for c.Discard(len(c.data)); c.Fill(deadline) == nil && time.Now().Before(deadline); {
		c.Discard(len(c.data))
	}
}

// Package intake is what the network sources share: listeners, connections that cost little while they are idle,
// and the bounded inbox that turns what they receive into batches.
//
// Memory is bounded in three places. A few read buffers are lent to the connections that have bytes waiting;
// unfinished frames share one allowance; and whole frames wait in the inbox.
package intake

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/app"
)

// At a stop, a socket is read until it has been silent for stopSilence, and for stopGrace at most.
const (
	stopSilence = 100 * time.Millisecond
	stopGrace   = 2 * time.Second
)

// Config says what a [Source] listens for.
type Config struct {
	Options
	Port int
	// Scheme names the protocol in the log.
	Scheme string
	// Serve, if set, talks to one TCP client. The connection is closed when it returns.
	Serve func(c *Conn)
	// Datagram, if set, adds what one UDP datagram holds to p.
	Datagram func(data []byte, p *Parcel)
	// Headers are the start of each sender's own.
	Headers *app.Headers
	// ReverseLookup has [Conn.Headers] ask for the client's name.
	ReverseLookup bool
	// SegmentSize, if set, is the largest TCP segment that clients are asked to send.
	SegmentSize int
	// Capacity is how many bytes may wait to be read.
	Capacity int64
	// Decode, if set, turns a batch's frames into the payloads that the source emits. It runs on any core.
	Decode func(b *app.Batch)
}

// A Source is an [app.Source] that listens.
type Source struct {
	config  Config
	log     *slog.Logger
	inbox   *inbox
	buffers chan *buffer // each is nil until it is first needed
	partial *allowance
	tcp     *listener
	udp     *net.UDPConn

	stopping  sync.Once
	stoppedAt atomic.Pointer[time.Time]
	life      context.Context // ends at Close
	end       context.CancelFunc
	receivers sync.WaitGroup
	silent    chan struct{} // closed when all receivers have ended
	warnedAt  atomic.Int64
}

// finished is a listener in a run that ends when there is nothing more. It opens no port, so it takes in nothing.
type finished struct{}

func (finished) Read(context.Context, *app.Batch) error { return io.EOF }

// Open starts listening.
func Open(env *app.Env, config Config) (app.Source, error) {
	if env.Once {
		return finished{}, nil
	}
	s := &Source{
		config: config, log: env.Log, inbox: newInbox(config.Capacity), silent: make(chan struct{}),
		buffers: make(chan *buffer, 2+runtime.GOMAXPROCS(0)), partial: &allowance{left: partialBytes},
	}
	for range cap(s.buffers) {
		s.buffers <- nil
	}
	if err := s.bind(env); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(context.Background())
	if s.tcp != nil {
		scheme := config.Scheme
		if s.tcp.tls != nil {
			scheme += "+tls"
		}
		s.log.Info("listening", "protocol", scheme, "address", s.tcp.Addr().String())
		s.receivers.Go(s.accept)
	}
	if s.udp != nil {
		s.log.Info("listening", "protocol", "udp", "address", s.udp.LocalAddr().String())
		s.receivers.Go(s.receiveDatagrams)
	}
	return s, nil
}

// Addr returns the address listened on.
func (s *Source) Addr() net.Addr {
	if s.tcp != nil {
		return s.tcp.Addr()
	}
	return s.udp.LocalAddr()
}

// Read takes what is waiting. When ctx ends it stops accepting, and goes on until every client is done.
func (s *Source) Read(ctx context.Context, b *app.Batch) error {
	for silent := false; ; {
		interrupted := ctx.Done()
		if ctx.Err() != nil {
			s.stop()
			interrupted = nil
		}
		if l := s.inbox.take(); l != nil {
			s.fill(b, l)
			return nil
		} else if silent {
			return cmp.Or(ctx.Err(), ErrStopped)
		}
		select {
		case <-s.inbox.arrived:
		case <-interrupted:
		case <-s.silent:
			silent = true
		}
	}
}

func (s *Source) fill(b *app.Batch, l *load) {
	receipt := l.receipt
	b.Committed = func(err error) { s.inbox.settle(receipt, err) }
	b.Arena, l.arena = l.arena, b.Arena
	b.Rejected = append(b.Rejected, l.rejected...)
	if s.config.Decode == nil {
		l.unload(b)
		return
	}
	b.Decode = func(b *app.Batch) {
		l.unload(b)
		s.config.Decode(b)
	}
}

// stop has the receivers take what has already reached this machine, and end.
func (s *Source) stop() {
	s.stopping.Do(func() {
		now := time.Now()
		s.stoppedAt.Store(&now)
		if s.tcp != nil {
			s.tcp.stop(now.Add(stopSilence))
		}
		if s.udp != nil {
			_ = s.udp.SetReadDeadline(now.Add(stopSilence))
		}
		go func() {
			s.receivers.Wait()
			close(s.silent)
		}()
	})
}

// stopDeadline returns when a read that starts now must end because of a stop, or the zero time.
func (s *Source) stopDeadline() time.Time {
	stoppedAt := s.stoppedAt.Load()
	switch {
	case stoppedAt == nil:
		return time.Time{}
	case s.life.Err() != nil || time.Since(*stoppedAt) > stopGrace:
		return *stoppedAt
	default:
		return time.Now().Add(stopSilence)
	}
}

// Close refuses what was not committed, and waits until the last answers are sent.
func (s *Source) Close() error {
	s.end()
	s.inbox.close()
	s.stop()
	<-s.silent
	return nil
}

// warn logs at most once in ten seconds, since clients decide how often there is a reason to.
func (s *Source) warn(message string, args ...any) {
	now, last := time.Now().Unix(), s.warnedAt.Load()
	if now-last >= 10 && s.warnedAt.CompareAndSwap(last, now) {
		s.log.Warn(message, args...)
	}
}

package intake

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/weir/weir/app"
)

// A listener accepts TCP connections and knows those that are open.
type listener struct {
	*net.TCPListener
	tls  *tls.Config
	most int

	mu   sync.Mutex
	open map[*Conn]struct{}
}

func (s *Source) bind(env *app.Env) error {
	secure, err := s.config.tls()
	if err != nil {
		return err
	}
	address := net.JoinHostPort(s.config.Host, strconv.Itoa(s.config.Port))
	err = s.bindTo(env, address, secure)
	// The TCP port that the system picks may be taken for UDP.
	for tries := 0; s.config.Port == 0 && errors.Is(err, syscall.EADDRINUSE) && tries < 10; tries++ {
		err = s.bindTo(env, address, secure)
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("cannot listen on %s: %w; stop what listens there, or choose another --port", address, syscall.EADDRINUSE)
	}
	return err
}

func (s *Source) bindTo(env *app.Env, address string, secure *tls.Config) error {
	if s.config.Serve != nil {
		config := net.ListenConfig{Control: s.limitSegments}
		config.SetMultipathTCP(false) // which has no limit on segments
		tcp, err := hosted(env, "tcp "+address, net.FileListener, func() (net.Listener, error) {
			return config.Listen(context.Background(), "tcp", address)
		})
		if err != nil {
			return err
		}
		most := min(s.config.MaxConnections, spareFiles())
		s.tcp = &listener{TCPListener: tcp.(*net.TCPListener), tls: secure, most: most, open: map[*Conn]struct{}{}}
		address = tcp.Addr().String()
	}
	if s.config.Datagram != nil {
		udp, err := hosted(env, "udp "+address, net.FilePacketConn, func() (net.PacketConn, error) {
			return net.ListenPacket("udp", address)
		})
		if err != nil {
			if s.tcp != nil {
				s.tcp.Close()
			}
			return err
		}
		s.udp = udp.(*net.UDPConn)
		_ = s.udp.SetReadBuffer(4 << 20) // for bursts; the system may grant less
	}
	return nil
}

// hosted listens through the host, which may have kept the socket open since the stream's last release.
func hosted[S io.Closer](env *app.Env, address string, adopt func(*os.File) (S, error), listen func() (S, error)) (none S, err error) {
	file, err := env.Socket(address, func() (*os.File, error) {
		opened, err := listen()
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		return any(opened).(interface{ File() (*os.File, error) }).File()
	})
	if err != nil {
		return none, err
	}
	defer file.Close()
	return adopt(file)
}

func (s *Source) limitSegments(_, _ string, socket syscall.RawConn) error {
	if s.config.SegmentSize == 0 {
		return nil
	}
	return socket.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, s.config.SegmentSize) // only speed depends on it
	})
}

// spareFiles returns how many files clients may take up, which leaves the store and the sinks theirs.
func spareFiles() int {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // on failure the usual limit stands
	return int(min(limit.Cur, 1<<24) / 4 * 3)
}

func (s *Source) accept() {
	defer s.tcp.Close()
	// A connection keeps its file until it has ended, which can take a while after it was told to make room.
	files := make(chan struct{}, s.tcp.most+s.tcp.most/16+1)
	for {
		files <- struct{}{}
		tcp, err := s.tcp.AcceptTCP()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return
		} else if err != nil {
			s.warn("cannot accept a connection", "error", err)
			<-files
			time.Sleep(50 * time.Millisecond)
			continue
		}
		c := newConn(s, tcp)
		if crowded := s.tcp.add(c); crowded {
			s.warn("too many connections; closing those that are silent", "limit", s.tcp.most)
		}
		s.receivers.Go(func() {
			c.serve()
			s.tcp.remove(c)
			<-files
		})
	}
}

// add makes room for c if it must, at the cost of the longest silent in a sample of the others.
func (l *listener) add(c *Conn) (crowded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if crowded = len(l.open) >= l.most; crowded {
		var victim *Conn
		sample := 64
		for other := range l.open {
			if victim == nil || other.heardAt.Load() < victim.heardAt.Load() {
				victim = other
			}
			if sample--; sample == 0 {
				break
			}
		}
		delete(l.open, victim)
		victim.displaced.Store(true)
		victim.wake()
	}
	l.open[c] = struct{}{}
	return crowded
}

func (l *listener) remove(c *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
}

// stop accepts until the deadline, since clients in the system's queue may already have sent their data.
func (l *listener) stop(deadline time.Time) {
	_ = l.SetDeadline(deadline)
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.open {
		c.wake()
		_ = c.tcp.SetWriteDeadline(deadline.Add(stopGrace))
	}
}

func (s *Source) receiveDatagrams() {
	defer s.udp.Close()
	const mostSenders = 4096
	var parcel Parcel
	data, senders := make([]byte, 64<<10), map[netip.Addr]*app.Headers{}
	for {
		if deadline := s.stopDeadline(); !deadline.IsZero() {
			_ = s.udp.SetReadDeadline(deadline)
		}
		n, from, err := s.udp.ReadFromUDPAddrPort(data)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return
		} else if err != nil {
			s.warn("cannot receive a datagram", "error", err)
			continue
		}
		if parcel.headers = senders[from.Addr()]; parcel.headers == nil {
			if len(senders) == mostSenders {
				clear(senders)
			}
			address := from.Addr().Unmap().String()
			parcel.headers = s.senderHeaders(address, address)
			senders[from.Addr()] = parcel.headers
		}
		s.config.Datagram(data[:n], &parcel)
		if _, err := s.inbox.put(s.life, &parcel, true); err != nil {
			return
		}
	}
}

func (s *Source) senderHeaders(address, name string) *app.Headers {
	return s.config.Headers.With("ip_address", address).With("ip_hostname", name)
}

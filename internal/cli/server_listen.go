package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// stallTime is how long a client may take to send its request, or to accept a piece of the reply.
	stallTime = time.Minute
	// finishTime is how long a stop lets requests go on. Those that follow a log would never end by themselves.
	finishTime = time.Second
)

// A front is the server's side of HTTP.
type front struct {
	url       string
	listeners []net.Listener

	server  *http.Server
	cancel  context.CancelFunc
	serving sync.WaitGroup
}

// listen speaks plain HTTP if secure is nil.
func listen(host string, port int, secure *tls.Config) (*front, error) {
	host = cmp.Or(host, "localhost")
	listeners, err := bind(host, port)
	// The port that the system picks for IPv4 may be taken for IPv6.
	for tries := 0; port == 0 && errors.Is(err, syscall.EADDRINUSE) && tries < 10; tries++ {
		listeners, err = bind(host, port)
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d on %s is in use; stop what listens there, or choose another --port", port, host)
	} else if err != nil {
		return nil, err
	}
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	address := url.URL{Scheme: "http", Host: net.JoinHostPort(host, portOf(listeners[0]))}
	for i := range listeners {
		if listeners[i] = (stallListener{listeners[i]}); secure != nil {
			listeners[i], address.Scheme = tls.NewListener(listeners[i], secure), "https"
		}
	}
	return &front{url: address.String(), listeners: listeners}, nil
}

// bind takes localhost to mean both loopback addresses, since clients differ in which they try.
func bind(host string, port int) (listeners []net.Listener, err error) {
	hosts, service := []string{host}, strconv.Itoa(port)
	if strings.EqualFold(host, "localhost") {
		hosts = []string{"127.0.0.1", "::1"}
	}
	for _, host := range hosts {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, service))
		switch {
		case err == nil:
			listeners, service = append(listeners, listener), portOf(listener)
		case listeners == nil:
			return nil, err
		case errors.Is(err, syscall.EADDRINUSE): // any other failure is that of a machine without IPv6
			listeners[0].Close()
			return nil, err
		}
	}
	return listeners, nil
}

func portOf(listener net.Listener) string { return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port) }

// serve returns at once. The channel tells why a listener has ended.
func (f *front) serve(handler http.Handler, log *slog.Logger) <-chan error {
	requests, cancel := context.WithCancel(context.Background())
	f.cancel, f.server = cancel, &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: stallTime, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 128 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	ended := make(chan error, len(f.listeners))
	for _, listener := range f.listeners {
		f.serving.Go(func() { ended <- f.server.Serve(listener) })
	}
	return ended
}

// stop takes no more requests, then cancels those that go on, and then cuts off those that still do.
func (f *front) stop() {
	defer f.cancel()
	defer time.AfterFunc(finishTime, f.cancel).Stop()
	ctx, cancel := context.WithTimeout(context.Background(), 5*finishTime)
	defer cancel()
	if f.server.Shutdown(ctx) != nil {
		f.server.Close()
	}
	f.serving.Wait()
}

func (f *front) close() {
	for _, listener := range f.listeners {
		listener.Close()
	}
}

// A stallListener limits each write, where http.Server.WriteTimeout would limit the whole of a streaming reply.
type stallListener struct{ net.Listener }

func (l stallListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return stallConn{conn}, nil
}

type stallConn struct{ net.Conn }

func (c stallConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(stallTime)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// CloseWrite lets a client that is still sending receive its refusal.
func (c stallConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

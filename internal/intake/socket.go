package intake

import (
	"errors"
	"io"
	"net"
	"syscall"
	"time"
)

// writeTimeout ends a client that does not read its answers.
const writeTimeout = 10 * time.Second

// A socket is the TCP connection, under TLS if that is on. While fd is set, its reads never wait:
// they fail with EAGAIN, which TLS passes on and survives.
type socket struct {
	*net.TCPConn
	source *Source
	fd     int // -1 outside syscall.RawConn.Read
}

func (s *socket) Read(p []byte) (int, error) {
	if s.fd < 0 {
		return s.TCPConn.Read(p)
	}
	for {
		n, err := syscall.Read(s.fd, p)
		switch {
		case n > 0:
			return n, nil
		case err == nil:
			return 0, io.EOF
		case !errors.Is(err, syscall.EINTR):
			return 0, err
		}
	}
}

func (s *socket) Write(p []byte) (int, error) {
	timeout := writeTimeout
	// Within a read only TLS itself writes, and the connection then holds one of the few read buffers.
	if s.fd >= 0 || s.source.stoppedAt.Load() != nil {
		timeout = time.Second
	}
	_ = s.SetWriteDeadline(time.Now().Add(timeout))
	return s.TCPConn.Write(p)
}

package tcp

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"math"
	"net"
	"strconv"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/format/framing"
	"github.com/weir/weir/internal/intake"
	"github.com/weir/weir/internal/tlsconfig"
)

var sink = app.NewSink("tcp", "Connects to a TCP server and sends each record as a frame.", openSink,
	app.Prefix("tcp", "tcp.consumer"),
	app.Ignores("nio", "use-direct-buffers", "reverse-lookup"),
	app.Details(framings+"\n\n"+
		"A record that its framing cannot carry, such as one with a line feed under `LF`, becomes a dead letter. "+
		"When a write fails, the sink connects again and repeats its batch. "+
		"TCP has no acknowledgement, so what was on its way when the server died is lost."),
	app.Example("time | tcp --host=localhost --port=1234 --encoder=LF"),
)

type sinkOptions struct {
	Host          string        `opt:"host,required" doc:"Server to connect to."`
	Port          int           `opt:"port" default:"1234" doc:"Its port."`
	Encoder       framing.Kind  `opt:"encoder" enum:"CRLF,LF,NULL,STXETX,RAW,L1,L2,L4" default:"CRLF" doc:"How frames are told apart."`
	Charset       string        `opt:"charset" default:"UTF-8" doc:"Encoding in which text is sent."`
	Close         bool          `opt:"close" doc:"Closes the connection after each record, as RAW always does."`
	SocketTimeout time.Duration `opt:"socket-timeout" default:"2m" doc:"How long connecting or sending a batch may take. 0 is no limit."`
	TLS           bool          `opt:"tls" doc:"Turns TLS on, as any of the other TLS options does."`
	tlsconfig.Client

	charset encoding.Encoding
}

func (o *sinkOptions) Validate(*app.Scope) (err error) {
	if o.Port < 1 || o.Port > math.MaxUint16 {
		return app.Invalidf("port", "--port must be between 1 and %d", math.MaxUint16)
	}
	if o.charset, err = htmlindex.Get(o.Charset); err != nil {
		return app.Invalidf("charset", "--charset: want an encoding such as utf-8, windows-1252 or shift_jis")
	}
	return o.Check()
}

func openSink(_ context.Context, _ *app.Env, o *sinkOptions) (app.Sink, error) {
	dialer := &net.Dialer{Timeout: o.SocketTimeout}
	s := &sender{options: o, address: net.JoinHostPort(o.Host, strconv.Itoa(o.Port)), dial: dialer.DialContext}
	if o.TLS || o.Client != (tlsconfig.Client{}) {
		config, err := o.Load()
		if err != nil {
			return nil, err
		}
		s.dial = (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext
	}
	return s, nil
}

type sender struct {
	options *sinkOptions
	address string
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	frames  []byte

	conn   net.Conn      // nil between connections
	hungUp chan struct{} // closed once the server has ended conn
}

func (s *sender) Write(ctx context.Context, b *app.Batch) error {
	oneEach := s.options.Close || s.options.Encoder == framing.Raw
	for done := 0; done < len(b.Records); {
		records := b.Records[done:]
		if oneEach {
			records = records[:1]
		}
		n, err := s.encode(records)
		if n == 0 {
			b.Reject(records[0], err)
			done++
			continue
		}
		if err = s.send(ctx); err != nil || oneEach {
			s.hangUp(err == nil)
		}
		if err != nil {
			return cmp.Or(ctx.Err(), error(&app.Outage{Cause: err, Done: done}))
		}
		done += n
	}
	return nil
}

// encode frames records up to the first bad one, and returns how many.
func (s *sender) encode(records []app.Record) (n int, err error) {
	s.frames = s.frames[:0]
	for ; n < len(records); n++ {
		payload := records[n].Payload
		if s.options.charset != unicode.UTF8 && records[n].Headers.Textual() {
			if payload, err = s.options.charset.NewEncoder().Bytes(payload); err != nil {
				return n, fmt.Errorf("the text cannot be written in %s: %w", s.options.Charset, err)
			}
		}
		if s.frames, err = s.options.Encoder.Append(s.frames, payload); err != nil {
			return n, err
		}
	}
	return n, nil
}

func (s *sender) send(ctx context.Context) error {
	select {
	case <-s.hungUp: // the system would accept one more write, and lose it
		s.hangUp(false)
	default:
	}
	if s.conn == nil {
		conn, err := s.dial(ctx, "tcp", s.address)
		if err != nil {
			return err
		}
		hungUp := make(chan struct{})
		s.conn, s.hungUp = conn, hungUp
		go func() {
			defer close(hungUp)
			_, _ = io.Copy(io.Discard, conn) // any end is a hang-up
		}()
	}
	conn := s.conn
	_ = conn.SetWriteDeadline(intake.After(s.options.SocketTimeout))
	defer context.AfterFunc(ctx, func() { _ = conn.SetWriteDeadline(time.Now()) })()
	_, err := conn.Write(s.frames)
	return err
}

// hangUp ends the connection. A polite one first gives the server a moment to close its side,
// since closing with its words unread would reset the connection and could destroy the last frames.
func (s *sender) hangUp(polite bool) {
	if s.conn == nil {
		return
	}
	if polite && s.conn.(interface{ CloseWrite() error }).CloseWrite() == nil {
		_ = s.conn.SetReadDeadline(time.Now().Add(time.Second))
		<-s.hungUp
	}
	s.conn.Close()
	<-s.hungUp
	s.conn, s.hungUp = nil, nil
}

func (s *sender) Close() error {
	s.hangUp(true)
	return nil
}

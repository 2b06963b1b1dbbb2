package http

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/weir/weir/internal/intake"
)

// A server is what the connections of one source share.
type server struct {
	*sourceOptions
	refusal func() error
	paths   *regexp.Regexp
	plans   *planCache
}

// An exchange is one request and its answer.
type exchange struct {
	*server
	conn     *intake.Conn
	plan     *plan
	deadline time.Time
	// inStep says that the request was read to its end, so what follows is the next.
	inStep bool
}

// unparsed is the plan of a request whose head could not be read.
var unparsed = &plan{last: true}

func (s *server) serve(c *intake.Conn) {
	reply := make([]byte, 0, 128)
	for s.awaitRequest(c) {
		e := exchange{server: s, conn: c, plan: unparsed}
		a := e.handle()
		last := !e.inStep || e.plan.last || c.Stopping()
		if c.Write(a.appendTo(reply, e.plan, last)) != nil {
			return
		}
		if last {
			if !e.inStep || !e.plan.last {
				c.Linger()
			}
			return
		}
	}
}

// awaitRequest passes the empty lines that some clients send after a body.
func (s *server) awaitRequest(c *intake.Conn) bool {
	var deadline time.Time
	for {
		data := c.Buffered()
		if c.Discard(len(data) - len(bytes.TrimLeft(data, "\r\n"))); len(c.Buffered()) > 0 {
			return true
		}
		if deadline.IsZero() {
			deadline = intake.After(s.IdleTimeout)
		}
		if c.Fill(deadline) != nil {
			return false
		}
	}
}

func (e *exchange) handle() *answer {
	h, refused := e.readHead()
	if refused != nil {
		return refused
	}
	e.plan = e.plans.get(&h, e.server.plan)
	e.conn.Discard(len(h.raw))
	if refused = e.judge(h.length); refused != nil {
		if e.inStep = !e.plan.last && !e.plan.chunked && h.length <= int64(len(e.conn.Buffered())); e.inStep {
			e.conn.Discard(int(h.length))
		}
		return refused
	}
	if e.plan.expectsContinue && len(e.conn.Buffered()) == 0 {
		_ = e.conn.Write([]byte("HTTP/1.1 100 Continue\r\n\r\n")) // a broken connection fails the read that follows
	}
	body, refused := e.readBody(int(h.length))
	if refused != nil {
		return refused
	}
	e.inStep = true
	if refused = e.unpack(body, e.conn.Parcel(e.plan.headers)); refused != nil {
		return refused
	}
	receipt, err := e.conn.Offer()
	if errors.Is(err, intake.ErrFull) {
		return tryLater(http.StatusTooManyRequests, err)
	} else if err == nil {
		err = receipt.Wait()
	}
	if err != nil {
		return tryLater(http.StatusServiceUnavailable, err)
	}
	return accepted
}

func (e *exchange) readHead() (head, *answer) {
	for {
		h, refused := cutHead(e.conn.Buffered())
		if refused != nil || h.raw != nil {
			return h, refused
		}
		if refused := e.fill(); refused != nil {
			return h, refused
		}
	}
}

// judge returns the answer, if it is known before the body is read.
func (e *exchange) judge(length int64) *answer {
	if e.plan.verdict != nil {
		return e.plan.verdict
	} else if length > int64(e.MaxBodySize) {
		return e.tooLarge()
	} else if err := e.refusal(); err != nil {
		return tryLater(http.StatusServiceUnavailable, err)
	}
	return nil
}

func (s *server) tooLarge() *answer {
	return refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %s (--max-body-size)", s.MaxBodySize)
}

// fill waits for more of the request.
func (e *exchange) fill() *answer {
	if e.deadline.IsZero() {
		e.deadline = intake.After(e.Timeout)
	}
	switch err := e.conn.Fill(e.deadline); {
	case err == nil:
		return nil
	case errors.Is(err, intake.ErrTimeout):
		return refuse(http.StatusRequestTimeout, "the request took more than %s to arrive (--request-timeout)", e.Timeout)
	case errors.Is(err, io.EOF):
		return refuse(http.StatusBadRequest, "the request ends too soon")
	default:
		return tryLater(http.StatusServiceUnavailable, err)
	}
}

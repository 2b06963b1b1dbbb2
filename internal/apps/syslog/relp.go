package syslog

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/weir/weir/internal/format/framing"
	"github.com/weir/weir/internal/intake"
)

// window is the most commands that are answered at once. A client may send more; they wait for the next commit.
const window = 2048

// relpSegment is Ethernet's size. rsyslog holds back a TCP segment that is not full for 200 ms,
// and on loopback or with jumbo frames its whole window fits in one.
const relpSegment = 1460

// A relpHeader starts a frame of RELP: NUMBER SP COMMAND SP LENGTH [SP DATA] LF.
type relpHeader struct {
	number  int
	command []byte
	length  int
}

var errNotRELP = errors.New("not a RELP frame; for plain syslog, use --protocol=tcp")

// cutRELPHeader returns the size of the header that data starts with, up to its DATA or LF, or 0 if it needs more bytes.
func cutRELPHeader(data []byte) (h relpHeader, size int, err error) {
	const maxDigits, maxLetters = 9, 32
	numbers := [...]*int{&h.number, nil, &h.length}
	for field, number := range numbers {
		start := size
		for ; size < len(data); size++ {
			if c := data[size]; number != nil && '0' <= c && c <= '9' && size-start < maxDigits {
				*number = *number*10 + int(c-'0')
			} else if number != nil || c < 'a' || c > 'z' || size-start == maxLetters {
				break
			}
		}
		switch {
		case size == len(data):
			return h, 0, nil
		case size > start && field == 2 && h.length == 0 && data[size] == '\n':
			return h, size, nil
		case size == start || data[size] != ' ':
			return h, 0, errNotRELP
		case number == nil:
			h.command = data[start:size]
		}
		size++
	}
	return h, size, nil
}

// A relpSession takes all the commands that have arrived, and answers them in order after their commit.
type relpSession struct {
	limit    int
	skip     int // what is left of an oversized frame
	open     bool
	closed   bool
	requests []relpRequest
}

// A relpRequest waits for its answer.
type relpRequest struct {
	number int
	answer string
}

const (
	accepted = "200 OK"
	offers   = accepted + "\nrelp_version=0\nrelp_software=weir\ncommands=syslog"
)

func serveRELP(c *intake.Conn, limit int, idle time.Duration) {
	s, headers := relpSession{limit: limit}, c.Headers()
	defer c.Linger()
	for more := false; more || c.Fill(intake.After(idle)) == nil; {
		used, malformed := s.cut(c.Buffered(), c.Parcel(headers))
		c.Discard(used)
		receipt, err := c.Put()
		if err != nil || receipt.Wait() != nil {
			break // rsyslog forgets a message that gets a negative answer, so none is given
		}
		more = len(s.requests) == window
		if answers := s.answers(); len(answers) > 0 && c.Write(answers) != nil {
			return
		}
		if malformed != nil {
			c.Warn("closing a RELP connection", malformed)
		}
		if malformed != nil || s.closed || c.Stopping() {
			break
		}
	}
	// Told so, the client connects again and repeats what has no answer.
	_ = c.Write([]byte("0 serverclose 0\n"))
}

// cut takes the whole frames in data, and returns how many bytes it used.
func (s *relpSession) cut(data []byte, to framing.Receiver) (used int, err error) {
	for used < len(data) && len(s.requests) < window && !s.closed {
		if s.skip > 0 {
			n := min(s.skip, len(data)-used)
			s.skip, used = s.skip-n, used+n
			continue
		}
		h, size, err := cutRELPHeader(data[used:])
		kept := min(h.length, s.limit)
		if size == 0 || len(data) <= used+size+kept {
			return used, err
		}
		body := data[used+size:][:kept]
		if used += size + kept; kept < h.length {
			s.skip = h.length - kept + len("\n")
		} else if used++; data[used-1] != '\n' {
			return used, errNotRELP
		}
		if err := s.obey(h, body, to); err != nil {
			return used, err
		}
	}
	return used, nil
}

func (s *relpSession) obey(h relpHeader, body []byte, to framing.Receiver) error {
	answer := accepted
	switch command := string(h.command); {
	case command == "open":
		s.open, answer = true, offers
	case !s.open:
		return fmt.Errorf("the session starts with %q instead of \"open\"", h.command)
	case command == "close":
		s.closed, answer = true, ""
	case command != "syslog":
		answer = "500 unknown command"
	case h.length > s.limit: // accepted as a dead letter, or the client would repeat it for ever
		to.Reject(body, framing.TooLong(s.limit))
	case h.length > 0:
		to.Add(body)
	}
	s.requests = append(s.requests, relpRequest{h.number, answer})
	return nil
}

// answers returns the frames that answer the waiting requests.
func (s *relpSession) answers() []byte {
	frames := make([]byte, 0, len(s.requests)*len("123456789 rsp 6 200 OK\n"))
	for _, r := range s.requests {
		frames = append(strconv.AppendInt(frames, int64(r.number), 10), " rsp "...)
		if frames = strconv.AppendInt(frames, int64(len(r.answer)), 10); r.answer != "" {
			frames = append(append(frames, ' '), r.answer...)
		}
		frames = append(frames, '\n')
	}
	s.requests = nil
	return frames
}

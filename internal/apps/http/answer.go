package http

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// An answer is the source's response.
type answer struct {
	status  int
	headers string // whole lines
	text    string
}

var accepted = &answer{status: http.StatusAccepted}

func refuse(status int, format string, args ...any) *answer {
	return &answer{
		status: status, text: fmt.Sprintf(format+"\n", args...),
		headers: "Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n",
	}
}

// tryLater says that the same request may succeed soon.
func tryLater(status int, cause error) *answer {
	return refuse(status, "not taken in: %v", cause).with("Retry-After: 1")
}

func (a *answer) with(header string) *answer {
	a.headers += header + "\r\n"
	return a
}

func (a *answer) appendTo(dst []byte, p *plan, last bool) []byte {
	dst = strconv.AppendInt(append(dst, "HTTP/1.1 "...), int64(a.status), 10)
	dst = append(append(dst, ' '), http.StatusText(a.status)...)
	dst = append(append(dst, "\r\nDate: "...), date()...)
	dst = strconv.AppendInt(append(dst, "\r\nContent-Length: "...), int64(len(a.text)), 10)
	dst = append(append(append(dst, "\r\n"...), a.headers...), p.replyHeaders...)
	if last {
		dst = append(dst, "Connection: close\r\n"...)
	}
	if dst = append(dst, "\r\n"...); p.bodilessAnswer {
		return dst
	}
	return append(dst, a.text...)
}

type formattedSecond struct {
	unix int64
	text string
}

var lastDate atomic.Pointer[formattedSecond]

// date formats the time once a second.
func date() string {
	now, last := time.Now(), lastDate.Load()
	if last == nil || last.unix != now.Unix() {
		last = &formattedSecond{now.Unix(), now.UTC().Format(http.TimeFormat)}
		lastDate.Store(last)
	}
	return last.text
}

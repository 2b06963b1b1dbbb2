package intake

import (
	"time"

	"github.com/weir/weir/internal/format/framing"
)

// StreamCapacity is the [Config.Capacity] for senders that can be made to wait.
// It is small, since what it holds is lost in a crash if they get no acknowledgement.
const StreamCapacity = 2 << 20

// Frames returns a [Config.Serve] for clients that only send. It ends those that are silent for idle, unless that is 0.
func Frames(kind framing.Kind, limit int, idle time.Duration) func(*Conn) {
	return func(c *Conn) {
		cutter, headers := framing.NewCutter(kind, limit), c.Headers()
		for told := false; ; {
			// A sender that watches for this, as rsyslog does, keeps the rest of its messages for its next connection.
			if !told && c.Stopping() {
				c.closeWrite()
				told = true
			}
			ended := c.Fill(After(idle))
			parcel := c.Parcel(headers)
			if ended == nil {
				c.Discard(cutter.Cut(c.Buffered(), parcel))
			} else {
				cutter.End(c.Buffered(), ended, parcel)
			}
			if _, err := c.Put(); err != nil || ended != nil {
				return
			}
		}
	}
}

// After returns the deadline for a timeout that starts now, where 0 means none.
func After(timeout time.Duration) time.Time {
	if timeout == 0 {
		return time.Time{}
	}
	return time.Now().Add(timeout)
}

package http

import (
	"bytes"
	"hash/maphash"
	"net/http"
	"strconv"
	"sync/atomic"
)

const maxHeadBytes = 32 << 10

// A head is a request's line and headers. It is split around the value of Content-Length,
// which is mostly all that differs between the requests of one sender.
type head struct {
	raw           []byte
	before, after []byte
	length        int64
	hasLength     bool
	hasEncoding   bool // Transfer-Encoding
}

// cutHead finds the head that data starts with. Its raw is nil if more bytes are needed.
// It refuses whatever two servers in a row could take for different requests.
func cutHead(data []byte) (h head, refused *answer) {
	var valueStart, valueEnd int
	for start := 0; ; {
		n := bytes.IndexByte(data[start:min(len(data), maxHeadBytes)], '\n')
		switch {
		case n < 0 && len(data) >= maxHeadBytes:
			return head{}, refuse(http.StatusRequestHeaderFieldsTooLarge, "the request's headers are over %d KiB", maxHeadBytes>>10)
		case start == 0 && len(data) > 0 && data[0] < '!':
			return head{}, refuse(http.StatusBadRequest, "this is not an HTTP request; without --tls-cert the port speaks no TLS")
		case n < 0:
			return head{}, nil
		case n == 0 || data[start+n-1] != '\r' || data[start] == ' ' || data[start] == '\t':
			return head{}, refuse(http.StatusBadRequest, "each line of the request's head must end in CR LF, and none may be folded")
		}
		line, end := data[start:start+n-1], start+n+1
		if len(line) == 0 {
			h.raw, h.before, h.after = data[:end], data[:valueStart], data[valueEnd:end]
			return h, nil
		}
		value, isLength := cutName(line, "content-length:")
		_, isEncoding := cutName(line, "transfer-encoding:")
		if (isLength || isEncoding) && (h.hasLength || h.hasEncoding) {
			return head{}, refuse(http.StatusBadRequest, "the request has more than one Content-Length or Transfer-Encoding")
		}
		if isLength {
			length, err := strconv.ParseUint(string(bytes.Trim(value, " \t")), 10, 63)
			if err != nil {
				return head{}, refuse(http.StatusBadRequest, "the Content-Length is not a number")
			}
			h.length, valueStart, valueEnd = int64(length), start+len(line)-len(value), start+len(line)
		}
		h.hasLength, h.hasEncoding, start = h.hasLength || isLength, h.hasEncoding || isEncoding, end
	}
}

// cutName returns the value of a header line that starts with name, in either case.
func cutName(line []byte, name string) (value []byte, ok bool) {
	if len(line) < len(name) || line[len(name)-1] != ':' || !bytes.EqualFold(line[:len(name)], []byte(name)) {
		return nil, false
	}
	return line[len(name):], true
}

// A planCache remembers the plans of recent heads. It has a fixed size and takes no lock.
type planCache struct {
	seeds [2]maphash.Seed
	slots [256]atomic.Pointer[cachedPlan]
}

type cachedPlan struct {
	hash          uint64
	before, after string
	plan          *plan
}

func newPlanCache() *planCache {
	return &planCache{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
}

func (c *planCache) get(h *head, makePlan func(*head) *plan) *plan {
	hash := maphash.Bytes(c.seeds[0], h.before) ^ maphash.Bytes(c.seeds[1], h.after)
	slot := &c.slots[hash%uint64(len(c.slots))]
	// A head may hold the token. Comparing the seeded hashes first keeps the time from telling how much of a guess was right.
	if known := slot.Load(); known != nil && known.hash == hash && known.before == string(h.before) && known.after == string(h.after) {
		return known.plan
	}
	p := makePlan(h)
	slot.Store(&cachedPlan{hash, string(h.before), string(h.after), p})
	return p
}

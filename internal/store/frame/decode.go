package frame

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/weir/weir/app"
)

// Decode appends the records of body to records. Their payloads point into body.
// If want is not nil it chooses them, by their index in the body and their partition key.
// With an error, nothing is appended.
func Decode(records []app.Record, body []byte, want func(index int, key int64) bool) ([]app.Record, error) {
	before := len(records)
	d := decoder{rest: body}
	var r app.Record
	for index := 0; len(d.rest) > 0; index++ {
		flags, key := d.uint(), int64(NoKey)
		if flags&newOrigin != 0 {
			r.Origin = &app.Origin{Name: string(d.text()), Key: string(d.text()), Time: time.UnixMilli(d.int())}
		}
		if flags&newHeaders != 0 {
			r.Headers = d.headers()
		}
		if flags&jumps != 0 {
			r.Line += d.int()
		} else {
			r.Line++
		}
		if r.Part = 0; flags&hasPart != 0 {
			r.Part = d.uint()
		}
		if flags&hasKey != 0 {
			key = int64(d.uint())
		}
		if r.Payload = d.text(); want == nil || want(index, key) {
			records = append(records, r)
		}
	}
	if d.failed {
		return records[:before], errMalformed
	}
	return records, nil
}

// A decoder that has failed has nothing left, and gives zero values.
type decoder struct {
	rest   []byte
	sets   []*app.Headers
	failed bool
}

func (d *decoder) fail() { d.rest, d.failed = nil, true }

func (d *decoder) uint() uint64 {
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

func (d *decoder) int() int64 {
	zigzag := d.uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// count reads the number of things that follow, each of which takes at least a byte.
func (d *decoder) count() int {
	n := d.uint()
	if n > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) text() []byte {
	n := d.count()
	text := d.rest[:n:n]
	d.rest = d.rest[n:]
	return text
}

func (d *decoder) headers() (h *app.Headers) {
	if number := d.uint(); number > uint64(len(d.sets)) {
		d.fail()
	} else if number > 0 {
		h = d.sets[number-1]
	}
	for range d.count() {
		h = h.With(string(d.text()), d.value())
		d.sets = append(d.sets, h)
	}
	return h
}

func (d *decoder) value() any {
	switch kind := d.uint(); kind {
	case typeNull:
	case typeFalse, typeTrue:
		return kind == typeTrue
	case typeInt:
		return d.int()
	case typeFloat:
		return math.Float64frombits(d.uint())
	case typeString:
		return string(d.text())
	case typeBytes:
		return bytes.Clone(d.text())
	case typeList:
		list := []any{}
		for n := d.count(); n > 0 && !d.failed; n-- {
			list = append(list, d.value())
		}
		return list
	case typeMap:
		members := map[string]any{}
		for n := d.count(); n > 0 && !d.failed; n-- {
			name := string(d.text())
			members[name] = d.value()
		}
		return members
	default:
		d.fail()
	}
	return nil
}

package frame

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"

	"github.com/weir/weir/app"
)

// NoKey is the key of a record that may go to any partition.
const NoKey = -1

// A Builder makes a body. The zero value is empty.
type Builder struct {
	Body    []byte
	Records int

	origin  *app.Origin
	headers *app.Headers
	line    int64
	sets    map[*app.Headers]uint64 // numbered from 1; 0 is the empty set
}

var bodies = sync.Pool{New: func() any { return new([app.BatchBytes]byte) }}

// NewBuilder returns a builder with room for about size bytes, or for a whole frame if that is much.
func NewBuilder(size int) *Builder {
	if size > app.BatchBytes/8 {
		return &Builder{Body: bodies.Get().(*[app.BatchBytes]byte)[:0]}
	}
	return &Builder{Body: make([]byte, 0, size+slack)}
}

// Recycle takes back a body that is no longer used.
func Recycle(body []byte) {
	if cap(body) == app.BatchBytes {
		bodies.Put((*[app.BatchBytes]byte)(body[:app.BatchBytes]))
	}
}

// slack is left for a record's origin and headers.
const slack = 512

// Fits reports whether r can be added without making the frame larger than a batch.
func (b *Builder) Fits(r *app.Record) bool { return len(b.Body)+len(r.Payload)+slack <= app.BatchBytes }

// Add appends a copy of r with its partition key.
func (b *Builder) Add(r *app.Record, key int64) {
	at := len(b.Body)
	p := append(b.Body, 0)
	if r.Origin != b.origin && r.Origin != nil {
		p[at] |= newOrigin
		p = appendText(appendText(p, r.Origin.Name), r.Origin.Key)
		p = binary.AppendVarint(p, r.Origin.Time.UnixMilli())
	}
	if r.Headers != b.headers {
		p[at] |= newHeaders
		p = b.appendHeaders(p, r.Headers, 0)
	}
	if r.Line != b.line+1 {
		p[at] |= jumps
		p = binary.AppendVarint(p, r.Line-b.line)
	}
	if r.Part != 0 {
		p[at] |= hasPart
		p = binary.AppendUvarint(p, r.Part)
	}
	if key != NoKey {
		p[at] |= hasKey
		p = binary.AppendUvarint(p, uint64(key))
	}
	b.Body = appendText(p, r.Payload)
	b.origin, b.headers, b.line = r.Origin, r.Headers, r.Line
	b.Records++
}

// appendHeaders writes the nearest set that is already known, and then each header added since.
func (b *Builder) appendHeaders(p []byte, h *app.Headers, added uint64) []byte {
	if number, known := b.sets[h]; known || h == nil {
		return binary.AppendUvarint(binary.AppendUvarint(p, number), added)
	}
	name, value, rest := h.Last()
	p = b.appendHeaders(p, rest, added+1)
	if b.sets == nil {
		b.sets = map[*app.Headers]uint64{}
	}
	b.sets[h] = uint64(len(b.sets) + 1)
	return appendValue(appendText(p, name), value)
}

func appendText[T string | []byte](p []byte, text T) []byte {
	return append(binary.AppendUvarint(p, uint64(len(text))), text...)
}

func appendValue(p []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(p, typeNull)
	case bool:
		if v {
			return append(p, typeTrue)
		}
		return append(p, typeFalse)
	case int64:
		return binary.AppendVarint(append(p, typeInt), v)
	case float64:
		return binary.AppendUvarint(append(p, typeFloat), math.Float64bits(v))
	case string:
		return appendText(append(p, typeString), v)
	case []byte:
		return appendText(append(p, typeBytes), v)
	case []any:
		p = binary.AppendUvarint(append(p, typeList), uint64(len(v)))
		for _, element := range v {
			p = appendValue(p, element)
		}
		return p
	case map[string]any:
		p = binary.AppendUvarint(append(p, typeMap), uint64(len(v)))
		for name, member := range v {
			p = appendValue(appendText(p, name), member)
		}
		return p
	}
	return appendValue(p, fmt.Sprint(value))
}

// Package frame is the stored form of records.
//
// A body is records back to back. Each starts with a byte of flags that say how it differs from the one before,
// so shared origins and headers are written once. A sealed frame is a body, compressed where that pays,
// between a byte that names its encoding and a CRC-32C of all that comes before.
package frame

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/minio/minlz"
)

// The flags of a record. Their fields follow in this order, and then the payload.
const (
	newOrigin  = 1 << iota // name, key and time
	newHeaders             // the number of the set that is extended, and the headers added to it
	jumps                  // the line, which is otherwise the next one
	hasPart
	hasKey
)

// The encodings of a sealed frame.
const (
	plain = iota + 1
	compressed
)

// The types of a header's value.
const (
	typeNull = iota
	typeFalse
	typeTrue
	typeInt
	typeFloat
	typeString
	typeBytes
	typeList
	typeMap
)

var errMalformed = errors.New("its content is malformed")

func checksum(p []byte) uint32 { return crc32.Checksum(p, crc32.MakeTable(crc32.Castagnoli)) }

// Seal returns the stored form of body, in scratch if that is large enough.
func Seal(scratch, body []byte) []byte {
	if need := 1 + max(minlz.MaxEncodedLen(len(body)), len(body)) + crc32.Size; cap(scratch) < need {
		scratch = make([]byte, need)
	}
	scratch = scratch[:cap(scratch)]
	// Nothing comes back for a body that does not shrink, or is too large for one block.
	size := len(minlz.TryEncode(scratch[1:], body, minlz.LevelSuperFastSIMD))
	if scratch[0] = compressed; size == 0 || size > len(body)/8*7 {
		scratch[0], size = plain, copy(scratch[1:], body)
	}
	return binary.LittleEndian.AppendUint32(scratch[:1+size], checksum(scratch[:1+size]))
}

// Unseal checks a sealed frame and returns its body, which is part of sealed or comes from alloc.
func Unseal(sealed []byte, alloc func(n int) []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 1 || checksum(sealed[:end]) != binary.LittleEndian.Uint32(sealed[end:]) {
		return nil, errors.New("its checksum does not match")
	}
	switch body := sealed[1:end]; sealed[0] {
	case plain:
		return body, nil
	case compressed:
		size, err := minlz.DecodedLen(body)
		if err != nil {
			return nil, err
		}
		return minlz.Decode(alloc(size), body)
	}
	return nil, fmt.Errorf("its encoding %d is unknown", sealed[0])
}

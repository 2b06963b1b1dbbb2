// Package framing cuts a byte stream into frames, and joins frames into one.
package framing

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A Kind says how frames are told apart.
type Kind string

// The framings. All but Syslog are named as in Spring's tcp apps.
const (
	CRLF   Kind = "CRLF"
	LF     Kind = "LF"
	Null   Kind = "NULL"
	STXETX Kind = "STXETX" // between the bytes 0x02 and 0x03
	Raw    Kind = "RAW"    // the whole stream
	L1     Kind = "L1"     // after a big-endian length of one byte
	L2     Kind = "L2"
	L4     Kind = "L4"
	// Syslog is RFC 6587: each frame either follows its decimal length and a space, or ends in a line feed.
	Syslog Kind = "SYSLOG"
)

const stx = 0x02

// terminator returns what ends a frame, if anything does.
func (k Kind) terminator() []byte {
	switch k {
	case CRLF:
		return []byte("\r\n")
	case LF, Syslog:
		return []byte("\n")
	case Null:
		return []byte{0}
	case STXETX:
		return []byte{0x03}
	default:
		return nil
	}
}

// lengthBytes returns the size of the binary length before a frame, or 0.
func (k Kind) lengthBytes() int {
	switch k {
	case L1:
		return 1
	case L2:
		return 2
	case L4:
		return 4
	default:
		return 0
	}
}

// Append adds payload to dst as one frame. It refuses a payload that a receiver would not get back whole.
func (k Kind) Append(dst, payload []byte) ([]byte, error) {
	if k == Syslog {
		return append(fmt.Appendf(dst, "%d ", len(payload)), payload...), nil
	}
	if width := k.lengthBytes(); width > 0 {
		if most := uint64(1)<<(8*width) - 1; uint64(len(payload)) > most {
			return dst, fmt.Errorf("the payload has %d bytes, and an %s frame holds at most %d", len(payload), k, most)
		}
		length := binary.BigEndian.AppendUint32(make([]byte, 0, 4), uint32(len(payload)))
		return append(append(dst, length[4-width:]...), payload...), nil
	}
	terminator := k.terminator()
	if terminator != nil && bytes.Contains(payload, terminator) {
		return dst, fmt.Errorf("the payload contains %q, which ends a %s frame; the L4 framing carries any bytes", terminator, k)
	}
	if k == STXETX {
		dst = append(dst, stx)
	}
	return append(append(dst, payload...), terminator...), nil
}

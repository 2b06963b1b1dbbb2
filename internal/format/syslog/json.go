package syslog

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/weir/weir/internal/format/jsonscan"
)

// Keys chooses the names in the JSON. Either set serves messages of both kinds, so one expression fits them all.
type Keys string

const (
	// Keys3164 are those that Spring Integration gives a message of RFC 3164: FACILITY, SEVERITY and so on.
	Keys3164 Keys = "3164"
	// Keys5424 are those that it gives a message of RFC 5424: syslog_FACILITY, syslog_SEVERITY and so on.
	Keys5424 Keys = "5424"
)

// A Converter turns messages that arrived together into JSON objects, with no allocation per message.
type Converter struct {
	keys     Keys
	calendar calendar
	message  message
	scratch  []byte
}

// NewConverter returns a converter that reads a stamp without year or zone in arrival's location, as near to it as can be.
func NewConverter(keys Keys, arrival time.Time) *Converter {
	return &Converter{keys: keys, calendar: calendar{arrival: arrival}}
}

// Append adds the JSON of one message to dst. What is not a message is kept whole, as UNDECODED.
func (c *Converter) Append(dst, line []byte) []byte {
	// Some senders also end a message that has a length, or a datagram to itself, with a terminator.
	text := bytes.TrimSuffix(line, []byte{0})
	if cut, ok := bytes.CutSuffix(text, []byte("\n")); ok {
		text = bytes.TrimSuffix(cut, []byte("\r"))
	}
	m := &c.message
	ok := m.parse(text)
	if ok && m.yearless {
		c.scratch, ok = c.calendar.appendStamp(c.scratch[:0], m.stamp)
		m.stamp = c.scratch
	}
	switch {
	case ok && c.keys == Keys3164:
		dst = c.append3164(dst, m)
	case ok:
		dst = append5424(dst, m)
	case c.keys == Keys3164:
		dst = appendText(dst, `{"UNDECODED":`, text)
	default:
		dst = append(dst, `{"syslog_DECODE_ERRORS":"true","syslog_ERRORS":"not a message of RFC 3164 or RFC 5424"`...)
		dst = appendText(dst, `,"syslog_UNDECODED":`, text)
	}
	if !utf8.Valid(text) { // JSON cannot hold such bytes, so its strings have lost them
		dst = append(dst, `,"`...)
		if c.keys == Keys5424 {
			dst = append(dst, "syslog_"...)
		}
		dst = append(base64.StdEncoding.AppendEncode(append(dst, `RAW_BASE64":"`...), line), '"')
	}
	return append(dst, '}')
}

func (c *Converter) append3164(dst []byte, m *message) []byte {
	dst = appendNumber(dst, `{"FACILITY":`, m.priority>>3)
	dst = appendNumber(dst, `,"SEVERITY":`, m.priority&7)
	dst = appendStamp(dst, `,"TIMESTAMP":"`, m.stamp)
	dst = appendIfAny(dst, `,"HOST":`, m.host)
	if m.version == 0 {
		return appendText(appendIfAny(dst, `,"TAG":`, m.tag), `,"MESSAGE":`, m.text)
	}
	c.scratch = append(c.scratch[:0], m.app...)
	if m.app != nil && m.procID != nil {
		c.scratch = append(append(append(c.scratch, '['), m.procID...), ']')
	}
	dst = appendIfAny(dst, `,"TAG":`, c.scratch)
	dst = appendText(dst, `,"MESSAGE":`, m.text)
	dst = appendNumber(dst, `,"VERSION":`, m.version)
	dst = appendIfAny(dst, `,"APP_NAME":`, m.app)
	dst = appendIfAny(dst, `,"PROCID":`, m.procID)
	dst = appendIfAny(dst, `,"MSGID":`, m.msgID)
	if len(m.params) > 0 {
		dst = c.appendParams(append(dst, `,"STRUCTURED_DATA":`...), m.params)
	}
	return dst
}

// appendParams writes {"element":{"name":"value"}}. A name that repeats has an array of values.
func (c *Converter) appendParams(dst []byte, params []param) []byte {
	order := func(a, b param) int {
		return cmp.Or(bytes.Compare(a.element, b.element), bytes.Compare(a.name, b.name))
	}
	slices.SortStableFunc(params, order)
	dst = append(dst, '{')
	for i, p := range params {
		if i == 0 || !bytes.Equal(p.element, params[i-1].element) {
			dst = append(jsonscan.AppendQuoted(dst, p.element), ":{"...)
		}
		last := i == len(params)-1
		if p.name != nil {
			repeats, goesOn := order(p, params[i-1]) == 0, !last && order(p, params[i+1]) == 0
			if !repeats {
				if dst = append(jsonscan.AppendQuoted(dst, p.name), ':'); goesOn {
					dst = append(dst, '[')
				}
			}
			c.scratch = appendUnescaped(c.scratch[:0], p.escapedValue)
			if dst = jsonscan.AppendQuoted(dst, c.scratch); repeats && !goesOn {
				dst = append(dst, ']')
			}
			dst = append(dst, ',')
		}
		if last || !bytes.Equal(p.element, params[i+1].element) {
			dst = append(closeWith(dst, '}'), ',')
		}
	}
	return closeWith(dst, '}')
}

// The spelling of the fourth is Spring Integration's.
var severities = [8]string{"EMERGENCY", "ALERT", "CRITICAL", "ERRORS", "WARN", "NOTICE", "INFO", "DEBUG"}

func append5424(dst []byte, m *message) []byte {
	if m.version == 0 {
		m.app, m.procID, _ = bytes.Cut(m.tag, []byte("["))
		m.procID = bytes.TrimSuffix(m.procID, []byte("]"))
	}
	dst = appendNumber(dst, `{"syslog_FACILITY":`, m.priority>>3)
	dst = appendNumber(dst, `,"syslog_SEVERITY":`, m.priority&7)
	dst = append(append(append(dst, `,"syslog_SEVERITY_TEXT":"`...), severities[m.priority&7]...), '"')
	dst = appendStamp(dst, `,"syslog_TIMESTAMP":"`, m.stamp)
	dst = appendText(dst, `,"syslog_HOST":`, orDash(m.host))
	dst = appendText(dst, `,"syslog_APP_NAME":`, orDash(m.app))
	dst = appendText(dst, `,"syslog_PROCID":`, orDash(m.procID))
	dst = appendText(dst, `,"syslog_MSGID":`, orDash(m.msgID))
	if m.version > 0 {
		dst = appendNumber(dst, `,"syslog_VERSION":`, m.version)
	}
	if len(m.elements) > 0 {
		dst = append(dst, `,"syslog_STRUCTURED_DATA":[`...)
		for _, element := range m.elements {
			dst = append(jsonscan.AppendQuoted(dst, element), ',')
		}
		dst = closeWith(dst, ']')
	}
	return append(appendText(dst, `,"syslog_MESSAGE":`, m.text), `,"syslog_DECODE_ERRORS":"false"`...)
}

func orDash(text []byte) []byte {
	if len(text) == 0 {
		return []byte("-")
	}
	return text
}

// closeWith ends an object or array in which a comma follows every item.
func closeWith(dst []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte(",")), bracket)
}

func appendNumber(dst []byte, key string, n int) []byte {
	if dst = append(dst, key...); n < 10 {
		return append(dst, '0'+byte(n))
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

// appendStamp needs no escapes, since the stamp was checked.
func appendStamp(dst []byte, key string, stamp []byte) []byte {
	if len(stamp) == 0 {
		return dst
	}
	return append(append(append(dst, key...), stamp...), '"')
}

func appendText(dst []byte, key string, text []byte) []byte {
	return jsonscan.AppendQuoted(append(dst, key...), text)
}

func appendIfAny(dst []byte, key string, text []byte) []byte {
	if len(text) == 0 {
		return dst
	}
	return appendText(dst, key, text)
}

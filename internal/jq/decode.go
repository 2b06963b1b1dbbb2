package jq

import (
	"encoding/json"
	"strings"

	"github.com/weir/weir/internal/format/jsonscan"
)

// decoder turns JSON that is known to be valid into gojq's values. Numbers keep their text.
// Strings share one copy of the document.
type decoder struct {
	rest string
	keys []string // of the objects that are open
}

func (d *decoder) decode(valid []byte, order *keyOrder) any {
	d.rest = string(valid)
	return d.value(order)
}

func (d *decoder) value(order *keyOrder) any {
	switch d.peek() {
	case '{':
		return d.object(order)
	case '[':
		list := []any{}
		for d.take(1); d.peek() != ']'; {
			list = append(list, d.value(order))
		}
		d.take(1)
		return list
	case '"':
		return d.text()
	case 't':
		d.take(len("true"))
		return true
	case 'f':
		d.take(len("false"))
		return false
	case 'n':
		d.take(len("null"))
		return nil
	}
	return json.Number(d.take(len(d.rest) - len(strings.TrimLeft(d.rest, "+-.0123456789Ee"))))
}

func (d *decoder) object(order *keyOrder) map[string]any {
	object, start := map[string]any{}, len(d.keys)
	for d.take(1); d.peek() != '}'; {
		key, before := d.text(), len(object)
		if object[key] = d.value(order); len(object) > before {
			d.keys = append(d.keys, key)
		}
	}
	d.take(1)
	order.learn(d.keys[start:])
	d.keys = d.keys[:start]
	return object
}

func (d *decoder) text() string {
	end, escaped := 1, false
	for ; d.rest[end] != '"'; end++ {
		if d.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	quoted := d.take(end + 1)
	if escaped {
		return string(jsonscan.AppendUnquoted(nil, []byte(quoted)))
	}
	return quoted[1:end]
}

// peek passes over white space and separators, and returns the byte that follows.
func (d *decoder) peek() byte {
	for d.rest[0] <= ' ' || d.rest[0] == ',' || d.rest[0] == ':' {
		d.rest = d.rest[1:]
	}
	return d.rest[0]
}

func (d *decoder) take(n int) (taken string) {
	taken, d.rest = d.rest[:n], d.rest[n:]
	return taken
}

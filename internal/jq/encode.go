package jq

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/itchyny/gojq"

	"github.com/weir/weir/internal/format/jsonscan"
)

var errTooDeep = fmt.Errorf("the jq program made a value that nests over the limit of %d levels", jsonscan.MaxDepth)

// appendJSON checks the size as it goes, since a value that holds another twice can be small in memory and vast as text.
func (o *keyOrder) appendJSON(dst []byte, value any, depth int) (_ []byte, err error) {
	if len(dst) > maxBytes {
		return nil, errTooLarge
	}
	switch value := value.(type) {
	case string:
		return jsonscan.AppendQuoted(dst, []byte(value)), nil
	case json.Number:
		return append(dst, value...), nil
	case int:
		return strconv.AppendInt(dst, int64(value), 10), nil
	case []any:
		return o.appendArray(dst, value, depth+1)
	case map[string]any:
		return o.appendObject(dst, value, depth+1)
	}
	scalar, err := gojq.Marshal(value)
	return append(dst, scalar...), err
}

func (o *keyOrder) appendArray(dst []byte, array []any, depth int) (_ []byte, err error) {
	if depth > jsonscan.MaxDepth {
		return nil, errTooDeep
	}
	dst = append(dst, '[')
	for i, element := range array {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = o.appendJSON(dst, element, depth); err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func (o *keyOrder) appendObject(dst []byte, object map[string]any, depth int) (_ []byte, err error) {
	if depth > jsonscan.MaxDepth {
		return nil, errTooDeep
	}
	dst = append(dst, '{')
	for i, key := range o.appendKeys(make([]string, 0, 16), object) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(jsonscan.AppendQuoted(dst, []byte(key)), ':')
		if dst, err = o.appendJSON(dst, object[key], depth); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

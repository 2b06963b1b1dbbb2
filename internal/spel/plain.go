package spel

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
	"maps"
	"slices"

	"github.com/weir/weir/internal/format/jsonscan"
)

// Go returns v as one of the types that [Headers] lists, in memory of its own.
// Decimals and other objects become their text.
func (v Value) Go() any {
	switch {
	case v.kind == kindNull:
		return nil
	case v.kind == kindBool:
		return v.bits != 0
	case v.kind.isInteger():
		return v.int()
	case v.kind == kindFloat:
		return parseDouble(v.String())
	case v.kind == kindDouble:
		return v.float()
	case v.kind == kindBytes:
		return bytes.Clone(v.bytes())
	case v.kind.isSequence():
		list := []any{}
		for _, item := range scratch().items(v) {
			list = append(list, item.Go())
		}
		return list
	case v.kind.isCollection():
		fields := map[string]any{}
		for pair := range slices.Chunk(scratch().items(v), 2) {
			fields[pair[0].String()] = pair[1].Go()
		}
		return fields
	}
	return v.String()
}

// Elements returns the items of a list or array.
func (v Value) Elements() (iter.Seq[Value], bool) {
	if !v.kind.isSequence() {
		return nil, false
	}
	if !v.has(formRaw) {
		return slices.Values(v.held()), true
	}
	return func(yield func(Value) bool) {
		a := scratch()
		for raw := range jsonscan.Elements(v.bytes()) {
			if !yield(a.decode(raw, v.form)) {
				return
			}
		}
	}, true
}

// Description is a value as `weir eval --json` prints it.
type Description struct {
	Type  string         `json:"type"`
	Value jsontext.Value `json:"value"`
	Text  string         `json:"text,omitzero"` // Java's rendering of a float or double
}

// Describe returns v's type and value. Bytes, decimals and infinite numbers are given as strings.
func (v Value) Describe() Description {
	d := Description{Type: v.Type()}
	if v.kind.isFloating() {
		d.Text = v.String()
	}
	d.Value = scratch().describable(v).AppendJSON(nil)
	return d
}

// describable also expands raw JSON, whose duplicate keys an encoder would refuse.
func (a *arena) describable(v Value) Value {
	switch {
	case v.kind == kindBytes, v.kind == kindDecimal:
		return stringValue(v.String())
	case v.kind.isCollection():
		items := slices.Clone(a.items(v))
		for i := range items {
			items[i] = a.describable(items[i])
		}
		return a.collection(v.kind, items)
	}
	return v
}

func (a *arena) fromGo(value any) Value {
	switch value := value.(type) {
	case nil:
		return Value{}
	case string:
		return stringValue(value)
	case int64:
		return intValue(value)
	case int:
		return intValue(value)
	case float64:
		return doubleValue(value)
	case bool:
		return boolValue(value)
	case []byte:
		return bytesValue(value)
	case Value:
		return value
	case []any:
		items := a.allocate(len(value))
		for i, item := range value {
			items[i] = a.fromGo(item)
		}
		return a.collection(kindList, items)
	case map[string]any:
		pairs := a.allocate(2 * len(value))
		for i, key := range slices.Sorted(maps.Keys(value)) {
			pairs[2*i], pairs[2*i+1] = stringValue(key), a.fromGo(value[key])
		}
		return a.collection(kindMap, pairs)
	}
	panic(failure("an expression cannot read a Go %T", value))
}

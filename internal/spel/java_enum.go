package spel

import (
	"slices"
	"strings"
	"unsafe"
)

// An enum's constants point to it and have their ordinal in bits.
type enum struct {
	name  string
	names []string
}

func newEnum(name, constants string) *enum { return &enum{name, strings.Fields(constants)} }

func (e *enum) constant(ordinal int) Value {
	return Value{kind: kindEnum, bits: uint64(ordinal), ptr: unsafe.Pointer(e)}
}

// ordinal converts an argument, which may also be a constant's name or ordinal.
func (e *enum) ordinal(v Value) int {
	i := -1
	switch {
	case v.kind == kindInt, v.kind == kindEnum && v.object[enum]() == e:
		i = int(v.int())
	case v.kind == kindString:
		i = slices.Index(e.names, v.str())
	}
	if i < 0 || i >= len(e.names) {
		panic(mismatch("a "+simpleName(e.name), v))
	}
	return i
}

func (e *enum) class() *class {
	c := &class{name: e.name, fields: map[string]Value{}, kinds: []kind{kindEnum}, statics: methods{
		"valueOf/1": func(_ *Machine, _ Value, a []Value) Value { return e.constant(e.ordinal(a[0])) },
	}}
	for i, name := range e.names {
		c.fields[name] = e.constant(i)
	}
	return c
}

var enumClass = &class{name: classNames[kindEnum], kinds: []kind{kindEnum}, methods: methods{
	"name/0":     toText,
	"ordinal/0":  func(_ *Machine, v Value, _ []Value) Value { return intValue(v.int()) },
	"getValue/0": func(_ *Machine, v Value, _ []Value) Value { return intValue(v.int() + 1) }, // of a month or weekday
}}

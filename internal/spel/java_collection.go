package spel

import (
	"slices"
	"strings"
)

// Collections cannot be changed. A set is a list without repeats, and a stream is the list itself.
func collectionClasses() []*class {
	return []*class{
		{
			name: classNames[kindList], kinds: []kind{kindList}, methods: merged(listMethods, streamMethods),
			aliases: []string{"java.util.List", "java.util.LinkedList", "java.util.Collection", "java.lang.Iterable"},
			statics: methods{"new/0-1": copyOf(kindList), "copyOf/1": copyOf(kindList), "of/0+": listOf},
		},
		{
			name: "java.util.Set", aliases: []string{"java.util.HashSet", "java.util.LinkedHashSet"}, kinds: []kind{kindList},
			statics: methods{"new/0-1": then(copyOf(kindList), unique), "copyOf/1": then(copyOf(kindList), unique), "of/0+": then(listOf, unique)},
		},
		{name: "java.util.TreeSet", statics: methods{"new/0-1": then(then(copyOf(kindList), unique), sorted)}},
		{
			name: classNames[kindMap], aliases: []string{"java.util.Map", "java.util.HashMap"}, kinds: []kind{kindMap}, methods: mapMethods,
			statics: methods{
				"new/0-1": copyOf(kindMap), "copyOf/1": copyOf(kindMap), "of/0+": mapOf,
				"entry/2": func(m *Machine, _ Value, a []Value) Value { return m.collectionOf(kindEntry, a...) },
			},
		},
		{name: classNames[kindEntry], kinds: []kind{kindEntry}, methods: methods{
			"getKey/0":   func(_ *Machine, v Value, _ []Value) Value { return v.held()[0] },
			"getValue/0": func(_ *Machine, v Value, _ []Value) Value { return v.held()[1] },
		}},
		{name: "java.util.Arrays", statics: methods{
			"asList/0+": listOf, "stream/1": listOf,
			"toString/1":    then(copyOf(kindList), toText),
			"equals/2":      objectsStatics["equals/2"],
			"copyOfRange/3": func(m *Machine, _ Value, a []Value) Value { return m.slice(a[0], a[1].toInt(), a[2].toInt()) },
		}},
		{name: "java.util.Collections", statics: collectionsStatics},
		{name: "org.springframework.util.StringUtils", statics: stringUtilsStatics},
	}
}

// then calls a method without arguments on the result of another.
func then(first, second function) function {
	return func(m *Machine, v Value, args []Value) Value { return second(m, first(m, v, args), nil) }
}

func copyOf(k kind) function {
	return func(m *Machine, _ Value, args []Value) Value {
		switch {
		case len(args) == 0 || args[0].kind == kindInt:
			return m.collection(k, nil)
		case k == kindMap:
			return m.collection(k, m.items(args[0].to(kindMap)))
		}
		return m.collection(k, m.toItems(args[0]))
	}
}

func listOf(m *Machine, _ Value, args []Value) Value {
	if len(args) == 1 && args[0].kind == kindArray {
		return args[0].as(kindList)
	}
	return m.collectionOf(kindList, args...)
}

func mapOf(m *Machine, _ Value, args []Value) Value {
	if len(args)%2 != 0 {
		panic(failure("Map.of takes keys and values in pairs"))
	}
	return m.collectionOf(kindMap, distinct(args, 2)...)
}

// rearranged makes a method that changes a copy of a list's items.
func rearranged(change func(items []Value) []Value) function {
	return func(m *Machine, v Value, _ []Value) Value {
		return m.collection(kindList, change(m.collectionOf(kindList, m.items(v)...).held()))
	}
}

var (
	unique   = rearranged(func(items []Value) []Value { return distinct(items, 1) })
	sorted   = rearranged(func(items []Value) []Value { slices.SortStableFunc(items, compare); return items })
	reversed = rearranged(func(items []Value) []Value { slices.Reverse(items); return items })
)

func isEmpty(m *Machine, v Value, _ []Value) Value { return boolValue(m.count(v) == 0) }

func (m *Machine) slice(v Value, from, to int) Value {
	if v.kind == kindBytes {
		checkRange(from, to, int(v.size))
		return bytesValue(v.bytes()[from:to])
	}
	items := m.toItems(v)
	checkRange(from, to, len(items))
	return m.collection(v.kind, items[from:to])
}

var listMethods = methods{
	"size/0": size, "isEmpty/0": isEmpty, "reversed/0": reversed,
	"get/1":       func(m *Machine, v Value, a []Value) Value { return m.element(v, a[0].toInt()) },
	"getFirst/0":  func(m *Machine, v Value, _ []Value) Value { return m.element(v, 0) },
	"getLast/0":   func(m *Machine, v Value, _ []Value) Value { return m.element(v, m.count(v)-1) },
	"contains/1":  func(m *Machine, v Value, a []Value) Value { return boolValue(find(m.items(v), 1, a[0]) >= 0) },
	"indexOf/1":   func(m *Machine, v Value, a []Value) Value { return intValue(find(m.items(v), 1, a[0])) },
	"subList/2":   func(m *Machine, v Value, a []Value) Value { return m.slice(v, a[0].toInt(), a[1].toInt()) },
	"toArray/0-1": func(m *Machine, v Value, _ []Value) Value { return m.collection(kindArray, m.items(v)) },
	"lastIndexOf/1": func(m *Machine, v Value, a []Value) Value {
		for i, item := range slices.Backward(m.items(v)) {
			if item.equals(a[0]) {
				return intValue(i)
			}
		}
		return intValue(-1)
	},
	"containsAll/1": func(m *Machine, v Value, a []Value) Value {
		return boolValue(m.countDistinct(m.items(v), m.toItems(a[0])) == m.countDistinct(m.items(v)))
	},
}

func (m *Machine) countDistinct(lists ...[]Value) int {
	return len(distinct(m.collectionOf(kindList, slices.Concat(lists...)...).held(), 1))
}

var streamMethods = methods{
	"stream/0": itself, "toList/0": copyItems, "distinct/0": unique, "sorted/0": sorted,
	"count/0": func(m *Machine, v Value, _ []Value) Value { return longValue(int64(m.count(v))) },
	"limit/1": func(m *Machine, v Value, a []Value) Value { return m.slice(v, 0, min(a[0].toInt(), m.count(v))) },
	"skip/1": func(m *Machine, v Value, a []Value) Value {
		return m.slice(v, min(a[0].toInt(), m.count(v)), m.count(v))
	},
	"sum/0": func(m *Machine, v Value, _ []Value) Value {
		total := intValue(0)
		for _, item := range m.items(v) {
			total = m.arithmetic('+', total, item)
		}
		return total
	},
}

func copyItems(m *Machine, v Value, _ []Value) Value { return m.collection(kindList, m.items(v)) }

var mapMethods = methods{
	"size/0": size, "isEmpty/0": isEmpty,
	"get/1":          getOrDefault,
	"getOrDefault/2": getOrDefault,
	"containsKey/1": func(m *Machine, v Value, a []Value) Value {
		_, ok := m.lookup(v, a[0])
		return boolValue(ok)
	},
	"containsValue/1": func(m *Machine, v Value, a []Value) Value {
		return boolValue(find(m.column(v, 1).held(), 1, a[0]) >= 0)
	},
	"keySet/0":   func(m *Machine, v Value, _ []Value) Value { return m.column(v, 0) },
	"values/0":   func(m *Machine, v Value, _ []Value) Value { return m.column(v, 1) },
	"entrySet/0": func(m *Machine, v Value, _ []Value) Value { return m.collection(kindList, m.entries(v)) },
}

func getOrDefault(m *Machine, v Value, args []Value) Value {
	if value, ok := m.lookup(v, args[0]); ok {
		return value
	}
	return optional(args, 1, Value{})
}

// column lists a map's keys (0) or values (1).
func (m *Machine) column(v Value, which int) Value {
	pairs := m.items(v)
	items := m.allocate(len(pairs) / 2)
	for i := range items {
		items[i] = pairs[2*i+which]
	}
	return m.collection(kindList, items)
}

var collectionsStatics = methods{
	"emptyList/0": listOf, "emptyMap/0": mapOf, "singletonMap/2": mapOf,
	"singletonList/1": func(m *Machine, _ Value, a []Value) Value { return m.collectionOf(kindList, a...) },
	"max/1":           pickItem(slices.MaxFunc),
	"min/1":           pickItem(slices.MinFunc),
	"frequency/2": func(m *Machine, _ Value, a []Value) Value {
		n := 0
		for _, item := range m.toItems(a[0]) {
			n += int(boolValue(item.equals(a[1])).bits)
		}
		return intValue(n)
	},
	"disjoint/2": func(m *Machine, _ Value, a []Value) Value {
		x, y := m.toItems(a[0]), m.toItems(a[1])
		return boolValue(m.countDistinct(x, y) == m.countDistinct(x)+m.countDistinct(y))
	},
}

func pickItem(pick func([]Value, func(x, y Value) int) Value) function {
	return func(m *Machine, _ Value, args []Value) Value {
		items := m.toItems(args[0])
		if len(items) == 0 {
			panic(failure("the list is empty"))
		}
		return pick(items, compare)
	}
}

var stringUtilsStatics = methods{
	"hasText/1": func(_ *Machine, _ Value, a []Value) Value {
		return boolValue(!a[0].IsNull() && !isBlank(a[0].toString()))
	},
	"hasLength/1": func(_ *Machine, _ Value, a []Value) Value { return boolValue(!a[0].IsNull() && a[0].toString() != "") },
	"capitalize/1": func(m *Machine, _ Value, a []Value) Value {
		s := a[0].toString()
		end, _ := unitOffset(s, 1)
		return m.join(stringValue(strings.ToUpper(s[:end])), stringValue(s[end:]))
	},
}

package spel

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A function is a Java method or constructor. v is the receiver, if there is one. It must not keep args.
type function func(m *Machine, v Value, args []Value) Value

// methods are keyed by name and number of arguments: "trim/0", "substring/1-2" or "format/1+".
// A final "!" marks one whose result changes from call to call. A constructor's name is "new".
type methods map[string]function

// A class is a type that T(...) can name.
type class struct {
	name    string
	aliases []string
	kinds   []kind // of its instances
	methods methods
	statics methods
	fields  map[string]Value
}

func (c *class) holds(v Value) bool { return slices.Contains(c.kinds, v.kind) }

type method struct {
	least, most int
	varies      bool
	call        function
	owner       *class
}

type methodsByName map[string][]method

// library indexes the classes on first use. Where two classes give a kind the same method, the later one wins.
var library = sync.OnceValue(func() (index struct {
	classes  map[string]*class
	instance methodsByName
	static   map[*class]methodsByName
}) {
	index.classes, index.instance, index.static = map[string]*class{}, methodsByName{}, map[*class]methodsByName{}
	for _, c := range allClasses() {
		for _, name := range append(c.aliases, c.name) {
			index.classes[name], index.classes[simpleName(name)] = c, c
		}
		index.instance.add(c, c.methods)
		index.static[c] = methodsByName{}
		index.static[c].add(c, c.statics)
	}
	return index
})

func (index methodsByName) add(owner *class, declared methods) {
	for signature, call := range declared {
		m := method{call: call, owner: owner}
		signature, m.varies = strings.CutSuffix(signature, "!")
		name, arity, _ := strings.Cut(signature, "/")
		m.least, m.most = int(arity[0]-'0'), int(arity[len(arity)-1]-'0')
		if strings.HasSuffix(arity, "+") {
			m.most = math.MaxInt
		}
		index[name] = append(index[name], m)
	}
}

func (index methodsByName) names() []string { return slices.Collect(maps.Keys(index)) }

// taking returns the methods of this name that take so many arguments.
func (index methodsByName) taking(name string, arguments int) []method {
	return slices.DeleteFunc(slices.Clone(index[name]), func(m method) bool { return arguments < m.least || arguments > m.most })
}

// arities describes the numbers of arguments that the methods of this name take, as in "1 or 2 arguments".
func (index methodsByName) arities(name string) string {
	var counts []string
	for n := range 10 {
		found := index.taking(name, n)
		if slices.ContainsFunc(found, func(m method) bool { return m.most == math.MaxInt }) {
			counts = append(counts, strconv.Itoa(n), "more")
			break
		}
		if len(found) > 0 {
			counts = append(counts, strconv.Itoa(n))
		}
	}
	if slices.Equal(counts, []string{"1"}) {
		return "1 argument"
	}
	return strings.Join(counts, " or ") + " arguments"
}

// A dispatch gives one method's function for each kind of receiver.
type dispatch [kindCount]function

func dispatchOf(candidates []method) *dispatch {
	var d dispatch
	for _, m := range candidates {
		for _, k := range m.owner.kinds {
			d[k] = m.call
		}
	}
	return &d
}

// getterNames lists the methods that a property may stand for, the preferred one last.
func getterNames(property string) []string {
	capitalised := strings.ToUpper(property[:1]) + property[1:]
	return []string{property, "is" + capitalised, "get" + capitalised}
}

func gettersOf(property string) *dispatch {
	var candidates []method
	for _, name := range getterNames(property) {
		candidates = append(candidates, library().instance.taking(name, 0)...)
	}
	d := dispatchOf(candidates)
	if property == "length" {
		d[kindArray], d[kindBytes] = size, size
	}
	return d
}

func size(m *Machine, v Value, _ []Value) Value { return intValue(m.count(v)) }

func itself(_ *Machine, v Value, _ []Value) Value { return v }

// always is a method that gives one value.
func always(v Value) function { return func(*Machine, Value, []Value) Value { return v } }

// optional returns argument i, or a default if the call has fewer.
func optional(args []Value, i int, otherwise Value) Value {
	if i < len(args) {
		return args[i]
	}
	return otherwise
}

// merged returns the methods of all the sets.
func merged(sets ...methods) methods {
	all := methods{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

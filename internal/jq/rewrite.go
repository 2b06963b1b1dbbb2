package jq

import (
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// prelude replaces the built-in functions that show the order of keys, and defines what [rewrite] calls.
const prelude = `
def keys_unsorted: if type == "object" then _weir_keys($_weir_order) else keys end;
def _weir_each: if type == "object" then .[_weir_keys($_weir_order)[]] else .[] end;
def map(f): [_weir_each | f];
def to_entries: [keys_unsorted[] as $k | {key: $k, value: .[$k]}];
def with_entries(f): to_entries | map(f) | from_entries;
def tojson: _weir_json($_weir_order);
def tostring: if type == "string" then . else tojson end;
def _weir_sum(a; b): a + b | _weir_size;
def _weir_product(a; b): b as $b | a as $a | _weir_fits($a; $b) | $a * $b;
def _weir_add_to(a; b): b as $b | a |= _weir_sum(.; $b);
def _weir_multiply_by(a; b): b as $b | a |= _weir_product(.; $b);
.`

// guarded names the prelude's function for each operator that can make a value grow exponentially.
var guarded = map[gojq.Operator]string{
	gojq.OpAdd: "_weir_sum", gojq.OpMul: "_weir_product",
	gojq.OpUpdateAdd: "_weir_add_to", gojq.OpUpdateMul: "_weir_multiply_by",
}

// compile returns code that takes a *keyOrder as its one variable.
func compile(query *gojq.Query) (*gojq.Code, error) {
	definitions, err := gojq.Parse(prelude)
	if err != nil {
		return nil, err
	}
	query.FuncDefs = append(definitions.FuncDefs, query.FuncDefs...)
	return gojq.Compile(query,
		gojq.WithVariables([]string{"$_weir_order"}),
		gojq.WithFunction("_weir_size", 0, 0, checkSize),
		gojq.WithFunction("_weir_fits", 2, 2, checkProduct),
		gojq.WithFunction("_weir_keys", 1, 1, func(object any, args []any) any {
			keys := []any{}
			for _, key := range args[0].(*keyOrder).appendKeys(nil, object.(map[string]any)) {
				keys = append(keys, key)
			}
			return keys
		}),
		gojq.WithFunction("_weir_json", 1, 1, func(value any, args []any) any {
			text, err := args[0].(*keyOrder).appendJSON(nil, value, 0)
			if err != nil {
				return err
			}
			return string(text)
		}))
}

// rewrite makes query iterate in key order and guard its operators. It returns the keys that the query writes out.
func rewrite(query *gojq.Query) (found literals) {
	walk(reflect.ValueOf(query), func(node any) {
		switch node := node.(type) {
		case *gojq.Query:
			if name, ok := guarded[node.Op]; ok {
				*node = gojq.Query{FuncDefs: node.FuncDefs, Term: call(name, node.Left, node.Right)}
			}
		case *gojq.Term:
			iterateInOrder(node)
		case *gojq.Object:
			found.addObject(node)
		case *gojq.Index:
			found.names = append(found.names, node.Name)
		case *gojq.String:
			found.names = append(found.names, node.Str)
		}
	})
	return found
}

// iterateInOrder turns a.b[].c into (a.b | _weir_each).c.
func iterateInOrder(term *gojq.Term) {
	for {
		i := slices.IndexFunc(term.SuffixList, func(s *gojq.Suffix) bool { return s.Iter })
		if i < 0 {
			return
		}
		before, each, after := *term, call("_weir_each"), term.SuffixList[i+1:]
		before.SuffixList = term.SuffixList[:i]
		if len(after) > 0 && after[0].Optional {
			each.SuffixList, after = after[:1], after[1:]
		}
		pipe := &gojq.Query{Left: &gojq.Query{Term: &before}, Op: gojq.OpPipe, Right: &gojq.Query{Term: each}}
		*term = gojq.Term{Type: gojq.TermTypeQuery, Query: pipe, SuffixList: after}
	}
}

func call(name string, args ...*gojq.Query) *gojq.Term {
	return &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}
}

// walk visits each node of a syntax tree after its children.
func walk(node reflect.Value, visit func(node any)) {
	switch node.Kind() {
	case reflect.Pointer:
		if !node.IsNil() {
			walk(node.Elem(), visit)
			visit(node.Interface())
		}
	case reflect.Struct:
		for _, field := range node.Fields() {
			walk(field, visit)
		}
	case reflect.Slice:
		for _, element := range node.Seq2() {
			walk(element, visit)
		}
	}
}

// literals is what a program's text says about the order of keys.
type literals struct {
	objects [][]string // the fixed keys of each object that it builds
	names   []string   // whatever could be a key, in the order of writing
}

func (l *literals) addObject(object *gojq.Object) {
	var keys []string
	for _, member := range object.KeyVals {
		key := member.Key
		if member.KeyString != nil {
			key = member.KeyString.Str
		} else if member.Val == nil {
			key = strings.TrimPrefix(key, "$")
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	l.objects, l.names = append(l.objects, keys), append(l.names, keys...)
}

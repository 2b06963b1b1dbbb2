package jq

import (
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// guarded names the prelude's function for each operator that can make a value grow exponentially.
var guarded = map[gojq.Operator]string{
	gojq.OpAdd: "_weir_sum", gojq.OpMul: "_weir_product",
	gojq.OpUpdateAdd: "_weir_add_to", gojq.OpUpdateMul: "_weir_multiply_by",
}

// rewrite makes query iterate in key order and guard its operators. It returns the keys that the query writes out.
func rewrite(query *gojq.Query) (found literals) {
	walk(reflect.ValueOf(query), func(node any) {
		switch node := node.(type) {
		case *gojq.Query:
			if gojq.OpAssign <= node.Op && node.Op <= gojq.OpUpdateAlt {
				walk(reflect.ValueOf(node.Left), guardIndex)
			}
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
		*term = gojq.Term{Type: gojq.TermTypeQuery, Query: pipe(&gojq.Query{Term: &before}, each), SuffixList: after}
	}
}

// guardIndex turns .[i] into .[i | _weir_path].
func guardIndex(node any) {
	if index, ok := node.(*gojq.Index); ok && index.Start != nil && !index.IsSlice {
		index.Start = pipe(index.Start, call("_weir_path"))
	}
}

func pipe(left *gojq.Query, right *gojq.Term) *gojq.Query {
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: &gojq.Query{Term: right}}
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

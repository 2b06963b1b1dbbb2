package jq

import "github.com/itchyny/gojq"

// prelude replaces the built-in functions that show the order of keys, can grow without bound or lose an integer's digits,
// and defines what [rewrite] calls.
const prelude = `
def keys_unsorted: if type == "object" then _weir_keys($_weir_order) else keys end;
def _weir_each: if type == "object" then .[_weir_keys($_weir_order)[]] else .[] end;
def map(f): [_weir_each | f];
def to_entries: [keys_unsorted[] as $k | {key: $k, value: .[$k]}];
def _weir_from_entries: from_entries;
def from_entries: map(.key // .Key // .name // .Name) as $keys | _weir_from_entries | _weir_learn($_weir_order; $keys);
def recurse: recurse(_weir_each?);
def paths: path(..) | select(. != []);
def paths(f): path(.. | select(f)) | select(. != []);
def with_entries(f): to_entries | map(f) | from_entries;
def tojson: _weir_json($_weir_order);
def tostring: if type == "string" then . else tojson end;
def _weir_sum(a; b): a + b | _weir_size;
def _weir_product(a; b): b as $b | a as $a | _weir_fits($a; $b) | $a * $b;
def _weir_add_to(a; b): b as $b | a |= _weir_sum(.; $b);
def _weir_multiply_by(a; b): b as $b | a |= _weir_product(.; $b);
def _weir_add: add; def add: if type == "object" then map(.) end | _weir_add | _weir_size;
def _weir_join(s): join(s); def join(s): if type == "object" then map(.) end | _weir_join(s) | _weir_size;
def _weir_setpath(p; v): setpath(p; v); def setpath(p; v): _weir_setpath(p | _weir_path; v);
def _weir_rounded(f): if type == "number" and fabs >= 9007199254740992 then . else f end;
def _weir_floor: floor; def floor: _weir_rounded(_weir_floor);
def _weir_ceil: ceil; def ceil: _weir_rounded(_weir_ceil);
def _weir_round: round; def round: _weir_rounded(_weir_round);
def _weir_trunc: trunc; def trunc: _weir_rounded(_weir_trunc);
.`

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
		gojq.WithFunction("_weir_path", 0, 0, checkPath),
		gojq.WithFunction("_weir_fits", 2, 2, checkProduct),
		gojq.WithFunction("_weir_keys", 1, 1, orderedKeys),
		gojq.WithFunction("_weir_learn", 2, 2, learnKeys),
		gojq.WithFunction("_weir_json", 1, 1, orderedJSON))
}

func orderedKeys(object any, args []any) any {
	keys := []any{}
	for _, key := range args[0].(*keyOrder).appendKeys(nil, object.(map[string]any)) {
		keys = append(keys, key)
	}
	return keys
}

// learnKeys passes on an object that was built from a list of keys, and notes their order unless one repeats.
func learnKeys(object any, args []any) any {
	var keys []string
	for _, key := range args[1].([]any) {
		keys = append(keys, key.(string))
	}
	if len(keys) == len(object.(map[string]any)) {
		args[0].(*keyOrder).learn(keys)
	}
	return object
}

func orderedJSON(value any, args []any) any {
	text, err := args[0].(*keyOrder).appendJSON(nil, value, 0)
	if err != nil {
		return err
	}
	return string(text)
}

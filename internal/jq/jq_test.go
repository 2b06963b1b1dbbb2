package jq

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/itchyny/gojq"

	"github.com/weir/weir/internal/format/jsonscan"
)

// evaluate returns the results as JSON, joined by spaces.
func evaluate(t testing.TB, source, input string) (string, error) {
	t.Helper()
	var program Program
	if err := program.UnmarshalText([]byte(source)); err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	var results []string
	for result, err := range program.Run([]byte(input), false) {
		if err != nil {
			return "", err
		}
		text, err := result.AppendJSON(nil)
		if err != nil {
			return "", err
		}
		results = append(results, string(text))
	}
	return strings.Join(results, " "), nil
}

func TestResultsAreThoseOfJQ(t *testing.T) {
	const input = `{"z": 1, "m": {"y": "b", "x": "a"}, "a": [3, 4]}`
	for source, want := range map[string]string{
		`.`:                                   `{"z":1,"m":{"y":"b","x":"a"},"a":[3,4]}`,
		`{z, b: .m.x, "a b": 2}`:              `{"z":1,"b":"a","a b":2}`,
		`.m | {x, y}`:                         `{"x":"a","y":"b"}`,
		`.z as $v | {$v, a}`:                  `{"v":1,"a":[3,4]}`,
		`.m | .q = 1 | .c = 2`:                `{"y":"b","x":"a","q":1,"c":2}`,
		`.m + {k: 1, d: 2}`:                   `{"y":"b","x":"a","k":1,"d":2}`,
		`.m | add, join("-")`:                 `"ba" "b-a"`,
		`.a[.z] = 0 | setpath(["a", 0]; 9).a`: `[9,0]`,
		`[.. | scalars], [.m | paths]`:        `[1,"b","a",3,4] [["y"],["x"]]`,
		`.m | with_entries(.key += "2")`:      `{"y2":"b","x2":"a"}`,
		`del(.m)`:                             `{"z":1,"a":[3,4]}`,
		`[.m[]] | @csv`:                       `"\"b\",\"a\""`,
		`.m | map(. + "!")`:                   `["b!","a!"]`,
		`keys, keys_unsorted`:                 `["a","m","z"] ["z","m","a"]`,
		`.m | to_entries[0]`:                  `{"key":"y","value":"b"}`,
		`.m | with_entries(.)`:                `{"y":"b","x":"a"}`,
		`"\(.m)", (.m | tojson)`:              `"{\"y\":\"b\",\"x\":\"a\"}" "{\"y\":\"b\",\"x\":\"a\"}"`,
		`.m[] |= ascii_upcase | .m`:           `{"y":"B","x":"A"}`,
		`.a[] += .z | .a[] *= 2 |.a`:          `[8,10]`,
		`[.[][]?]`:                            `["b","a",3,4]`,
		`[(1, 2) * (10, 100)]`:                `[10,20,100,200]`,
		`[[.a][][.z]]`:                        `[4]`,
		`1, halt, 2`:                          `1`,
		`empty`:                               ``,
		`.nothing, env, $ENV`:                 `null {} {}`,
		`def map(f): 7; map(.)`:               `7`,
	} {
		if got, err := evaluate(t, source, input); got != want || err != nil {
			t.Errorf("%s gave %s, %v; want %s", source, got, err, want)
		}
	}
}

func TestLongIntegersKeepTheirDigits(t *testing.T) {
	got, err := evaluate(t, `.[0], .[0] == 9007199254740992, .[0] + 1, .[1], .[1] * 10, (.[1] | tostring)`,
		`[9007199254740993, 123456789012345678901234567890]`)
	want := `9007199254740993 false 9007199254740994 123456789012345678901234567890 1234567890123456789012345678900 "123456789012345678901234567890"`
	if got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRunawaysEnd(t *testing.T) {
	for source, want := range map[string]error{
		`def f: f; f`:                                errTooManySteps,
		`try last(repeat(1)) catch 1`:                errTooManySteps,
		`reduce range(99) as $i ("x"; . + .)`:        errTooLarge,
		`{a: "x"} | until(false; .a += .a)`:          errTooLarge,
		`{n: 5e8} | .a[.n] = 1`:                      errTooLarge,
		`setpath([5e8]; 1)`:                          errTooLarge,
		`"x" | until(false; [., .] | add)`:           errTooLarge,
		`"x" * 2e9`:                                  errTooLarge,
		`reduce range(99) as $i ("0123456"; [., .])`: errTooLarge,
		`reduce range(2000) as $i (1; [.])`:          errTooDeep,
	} {
		if _, err := evaluate(t, source, `null`); !errors.Is(err, want) {
			t.Errorf("%s gave %v; want %v", source, err, want)
		}
	}
}

func TestBudgetEndsInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget(0)
		for b.Done() == nil {
			time.Sleep(time.Second)
		}
		if !errors.Is(b.Err(), errTooSlow) {
			t.Errorf("got %v", b.Err())
		}
	})
}

func TestRefusedPrograms(t *testing.T) {
	for source, want := range map[string]string{
		`.a | | .b`:              "at character 6",
		`import "a" as $a; $a`:   "cannot import",
		`include "a"; .`:         "cannot import",
		`input`:                  "not allowed",
		`no_such_function(.; 1)`: "no_such_function/2",
	} {
		if err := new(Program).UnmarshalText([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", source, err, want)
		}
	}
}

func FuzzDecodeAndEncode(f *testing.F) {
	for _, seed := range []string{`{"b":1,"a":[true,false,null,-1.5e+3],"b":{}}`, ` "a\"\\\ud83d\ude00" `, `[[],{"":0}]`, `12`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, doc []byte) {
		if jsonscan.Validate(doc) != nil {
			return
		}
		reference := func(doc []byte) (value any) {
			decoder := json.NewDecoder(bytes.NewReader(doc))
			decoder.UseNumber()
			if err := decoder.Decode(&value); err != nil {
				t.Fatal(err)
			}
			return value
		}
		var order keyOrder
		value := new(decoder).decode(doc, &order)
		encoded, err := order.appendJSON(nil, value, 0)
		if want := reference(doc); err != nil || !reflect.DeepEqual(value, want) || !reflect.DeepEqual(reference(encoded), want) {
			t.Errorf("decoded as %s and encoded as %s, %v", gojq.Preview(value), encoded, err)
		}
	})
}

func TestRoundingLeavesLongIntegersAlone(t *testing.T) {
	got, err := evaluate(t, `.[] | [floor, ceil, round, trunc]`, `[-9007199254740993, -2.5]`)
	if want := `[-9007199254740993,-9007199254740993,-9007199254740993,-9007199254740993] [-3,-2,-3,-2]`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

package spel

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

const order = `{"id": 9007199254740993, "huge": 123456789012345678901234567890, "price": 1.10, "tiny": 1e-400,
	"user": {"name": "Inès \"I\""}, "tags": ["a", "b"], "twice": 1, "twice": 2, "\u006bey": 3}`

func text(payload string) *Message {
	return &Message{Payload: []byte(payload), Headers: headerMap{"region": "eu"}}
}

func compile(t testing.TB, scope *Scope, src string) *Expr {
	t.Helper()
	e, err := scope.Compile(src)
	if err != nil {
		t.Fatalf("%s: %v", src, err)
	}
	return e
}

func wantPayloads(t *testing.T, msg *Message, want map[string]string) {
	t.Helper()
	for src, payload := range want {
		v, err := evaluate(src, msg)
		if got := string(v.AppendPayload(nil)); err != nil || got != payload {
			t.Errorf("%s = %s, %v; want %s", src, got, err, payload)
		}
	}
}

func TestPayloadsKeepDigitsAndOrder(t *testing.T) {
	wantPayloads(t, text(order), map[string]string{
		"{z: payload.id, a: payload.huge, m: payload.price, t: payload.tiny}": `{"z":9007199254740993,"a":123456789012345678901234567890,"m":1.10,"t":1e-400}`,

		"payload.id == 9007199254740992L": "false",
		"payload.id == 9007199254740993L": "true",
		"payload.huge + 1":                "123456789012345678901234567891",
		"payload.price * 1":               "1.1",
		"payload.user":                    `{"name":"Inès \"I\""}`,
		"payload.user.name":               `Inès "I"`,
		"{payload.user.name + 1}":         `["Inès \"I\"1"]`,
		"{payload.twice, payload.key}":    "[2,3]",
		"{'a'.bytes, 1/0.0, {1: null}}":   `["YQ==","Infinity",{"1":null}]`,

		"#jsonPath(payload, '$').size()":                             "8",
		"#jsonPath(payload, '$[?(@.id == 9007199254740992)]')":       "[]",
		"{on: T(java.time.LocalDate).of(2031, 3, 4), '\"': '\\'[0]}": `{"on":"2031-03-04","\"":"\\"}`,
	})
}

func TestDifferencesFromSpring(t *testing.T) {
	wantPayloads(t, text(order), map[string]string{
		"2147483647 + 1":                             "2147483648",
		"(2147483647 + 1).class":                     "class java.lang.Long",
		"3 ^ 39":                                     "4052555153018976267",
		"T(Character).isDigit('1')":                  "true",
		"1 instanceof T(int)":                        "true",
		"{1, {2, 3}}.toString()":                     "[1, [2, 3]]",
		"T(Math).max(1, 2.5)":                        "2.5",
		"T(Math).round(7)":                           "7",
		"payload.user[name][0]":                      "I",
		"payload.user.keySet()":                      `["name"]`,
		"payload.tags.stream().count()":              "2",
		"payload.user instanceof T(Map)":             "true",
		"{0, 1}.![#root.payload.tags[#this]]":        `["a","b"]`,
		"new BigDecimal('-7').divide(2, 0, 'FLOOR')": "-4",
	})
}

func TestTextThatOnlyLooksLikeJSONKeepsItsGetters(t *testing.T) {
	wantPayloads(t, text("{hello"), map[string]string{"payload.length": "6", "payload.empty": "false"})
}

func TestErrors(t *testing.T) {
	const compileStage, lintStage, evalStage = "compile", "lint", "eval"
	for _, c := range []struct {
		stage, src, payload string
		pos                 int
		message             string
	}{
		{compileStage, "1 +", "", 3, "ends where a value"},
		{compileStage, "payload == 3000000000", "", 11, "write 3000000000L"},
		{compileStage, "T(Mth).abs(1)", "", 2, `did you mean "Math"`},
		{compileStage, "T(Runtime).getRuntime()", "", 2, "fixed set of Java types"},
		{compileStage, "new java.io.File('x')", "", 4, "unknown type java.io.File"},
		{compileStage, strings.Repeat("(", 200), "", 100, "deeper than 100"},
		{compileStage, strings.Repeat("1+", 40_000) + "1", "", 0, "the limit is 65536"},
		{compileStage, "payload.a.stream().map(x -> x)", "", 25, "no lambdas"},
		{compileStage, "payload.a in {1, 2}", "", 10, ".contains(x)"},
		{compileStage, "'payload.contains('x')'", "", 19, "written twice"},
		{lintStage, "Math.max(1, 2)", "", 0, "T(Math)"},
		{lintStage, "Integer.parseInt(payload)", "", 0, "T(Integer)"},
		{evalStage, "payload.containsKey('a')", `{"a":1}`, 8, "#jsonPath(payload, '$').containsKey"},
		{lintStage, "hello", "", 0, `'''hello''' or "'hello'"`},
		{lintStage, "paylod.id", "", 0, `did you mean "payload"`},
		{lintStage, "payload.toUppercase()", "", 8, `did you mean "toUpperCase"`},
		{lintStage, "payload.substring()", "", 8, "takes 1 or 2 arguments, not 0"},
		{lintStage, "T(Math).flor(payload)", "", 8, `did you mean "floor"`},
		{lintStage, "T(System).getenv('HOME')", "", 10, "no static method getenv"},
		{lintStage, "#jsonpath(payload, 'a')", "", 0, `did you mean "jsonPath"`},
		{lintStage, "#jsonPath(payload, '$.a[')", "", 19, "expected an index"},
		{lintStage, "payload.split('(?<=,)')", "", 14, "lookbehind are not supported"},
		{lintStage, "payload = 'x'", "", 8, "== compares"},
		{lintStage, "9223372036854775807L + 1", "", 21, "does not fit in 64 bits"},
		{lintStage, "new BigDecimal('9') ^ 999999999", "", 20, "more than 10000 digits"},
		{evalStage, "payload.a.b", `{"a":{"b":1},}`, 8, "invalid JSON at byte 14"},
		{evalStage, "payload.a", `a=1`, 8, "invalid JSON at byte 1"},
		{evalStage, "#jsonPath(payload, 'a')", `{"a":`, 0, "the payload is not JSON: invalid JSON at byte 6"},
		{evalStage, "payload.a.b", `{}`, 10, "?.b gives null"},
		{evalStage, "payload.a > 1", `{"a":"2"}`, 10, "parseInt"},
		{evalStage, "headers.regoin", "", 8, `did you mean "region"`},
		{evalStage, "payload.repeat(2000000000)", "x", 8, "limit of 128 MiB"},
		{evalStage, "T(String).format('%999999999s', payload)", "x", 10, "limit of 128 MiB"},
		{evalStage, "{payload}" + strings.Repeat(".![{#this,#this}]", 64), "x", -1, "limit of 128 MiB"},
	} {
		e, err := NewScope().Compile(c.src)
		stage := compileStage
		if err == nil {
			_, evalErr := e.Eval(new(Machine), text(c.payload))
			if stage, err = lintStage, e.Lint(); err == nil {
				stage, err = evalStage, evalErr
			} else if !reflect.DeepEqual(err, evalErr) {
				t.Errorf("%s: Lint gave %v, but Eval gave %v", c.src, err, evalErr)
			}
		}
		fault, ok := errors.AsType[*Error](err)
		if !ok || stage != c.stage || c.pos >= 0 && fault.Pos != c.pos || !strings.Contains(fault.Message, c.message) {
			t.Errorf("%.50s: %s gave %#v; want %s to give %q at %d", c.src, stage, err, c.stage, c.message, c.pos)
		}
	}
}

func TestLintPassesWhatSpringEvaluates(t *testing.T) {
	for _, c := range append(readCases(t, "testdata/spel.jsonl"), readCases(t, "testdata/library.jsonl")...) {
		if c.Result != nil {
			if err := compile(t, NewScope(), c.Expr).Lint(); err != nil {
				t.Errorf("%s: %v", c.Expr, err)
			}
		}
	}
}

func TestBoolNeedsARealBoolean(t *testing.T) {
	if ok, err := compile(t, NewScope(), "payload == 'true'").Bool(new(Machine), text("true")); !ok || err != nil {
		t.Errorf("got %v, %v", ok, err)
	}
	if _, err := compile(t, NewScope(), "payload").Bool(new(Machine), text("true")); err == nil {
		t.Error("a String passed as a boolean")
	}
}

func TestConstant(t *testing.T) {
	for src, want := range map[string]bool{
		"'a' + 1": true, "{a: T(Math).abs(-1)}": true, "payload": false, "T(UUID).randomUUID()": false,
		"new Date()": false, "T(Instant).now()": false, "new Random().nextInt(9)": false, "T(Math).random()": false,
	} {
		if _, got := compile(t, NewScope(), src).Constant(); got != want {
			t.Errorf("%s: constant is %v", src, got)
		}
	}
}

func TestEvalRoot(t *testing.T) {
	root := map[string]any{"body": `{"n":[1,2]}`, "statusCode": int64(200), "headers": map[string]any{"etag": []byte("x")}}
	v, err := compile(t, NewScope(), "{ok: statusCode == 200, n: body.n, tag: headers[etag], size: size()}").EvalRoot(new(Machine), root)
	want := map[string]any{"ok": true, "n": []any{int64(1), int64(2)}, "tag": []byte("x"), "size": int64(3)}
	if err != nil || !reflect.DeepEqual(v.Go(), want) {
		t.Errorf("got %v, %v", v, err)
	}
}

func TestElements(t *testing.T) {
	for _, src := range []string{"payload.tags", "'a b'.split(' ')", "{'a', 'b'}"} {
		v, _ := evaluate(src, text(order))
		if items, ok := v.Elements(); !ok || fmt.Sprint(slices.Collect(items)) != "[a b]" {
			t.Errorf("%s has the wrong elements: %v", src, v)
		}
	}
	if _, ok := stringValue("ab").Elements(); ok {
		t.Error("a String has elements")
	}
}

func TestOneScanServesAScope(t *testing.T) {
	scope, msg := NewScope(), text(`{"a":1,"b":2}`)
	a, b := compile(t, scope, "payload.a"), compile(t, scope, "#jsonPath(payload, '$.b')")
	var m Machine
	msg.Memo = new(Memo)
	x, _ := a.Eval(&m, msg)
	y, _ := b.Eval(&m, msg)
	if x.String() != "1" || y.String() != "2" || len(m.scans) != 1 {
		t.Errorf("got %v and %v in %d scans", x, y, len(m.scans))
	}
}

func TestAnExpressionIsSharedBetweenGoroutines(t *testing.T) {
	e := compile(t, NewScope(), "{'x', 'y'}.contains(payload.s) + payload.s.replaceAll(payload.s, '$0$0')")
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			var m Machine
			for i := range 200 {
				s := fmt.Sprint(worker, "-", i)
				if v, err := e.Eval(&m, text(`{"s":"`+s+`"}`)); err != nil || v.String() != "false"+s+s {
					t.Errorf("got %v, %v", v, err)
				}
			}
		})
	}
	group.Wait()
}

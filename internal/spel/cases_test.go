package spel

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"iter"
	"maps"
	"os"
	"reflect"
	"testing"
)

type headerMap map[string]any

func (h headerMap) All() iter.Seq2[string, any] { return maps.All(h) }

func (h headerMap) Header(name string) (any, bool) {
	v, ok := h[name]
	return v, ok
}

// A recordedCase holds what Spring's own evaluator gave.
type recordedCase struct {
	Expr        string         `json:"expr"`
	Headers     headerMap      `json:"headers"`
	Payload     jsontext.Value `json:"payload"`
	PayloadType string         `json:"payloadType"`
	Result      map[string]any `json:"result"`
	Error       struct {
		Phase string `json:"phase"`
	} `json:"error"`
}

func (c *recordedCase) message(t testing.TB) *Message {
	for name, value := range c.Headers {
		if f, ok := value.(float64); ok && f == float64(int64(f)) {
			c.Headers[name] = int64(f)
		}
	}
	if c.PayloadType == "json" {
		return &Message{Payload: c.Payload, Kind: Parsed, Headers: c.Headers}
	}
	var text string
	if err := json.Unmarshal(c.Payload, &text); err != nil {
		t.Fatal(err)
	}
	return &Message{Payload: []byte(text), Kind: map[string]PayloadKind{"string": Text, "bytes": Bytes}[c.PayloadType], Headers: c.Headers}
}

func readCases(t testing.TB, path string) (cases []recordedCase) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c recordedCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func evaluate(src string, msg *Message) (Value, error) {
	e, err := NewScope().Compile(src)
	if err != nil {
		return Value{}, err
	}
	return e.Eval(new(Machine), msg)
}

func TestRecordedCases(t *testing.T) {
	const wraps = "2147483647 + 1" // weir widens instead; see TestDifferencesFromSpring
	for _, c := range append(readCases(t, "testdata/spel.jsonl"), readCases(t, "testdata/library.jsonl")...) {
		if c.Expr == wraps {
			continue
		}
		v, err := evaluate(c.Expr, c.message(t))
		if fault, ok := errors.AsType[*Error](err); ok {
			if fault.Phase != c.Error.Phase {
				t.Errorf("%s (%s): %s error: %v; want %v %s", c.Expr, c.PayloadType, fault.Phase, err, c.Result, c.Error.Phase)
			}
			continue
		}
		described, err := json.Marshal(v.Describe())
		var got map[string]any
		if err = errors.Join(err, json.Unmarshal(described, &got)); err != nil || !reflect.DeepEqual(got, c.Result) {
			t.Errorf("%s (%s) = %s, %v; want %v %s", c.Expr, c.PayloadType, described, err, c.Result, c.Error.Phase)
		}
	}
}

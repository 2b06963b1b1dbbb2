package dsl_test

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"os"
	"reflect"
	"testing"

	"github.com/weir/weir/internal/dsl"
	_ "github.com/weir/weir/internal/seeded"
)

// recordedCase is what Spring Cloud Data Flow 2.11.5 made of one definition.
type recordedCase struct {
	Name   string `json:"name"`
	DSL    string `json:"dsl"`
	Result any    `json:"result"`
	Error  place  `json:"error"`
}

type place struct {
	Code  int  `json:"code"`
	Pos   int  `json:"pos"`
	Crash bool `json:"crash"`
}

func recordedCases(t testing.TB) []recordedCase {
	t.Helper()
	data, err := os.ReadFile("testdata/stream-dsl.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var cases []recordedCase
	for line := range bytes.Lines(data) {
		var c recordedCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func throughJSON[T any](t testing.TB, value any) (result T) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func asError(t testing.TB, err error) *dsl.Error {
	t.Helper()
	e, ok := errors.AsType[*dsl.Error](err)
	if !ok {
		t.Fatalf("got error %v, want a *dsl.Error", err)
	}
	return e
}

func TestRecordedCases(t *testing.T) {
	for _, c := range recordedCases(t) {
		if c.Error.Crash {
			continue // Data Flow gave no answer to compare with.
		}
		t.Run(c.DSL, func(t *testing.T) {
			s, err := dsl.Parse(c.Name, c.DSL)
			if c.Result == nil {
				if got := throughJSON[place](t, asError(t, err)); got != c.Error {
					t.Errorf("got %+v, want %+v", got, c.Error)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if got := throughJSON[any](t, s.Wiring()); !reflect.DeepEqual(got, c.Result) {
				t.Errorf("got  %v\nwant %v", got, c.Result)
			}
		})
	}
}

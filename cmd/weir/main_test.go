package main

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the reference pages in docs/")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"weir": main}) }

// TestScripts runs the sessions in testdata/ against the real command.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("WEIR_DATA_DIR", filepath.Join(env.WorkDir, "data"))
			env.Setenv("ROOT", root)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N COMMAND... runs a command that must exit with N.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec(args[1], args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
			// await TEXT COMMAND... repeats a command until it prints the text.
			"await": func(ts *testscript.TestScript, _ bool, args []string) {
				for deadline := time.Now().Add(2 * time.Minute); ts.Exec(args[1], args[2:]...) != nil || !strings.Contains(ts.ReadFile("stdout"), args[0]); {
					if time.Sleep(20 * time.Millisecond); time.Now().After(deadline) {
						ts.Fatalf("never printed %q", args[0])
					}
				}
			},
		},
	})
}

func weir(t *testing.T, args ...string) []byte {
	t.Helper()
	output, err := exec.Command("weir", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		t.Errorf("weir %q: %s", args, exit.Stderr)
	}
	return output
}

func TestReferencePagesFollowTheDeclarations(t *testing.T) {
	for _, kind := range []string{"source", "processor", "sink"} {
		path, want := "../../docs/"+kind+"s.md", weir(t, "app", "list", "--markdown", "--type", kind)
		if *update {
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run `go test ./cmd/weir -run Reference -update`", path)
		}
	}
}

func TestEveryAppIsDocumentedWithValidExamples(t *testing.T) {
	variable := regexp.MustCompile(`\$\{env:(\w+)}`)
	for _, d := range builtIn {
		if d.Summary == "" || len(d.Examples) == 0 {
			t.Errorf("the %s %s lacks a summary or an example", d.Name, d.Type)
		}
		for _, example := range d.Examples {
			for _, match := range variable.FindAllStringSubmatch(example, -1) {
				t.Setenv(match[1], "for-the-example")
			}
			weir(t, "explain", "--", example)
		}
		for i, option := range d.Options {
			if option.Doc == "" || d.Option(option.Name) != &d.Options[i] {
				t.Errorf("--%s of the %s %s is undocumented, or hidden by another", option.Name, d.Name, d.Type)
			}
		}
	}
}

// The packages check every recorded case. This checks that the commands print them in the same shape.
func TestCommandsPrintRecordedCases(t *testing.T) {
	type outcome struct {
		Result any            `json:"result"`
		Error  map[string]any `json:"error"`
	}
	type recorded struct {
		outcome
		Name        string         `json:"name"`
		DSL         string         `json:"dsl"`
		Expr        string         `json:"expr"`
		Payload     string         `json:"payload"`
		PayloadType string         `json:"payloadType"`
		Headers     jsontext.Value `json:"headers"`
	}
	for _, path := range []string{"../../internal/dsl/testdata/stream-dsl.jsonl", "../../internal/spel/testdata/spel.jsonl"} {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for lines := bufio.NewScanner(bytes.NewReader(content)); lines.Scan(); {
			var c recorded
			if json.Unmarshal(lines.Bytes(), &c) != nil || c.Error["crash"] != nil {
				continue
			}
			args := []string{"explain", "--syntax", "--json", "--name", c.Name, "--", c.DSL}
			if c.PayloadType != "" {
				args = []string{"eval", "--json", "--payload=" + c.Payload, "--payload-type", c.PayloadType, "--headers", string(c.Headers), "--", c.Expr}
				delete(c.Error, "code")
			}
			if c.Expr == "2147483647 + 1" { // Java wraps, and weir widens
				c.Result = map[string]any{"type": "long", "value": 2147483648.0}
			}
			var got outcome
			err := json.Unmarshal(weir(t, args...), &got)
			for key := range got.Error {
				if _, recorded := c.Error[key]; !recorded {
					delete(got.Error, key)
				}
			}
			if err != nil || !reflect.DeepEqual(got, c.outcome) {
				t.Errorf("%q\ngot  %v, %v\nwant %v", args, got, err, c.outcome)
			}
		}
	}
}

package manifest

import (
	"bytes"
	"encoding/json/v2"
	"maps"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestSchemaHasTheLoadersKeys(t *testing.T) {
	type object struct {
		Properties map[string]any `json:"properties"`
	}
	var schema struct {
		object
		Defs map[string]object `json:"$defs"`
	}
	if err := json.Unmarshal(Schema, &schema); err != nil {
		t.Fatal(err)
	}
	compare := func(described object, read keys) {
		if got, want := slices.Sorted(maps.Keys(described.Properties)), slices.Sorted(maps.Keys(read)); !slices.Equal(got, want) {
			t.Errorf("the schema has %v, the loader %v", got, want)
		}
	}
	compare(schema.object, reader{}.fileKeys())
	compare(schema.Defs["stream"], reader{}.streamKeys(nil))
}

// TestSchemaAgreesWithTheLoader puts every kind of value in every position. JSON is YAML, so both can read it.
func TestSchemaAgreesWithTheLoader(t *testing.T) {
	schema := compileSchema(t)
	positions := [][2]string{
		{``, ``},
		{`{"properties": `, `}`},
		{`{"properties": {"k": `, `}}`},
		{`{"imports": `, `}`},
		{`{"imports": [`, `]}`},
		{`{"processors": `, `}`},
		{`{"processors": {"p": `, `}}`},
		{`{"streams": `, `}`},
		{`{"streams": {"s": `, `}}`},
		{`{"streams": {"s": {"definition": `, `}}}`},
		{`{"streams": {"s": {"definition": "a", "properties": `, `}}}`},
	}
	values := []string{
		`null`, `""`, `"a"`, `1`, `true`, `[]`, `["a"]`, `[["a"]]`, `{}`, `{"a": "b"}`, `{"a": {"b": 1}}`, `{"a": [1]}`,
		`{"9a": "b"}`, `{"é": "b"}`, `{"a.b": "c"}`, `{"-a": "b"}`, `{"definition": "a"}`, `{"definition": "a", "x": 1}`,
	}
	for _, position := range positions {
		for _, value := range values {
			document := position[0] + value + position[1]
			var decoded any
			if err := json.Unmarshal([]byte(document), &decoded); err != nil {
				t.Fatal(err)
			}
			_, loaderErr := readFile(&source{path: "weir.yaml", content: document}, new(budget))
			if schemaErr := schema.Validate(decoded); (schemaErr == nil) != (loaderErr == nil) {
				t.Errorf("%s\nschema: %v\nloader: %v", document, schemaErr, loaderErr)
			}
		}
	}
}

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("weir.schema.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("weir.schema.json")
}

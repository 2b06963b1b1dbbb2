package api

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

func openAPI(c *call) (object, error) {
	paths := map[string]object{}
	for _, r := range c.routes {
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = r.operation()
	}
	refusal := func(description string, shape reflect.Type) object {
		return object{"description": description, "content": object{jsonType: object{"schema": schemaOf(shape)}}}
	}
	return object{
		"openapi": "3.0.3",
		"info": object{"title": "weir", "version": c.server.Version,
			"description": "Spring Cloud Data Flow's REST API, and weir's own routes. Query parameters may also come in a form."},
		"paths": paths,
		"components": object{
			"securitySchemes": object{"basic": object{"type": "http", "scheme": "basic"}, "bearer": object{"type": "http", "scheme": "bearer"}},
			"responses": object{
				"Forbidden": refusal("A role is missing, or the request comes from another site.", reflect.TypeFor[errorResource]()),
				"Error":     refusal("The request was refused or has failed.", reflect.TypeFor[errorsResource]()),
			},
		},
	}, nil
}

func (r route) operation() object {
	success := object{"description": http.StatusText(r.status)}
	if r.mediaType != "" {
		content := object{r.mediaType: object{"schema": schemaOf(r.reply)}}
		if r.takes("follow") {
			content[textType] = object{"schema": schemaOf(nil)}
		}
		success["content"] = content
	}
	operation := object{"summary": r.summary, "parameters": r.parameters(), "x-roles": r.roles, "responses": object{
		strconv.Itoa(r.status): success,
		"403":                  object{"$ref": "#/components/responses/Forbidden"},
		"default":              object{"$ref": "#/components/responses/Error"},
	}}
	if r.roles != nil { // a server on loopback may need no login
		operation["security"] = []object{{"basic": []string{}}, {"bearer": []string{}}, {}}
	}
	if r.body != nil {
		operation["requestBody"] = object{"content": object{jsonType: object{"schema": schemaOf(r.body)}}}
	}
	return operation
}

func (r route) parameters() (described []object) {
	params := slices.Clone(r.params)
	for segment := range strings.SplitSeq(r.path, "/") {
		if name := strings.Trim(segment, "{}"); name != segment && !r.takes(name) {
			params = append(params, text(name, ""))
		}
	}
	for _, p := range params {
		schema := object{"type": p.kind}
		if p.kind == "integer" {
			schema["minimum"] = p.least
		} else if p.choices != nil {
			schema["enum"] = p.choices
		}
		place := "query"
		if strings.Contains(r.path, "{"+p.name+"}") {
			place, p.required = "path", true
		}
		described = append(described, object{"name": p.name, "in": place, "required": p.required, "description": p.doc, "schema": schema})
	}
	return described
}

// schemaOf describes the JSON of a type. With no type it describes bytes.
func schemaOf(t reflect.Type) object {
	switch t {
	case nil:
		return object{"type": "string", "format": "binary"}
	case reflect.TypeFor[[]byte]():
		return object{"type": "string", "format": "byte"}
	case reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	}
	switch t.Kind() {
	case reflect.String:
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int, reflect.Int64:
		return object{"type": "integer", "format": "int64"}
	case reflect.Float64:
		return object{"type": "number"}
	case reflect.Slice:
		return object{"type": "array", "items": schemaOf(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	case reflect.Struct:
		return schemaOfStruct(t)
	case reflect.Pointer:
		schema := schemaOf(t.Elem())
		schema["nullable"] = true
		return schema
	default:
		return object{"nullable": true}
	}
}

func schemaOfStruct(t reflect.Type) object {
	fields, optional := object{}, map[string]bool{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		fields[name], optional[name] = schemaOf(field.Type), options != ""
		if name == "_embedded" && field.Type.Kind() == reflect.Map {
			item := reflect.Zero(field.Type.Elem().Elem()).Interface().(listed)
			fields[name] = object{"type": "object", "properties": object{item.listName(): schemaOf(field.Type.Elem())}}
		}
	}
	schema := object{"type": "object", "properties": fields}
	if required := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return optional[name] }); len(required) > 0 {
		schema["required"] = required
	}
	return schema
}

package api

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A param is a parameter of a route, in its path, query or form.
type param struct {
	name, doc string
	kind      string // its type in OpenAPI
	required  bool
	least     int      // of an integer
	choices   []string // if only these will do
}

func text(name, doc string) param { return param{name: name, doc: doc, kind: "string"} }
func flag(name, doc string) param { return param{name: name, doc: doc, kind: "boolean"} }

func integer(name string, least int, doc string) param {
	return param{name: name, doc: doc, kind: "integer", least: least}
}

func (p param) needed() param {
	p.required = true
	return p
}

func (p param) oneOf(choices ...string) param {
	p.choices = choices
	return p
}

// check takes an empty value for one that was not given.
func (p param) check(value string) error {
	number, err := strconv.ParseInt(value, 10, 32)
	switch _, isFlag := parseFlag(value); {
	case value == "" && p.required:
		return failf(http.StatusBadRequest, "MissingServletRequestParameter", "give the parameter %s, in the query or a form. %s", p.name, p.doc)
	case value == "":
	case p.kind == "boolean" && !isFlag:
		return badValuef("%s is true or false, not %.60q", p.name, value)
	case p.kind == "integer" && (err != nil || int(number) < p.least):
		return badValuef("%s is a whole number from %d to %d, not %.60q", p.name, p.least, math.MaxInt32, value)
	case p.choices != nil && !slices.Contains(p.choices, value):
		return badValuef("%s is one of %s, not %.60q", p.name, strings.Join(p.choices, ", "), value)
	}
	return nil
}

// parseFlag knows the words that Spring does.
func parseFlag(value string) (on, ok bool) {
	i := slices.Index([]string{"false", "true", "off", "on", "no", "yes", "0", "1"}, strings.ToLower(value))
	return i%2 == 1, i >= 0
}

// text returns a parameter, or "".
func (c *call) text(name string) string { return cmp.Or(c.r.PathValue(name), c.params.Get(name)) }

func (c *call) flag(name string) bool {
	on, _ := parseFlag(c.text(name))
	return on
}

// integer returns a parameter, or 0.
func (c *call) integer(name string) int {
	number, _ := strconv.Atoi(c.text(name)) // it has been checked
	return number
}

// list returns the values of a parameter that is repeated, or separated by commas.
func (c *call) list(name string) (values []string) {
	for value := range strings.SplitSeq(cmp.Or(c.r.PathValue(name), strings.Join(c.params[name], ",")), ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

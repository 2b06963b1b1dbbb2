package app

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir/internal/secret"
)

// An Option describes one setting of an app.
type Option struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Doc      string   `json:"doc"`
	Default  string   `json:"default,omitempty"`
	Enum     []string `json:"enum,omitempty"`
	Also     []string `json:"also,omitempty"`
	Required bool     `json:"required,omitzero"`

	identity, local bool
	field           []int
}

// A Size is a number of bytes, written 4096, 64KiB or 10MB.
type Size int64

// UnmarshalText parses a size.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64 || slices.Contains(text, ',') {
		return errors.New("want a size such as 4096, 64KiB or 10MB")
	}
	*s = Size(n)
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s)) }

// A Secret is an option that is masked wherever it could be shown. Convert it to a string to use it.
type Secret string

func (Secret) String() string { return secret.Mask }

var typeNames = map[reflect.Type]string{
	reflect.TypeFor[bool]():          "boolean",
	reflect.TypeFor[int]():           "integer",
	reflect.TypeFor[int64]():         "integer",
	reflect.TypeFor[float64]():       "number",
	reflect.TypeFor[[]string]():      "list",
	reflect.TypeFor[time.Duration](): "duration",
	reflect.TypeFor[Size]():          "size",
	reflect.TypeFor[Secret]():        "secret",
	reflect.TypeFor[Expr]():          "expression",
	reflect.TypeFor[regexp.Regexp](): "regex",
}

func optionsOf(options reflect.Type) []Option {
	var all []Option
	for _, field := range reflect.VisibleFields(options) {
		tag := commaList(field.Tag.Get("opt"))
		if tag == nil {
			continue
		}
		if field.Type.Kind() == reflect.Pointer {
			field.Type = field.Type.Elem()
		}
		typeName, ok := typeNames[field.Type]
		if !ok {
			typeName = "text"
		}
		all = append(all, Option{
			Name: tag[0], Type: typeName, Doc: field.Tag.Get("doc"), Default: field.Tag.Get("default"),
			Enum: commaList(field.Tag.Get("enum")), Also: commaList(field.Tag.Get("also")),
			Required: slices.Contains(tag[1:], "required"), identity: slices.Contains(tag[1:], "identity"),
			local: slices.Contains(tag[1:], "local"), field: field.Index,
		})
	}
	return all
}

func commaList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// set parses text into the option's field of options.
func (o *Option) set(options reflect.Value, text string, scope *Scope) (err error) {
	if o.Enum != nil {
		i := slices.IndexFunc(o.Enum, func(choice string) bool { return loose(choice) == loose(text) })
		if i < 0 {
			return fmt.Errorf("want one of %s", strings.Join(o.Enum, ", "))
		}
		text = o.Enum[i]
	}
	field := options.FieldByIndex(o.field)
	if expr, ok := reflect.TypeAssert[**Expr](field.Addr()); ok {
		*expr, err = scope.Compile(text)
		return err
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	switch target := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *[]string:
		*target = commaList(text)
	case *time.Duration:
		*target, err = ParseDuration(text)
	case *bool:
		if *target, err = strconv.ParseBool(strings.ToLower(text)); err != nil {
			return errors.New("want true or false")
		}
	case *int, *int64:
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			return errors.New("want a whole number, 0 or more")
		}
		field.SetInt(int64(n))
	case *float64:
		if *target, err = strconv.ParseFloat(text, 64); err != nil || !(*target >= 0) {
			return errors.New("want a number, 0 or more")
		}
	default:
		field.SetString(text)
	}
	return err
}

// ParseDuration reads Go's spelling (1h30m) and Spring's: bare milliseconds, days (7d) and ISO 8601 (PT5S).
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimPrefix(strings.ToLower(text), "pt")
	unit := time.Duration(1)
	if days, ok := strings.CutSuffix(strings.TrimPrefix(text, "p"), "d"); ok {
		text, unit = days+"h", 24
	} else if strings.Trim(text, "0123456789") == "" {
		text += "ms"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d > math.MaxInt64/unit {
		return 0, errors.New("want a duration such as 500ms, 10s, 5m or 1h")
	}
	return d * unit, nil
}

var separators = strings.NewReplacer("-", "", "_", "")

// loose makes date-format, dateFormat and DATE_FORMAT equal, as Spring does.
func loose(name string) string { return strings.ToLower(separators.Replace(name)) }

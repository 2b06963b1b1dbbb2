package process

import (
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/appkit"
)

type headerFilterOptions struct {
	Remove    []string `opt:"remove" doc:"Names of the headers to remove, in which * stands for any text."`
	DeleteAll bool     `opt:"delete-all" default:"false" doc:"Remove every header."`
}

var headerFilter = app.NewProcessor("header-filter", "Removes headers.", openHeaderFilter,
	app.Prefix("header.filter"),
	app.Details("Names are case-sensitive. `id` and `timestamp` always stay. A payload without `contentType` counts as text."),
	app.Example(`file --path=access.jsonl | header-filter --remove=file_*,contentType | log --expression=headers`))

func openHeaderFilter(_ context.Context, _ *app.Env, o *headerFilterOptions) (app.Processor, error) {
	if o.DeleteAll {
		o.Remove = []string{"*"}
	}
	return app.Stateless(func(_ *app.Batch, r *app.Record, out *app.Emitter) error {
		filtered := *r
		filtered.Headers = o.keep(r.Headers, out)
		out.Emit(filtered)
		return nil
	}), nil
}

// keep returns the headers of h that stay.
func (o *headerFilterOptions) keep(h *app.Headers, out *app.Emitter) *app.Headers {
	if h == nil {
		return nil
	}
	name, value, rest := h.Last()
	kept := o.keep(rest, out)
	switch {
	case slices.ContainsFunc(o.Remove, func(pattern string) bool { return matchesWildcard(pattern, name) }):
		return kept
	case kept == rest:
		return h
	}
	return appkit.With(out, kept, name, value)
}

// matchesWildcard knows only *, unlike path.Match: slashes and brackets are ordinary in a header's name.
func matchesWildcard(pattern, name string) bool {
	part, pattern, more := strings.Cut(pattern, "*")
	if !more {
		return name == part
	}
	name, ok := strings.CutPrefix(name, part)
	for ok {
		if part, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}

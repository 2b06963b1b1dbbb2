package appkit

import (
	"slices"

	"github.com/weir/weir/app"
)

// CheckColumns refuses a --columns that repeats a name.
func CheckColumns(names []string) error {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return app.Invalidf("columns", "--columns names %q twice", name)
		}
	}
	return nil
}

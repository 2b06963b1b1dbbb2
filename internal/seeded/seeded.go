// Package seeded makes the property tests of a package that imports it repeatable.
// `go test -rapid.seed=0` draws a fresh seed instead.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

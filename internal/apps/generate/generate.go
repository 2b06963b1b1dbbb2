// Package generate holds the sources that make their own records.
package generate

import "github.com/weir/weir/app"

// Apps are this package's declarations.
var Apps = []*app.Declaration{timeSource, loadGenerator}

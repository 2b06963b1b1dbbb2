// Weir runs data pipelines, written source | processor | sink.
package main

import (
	"os"
	"slices"

	"github.com/weir/weir/internal/apps/file"
	"github.com/weir/weir/internal/apps/generate"
	"github.com/weir/weir/internal/apps/http"
	"github.com/weir/weir/internal/apps/parse"
	"github.com/weir/weir/internal/apps/process"
	"github.com/weir/weir/internal/apps/report"
	"github.com/weir/weir/internal/apps/route"
	"github.com/weir/weir/internal/apps/syslog"
	"github.com/weir/weir/internal/apps/tcp"
	"github.com/weir/weir/internal/cli"
)

var builtIn = slices.Concat(file.Apps, generate.Apps, http.Apps, parse.Apps, process.Apps, report.Apps, route.Apps, syslog.Apps, tcp.Apps)

func main() { os.Exit(cli.Main(builtIn)) }

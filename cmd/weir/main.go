// Weir runs data pipelines, written source | processor | sink.
package main

import (
	"os"
	"slices"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/apps/file/sink"
	"github.com/weir/weir/internal/apps/file/source"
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

var builtIn = slices.Concat([]*app.Declaration{source.File, source.Stdin, sink.File, sink.Stdout}, generate.Apps, parse.Apps, process.Apps, report.Apps, route.Apps, tcp.Apps, syslog.Apps, http.Apps)

func main() { os.Exit(cli.Main(builtIn)) }

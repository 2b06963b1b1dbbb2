package appkit

import (
	"fmt"
	"os"
	"strings"

	"github.com/weir/weir/app"
)

// ExpandHome puts the home directory in place of a leading ~ in local paths. No shell does that inside a definition.
func ExpandHome(paths ...*string) error {
	for _, path := range paths {
		if *path != "~" && !strings.HasPrefix(*path, "~/") {
			continue
		}
		home, err := os.UserHomeDir()
		if err != nil {
			return app.Invalidf("", "%s: %w", *path, err)
		}
		*path = home + (*path)[1:]
	}
	return nil
}

// CheckStdout refuses a sink's standard output if that was redirected to a file that its stream reads.
func CheckStdout(env *app.Env) error {
	file, ok := env.Stdout.(*os.File)
	if !ok {
		return nil
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && env.IsInput(fmt.Sprint("/dev/fd/", file.Fd())) {
		return app.Invalidf("", "standard output is also the input of this stream, which would read its own output")
	}
	return nil
}

//go:build integration && linux

package main

import (
	"os/exec"
	"strings"
	"testing"
)

// The script has a small disk of its own, in a mount namespace that ends with it.
const fullDisk = `
set -eu
mkdir small && mount -t tmpfs -o size=40m tmpfs small
export WEIR_DATA_DIR=small/data
weir run 'http --port=0 | file --path=out' 2>log &
weir=$!
trap 'kill $weir' EXIT
until grep -q listening log; do kill -0 $weir; sleep 0.05; done
post() { curl --silent --max-time 60 --output /dev/null --write-out '%{http_code} %header{retry-after};' --data "$1" "$(sed -n 's/.*address=//p' log)"; }

post before
until grep -q before out; do sleep 0.05; done
cat /dev/zero >small/filler 2>/dev/null || sleep 0.1
post refused
weir status | grep -q 'Last error.* full' && printf 'named;'
rm small/filler && sleep 0.1
post after
trap - EXIT && kill $weir && wait $weir
tr '\n' , <out
`

func TestFullDiskRefusesSendersAndLosesNothing(t *testing.T) {
	script := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-c", fullDisk)
	var stderr strings.Builder
	script.Dir, script.Stderr = t.TempDir(), &stderr
	if got, err := script.Output(); err != nil || string(got) != "202 ;503 1;named;202 ;before,after," {
		t.Errorf("got %q, %v\n%s", got, err, &stderr)
	}
}

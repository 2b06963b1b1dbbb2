//go:build integration

package api

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/servertest"
)

func TestDataFlowsOwnClients(t *testing.T) {
	setting, err := os.ReadFile(filepath.Join(os.Getenv("WEIR_TEST_DIR"), "dataflow", "jars"))
	if err != nil {
		t.Fatal("Data Flow's clients are not installed; run this test with scripts/integration")
	}
	jars, weir := strings.TrimSpace(string(setting)), filepath.Join(t.TempDir(), "weir")
	output(t, servertest.Checkout(), "go", "build", "-o", weir, "./cmd/weir")

	t.Run("REST client", func(t *testing.T) {
		url, token := startWeir(t, weir)
		_, port, _ := net.SplitHostPort(servertest.UnusedAddress(t))
		contains(t, output(t, "", "java", "-XX:TieredStopAtLevel=1", "-cp", filepath.Join(jars, "client", "*"), "testdata/Client.java", url, "admin", token, port), "all is well")
	})

	t.Run("shell", func(t *testing.T) {
		url, token := startWeir(t, weir)
		var script strings.Builder
		steps := []struct{ command, want string }{
			{"app list", "transform"},
			{"app info --name filter --type processor", "Condition that a record must"},
			{"app register --name old --type source --uri maven://org.example:old:1.0", "Successfully registered application 'source:old'"},
			{`stream create --name ticks --definition "time | transform --expression=payload.toUpperCase() | log"`, "Created new stream 'ticks'"},
			{"stream validate --name ticks", "ticks is a valid stream"},
			{"stream deploy --name ticks", "Deployment request has been sent"},
			{"stream info --name ticks", `"resource" : "builtin:time"`},
			{"stream update --name ticks --properties app.log.level=WARN", "Update request has been sent"},
			{"stream history --name ticks", "DELETED"},
			{"stream manifest --name ticks", "\n    'level': 'WARN'\n"},
			{"stream rollback --name ticks", "Rollback request has been sent"},
			{"stream scale app instances --name ticks --applicationName log --count 2", "Scale request has been sent"},
			{"runtime apps", "ticks.log-v3-1"},
			{"stream undeploy --name ticks", "Un-deployed stream 'ticks'"},
			{"stream destroy --name ticks", "Destroyed stream 'ticks'"},
		}
		for _, step := range steps {
			script.WriteString(step.command + "\n")
		}
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "commands"), []byte(script.String()), 0o600))
		rest := output(t, dir, "java", "-XX:TieredStopAtLevel=1", "-jar", filepath.Join(jars, "shell.jar"), "--dataflow.uri="+url,
			"--dataflow.username=admin", "--dataflow.password="+token, "--spring.shell.commandFile=commands")
		for _, step := range steps {
			_, after, found := strings.Cut(rest, step.want)
			if !found {
				t.Fatalf("%s: want %q in:\n%s", step.command, step.want, rest)
			}
			rest = after
		}
	})
}

// startWeir starts a server that needs a login, and returns the token named admin.
func startWeir(t *testing.T, weir string) (url, token string) {
	dir := t.TempDir()
	token = output(t, "", weir, "server", "token", "add", "admin", "--role=view,create,deploy,modify,destroy,manage,code", "--data-dir", dir)
	server := exec.CommandContext(t.Context(), weir, "server", "--port", "0", "--data-dir", dir)
	server.Stderr = t.Output()
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // it has been killed
	await(t, "the server's address", func() bool {
		address, _ := os.ReadFile(filepath.Join(dir, "server", "address"))
		url = strings.TrimSpace(string(address))
		return url != ""
	})
	return url, strings.TrimSpace(token)
}

func output(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var complaints strings.Builder
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Stderr = dir, &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, out, &complaints)
	}
	return string(out)
}

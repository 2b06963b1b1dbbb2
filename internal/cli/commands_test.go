package cli

import (
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
	"pgregory.net/rapid"

	"github.com/weir/weir/internal/cli/shell"
	"github.com/weir/weir/internal/client"
	_ "github.com/weir/weir/internal/seeded"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	var check func(command *cobra.Command, root func() *cobra.Command)
	check = func(command *cobra.Command, root func() *cobra.Command) {
		if command.Short == "" || command.Example == "" {
			t.Errorf("%s lacks a summary or an example", command.CommandPath())
		}
		for line := range strings.Lines(command.Example) {
			args, err := shell.Split(line)
			isOperator := func(arg string) bool { return strings.Trim(arg, "<>|&") == "" }
			if err != nil || args[0] != "weir" || slices.ContainsFunc(args, isOperator) {
				continue // it is for bash
			}
			found, rest, err := root().Find(args[1:])
			if err == nil && found.ParseFlags(rest) == nil && found.ValidateArgs(found.Flags().Args()) == nil && checkFlags(found) == nil {
				continue
			}
			t.Errorf("this example is refused: %s", line)
		}
		for _, held := range command.Commands() {
			check(held, root)
		}
	}
	for _, root := range []func() *cobra.Command{new(cli).root, func() *cobra.Command { return new(session).cli().root() }} {
		check(root(), root)
	}
}

func TestDataFlowsSpellingsAreKnown(t *testing.T) {
	for path, names := range map[string]string{
		"app list": "id", "app info": "name type version exhaustive", "app unregister": "name type version", "app default": "id version",
		"app register":               "name type uri metadata-uri metadataUri bootVersion force",
		"app import":                 "uri local force",
		"stream create":              "name definition description deploy",
		"stream deploy":              "name properties propertiesFile packageVersion platformName repoName",
		"stream update":              "name properties propertiesFile packageVersion repoName force appNames",
		"stream rollback":            "name releaseVersion",
		"stream manifest":            "name releaseVersion",
		"stream scale app instances": "name applicationName count properties",
		"runtime apps":               "summary appId appIds",
		"runtime actuator post":      "appId instanceId endpoint data",
		"http post":                  "target data file contentType username password skipSslValidation",
		"dataflow config server":     "uri username password clientRegistrationId credentialsProviderCommand skipSslValidation proxyUri proxyUsername proxyPassword",
		"shell":                      "dataflow.uri dataflow.proxy.uri dataflow.skip-ssl-validation spring.shell.commandFile spring.shell.historySize",
	} {
		command, _, _ := new(cli).root().Find(strings.Fields(path))
		for name := range strings.FieldsSeq(names) {
			if command.Flag(name) == nil {
				t.Errorf("%s lacks --%s", path, name)
			}
		}
	}
}

func TestARefusedConnectionSaysHowToStartAServer(t *testing.T) {
	err := new(cli).serverFailure(&client.Unreachable{Host: "http://localhost:1", Cause: syscall.ECONNREFUSED})
	if !strings.Contains(err.Error(), "at http://localhost:1; `weir server start`") || asExit(err).status != exitFailed {
		t.Errorf("got %v", err)
	}
}

func TestTheShellsPasswordGoesOnlyToItsServer(t *testing.T) {
	s := &session{connection: connection{Config: client.Config{URL: "one", Username: "ada", Password: "hush", CAFile: "ca.pem"}}}
	for _, c := range []struct {
		given client.Config
		want  string
	}{
		{client.Config{}, "one ada hush ca.pem"},
		{client.Config{URL: "two"}, "two   "},
		{client.Config{Username: "bob"}, "one bob  ca.pem"},
	} {
		command := s.cli()
		command.connection.Config = c.given
		to := command.inUse()
		if got := strings.Join([]string{to.URL, to.Username, to.Password, to.CAFile}, " "); got != c.want {
			t.Errorf("%+v gave %q, want %q", c.given, got, c.want)
		}
	}
}

func TestTheShellCompletes(t *testing.T) {
	t.Setenv("WEIR_SERVER", "")
	s := &session{dataDir: t.TempDir()} // so it has no server
	for typed, want := range map[string]string{
		"stream cr":                      "create",
		"weir stream all d":              "destroy",
		"stream create a ":               "--definition",
		"stream undeploy a --n":          "--name",
		"app register a --type pro":      "processor",
		"script shel":                    "shell/",
		"stream create a --definition :": "",
	} {
		args := strings.Split(typed, " ")
		choices := slices.DeleteFunc(s.complete(args), func(c shell.Choice) bool { return !strings.HasPrefix(c.Text, args[len(args)-1]) })
		if got := append(choices, shell.Choice{})[0].Text; got != want {
			t.Errorf("%q gave %v, want %q first", typed, choices, want)
		}
	}
}

func TestJoinSwitches(t *testing.T) {
	for typed, want := range map[string]string{
		"stream create a --deploy true":                      "stream create a --deploy=true",
		"stream create --skipSslValidation FALSE --deploy a": "stream create --skipSslValidation=false --deploy a",
		"stream create a --description --deploy true":        "stream create a --description --deploy true",
		"stream create -- --deploy true":                     "stream create -- --deploy true",
		"eval --json true":                                   "eval --json true",
	} {
		if got := strings.Join(joinSwitches(new(cli).root(), strings.Fields(typed)), " "); got != want {
			t.Errorf("%s became %s", typed, got)
		}
	}
}

func TestPropertiesSurviveTheOneStringForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching(`(app|deployer|version|destination)\.[a-c*]\.[a-c]`)
		want := rapid.MapOf(key, rapid.StringMatching(`([x'"=]|,|,apple=|x x)*`)).Draw(t, "properties")
		var entries []string
		for key, value := range want {
			entries = append(entries, key+" = "+value)
		}
		slices.Sort(entries)
		if got, err := splitProperties(strings.Join(entries, ", ")); err != nil || !maps.Equal(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestPropertiesFiles(t *testing.T) {
	want := map[string]string{"version.log": "1.10", "app.*.zip": "0123", "app.a.list[0]": "x", "app.a.text": "a > ${b}\n", "app.a.empty": ""}
	for extension, content := range map[string]string{
		".properties": "\ufeffversion.log=1.10\n# no\napp.*.zip: 0123\napp.a.list[0] x\napp.a.text=a > \\\n  ${b}\\n\napp.a.empty=",
		".yml":        "# no\nversion.log: 1.10\n---\napp:\n  '*': {zip: 0123}\n  a:\n    list: [x]\n    empty:\n    text: |\n      a > ${b}\n",
	} {
		if got, err := parsePropertiesFile(extension, []byte(content)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s gave %q, %v", extension, got, err)
		}
	}
	for _, content := range []string{"- hush", "a: &x hush\nb: *x", "password: 'hush", "a: hush\na: 2"} {
		if _, err := parsePropertiesFile(".yaml", []byte(content)); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v", content, err)
		}
	}
}

func FuzzProperties(f *testing.F) {
	f.Add("app.a.cols=x,y=z, deployer.a.count=2")
	f.Add("app:\n  a: [1, {b: c}]\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parsePropertiesFile(".yml", []byte(text)); err != nil && err.Error() == "" {
			t.Error("the error says nothing")
		}
		all, _ := splitProperties(text)
		for key, value := range all {
			if !strings.Contains(text, key) || !strings.Contains(text, value) {
				t.Errorf("%q=%q was never written", key, value)
			}
		}
	})
}

package control

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/store"
)

func TestVersionsInURIs(t *testing.T) {
	for uri, want := range map[string]string{
		"maven://org.example:app:jar:metadata:3.2.1":       "3.2.1",
		"docker:registry:5000/app:v2":                      "v2",
		"docker:registry:5000/app":                         "latest",
		"http://host/time-source-0.0.1-SNAPSHOT.jar?x=a-1": "0.0.1-SNAPSHOT",
		"file:///apps/log4j-2-sink-1.0-metadata.jar":       "1.0",
		"file:app.jar": "",
	} {
		if got := versionIn(uri); got != want {
			t.Errorf("%s has the version %q, want %q", uri, got, want)
		}
	}
}

func TestRegistry(t *testing.T) {
	r := newRig(t)
	apps, err := ParseImport("\ufeff# apps\r\nsink.mine.bootVersion=3\nsink.mine=maven://g:a:1\nsink.mine = maven\\://g:a:2\nsink.mine.metadata=maven://g:a:jar:metadata:2\nsink.log=maven://g:log:3\n")
	r.must(err)
	saved, err := r.Register(admin, apps, false, true)
	r.must(err)
	if got := fmt.Sprint(saved); got != "[{{sink mine 1 maven://g:a:1  3} true <nil>} {{sink mine 2 maven://g:a:2 maven://g:a:jar:metadata:2 2} false <nil>} {{sink log 3 maven://g:log:3  2} false <nil>}]" {
		t.Error(got)
	}
	_, err = r.Register(admin, apps[:1], false, false)
	r.refuses(err, Conflict, "already")
	_, err = r.Register(admin, []Registration{{Type: "sink", Name: "new", URI: "maven://g:a:1"}, {Type: "sink", Name: "x", URI: "file:app.jar"}}, false, false)
	r.refuses(err, Invalid, "needs a version")
	r.refuses(r.Unregister(admin, "sink", "new", ""), NotFound, "new")
	r.refuses(r.Unregister(admin, "sink", "log", ""), Conflict, "built in")

	// A stream that runs keeps its built-in app when another becomes the default.
	r.start("s", "time | log")
	r.must(r.SetDefault(admin, "sink", "log", "3"))
	r.restart()
	r.awaitState("s", store.Running)
	r.must(r.Create(admin, NewStream{Name: "jar", Definition: "time | log --anything=goes"}))
	r.refuses(r.Deploy(admin, "jar", nil), Invalid, "registered as maven://g:log:3")
	r.start("pinned", "time | log", "version.log=builtin")

	r.must(r.Unregister(admin, "sink", "mine", ""))
	r.refuses(r.Create(admin, NewStream{Name: "m", Definition: "time | mine"}), Invalid, `no sink "mine"`)
	r.must(r.UnregisterAll(admin))
	if r.restart(); len(r.Apps()) != len(catalogue) {
		t.Errorf("the apps are %v", r.Apps())
	}
}

func FuzzParseImport(f *testing.F) {
	f.Add("sink.a=maven://g:a:1\nsink.a.metadata=x\n#c")
	f.Fuzz(func(t *testing.T, text string) {
		apps, _ := ParseImport(text)
		for _, a := range apps {
			if r := (registration{Registration: a}); r.complete() == nil && (r.Version == "" || r.URI == "") {
				t.Errorf("accepted %+v", r)
			}
		}
	})
}

package control

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

func TestPlantedSecretsShowNowhere(t *testing.T) {
	t.Setenv("WEIR_TEST_SECRET", "planted-1")
	r := newRig(t)
	r.start("a", `time --fixed-delay=5ms | transform --expression="'${env:WEIR_TEST_SECRET}'" | log`)
	r.start("b", "http --port=0 --token=planted-2 | out: http --url=http://user:planted-3@127.0.0.1:1/?sig=planted-4")
	r.must(r.update("b", "app.http.token=planted-5", "app.*.token=planted-6"))
	_, err := r.Register(admin, []Registration{{Type: "sink", Name: "x", URI: "https://user:planted-7@host/x-1.jar"}}, false, false)
	r.must(err)
	r.await("output", func() bool { return strings.Contains(fmt.Sprint(r.lines(r.LogFile("a", "log", 0))), "******") })

	history, err := r.History("b")
	r.must(err)
	audit, _, err := r.Audit(store.AuditQuery{Limit: 100})
	r.must(err)
	shown := fmt.Sprint(r.get("a"), r.get("b"), history, audit, r.Apps(),
		r.Create(admin, NewStream{Name: "c", Definition: "http --token=planted-8 | > log"}),
		r.Create(admin, NewStream{Name: "c", Definition: "http --token=planted-8 --port=${x} | log"}),
		r.Create(admin, NewStream{Name: "c", Definition: "http --token=planted-8 | lgo"}),
		r.update("b", "app.out.url=ftp://user:planted-9@host"))
	r.must(filepath.WalkDir(r.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			shown += string(content)
		}
		return err
	}))
	if at := strings.Index(shown, "planted-"); at >= 0 {
		t.Errorf("leaked: %q", shown[max(at-80, 0):min(at+20, len(shown))])
	}
}

func TestMaskIsNeverStored(t *testing.T) {
	r := newRig(t)
	r.start("s", "http --port=0 --token=first | log")
	r.refuses(r.update("s", "app.http.token=******"), Invalid, "changes nothing")
	r.refuses(r.update("s", "app.log.name=******"), Invalid, "holds a mask")
	r.refuses(r.Create(admin, NewStream{Name: "copy", Definition: r.get("s").Definition}), Invalid, "holds a mask")
	r.must(r.Create(admin, NewStream{Name: "stars", Definition: "time | transform --expression=\"'******'\" | log"}))
}

func TestPlaceholdersAndRegisteringNeedTheRightToRunCode(t *testing.T) {
	t.Setenv("WEIR_TEST_SECRET", "planted")
	r, user := newRig(t), Actor{Name: "user"}
	r.refuses(r.Create(user, NewStream{Name: "s", Definition: "time | log --name=${env:WEIR_TEST_SECRET}"}), Forbidden, "ROLE_CODE")
	r.refuses(r.Create(user, NewStream{Name: "s", Definition: "time | log", Deploy: true, Properties: r.pairs([]string{"app.log.name=${file:~/x}"})}), Forbidden, "ROLE_CODE")
	for _, definition := range []string{"file --path=~/data/server/key | log", "time | file --path=~/planted"} {
		r.refuses(r.Create(user, NewStream{Name: "s", Definition: r.expand(definition), Deploy: true}), Forbidden, "server's own files")
	}
	r.start("s", "time | log --name=${env:WEIR_TEST_SECRET}")
	r.refuses(r.Update(user, "s", Change{Properties: r.pairs([]string{"app.log.level=WARN"})}), Forbidden, "ROLE_CODE")
	r.must(r.Scale(user, "s", "log", 2, nil))
	_, err := r.Register(user, nil, false, false)
	r.refuses(err, Forbidden, "ROLE_CODE")
}

func TestAnotherKeyOpensNothing(t *testing.T) {
	r := newRig(t)
	r.start("s", "time | log")
	r.must(r.Close())
	t.Setenv(KeyVariable, "another")
	if _, err := Open(r.Config); !strings.Contains(fmt.Sprint(err), "another key") {
		t.Errorf("got %v", err)
	}
	t.Setenv(KeyVariable, "")
	r.open(r.DataDir)
	r.awaitState("s", store.Running)
}

func TestSecretsInRecordsAreMasked(t *testing.T) {
	t.Setenv("WEIR_TEST_SECRET", "planted")
	r := newRig(t)
	r.start("s", `time --fixed-delay=5ms | header-enricher --headers="k='${env:WEIR_TEST_SECRET}'" | transform --expression=headers.k | log`)
	_, records, err := r.Peek(t.Context(), "s", "transform")
	r.must(err)
	for record := range records {
		if header, _ := record.Header("k"); header != "******" || string(record.Payload) != "******" {
			t.Errorf("the peek shows %v and %s", header, record.Payload)
		}
		break
	}
	r.must(r.Update(admin, "s", Change{Definition: "time | log"}))
	if old := r.Masker()("s", app.Record{Payload: []byte("planted")}); string(old.Payload) != "******" {
		t.Errorf("an earlier release's secret shows as %s", old.Payload)
	}
}

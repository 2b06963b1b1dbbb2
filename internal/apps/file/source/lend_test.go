package source

import (
	"testing"

	"github.com/weir/weir/app/apptest"
)

func TestLentFilesStayOnlyForDeadLetters(t *testing.T) {
	for _, system := range []string{"local", "remote"} {
		t.Run(system, func(t *testing.T) {
			r, _ := newRemoteRun(t, "directory=in", "mode=ref", "delete=true")
			if system == "local" {
				r.declaration = File
			}
			r.writeOld("in/bad", "1")
			r.writeOld("in/good", "2")
			r.open()
			bad, good := r.read(), r.read()
			bad.Refused()
			apptest.Commit(r.env, bad)
			apptest.Commit(r.env, good)
			r.wantAll()
			if !exists("in/bad") || !exists(string(bad.Records[0].Payload)) {
				t.Error("the dead letter's file is gone")
			}
			if exists("in/good") || exists(string(good.Records[0].Payload)) {
				t.Error("the delivered file is still there")
			}
		})
	}
}

func TestNoFileIsLentToADestination(t *testing.T) {
	r, _ := newRemoteRun(t, "directory=in", "mode=ref")
	r.writeOld("in/a", "text")
	r.env.Direct = false
	r.wantInvalid("--local-dir")
	r.declaration = File
	for _, disposal := range []string{"delete=true", "move-to=done"} {
		r.options = []string{"directory=in", "mode=ref", disposal}
		r.wantInvalid("only copy")
	}
	r.options = r.options[:2]
	r.open()
}

package sink

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

// named returns a record for each pair of a file's name and a payload, each from a file of its own.
func named(pairs ...string) *app.Batch {
	b := new(app.Batch)
	for i := 0; i < len(pairs); i += 2 {
		b.Records = append(b.Records, app.Record{
			Payload: []byte(pairs[i+1]), Headers: (*app.Headers)(nil).With("file_name", pairs[i]),
			Origin: &app.Origin{Name: pairs[i], Key: strconv.Itoa(i)},
		})
	}
	return b
}

func TestCopiesHonourTheMode(t *testing.T) {
	for mode, want := range map[string]struct {
		old, fresh string
		rejected   int
	}{"": {"1", "3", 0}, "REPLACE": {"1", "3", 0}, "IGNORE": {"old", "2", 0}, "FAIL": {"old", "2", 2}} {
		r, options := newRig(t), []string{"directory=$D", "copy=contents"}
		if r.add("a.csv", "old"); mode != "" {
			options = append(options, "mode="+mode)
		}
		r.equal(len(r.start(options...).send(named("a.csv", "1", "b.gz.x", "2", "b.gz.x", "3", "empty", ""))), want.rejected)
		r.finish()
		r.has(files{"a.csv": want.old, "b.gz.x": want.fresh, "empty": ""})
	}
}

func TestCopyByReference(t *testing.T) {
	r := newRig(t)
	r.add("in/a", "\x00one")
	causes := r.start("directory=$D/out", "copy=ref").send(named(
		"plain", r.path("in/a"), "quoted", strconv.Quote(r.path("in/a")),
		"missing", r.path("in/b"), "directory", r.path("in"), "../up", r.path("in/a"), "plain/below", r.path("in/a")))
	r.rejects(r.path("in/a"), "no file_name header")
	r.finish()
	r.equal(len(causes), 4)
	r.has(files{"in/a": "\x00one", "out/plain": "\x00one", "out/quoted": "\x00one"})
}

func TestStockDefinitionsWriteAFilePerRecord(t *testing.T) {
	r := newRig(t).start("directory=$D", "name-expression=payload.id", "suffix=json", "mode=REPLACE")
	r.write(`{"id":1,"v":1}`, `{"id":2}`, `{"id":1,"v":2}`)
	r.finish()
	r.has(files{"1.json": `{"id":1,"v":2}` + "\n", "2.json": `{"id":2}` + "\n"})

	r = newRig(t).remote().start("remote-dir=/in", "filename-expression=payload.substring(0, 1)", "auto-create-dir=true")
	causes := r.send(apptest.Batch("a1", "b1", "a2"))
	r.equal(len(causes) == 1 && strings.Contains(causes[0], "--mode=REPLACE"), true)
	r.finish()
	r.has(files{"in/a": "a1", "in/b": "b1"})
}

func TestAnOutageCountsTheRecordsThatAreDone(t *testing.T) {
	r := newRig(t).remote().start("copy=contents", "mode=REPLACE")
	r.server.down.Store(true)
	b := named("..", "0", "a", "1", "..", "2")
	err := r.sink.Write(t.Context(), b)
	wantError[*app.Outage](r, err, "refused")
	stopped, _ := errors.AsType[*app.Outage](err)
	r.equal([]int{stopped.Done, len(b.Rejected)}, []int{1, 1})
	r.server.down.Store(false)
	b.Records = b.Records[1:]
	r.equal(len(r.send(b)), 2)
	r.finish()
	r.has(files{"a": "1"})
}

func TestACorrectedDirectoryTakesTheRecordsThatFailed(t *testing.T) {
	r := newRig(t).remote().start("copy=contents", "directory=typo")
	r.server.down.Store(true)
	wantError[*app.Outage](r, r.sink.Write(t.Context(), named("a", "1")), "refused")
	r.server.down.Store(false)
	r.start("copy=contents", "directory=right").send(named("a", "1"))
	r.finish()
	r.has(files{"right/a": "1"})
}

package api

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/view"
)

// maxLetterBytes ends a list of dead letters, with the letter that reaches it.
const maxLetterBytes = 4 << 20

func status(c *call) ([]view.Run, error) { return view.Sample([]store.Dir{c.server.Data().Dir}) }

// filter refuses a parameter that it does not know: to ignore a misspelled one would choose more than was meant.
func (c *call) filter() (store.Filter, error) {
	for name := range c.params {
		if !c.route.takes(name) {
			return store.Filter{}, badValuef("%.60q chooses no dead letters: want id, stream, app, cause, file, since, until, after or limit", name)
		}
	}
	if len(c.body) > 0 {
		return store.Filter{}, unreadablef("choose dead letters in the query or a form")
	}
	f, err := view.ParseFilter(c.params)
	if err != nil {
		return f, badValuef("%.300s", err)
	}
	return f, nil
}

type letterList struct {
	// Total counts all that the filter chooses, whatever its limit.
	Total   int64         `json:"total"`
	Letters []view.Letter `json:"letters"`
}

func listLetters(c *call) (list letterList, err error) {
	f, err := c.filter()
	if err != nil {
		return list, err
	}
	db, unlimited := c.server.Data(), f
	unlimited.Limit, f.Limit = 0, min(cmp.Or(f.Limit, maxPageSize), maxPageSize)
	size, mask := 0, c.server.Masker()
	for stored, err := range db.DeadLetters(f) {
		if err != nil {
			return list, err
		}
		stored.Record = mask(stored.Stream, stored.Record)
		letter := view.LetterOf(db.Dir, stored)
		list.Letters = append(list.Letters, letter)
		if size += len(stored.Record.Payload) + len(letter.Cause) + len(fmt.Sprint(letter.Headers)); size >= maxLetterBytes {
			break
		}
	}
	list.Total, err = db.CountDead(unlimited)
	return list, err
}

type replayed struct {
	Chosen int64 `json:"chosen"`
	// Replayed leaves out those that are queued already, and what a source could not read.
	Replayed int64 `json:"replayed"`
}

func replayLetters(c *call) (r replayed, err error) {
	f, err := c.filter()
	if err != nil {
		return r, err
	}
	var pace time.Duration
	if rate, err := strconv.ParseFloat(cmp.Or(c.text("rate"), "0"), 64); err == nil && rate >= 0.001 {
		pace = time.Duration(float64(time.Second) / rate)
	} else if err != nil || rate != 0 {
		return r, badValuef("rate is 0, or at least 0.001 records a second")
	}
	db := c.server.Data()
	if r.Chosen, err = db.CountDead(f); err != nil {
		return r, err
	}
	if f.Replayable = true; c.flag("dryRun") {
		r.Replayed, err = db.CountDead(f)
		return r, err
	}
	if r.Replayed, err = db.Replay(f, pace); err != nil {
		return r, err
	}
	return r, c.auditLetters(control.Update, "replayed", r.Replayed, f)
}

type dropped struct {
	Dropped int64 `json:"dropped"`
}

func dropLetters(c *call) (d dropped, err error) {
	f, err := c.filter()
	if err != nil {
		return d, err
	}
	narrowing := f
	if narrowing.After, narrowing.Limit = 0, 0; len(view.Query(narrowing)) == 0 && !c.flag("all") {
		return d, failf(http.StatusBadRequest, "MissingServletRequestParameter", "say which dead letters to drop: by id, with a filter such as stream, or all=true")
	}
	if d.Dropped, err = c.server.Data().DropDead(f); err != nil {
		return d, err
	}
	return d, c.auditLetters(control.Delete, "dropped", d.Dropped, f)
}

func (c *call) auditLetters(action, verb string, count int64, f store.Filter) error {
	if count == 0 {
		return nil
	}
	return c.server.Record(store.AuditRecord{Actor: c.actor().Name, Operation: control.StreamOperation, Action: action, Subject: cmp.Or(f.Stream, "*"),
		Data: fmt.Sprintf("dead letters %s: %d, chosen by: %.1000s", verb, count, cmp.Or(view.Query(f).Encode(), "all"))})
}

package cli

import (
	"errors"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/client"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/view"
)

// A letterbox is the dead letters of one store, in the data directory or behind the server.
type letterbox interface {
	name() string
	running() bool
	count(store.Filter) (int64, error)
	letters(store.Filter) iter.Seq2[view.Letter, error]
	// replay returns how many letters the filter chose, and how many of those could be replayed.
	replay(f store.Filter, rate float64, dryRun bool) (chosen, replayed int64, err error)
	drop(store.Filter) (int64, error)
}

// A dirBox is a store in the data directory. Once that is gone, it has no letters.
type dirBox struct{ dir store.Dir }

func (b dirBox) name() string  { return b.dir.Name() }
func (b dirBox) running() bool { return b.dir.Running() }

func (b dirBox) use(f store.Filter, work func(*store.DB, store.Filter) (int64, error)) (int64, error) {
	db, err := b.dir.Inspect()
	if errors.Is(err, store.ErrGone) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	n, err := work(db, f)
	return n, errors.Join(err, db.Close())
}

func (b dirBox) count(f store.Filter) (int64, error) { return b.use(f, (*store.DB).CountDead) }
func (b dirBox) drop(f store.Filter) (int64, error)  { return b.use(f, (*store.DB).DropDead) }

func (b dirBox) letters(f store.Filter) iter.Seq2[view.Letter, error] {
	return func(yield func(view.Letter, error) bool) {
		wanted := true
		_, err := b.use(f, func(db *store.DB, f store.Filter) (int64, error) {
			for letter, err := range db.DeadLetters(f) {
				if wanted = yield(view.LetterOf(b.dir, letter), err); !wanted {
					break
				}
			}
			return 0, nil
		})
		if wanted && err != nil {
			yield(view.Letter{}, err)
		}
	}
}

func (b dirBox) replay(f store.Filter, rate float64, dryRun bool) (chosen, replayed int64, err error) {
	var pace time.Duration
	if rate > 0 {
		pace = time.Duration(float64(time.Second) / rate)
	}
	replayed, err = b.use(f, func(db *store.DB, f store.Filter) (_ int64, err error) {
		if chosen, err = db.CountDead(f); err != nil {
			return 0, err
		}
		if f.Replayable = true; dryRun {
			return db.CountDead(f)
		}
		return db.Replay(f, pace)
	})
	return chosen, replayed, err
}

const lettersRoute = "/dead-letters"

// A serverBox is the server's store, reached through its API.
type serverBox struct{ call }

func (serverBox) name() string  { return view.ServerRun }
func (serverBox) running() bool { return true }

func filtered(r client.Request, f store.Filter) client.Request {
	r.Query = view.Query(f)
	return r
}

func (b serverBox) count(f store.Filter) (int64, error) {
	var reply struct{ Total int64 }
	err := b.Call(b.ctx, with(filtered(client.Get(lettersRoute), f), "limit", 1), &reply)
	return min(reply.Total, limitOf(f)), err
}

func limitOf(f store.Filter) int64 {
	if f.Limit == 0 {
		return math.MaxInt64
	}
	return f.Limit
}

func (b serverBox) letters(f store.Filter) iter.Seq2[view.Letter, error] {
	const pageSize = 500
	return func(yield func(view.Letter, error) bool) {
		for page, left := f, limitOf(f); left > 0; {
			var reply struct{ Letters []view.Letter }
			page.Limit = min(left, pageSize)
			if err := b.Call(b.ctx, filtered(client.Get(lettersRoute), page), &reply); err != nil {
				yield(view.Letter{}, err)
				return
			} else if len(reply.Letters) == 0 {
				return
			}
			for _, letter := range reply.Letters {
				var err error
				if _, page.After, err = splitLetterID(letter.ID); !yield(letter, err) {
					return
				}
				left--
			}
		}
	}
}

func (b serverBox) replay(f store.Filter, rate float64, dryRun bool) (chosen, replayed int64, err error) {
	var reply struct{ Chosen, Replayed int64 }
	err = b.Call(b.ctx, with(with(filtered(post(lettersRoute+"/replay", nil), f), "rate", rate), "dryRun", dryRun), &reply)
	return reply.Chosen, reply.Replayed, err
}

func (b serverBox) drop(f store.Filter) (int64, error) {
	var reply struct{ Dropped int64 }
	err := b.Call(b.ctx, with(filtered(remove(lettersRoute), f), "all", true), &reply) // the command has checked that the user meant it
	return reply.Dropped, err
}

// splitLetterID cuts "import/12" in two. The run is empty for a bare number.
func splitLetterID(id string) (run string, number int64, err error) {
	slash := strings.LastIndexByte(id, '/')
	if number, err = strconv.ParseInt(id[slash+1:], 10, 64); err != nil {
		return "", 0, usagef("%q is not the id of a dead letter, such as import/12", id)
	}
	return id[:max(slash, 0)], number, nil
}

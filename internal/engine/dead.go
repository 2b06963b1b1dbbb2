package engine

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

// maxCause bounds the text that is kept with a dead letter.
const maxCause = 2 << 10

// reject makes dead letters of what n refused among the records that it has just seen.
func (s *stage) reject(n *node, input, seen int, rejected []app.Rejection) error {
	if n.encoder != nil {
		n.encoder.restore(rejected)
	}
	return s.bury(n, store.DeadLetter{Input: input, Replayable: true}, seen, rejected)
}

// restore puts back the payloads that an encoder was given, so that a replay does not encode them twice.
func (n *node) restore(rejected []app.Rejection) {
	rest := n.input
	for i := range rejected {
		r := &rejected[i].Record
		if at := slices.IndexFunc(rest, func(plain app.Record) bool {
			return plain.Origin == r.Origin && plain.Line == r.Line && plain.Part == r.Part
		}); at >= 0 {
			*r, rest = rest[at], rest[at+1:]
		}
	}
}

func (s *stage) bury(n *node, letter store.DeadLetter, seen int, rejected []app.Rejection) error {
	letter.Stream, letter.App, letter.Instance = s.Stream.Name, n.label, s.instance
	n.refused += len(rejected)
	for _, r := range rejected {
		letter.Time, letter.Cause, letter.Record = time.Now(), s.plan.Mask(r.Cause.Error()), r.Record
		if len(letter.Cause) > maxCause {
			letter.Cause = strings.ToValidUTF8(letter.Cause[:maxCause], "") + "…"
		}
		letter.Record.Payload = bytes.Clone(r.Record.Payload)
		n.breaker.fail(letter.Cause)
		s.next.Dead, s.next.needed = append(s.next.Dead, letter), true
		s.next.bytes += len(r.Record.Payload) + len(letter.Cause) + 512
	}
	if n.breaker.pass(seen - len(rejected)); !n.breaker.tripped() || s.KeepGoing || s.Apps[0].Volatile {
		return nil
	}
	paused := s.blame(n.app, &Paused{letter})
	if !s.Apps[0].Ephemeral {
		return paused
	}
	// What has been read cannot be read again, so it is seen through first.
	s.pausing = cmp.Or(s.pausing, paused)
	s.Stop()
	return nil
}

// Paused stops a stream whose records nearly all fail alike, so that its input does not empty into the dead letters.
type Paused struct{ last store.DeadLetter }

func (p *Paused) Error() string {
	place := p.last.Record.Place()
	if place != "" {
		place = ", as at " + place
	}
	return fmt.Sprintf("paused, because nearly every record fails alike%s: %s", place, p.last.Cause)
}

// A breaker trips when an app fails over 95% of a long run of records for one reason. That run is 1,000 records
// for an app that has never worked, and up to 10,000 for one that has.
type breaker struct {
	passed, score int
	kind          string
}

func (b *breaker) pass(records int) {
	b.passed, b.score = min(b.passed+records, 9000), max(b.score-20*records, 0)
}

func (b *breaker) fail(cause string) {
	if kind := kindOf(cause); kind == b.kind {
		b.score++
	} else if b.score--; b.score <= 0 {
		b.kind, b.score = kind, 1
	}
}

func (b *breaker) tripped() bool { return b.score > 1000+b.passed }

// kindOf keeps the first words of a cause, without the numbers and quoted text that differ from record to record.
func kindOf(cause string) string {
	kind := make([]byte, 0, 32)
	var quote byte
	for i := 0; i < len(cause) && len(kind) < cap(kind); i++ {
		switch c := cause[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c > '9':
			kind = append(kind, c)
		}
	}
	return string(kind)
}

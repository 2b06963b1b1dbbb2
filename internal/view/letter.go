package view

import (
	"fmt"
	"maps"
	"time"
	"unicode/utf8"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/store"
)

// Content is a record's headers and payload.
type Content struct {
	Headers       map[string]any `json:"headers"`
	Payload       *string        `json:"payload,omitzero"`
	PayloadBase64 []byte         `json:"payloadBase64,omitzero"` // instead, if it is not UTF-8
}

// ContentOf shares a payload that is not UTF-8 with the record.
func ContentOf(r *app.Record) Content {
	c := Content{Headers: maps.Collect(r.All())}
	if utf8.Valid(r.Payload) {
		c.Payload = new(string(r.Payload))
	} else {
		c.PayloadBase64 = r.Payload
	}
	return c
}

// Bytes returns the payload, in whichever form it came.
func (c Content) Bytes() []byte {
	if c.Payload != nil {
		return []byte(*c.Payload)
	}
	return c.PayloadBase64
}

// A Letter is a dead letter. Its ID is the store's name, a slash and a number.
type Letter struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Stream string    `json:"stream"`
	App    string    `json:"app"`
	File   string    `json:"file,omitempty"`
	Line   int64     `json:"line,omitzero"`
	Cause  string    `json:"cause"`
	Queued bool      `json:"queued,omitzero"`
	Content
}

// LetterOf describes a dead letter of a store.
func LetterOf(dir store.Dir, d store.DeadLetter) Letter {
	letter := Letter{ID: fmt.Sprintf("%s/%d", dir.Name(), d.ID), Time: d.Time, Stream: d.Stream, App: d.App, Cause: d.Cause,
		Queued: d.Queued, Content: ContentOf(&d.Record)}
	if origin := d.Record.Origin; origin != nil && origin.Name != "" {
		letter.File, letter.Line = origin.Name, d.Record.Line
	}
	return letter
}

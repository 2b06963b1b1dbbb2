package view

import (
	"bytes"
	"encoding/json/v2"
	"net/url"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/app"
	_ "github.com/weir/weir/internal/seeded"
	"github.com/weir/weir/internal/store"
)

func survives(f store.Filter) bool {
	query, _ := url.ParseQuery(Query(f).Encode())
	again, err := ParseFilter(query)
	f.Since, f.Until = f.Since.UTC(), f.Until.UTC()
	return err == nil && reflect.DeepEqual(again, f)
}

func TestAFilterSurvivesAURL(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, number := rapid.String(), rapid.Int64Min(0)
		f := store.Filter{IDs: rapid.SliceOfN(number, 1, 3).Draw(t, "ids"), After: number.Draw(t, "after"), Limit: number.Draw(t, "limit"),
			Stream: text.Draw(t, "stream"), App: text.Draw(t, "app"), Cause: text.Draw(t, "cause"), File: text.Draw(t, "file"),
			Since: time.Unix(0, number.Draw(t, "since"))}
		if !survives(f) {
			t.Fatalf("%+v changed on the way as %v", f, Query(f))
		}
	})
}

// A mistake must never leave a filter that chooses more than was meant.
func TestParseFilterRefusesMistakes(t *testing.T) {
	for _, text := range []string{"id=", "id=1,", "id=import/1", "limit=-1", "after=x", "since=yesterday", "until=2027-01-05", "until=0001-01-01T00:00:00Z"} {
		query, _ := url.ParseQuery(text)
		if f, err := ParseFilter(query); err == nil {
			t.Errorf("%s gave %+v", text, f)
		}
	}
}

func FuzzParseFilter(f *testing.F) {
	f.Add("id=1,server/2&id=3&cause=a+b&since=2027-01-05T08:00:00%2B01:00&limit=4")
	f.Fuzz(func(t *testing.T, text string) {
		query, _ := url.ParseQuery(text)
		if filter, err := ParseFilter(query); err == nil && !survives(filter) {
			t.Errorf("%+v changed on the way", filter)
		}
	})
}

func TestAnyPayloadSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		payload := rapid.SliceOf(rapid.Byte()).Draw(t, "payload")
		var again Letter
		text, err := json.Marshal(LetterOf("import", store.DeadLetter{ID: 7, Record: app.Record{Payload: payload}}))
		if err != nil || json.Unmarshal(text, &again) != nil || !bytes.Equal(again.Bytes(), payload) || again.ID != "import/7" {
			t.Fatalf("got %s, %v", text, err)
		}
	})
}

package view

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/store"
)

// ServerRun is the name of the server's own store.
const ServerRun = "server"

func textsOf(f *store.Filter) map[string]*string {
	return map[string]*string{"stream": &f.Stream, "app": &f.App, "cause": &f.Cause, "file": &f.File}
}

func timesOf(f *store.Filter) map[string]*time.Time {
	return map[string]*time.Time{"since": &f.Since, "until": &f.Until}
}

func numbersOf(f *store.Filter) map[string]*int64 {
	return map[string]*int64{"after": &f.After, "limit": &f.Limit}
}

// Query writes a filter as the parameters that ParseFilter reads.
func Query(f store.Filter) url.Values {
	query := url.Values{}
	for _, id := range f.IDs {
		query.Add("id", strconv.FormatInt(id, 10))
	}
	for name, text := range textsOf(&f) {
		if *text != "" {
			query.Set(name, *text)
		}
	}
	for name, at := range timesOf(&f) {
		if !at.IsZero() {
			query.Set(name, at.UTC().Format(time.RFC3339Nano))
		}
	}
	for name, number := range numbersOf(&f) {
		if *number > 0 {
			query.Set(name, strconv.FormatInt(*number, 10))
		}
	}
	return query
}

// ParseFilter reads the parameters id, stream, app, cause, file, since, until, after and limit, and ignores others.
// Ids are repeated or separated by commas, each a number or a Letter's ID in the server's store.
func ParseFilter(query url.Values) (f store.Filter, err error) {
	for _, list := range query["id"] {
		for id := range strings.SplitSeq(list, ",") {
			number, err := strconv.ParseInt(strings.TrimPrefix(id, ServerRun+"/"), 10, 64)
			if err != nil {
				return f, fmt.Errorf("%q is not the id of a dead letter, such as 12 or %s/12", id, ServerRun)
			}
			f.IDs = append(f.IDs, number)
		}
	}
	for name, text := range textsOf(&f) {
		*text = query.Get(name)
	}
	for name, at := range timesOf(&f) {
		if text := query.Get(name); text != "" {
			if *at, err = time.Parse(time.RFC3339, text); err != nil || at.UTC().Year() < 2 || at.UTC().Year() > 9999 { // the zero time would choose all
				return f, fmt.Errorf("%s=%s: want a time such as 2027-01-05T08:00:00Z", name, text)
			}
		}
	}
	for name, number := range numbersOf(&f) {
		if text := query.Get(name); text != "" {
			if *number, err = strconv.ParseInt(text, 10, 64); err != nil || *number < 0 {
				return f, fmt.Errorf("%s=%s: want a number, 0 or more", name, text)
			}
		}
	}
	return f, nil
}

package route

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
)

// routes returns the destination of each delivery, and then the cause of each rejection.
func routes(t *testing.T, b *app.Batch, options ...string) (got []string) {
	env := apptest.Env(t)
	env.Send = func(destination string, records ...app.Record) error {
		if destination == "" || strings.ContainsAny(destination, "/ ") {
			return errors.New("bad name")
		}
		got = append(got, slices.Repeat([]string{destination}, len(records))...)
		return nil
	}
	if err := apptest.Write(t.Context(), apptest.Open[app.Sink](t, declaration, env, options...), b); err != nil {
		t.Fatal(err)
	}
	for _, rejection := range b.Rejected {
		got = append(got, rejection.Cause.Error())
	}
	return got
}

func TestRoutes(t *testing.T) {
	const mappings, fallback, required = `destination-mappings=a=one \n 404=:two\nb=one`, "default-output-channel=rest", "resolution-required=true"
	for _, c := range []struct {
		key     string
		options []string
		want    string
	}{
		{`"a"`, nil, "a"},
		{`"a, b,a,"`, nil, "a b"},
		{`["a", null, "b,c", 7]`, nil, "a b c 7"},
		{`["a", 404, "b", "c"]`, []string{mappings}, "one two c"},
		{`["a", "c", "d"]`, []string{mappings, fallback}, "one rest"},
		{`["a", "c"]`, []string{mappings, required}, `no route for the key "c": it is not in --destination-mappings`},
		{`["a", "../b"]`, nil, `no route for the key "../b": bad name`},
		{`"../b"`, []string{fallback}, "rest"},
		{`null`, []string{fallback}, "rest"},
		{`null`, nil, errNoKey.Error()},
		{`[]`, nil, errNoKey.Error()},
	} {
		got := routes(t, apptest.Batch(`{"to":`+c.key+`}`), append(c.options, "expression=payload.to")...)
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s with %q gave %q; want %s", c.key, c.options, got, c.want)
		}
	}
}

func TestTheDefaultKeyIsAHeader(t *testing.T) {
	b := apptest.Batch("x", "y")
	b.Records[0].Headers = b.Records[0].Headers.With("routeTo", "there")
	if got := routes(t, b); !slices.Equal(got, []string{"there", errNoKey.Error()}) {
		t.Errorf("got %q", got)
	}
}

func TestRecordsCannotMakeDestinationsWithoutEnd(t *testing.T) {
	var keys []string
	for n := range maxNames + 1 {
		keys = append(keys, "d"+strconv.Itoa(n))
	}
	b := apptest.Batch(append(keys, "d0")...)
	routes(t, b, "expression=payload")
	if len(b.Rejected) != 1 || !errors.Is(b.Rejected[0].Cause, errTooManyNames) {
		t.Errorf("rejected %v", b.Rejected)
	}
}

func TestScriptsAreRefused(t *testing.T) {
	_, err := apptest.TryOpen[app.Sink](t, declaration, apptest.Env(t), "router.script=route.groovy")
	if err == nil || !strings.Contains(err.Error(), "--expression") {
		t.Errorf("got %v", err)
	}
}

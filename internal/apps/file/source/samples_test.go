//go:build integration

package source

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weir/weir/app/apptest"
)

// forSamples reads each public sample that matches a glob, and compares its records, as an array, with want's JSON.
func forSamples(t *testing.T, glob, mode string, want func(name string) []byte) {
	pattern, _ := filepath.Abs("../../../../../shared/data/" + glob)
	names, _ := filepath.Glob(pattern)
	if len(names) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			r := newRun(t, "path="+name, "mode="+mode)
			b := r.all()
			var got, expected any
			r.must(json.Unmarshal([]byte("["+strings.Join(apptest.Payloads(b.Records), ",")+"]"), &got, jsontext.AllowDuplicateNames(true)))
			r.must(json.Unmarshal(want(name), &expected, jsontext.AllowDuplicateNames(true)))
			if b.Rejected != nil || !reflect.DeepEqual(got, expected) {
				t.Errorf("got %v and the rejections %v, want %v", got, b.Rejected, expected)
			}
		})
	}
}

func TestCSVSpectrum(t *testing.T) {
	forSamples(t, "csv-spectrum/csvs/*.csv", "csv", func(name string) []byte {
		want, _ := os.ReadFile(filepath.Join(filepath.Dir(name), "../json", strings.TrimSuffix(filepath.Base(name), "csv")+"json"))
		return want
	})
}

func TestAcceptedJSON(t *testing.T) {
	forSamples(t, "json-accepted/*.json", "json", func(name string) []byte {
		want, _ := os.ReadFile(name)
		if bytes.HasPrefix(bytes.TrimSpace(want), []byte("[")) {
			return want
		}
		return []byte("[" + string(want) + "]")
	})
}

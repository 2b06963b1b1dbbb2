package csv_test

import (
	"bytes"
	stdcsv "encoding/csv"
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/format/csv"
	_ "github.com/weir/weir/internal/seeded"
)

func TestWriterCells(t *testing.T) {
	w := csv.NewWriter([]string{"a"}, csv.Style{Delimiter: ','})
	for value, want := range map[string]string{
		`123456789012345678901234567890`: `123456789012345678901234567890`,
		`-5`:                             `-5`, `1.50e+3`: `1.50e+3`, `true`: `true`, `null`: `""`, `""`: `""`,
		`{ "b": [1, "x"] }`: `"{""b"":[1,""x""]}"`, `"a\r\nb"`: "\"a\r\nb\"", `"\u00e9"`: `é`,

		`"-5"`: `-5`, `"+.5"`: `+.5`, `"-1,234.50"`: `"-1,234.50"`, `"-2E-3"`: `-2E-3`, `"-12%"`: `-12%`, `"a=b"`: `a=b`,

		`"=1+1"`: `'=1+1`, `"@SUM(A1)"`: `'@SUM(A1)`, `"-2+3"`: `'-2+3`, `"+cmd"`: `'+cmd`, `"-"`: `'-`, `"-1e"`: `'-1e`, `"-e1"`: `'-e1`,
		`"  =1"`: `'  =1`, `"\tx"`: "'\tx", `"\rx"`: "\"'\rx\"", `"\u003d1"`: `'=1`, `"＝1"`: `'＝1`, `"=\"a\""`: `"'=""a"""`,
	} {
		if got, err := w.AppendRow(nil, []byte(`{"a":`+value+`}`)); err != nil || string(got) != want+"\n" {
			t.Errorf("%s: got %q, %v; want %q", value, got, err, want)
		}
	}
}

func TestWriterMatchesFieldsToColumns(t *testing.T) {
	w := csv.NewWriter([]string{"a", "=b", "c;"}, csv.Style{Delimiter: ';', CRLF: true})
	got, err := w.AppendRow(w.AppendHeader(nil), []byte(` {"c;":1, "\u0061":2, "=b":3, "a":4}`))
	if want := "a;'=b;\"c;\"\r\n4;3;1\r\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, bad := range []string{`{"a":1,"d":2}`, `{"a":`, `[1]`, `text`, ``} {
		if got, err := w.AppendRow([]byte("kept"), []byte(bad)); err == nil || string(got) != "kept" {
			t.Errorf("%s: got %q, %v", bad, got, err)
		}
	}
}

func TestWrittenRowsReadBack(t *testing.T) {
	text := rapid.StringOf(rapid.SampledFrom([]rune("a1é ,;\t\"\n=-'\\")))
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(text, 1, 40).Draw(t, "cells")
		delimiter := rapid.SampledFrom([]byte(",;\t")).Draw(t, "delimiter")
		var columns []string
		object := map[string]string{}
		for i, cell := range cells {
			columns = append(columns, strings.Repeat("c", len(cells)-i))
			object[columns[i]] = cell
		}
		encoded, _ := json.Marshal(object, json.Deterministic(true))
		row, err := csv.NewWriter(columns, csv.Style{Delimiter: delimiter}).AppendRow(nil, encoded)
		if err != nil {
			t.Fatal(err)
		}
		reader := stdcsv.NewReader(bytes.NewReader(row))
		reader.Comma = rune(delimiter)
		got, err := reader.Read()
		if err != nil || !slices.EqualFunc(got, cells, func(read, written string) bool {
			return (read == written || read == "'"+written) && !strings.HasPrefix(strings.TrimSpace(read), "=")
		}) {
			t.Fatalf("%q reads as %q, %v", row, got, err)
		}
	})
}

func BenchmarkAppendRow(b *testing.B) {
	object := []byte(`{"ts":"2027-01-05T10:00:00Z","user":"ANN LEE","path":"/api/orders/123?x=1,2","status":404,"kb":12}`)
	columns, _ := csv.FieldNames(object)
	w, row := csv.NewWriter(columns, csv.Style{Delimiter: ','}), make([]byte, 0, 512)
	b.SetBytes(int64(len(object)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := w.AppendRow(row, object); err != nil {
			b.Fatal(err)
		}
	}
}

func TestRowsThatAreTextAreDisarmed(t *testing.T) {
	for rows, want := range map[string]string{
		``:                           ``,
		`-5,+1.5e3,"-1,234.50",a=b,`: `-5,+1.5e3,"-1,234.50",a=b,`,
		`=1+1,@a, -x,"=""b""", "+c"`: `'=1+1,'@a,' -x,"'=""b""", "'+c"`,
		`"a,=b",c;=d`:                `"a,=b",c;=d`,
		"a\r\n=1\r=2,\tb":            "a\r\n'=1\r'=2,'\tb",
		`"=open,=2`:                  `"'=open,'=2`,
		`",=1`:                       `",'=1`,
		`""=1`:                       `"'"=1`,
	} {
		if got := string(csv.AppendDisarmed(nil, []byte(rows), ',')); got != want {
			t.Errorf("%q became %q, want %q", rows, got, want)
		}
	}
}

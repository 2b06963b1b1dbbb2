package csv

import (
	reference "encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/format/cut"
	"github.com/weir/weir/internal/format/cut/cuttest"
)

func readTable(s Settings, text string, step int) *cuttest.Result {
	return cuttest.Run(func() cut.Cutter { return &Cutter{Settings: s} }, text, step)
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := []string{`{"id":"1","name":"Zoë","price":"2.5"}`, `{"id":"2","name":"a, b; c","price":"3"}`}
	const clean = "id,name,price\n1,Zoë,2.5\n2,\"a, b; c\",3\n"
	for name, text := range map[string]string{
		"clean":              clean,
		"no final newline":   strings.TrimSpace(clean),
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":         "id;name;price\n1;Zoë;2.5\n2;\"a, b; c\";3\n",
		"tabs":               "id\tname\tprice\n1\tZoë\t2.5\n2\ta, b; c\t3\n",
		"pipes":              "id|name|price\n1|Zoë|2.5\n2|a, b; c|3\n",
		"all quoted":         "\"id\",\"name\",\"price\"\r\n\"1\",\"Zoë\",\"2.5\"\r\n\"2\",\"a, b; c\",\"3\"\r\n",
		"empty rows":         "\n,,\nid,name,price\n\n1,Zoë,2.5\n   \n,,\n2,\"a, b; c\",3\n\"\",\"\",\"\"\n,\n",
		"sep line":           "sep=,\r\n" + clean,
		"title":              "Sales report\n" + clean,
		"title with a comma": "Sales, by month\n\n" + clean,
		"padded title":       "Sales report,,\n,,\n" + clean,
		"padded details":     "Sales report,,\nExported:,2027-01-05,\n,,\n" + clean,
		"comments":           "# Exported: 5 January, 2027\n# Source: shop\n" + clean,
		"spaces":             "id, name, price\n1, Zoë, 2.5\n2, \"a, b; c\", 3\n",
		"spaces in header":   "id ,name ,price \n1,Zoë,2.5\n2,\"a, b; c\",3\n",
		"trailing delimiter": strings.ReplaceAll(clean, "\n", ",\n"),
		"trailing on rows":   "id,name,price\n1,Zoë,2.5,\n2,\"a, b; c\",3,\n",
	} {
		for _, step := range []int{1, 1000} {
			if got := readTable(Settings{}, text, step); !slices.Equal(got.Payloads(), want) || got.Rejected != nil || got.Err != nil {
				t.Errorf("%s in steps of %d: got %+v", name, step, got)
			}
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		Settings
		text, want string
	}{
		{text: "a,b", want: ``},
		{text: "a;b\n1,5;2,5\n", want: `{"a":"1,5","b":"2,5"}`},
		{text: "name\nBob\nSmith, John\nAl\n", want: `{"name":"Bob"}{"name":"Smith, John"}{"name":"Al"}`},
		{text: "a,a,,a_2\n1,2,3,4\n", want: `{"a":"1","a_3":"2","column_3":"3","a_2":"4"}`},
		{text: ",value\n0,x\n1,y\n", want: `{"column_1":"0","value":"x"}{"column_1":"1","value":"y"}`},
		{text: "land,2020,2021\nPeru,1,2\n", want: `{"land":"Peru","2020":"1","2021":"2"}`},
		{text: "a,b\n 5\" disk ,\"x\r\n\"\"\\\"\"\"\n", want: `{"a":" 5\" disk ","b":"x\r\n\"\\\""}`},
		{Columns: []string{"x", "y"}, text: "1;2\n3;4", want: `{"x":"1","y":"2"}{"x":"3","y":"4"}`},
		{Columns: []string{"x", "y"}, SkipLines: new(1), text: "a,b\n1,2\n", want: `{"x":"1","y":"2"}`},
		{SkipLines: new(0), text: "1,2\n3,4\n", want: `{"1":"3","2":"4"}`},
		{SkipLines: new(2), text: "\"x,y\r\nz,z\r\na,b\r\n1,2\r\n", want: `{"a":"1","b":"2"}`},
		{Delimiter: ';', text: "a,b;c\n1,2;3\n", want: `{"a,b":"1,2","c":"3"}`},
		{Delimiter: ' ', text: "a b c\n1  \"2 3\"\n", want: `{"a":"1","b":"","c":"2 3"}`},
	} {
		if got := readTable(c.Settings, c.text, 1000); strings.Join(got.Payloads(), "") != c.want || got.Rejected != nil || got.Err != nil {
			t.Errorf("%q: got %+v", c.text, got)
		}
	}
}

func TestDoubtNamesTheOption(t *testing.T) {
	for text, option := range map[string]string{
		"a,b;c\n1,2;3\n":                    "--delimiter",
		"1,Bob,2.5\n2,Al,3\n":               "--columns",
		"price\n1,5\n2,5\n3,5\n":            "--skip-lines",
		"name\nSmith, John\nDoe, Jane\n":    "--delimiter",
		"Who,,Sum,\nid,name,a,b\n1,x,2,3\n": "--skip-lines",
		"Sales report\n\nname\nBob\nAl\n":   "--skip-lines",
		"People,\nname,city\nBob,Rome\n":    "--skip-lines",
		"caf\xe9,b\n1,2\n":                  "--charset",
		"a\x00,\x00b\x00\n\x00":             "--charset",
		"\"a,b\n1,2\n":                      "line",
	} {
		if got := readTable(Settings{}, text, 1000); got.Err == nil || !strings.Contains(got.Err.Error(), option) || got.Records != nil {
			t.Errorf("%q: got %+v, want an error that names %s", text, got, option)
		}
	}
}

func TestABadRowCostsThatRowAlone(t *testing.T) {
	for row, cause := range map[string]string{
		"1":             "1 fields",
		"1,2,3":         "3 fields",
		"1,2,":          "3 fields",
		"1,\"open":      "quote",
		"\"x\"y\",2":    "quote",
		"\"x\" y,2":     "quote",
		"caf\xe9,2":     "--charset",
		"\"\xff\",\"\"": "--charset",
	} {
		for _, last := range []string{"5,6", `"5","6"`} {
			got := readTable(Settings{}, "a,b\n\"1\n\",2\n"+row+"\n3,4\n"+last+"\n", 3)
			if len(got.Records) != 3 || got.Records[2].Line != 6 || len(got.Rejected) != 1 ||
				got.Rejected[0].Line != 4 || got.Rejected[0].Text != row || !strings.Contains(got.Rejected[0].Cause, cause) {
				t.Errorf("%q: got %+v", row, got)
			}
		}
	}
}

func TestHeaderNarrowerThanEveryRowIsNoTitle(t *testing.T) {
	got := readTable(Settings{}, "id,when,sum\nA,6/24/2020, 12:01 PM,3\nB,6/25/2020, 1:00 PM,4\n", 1000)
	if got.Records != nil || len(got.Rejected) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestRowsThatMayNotBeDataArePointedOut(t *testing.T) {
	for text, want := range map[string]string{
		"Report\n\nid,kg\n1,2\n":   "line 3",
		"id,mass\n,kg\n1,2\n":      "units",
		"id,kg\n1,2\n3,4\nTotal,6": "total",
		"id,kg\n1,2\n":             "",
	} {
		if notes := strings.Join(readTable(Settings{}, text, 1000).Notes, ""); !strings.Contains(notes, want) || (notes == "") != (want == "") {
			t.Errorf("%q: the notes are %q", text, notes)
		}
	}
}

func TestLimits(t *testing.T) {
	got := readTable(Settings{}, "a,b\n1,2\n"+strings.Repeat("x", cut.Window)+",1\n3,4\n", 9<<20)
	if len(got.Records) != 2 || got.Records[1].Line != 4 || len(got.Rejected) != 1 || got.Rejected[0].Line != 3 || !got.Lossy {
		t.Errorf("a long row: got %.200v", got)
	}
	row := "1," + strings.Repeat("x", 1<<20) + "\n"
	got = readTable(Settings{}, "a,b\n1,2\n1,\"open\n"+strings.Repeat(row, 17), 9<<20)
	if len(got.Records) != 18 || len(got.Rejected) != 1 || got.Lossy {
		t.Errorf("an unclosed quote: %d records, %d rejected", len(got.Records), len(got.Rejected))
	}
}

func TestWhatTheLibraryWritesReadsBack(t *testing.T) {
	cell := rapid.StringOfN(rapid.SampledFrom([]rune("ab1 ,;\t|\"\\\r\né\x01")), 0, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		w := reference.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter")
		rows, want := [][]string{{"x", "y", "z"}}, []map[string]string{}
		for i := range rapid.IntRange(1, 6).Draw(t, "rows") {
			row := []string{cell.Draw(t, "x"), fmt.Sprint(i), cell.Draw(t, "z")}
			rows, want = append(rows, row), append(want, map[string]string{"x": row[0], "y": row[1], "z": row[2]})
		}
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		result := readTable(Settings{}, text.String(), rapid.IntRange(1, 200).Draw(t, "step"))
		var got []map[string]string
		if err := json.Unmarshal([]byte("["+strings.Join(result.Payloads(), ",")+"]"), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %+v", text.String(), result)
		}
	})
}

// checkAnyText checks what holds for all input: records are JSON, and rows do not depend on how the text arrives.
func checkAnyText(t rapid.TB, text string, step int) {
	for _, r := range readTable(Settings{}, text, step).Records {
		if !jsontext.Value(r.Text).IsValid() {
			t.Fatalf("%q is not JSON", r.Text)
		}
	}
	fixed := func() cut.Cutter { return &Cutter{Layout: &Layout{Delimiter: ',', Names: []string{"a", "b"}}} }
	whole, stepped := cuttest.Run(fixed, text, len(text)+1), cuttest.Run(fixed, text, step)
	if whole.Notes, stepped.Notes = nil, nil; !reflect.DeepEqual(whole, stepped) {
		t.Fatalf("whole %+v, in steps %+v", whole, stepped)
	}
}

func TestAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.SampledFrom([]rune("\",\n\"a1 \r;\\")), 0, 60, -1).Draw(t, "text")
		checkAnyText(t, text, rapid.IntRange(1, 9).Draw(t, "step"))
	})
}

func FuzzCutter(f *testing.F) {
	f.Add("Title,,\n\n1,\"a\"\"\r\n\",2\r\n\"x,y\n3, \"4\" ,5", uint8(2))
	f.Add("sep=;\na;b\n1;2\r", uint8(0))
	f.Fuzz(func(t *testing.T, text string, step uint8) { checkAnyText(t, text, int(step)+1) })
}

func FuzzFields(f *testing.F) {
	f.Add("a,\"b,\"\"\n\",,é")
	f.Fuzz(func(t *testing.T, record string) {
		var got []string
		var failure error
		for field, err := range Fields([]byte(record), ',') {
			got, failure = append(got, string(field)), err
		}
		rows, err := reference.NewReader(strings.NewReader(record)).ReadAll()
		comparable := err == nil && len(rows) == 1 && record[0] != '\n' && !strings.Contains(record, "\r") && utf8.ValidString(record)
		if comparable && (failure != nil || !slices.Equal(got, rows[0])) {
			t.Fatalf("got %q, %v; encoding/csv gives %q", got, failure, rows[0])
		}
	})
}

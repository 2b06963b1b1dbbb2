package parquet

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

func convert(t rapid.TB, s Settings, objects ...string) *parquet.File {
	t.Helper()
	var lines []byte
	var err error
	for _, object := range objects {
		if lines, err = AppendRow(lines, []byte(object)); err != nil {
			t.Fatal(err)
		}
	}
	var out bytes.Buffer
	if err := Convert(context.Background(), &out, bytes.NewReader(lines), s); err != nil {
		t.Fatal(err)
	}
	f, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil || f.NumRows() != int64(len(objects)) {
		t.Fatalf("%d objects gave %v, %v", len(objects), f, err)
	}
	return f
}

// values returns each column's path, type and values.
func values(t *testing.T, f *parquet.File) string {
	columns := make([]string, len(f.Schema().Columns()))
	for i, path := range f.Schema().Columns() {
		leaf, _ := f.Schema().Lookup(path...)
		columns[i] = strings.Join(path, ".") + " " + leaf.Node.Type().String()
	}
	rows := make([]parquet.Row, f.NumRows())
	if n, err := parquet.NewReader(f).ReadRows(rows); n != len(rows) {
		t.Fatal(n, err)
	}
	for _, row := range rows {
		for _, v := range row {
			columns[v.Column()] += " " + v.String()
		}
	}
	return strings.Join(columns, "; ")
}

func TestATypeFitsEveryValue(t *testing.T) {
	for column, want := range map[string]string{
		`1 null 9007199254740993`: `a INT(64,true) 1 <null> 9007199254740993`,
		`1 2.5 1e2`:               `a DOUBLE 1 2.5 100`,
		`9007199254740993 0.5`:    `a STRING 9007199254740993 0.5`,
		`99999999999999999999`:    `a STRING 99999999999999999999`,
		`0.12345678901234567891`:  `a STRING 0.12345678901234567891`,
		`1e999 1e-999`:            `a STRING 1e999 1e-999`,
		`true false`:              `a BOOLEAN true false`,
		`"\u00e9" 1 true`:         `a STRING é 1 true`,
		`null`:                    `a STRING <null>`,
		`"x" [1] {"b":1}`:         `a JSON "x" [1] {"b":1}`,
		`{}`:                      `a JSON {}`,
		`{"z":1} {"b":"x"}`:       `a.z INT(64,true) 1 <null>; a.b STRING <null> x`,
		`[1,2] []`:                `a.list.element INT(64,true) 1 2 <null>`,
	} {
		var objects []string
		for value := range strings.FieldsSeq(column) {
			objects = append(objects, `{"a":`+value+`}`)
		}
		if got := values(t, convert(t, Settings{}, objects...)); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", column, got, want)
		}
	}
}

func TestColumnsSelect(t *testing.T) {
	got := values(t, convert(t, Settings{Columns: []string{"z", "b"}, Compression: "zstd"}, `{"a":1,"b":"x","b":"y"}`))
	if want := "z STRING <null>; b STRING y"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatExceedsTheLimitsIsKeptAsJSON(t *testing.T) {
	var members []string
	for i := range maxColumns + 2 {
		members = append(members, fmt.Sprintf(`"k%d":%d`, i, i))
	}
	wide, deep := "{"+strings.Join(members, ",")+"}", strings.Repeat("[", 50)+strings.Repeat("]", 50)
	for object, ending := range map[string]string{
		wide:                 `; _other JSON {"k1000":1000,"k1001":1001}`,
		`{"a":` + wide + `}`: "a JSON " + wide,
		`{"a":` + deep + `}`: " JSON " + deep[maxDepth:len(deep)-maxDepth],
		`{}`:                 "_other JSON <null>",
	} {
		if got := values(t, convert(t, Settings{}, object)); !strings.HasSuffix(got, ending) {
			t.Errorf("got ...%s, want ...%.200s", got[max(0, len(got)-200):], ending)
		}
	}
}

func TestNestedRowsReadBack(t *testing.T) {
	type line struct {
		SKU  *string `json:"sku" parquet:"sku"`
		Tags []int64 `json:"tags" parquet:"tags,list"`
	}
	type order struct {
		ID    int64  `json:"id" parquet:"id"`
		First *line  `json:"first" parquet:"first"`
		Lines []line `json:"lines" parquet:"lines,list"`
	}
	full := line{new("x"), []int64{1}} // so that every column has its type
	rapid.Check(t, func(t *rapid.T) {
		orders := append(rapid.SliceOf(rapid.Make[order]()).Draw(t, "orders"), order{1, &full, []line{full}})
		encode := func(orders []order) (objects []string) {
			for _, o := range orders {
				object, _ := json.Marshal(o)
				objects = append(objects, string(object))
			}
			return objects
		}
		f := convert(t, Settings{}, encode(orders)...)
		got, err := parquet.Read[order](f, f.Size())
		if err != nil || !reflect.DeepEqual(encode(got), encode(orders)) {
			t.Fatalf("got %v, %v; want %v", encode(got), err, encode(orders))
		}
	})
}

func TestALargeFileHasSeveralRowGroups(t *testing.T) {
	objects := make([]string, rowGroupBytes>>20+1)
	for i := range objects {
		objects[i] = `{"a":"` + strings.Repeat("x", 1<<20) + `"}`
	}
	if groups := len(convert(t, Settings{}, objects...).RowGroups()); groups != 2 {
		t.Errorf("got %d row groups", groups)
	}
}

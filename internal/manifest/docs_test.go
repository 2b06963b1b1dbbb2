package manifest

import (
	"cmp"
	"os"
	"regexp"
	"testing"
)

// example matches a block of the manual, and the file name in its opening comment if it has one.
var example = regexp.MustCompile("(?s)```(?:yaml|properties)\n(?:# (\\S+)\n)?(.*?)```")

func TestManualExamples(t *testing.T) {
	manual, err := os.ReadFile("../../docs/weir-yaml.md")
	if err != nil {
		t.Fatal(err)
	}
	fs := files{}
	for _, block := range example.FindAllStringSubmatch(string(manual), -1) {
		fs[cmp.Or(block[1], "first.yaml")] = block[2]
	}
	t.Chdir(t.TempDir())
	fs.write(t)
	for _, c := range []struct {
		path string
		set  map[string]string
		want string
	}{
		{"first.yaml", nil, "ticks: time | log\nerrors: file --path=access.jsonl | failures: filter --expression='payload.status >= 500' | out: file --path=errors.jsonl"},
		{"weir.yaml", nil, "events: input: time | log"},
		{"weir.yaml", map[string]string{"input": "files"}, "events: input: file --directory=/var/spool/in --mode=lines | log"},
	} {
		m, err := Load(c.path, c.set)
		if err != nil {
			t.Fatal(err)
		}
		if describe(m) != c.want {
			t.Errorf("got\n%s\nwant\n%s", describe(m), c.want)
		}
	}
}

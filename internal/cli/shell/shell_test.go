package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func read(script string) (all []string) {
	for command, err := range Commands(strings.NewReader(script)) {
		if err != nil {
			command.Text = err.Error()
		}
		all = append(all, fmt.Sprintf("%d %s", command.Line, command.Text))
	}
	return all
}

func TestCommands(t *testing.T) {
	for script, want := range map[string][]string{
		"\ufeffa\r\n\n# no\n // no \\\n; no\nb // yes": {"1 a", "6 b // yes"},
		"a \\\n  b\\\n# c\nd":                          {"1 a b # c", "4 d"},
		"/* a\n b */\n/* c */ d\ne /* f":               {"3 d", "4 e /* f"},
		"a\n/* b\nc":                                   {"1 a", "2 this comment lacks its closing */"},
		"a\nb \\\n":                                    {"1 a", "2 the file ends after a backslash, in the middle of this command"},
		"a\n" + strings.Repeat("b", maxCommand+1):      {"1 a", "2 " + errTooLong.Error()},
	} {
		if got := read(script); !slices.Equal(got, want) {
			t.Errorf("%.40q gave %q, want %q", script, got, want)
		}
	}
}

func FuzzCommands(f *testing.F) {
	f.Add("a \\\n b\n/* c */ d\n# e\n")
	f.Fuzz(func(t *testing.T, script string) {
		var last int
		for command, err := range Commands(strings.NewReader(script)) {
			if err == nil && (command.Line <= last || command.Line > strings.Count(script, "\n")+1 || strings.Contains(command.Text, "\n")) {
				t.Errorf("got %q at line %d, after line %d", command.Text, command.Line, last)
			}
			last = command.Line
		}
	})
}

func TestComplete(t *testing.T) {
	completer := Completer(func(args []string) []Choice {
		if len(args) > 1 && args[len(args)-2] == "--definition" {
			return []Choice{{Text: "time", Kind: Phrase}, {Text: `a --b="c" --d=`, Kind: Phrase}}
		}
		return []Choice{{Text: "stream"}, {Text: "status"}, {Text: "my file"}, {Text: "éa"}, {Text: "èa"}, {Text: "dir/", Kind: Stem}}
	})
	for _, c := range []struct {
		typed, want string
		listed      int
	}{
		{"", "", 6}, {"d", "dir/", 0}, {"s", "st", 0}, {"st", "st", 2}, {"a str", "a stream ", 0}, {"x", "x", 0},
		{"'str", "'stream' ", 0}, {"'str'", "'str'", 0}, {"my", `"my file" `, 0},
		{"--definition ", `--definition "`, 2}, {"--definition t", `--definition "time `, 0}, {"--definition=t", `--definition="time `, 0},
		{`--definition "a `, `--definition "a --b=\"c\" --d=`, 0}, {`--definition='a `, `--definition='a --b="c" --d=`, 0},
	} {
		if got, listed := completer.complete(c.typed); got != c.want || len(listed) != c.listed {
			t.Errorf("%q gave %q and %v, want %q and %d choices", c.typed, got, listed, c.want, c.listed)
		}
	}
}

func openHistory(t *testing.T, path string, size int) *History {
	t.Helper()
	h, err := OpenHistory(path, size, func(name string) bool { return name == "sas" })
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestHistoryWritesNoSecrets(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "history")
	h := openHistory(t, path, 100)
	const harmless = `stream create tokens --definition "http --port=80 | http --url=http://example.com:80/a"`
	h.Add(harmless)
	for _, line := range []string{
		`dataflow config server localhost --password hush`, `dataflow config server a --proxyPassword=hush`,
		`dataflow config server ada:hush@localhost`, `http get "http://a/b?sig=hush"`,
		`stream create a --definition "time | s3 --secret-key='hush'"`, `stream create a --definition "time | blob --sas=hush"`,
		`stream deploy a --properties app.a.b=1,app.blob.sas=hush`, `stream deploy a --properties "app.jdbc.PASSWORD = hush"`,
		`http post a --data "{\"apiKey\": \"hush\"}"`, `stream create a --definition "time | http --headers='Authorization: hush'"`,
	} {
		if h.Add(line); h.At(0) != line {
			t.Errorf("%s cannot be recalled", line)
		}
	}
	if content, err := os.ReadFile(path); err != nil || string(content) != harmless+"\n" {
		t.Errorf("the file has %s, %v", content, err)
	}
}

func TestHistoryIsPrivateAndBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte("a\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	h := openHistory(t, path, 2)
	for _, line := range []string{"b", "c", "c", " "} {
		h.Add(line)
	}
	for _, h := range []*History{h, openHistory(t, path, 2)} {
		if h.Len() != 2 || h.At(0) != "c" || h.At(1) != "b" {
			t.Errorf("got %q", h.lines)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || info.Size() != int64(len("b\nc\n")) {
		t.Errorf("got %v, %v", info, err)
	}
}

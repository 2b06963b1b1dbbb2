package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/weir/weir/app"
	"github.com/weir/weir/app/apptest"
	"github.com/weir/weir/internal/format/cut"
)

var encodings = map[string]func(string) string{
	"plain": func(text string) string { return text },
	"BOM":   func(text string) string { return "\ufeff" + text },
	"gzip":  gzipped,
	"zstd":  func(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) },
	"UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
}

func TestTheLimitIsTheEngines(t *testing.T) {
	if cut.MaxRecord != app.MaxRecord {
		t.Errorf("cutters allow %d bytes, and the engine %d", cut.MaxRecord, app.MaxRecord)
	}
}

func TestASpreadsheetsCSV(t *testing.T) {
	for name, encode := range encodings {
		t.Run(name, func(t *testing.T) {
			r := newRun(t, "path=in.csv", "mode=csv")
			r.write("in.csv", encode("\"id\";\"name\"\r\n1;Zoë 😀\r\n"))
			r.wantAll(`{"id":"1","name":"Zoë 😀"}`)
		})
	}
}

func TestCharset(t *testing.T) {
	r := newRun(t, "path=in.csv", "mode=csv")
	r.write("in.csv", "id,name\n1,caf\xe9\n2,tea\n")
	r.wantRejection(r.all(), 2, "--charset")
	clear(r.env.Positions)
	r.options = append(r.options, "charset=windows-1252")
	r.wantAll(`{"id":"1","name":"café"}`, `{"id":"2","name":"tea"}`)
}

func TestHeadersAndProgress(t *testing.T) {
	r := newRun(t, "path=logs/**/*.log")
	for _, name := range []string{"logs/a/b/x.log", "logs/.hidden/y.log", "logs/.z.log", "logs/a/x.txt"} {
		r.write(name, "text\n")
	}
	records := r.all().Records
	if len(records) != 1 {
		t.Fatalf("got %d records", len(records))
	}
	absolute, _ := filepath.Abs("logs/a/b/x.log")
	for name, want := range map[string]string{
		"file_name": "x.log", "file_relativePath": "a/b/x.log", "file_originalFile": absolute, "contentType": "text/plain",
	} {
		if got, _ := records[0].Header(name); got != want {
			t.Errorf("%s is %v, want %s", name, got, want)
		}
	}
	if done, total := r.source.(app.Measurer).Progress(); done != 5 || total != 5 {
		t.Errorf("progress is %d of %d", done, total)
	}
}

func TestANameThatLooksLikeAGlob(t *testing.T) {
	r := newRun(t, "path=copy [1]/a[2].txt")
	r.write("copy [1]/a[2].txt", "meant")
	r.write("copy [1]/a2.txt", "not meant")
	r.wantAll("meant")
}

func TestRefusals(t *testing.T) {
	r := newRun(t)
	r.write("in/a.txt", "a")
	for options, mention := range map[string]string{
		"":                                   "--path",
		"path=none.txt":                      "does not exist",
		"path=in/*.csv":                      "no file matches",
		"path=in":                            "--directory",
		"path=" + os.DevNull:                 "stdin",
		"directory=none":                     "does not exist",
		"tail=none.log":                      "no file matches",
		"path=in/a.txt tail=in/a.txt":        "one of",
		"path=in/a.txt delimiter=;":          "--mode=csv",
		"path=a mode=csv delimiter=ab":       "one ASCII character",
		"path=in/a.txt charset=klingon":      "windows-1252",
		"directory=in move-to=in":            "read again",
		"directory=. recursive=1 move-to=to": "read again",
		"directory=in filename-pattern=[":    "pattern",
		"tail=in/a.txt mode=contents":        "never whole",
	} {
		r.options = strings.Fields(options)
		r.wantInvalid(mention)
	}
}

func TestReads(t *testing.T) {
	r := newRun(t, "path=in/*.txt")
	r.write("in/a.txt", "a")
	r.must(os.Symlink("in", "link"))
	r.must(os.Link("in/a.txt", "same"))
	r.open()
	for location, want := range map[string]bool{
		"in/a.txt": true, "in/new.txt": true, "link/new.txt": true, "same": true,
		"in/a.csv": false, "in/.a.txt": false, "in/sub/a.txt": false, "a.txt": false, "s3://in/a.txt": false,
	} {
		if got := r.source.(app.FileReader).Reads(location); got != want {
			t.Errorf("Reads(%q) = %v", location, got)
		}
	}
}

func manyRows(format string) string {
	var text strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&text, format, i, strings.Repeat("é", i%120))
	}
	return text.String()
}

func TestStoppingAfterEveryBatchChangesNothing(t *testing.T) {
	describe := func(records []app.Record) (all []string) {
		for _, r := range records {
			all = append(all, fmt.Sprint(r.ID(), r.Line, string(r.Payload)))
		}
		return all
	}
	for mode, text := range map[string]string{
		"lines": manyRows("%d %s\r\n"),
		"csv":   "Title\n\nid,text\n" + manyRows("%d,\"%s\n\"\n"),
		"json":  "[" + manyRows(`{"id": %d, "text": "%s"},`+"\n") + "{}]",
	} {
		for name, encode := range encodings {
			t.Run(mode+" "+name, func(t *testing.T) {
				r := newRun(t, "path=in", "mode="+mode)
				r.write("in", encode(text))
				want := describe(r.all().Records)
				clear(r.env.Positions)
				var got []string
				stops := 0
				for ; len(got) < len(want); stops++ {
					r.open()
					b := r.read()
					apptest.Commit(r.env, b)
					got, r.env.Interrupted = append(got, describe(b.Records)...), true
				}
				if r.wantAll(); len(want) < 6000 || stops < 3 || !slices.Equal(got, want) {
					t.Errorf("%d records in %d runs differ from the %d of one run", len(got), stops, len(want))
				}
			})
		}
	}
}

func TestAnInterruptedRunRefusesChangedInput(t *testing.T) {
	r, text := newRun(t, "path=in"), manyRows("%d %s\n")
	r.writeOld("in", text)
	r.open()
	first := r.read()
	apptest.Commit(r.env, first)
	r.env.Interrupted = true
	for _, changed := range []string{strings.Replace(text, "\n500 ", "\n5oo ", 1), "short\n"} {
		r.write("in", changed)
		r.wantInvalid("--fresh")
	}
	r.write("in", text+"more\n")
	if rest := r.all().Records; len(first.Records)+len(rest) != 6001 {
		t.Errorf("after growth, got %d and %d records", len(first.Records), len(rest))
	}
}

func TestANamedRunReadsWhatIsNew(t *testing.T) {
	r := newRun(t, "path=*.csv", "mode=csv")
	r.write("a.csv", "n,m\n1,x\n")
	r.wantAll(`{"n":"1","m":"x"}`)
	r.wantAll()
	r.append("a.csv", "2,x\n")
	r.write("b.csv", "k;l\n3;x\n")
	r.wantAll(`{"n":"2","m":"x"}`, `{"k":"3","l":"x"}`)
	r.write("a.csv", "n,m\n1,x\n9,x\n8,x\n")
	r.must(os.Remove("b.csv"))
	r.wantAll(`{"n":"1","m":"x"}`, `{"n":"9","m":"x"}`, `{"n":"8","m":"x"}`)
	if len(r.env.Positions) != 1 {
		t.Errorf("positions are kept for %d files", len(r.env.Positions))
	}
}

func TestALastLineWithoutItsEnd(t *testing.T) {
	r := newRun(t, "path=in")
	r.write("in", "a\nb")
	r.wantAll("a", "b")
	r.append("in", "\r\nha")
	part := r.all().Records
	r.append("in", "lf\nd\n")
	whole := r.all().Records
	if got := apptest.Payloads(slices.Concat(part, whole)); !slices.Equal(got, []string{"ha", "half", "d"}) {
		t.Fatalf("got %q", got)
	}
	if part[0].Line != 3 || whole[0].Line != 3 || part[0].ID() == whole[0].ID() {
		t.Errorf("the part is %+v and the whole line %+v", part[0], whole[0])
	}
}

func TestJSONThatIsFinishedLater(t *testing.T) {
	r := newRun(t, "path=in", "mode=json")
	r.write("in", "[\n1,\n{\"a\":\n")
	r.wantRejection(r.all(), 3, "cut short")
	r.append("in", "\n2}\n]")
	r.wantAll(`{"a":2}`)
}

func TestABrokenFileIsOneDeadLetter(t *testing.T) {
	r := newRun(t, "path=*.gz", "delete=true")
	whole := gzipped("a\nb\n")
	r.write("1.gz", whole[:len(whole)-4])
	r.write("2.gz", gzipped("c\n"))
	b := r.all()
	if r.wantRejection(b, 3, "unexpected EOF"); len(b.Records) != 3 || !exists("1.gz") || exists("2.gz") {
		t.Errorf("got %q; 1.gz is there: %v", apptest.Payloads(b.Records), exists("1.gz"))
	}
	r.wantAll()
}

func TestTooLargeIsRejectedAndNotDeleted(t *testing.T) {
	for mode, line := range map[string]int64{"lines": 2, "contents": 1} {
		r := newRun(t, "path=in", "delete=true", "mode="+mode)
		r.write("in", "a\n"+strings.Repeat("x", app.MaxRecord+10)+"\nb\n")
		b := r.all()
		if r.wantRejection(b, line, "16 MiB"); b.Rejected[0].Record.Origin.Name != "in" || !exists("in") {
			t.Errorf("%s: the origin is %q; the file is there: %v", mode, b.Rejected[0].Record.Origin.Name, exists("in"))
		}
		if r.wantAll(); !exists("in") {
			t.Errorf("%s: the next run deleted the file", mode)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for mode, text := range map[string]string{
		"lines": manyRows("%d %s\n"),
		"csv":   "id,when,city,price,note\n" + strings.Repeat("1234567,2027-01-05 17:21:58,Springfield,12.50,\"fragile, keep dry\"\n", 100000),
		"json":  strings.Repeat(`{"id":1234567,"when":"2027-01-05 17:21:58","user":{"name":"Springfield"},"price":12.50}`+"\n", 100000),
	} {
		b.Run(mode, func(b *testing.B) {
			name, batch := filepath.Join(b.TempDir(), "in"), new(app.Batch)
			if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			env := apptest.Env(b)
			for b.Loop() {
				source := apptest.Open[app.Source](b, File, env, "path="+name, "mode="+mode)
				for ; source.Read(b.Context(), batch) == nil; batch.Reset() {
					if batch.Decode != nil {
						batch.Decode(batch)
					}
				}
			}
		})
	}
}

func TestATildeIsTheHomeDirectory(t *testing.T) {
	r := newRun(t, "path=~/*.txt")
	t.Setenv("HOME", t.TempDir())
	r.write(os.Getenv("HOME")+"/a.txt", "a")
	r.wantAll("a")
}

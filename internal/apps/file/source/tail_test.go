package source

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/app/apptest"
	_ "github.com/weir/weir/internal/seeded"
)

// liveAndStopped runs a test of a following source twice: the second time, resume restarts the source.
func liveAndStopped(t *testing.T, glob string, test func(r *run, resume func())) {
	for name, restart := range map[string]bool{"live": false, "stopped": true} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t, "tail="+glob, "settle=0")
			r.env.Once = false
			test(r, func() {
				if r.env.Interrupted = true; restart {
					r.open()
				}
			})
		})
	}
}

func numbered(prefix string, n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprint(prefix, i))
	}
	return lines
}

func joined(lines []string) string { return strings.Join(lines, "\n") + "\n" }

func TestEmptiedAndRefilled(t *testing.T) {
	liveAndStopped(t, "app.log", func(r *run, resume func()) {
		r.write("app.log", joined(numbered("old ", 5)))
		r.open()
		r.wantNext(numbered("old ", 5)...)
		r.write("app.log", joined(numbered("new ", 40)))
		resume()
		r.wantNext(numbered("new ", 40)...)
		r.append("app.log", "end\n")
		r.wantNext("end")
	})
}

func TestFilesThatLookAlike(t *testing.T) {
	liveAndStopped(t, "*.log", func(r *run, resume func()) {
		banner := numbered("banner ", 1000)
		r.writeOld("a.log", joined(banner)+"a\n")
		r.write("b.log", joined(banner)+"b\n")
		r.open()
		r.wantNext(slices.Concat(banner, []string{"a"}, banner, []string{"b"})...)
		r.must(os.Remove("a.log"))
		r.write("a.log", joined(banner)+"c\n")
		resume()
		r.wantNext(append(banner, "c")...)
	})
}

func TestALineWrittenInTwoPieces(t *testing.T) {
	liveAndStopped(t, "*.log", func(r *run, resume func()) {
		r.writeOld("a.log", `{"half":`)
		r.write("b.log", "other\n")
		r.open()
		r.wantNext("other")
		r.append("a.log", "true}\n")
		resume()
		r.wantNext(`{"half":true}`)
	})
}

func TestRotation(t *testing.T) {
	for name, rotate := range map[string]func(r *run, to string){
		"rename": func(r *run, to string) { r.must(os.Rename("app.log", to)) },
		"copy and truncate": func(r *run, to string) {
			text, _ := os.ReadFile("app.log")
			r.write(to, string(text))
			r.write("app.log", "")
		},
		"compress": func(r *run, to string) {
			text, _ := os.ReadFile("app.log")
			r.write(to+".gz", gzipped(string(text)))
			r.must(os.Remove("app.log"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			liveAndStopped(t, "app.log", func(r *run, resume func()) {
				r.writeOld("app.log-0", "before our time\n")
				r.write("app.log", "a\n")
				r.open()
				r.wantNext("a")
				r.append("app.log", "b\nunended")
				rotate(r, "app.log-1")
				r.append("app.log", "c\n")
				rotate(r, "app.log-2")
				r.append("app.log", "d\n")
				resume()
				r.wantNext("b", "unended", "c", "d")
				r.must(os.Remove("app.log-0"))
				r.append("app.log", "e\n")
				resume()
				r.wantNext("e")
			})
		})
	}
}

func TestALinkedFileRotatesBesideItsTarget(t *testing.T) {
	liveAndStopped(t, "links/*.log", func(r *run, resume func()) {
		r.write("real/0.log", "a\n")
		r.must(os.Mkdir("links", 0o777))
		r.must(os.Symlink("../real/0.log", "links/app.log"))
		r.open()
		r.wantNext("a")
		r.append("real/0.log", "b\n")
		r.must(os.Rename("real/0.log", "real/0.log.20270105-1200"))
		r.write("real/0.log", "c\n")
		resume()
		r.wantNext("b", "c")
	})
}

func TestAnEmptyFileThatWasFilledAndRotatedUnseen(t *testing.T) {
	r := newRun(t, "tail=app.log", "settle=0")
	r.writeOld("app.log", "")
	r.wantAll()
	r.write("app.log.1", "a\n")
	r.write("app.log", "b\n")
	r.wantAll("a", "b")
}

func TestAStopBetweenARenameAndTheNextFile(t *testing.T) {
	r := newRun(t, "tail=app.log", "settle=0")
	r.write("app.log", "a\n")
	r.wantAll("a")
	r.must(os.Rename("app.log", "app.log.2"))
	r.wantAll()
	r.write("app.log.1", "b\n")
	r.write("app.log", "c\n")
	r.wantAll("b", "c")
}

func TestACopyThatLacksTheLastLinesIsNotReadAgain(t *testing.T) {
	liveAndStopped(t, "app.log", func(r *run, resume func()) {
		r.write("app.log.1", "a\n")
		r.write("app.log", "a\nb\n")
		r.open()
		r.wantNext("a", "b")
		r.write("app.log", "c\n")
		resume()
		r.wantNext("c")
	})
}

func TestADeletedFileIsReadToItsEndAndForgotten(t *testing.T) {
	r := newRun(t, "tail=*.log", "settle=0")
	r.env.Once = false
	r.write("a.log", "a\n")
	r.open()
	r.wantNext("a")
	r.append("a.log", "b\n")
	r.must(os.Remove("a.log"))
	r.wantNext("b")
	for len(r.env.Positions) > 0 {
		apptest.Commit(r.env, r.read())
	}
}

func TestFollowingCSVInUTF16(t *testing.T) {
	r, text := newRun(t, "tail=in.csv", "mode=csv"), encodings["UTF-16"]("a;b\r\n1;é\r\n2;😀\r\n")
	r.env.Once = false
	r.write("in.csv", text[:len(text)-7])
	r.open()
	r.wantNext(`{"a":"1","b":"é"}`)
	r.append("in.csv", text[len(text)-7:])
	r.wantNext(`{"a":"2","b":"😀"}`)
}

func TestEachRunOfOnceReadsWhatWasWrittenSince(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		r := newRun(t, "tail=app.log", "settle=0")
		r.write("app.log", "first\n")
		r.wantAll("first")
		var got, want []string
		for i, action := range append(rapid.SliceOfN(rapid.IntRange(0, 3), 1, 12).Draw(rt, "actions"), 0) {
			switch action {
			case 0:
				got = append(got, apptest.Payloads(r.all().Records)...)
				continue
			case 1:
				r.must(os.Rename("app.log", fmt.Sprintf("app.log.%02d", i)))
			case 2:
				text, _ := os.ReadFile("app.log")
				r.write(fmt.Sprintf("app.log.%02d", i), string(text))
				r.write("app.log", "")
			}
			want = append(want, fmt.Sprint("line ", i))
			r.append("app.log", want[len(want)-1]+"\n")
		}
		// Files that were written within one tick of the clock have no order.
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			rt.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestRotationsOfOneAgeAreReadInTheOrderOfTheirNames(t *testing.T) {
	// The names are oldest first. One that ends in ! is older than the rest.
	for _, names := range []string{
		"app.log.10.gz app.log.9.gz app.log.2 app.log.1",
		"app.log-20270103.gz app.log-20270104 app.log-20270105",
		"app-2027-01-05.9.log app-2027-01-05.10.log app-2027-01-06.1.log",
		"app.8.log! app.9.log app.10.log app.11.log",
	} {
		r, then := newRun(t, "tail=app.log", "settle=0"), time.Now().Add(-time.Minute)
		r.writeOld("app.log", "first\n")
		r.wantAll("first")
		r.must(os.Remove("app.log"))
		want := strings.Fields(names)
		for _, line := range slices.Sorted(slices.Values(want)) {
			name, older := strings.CutSuffix(line, "!")
			text, written := line+"\n", then
			if strings.HasSuffix(name, ".gz") {
				text = gzipped(text)
			}
			if older {
				written = then.Add(-time.Minute)
			}
			r.write(name, text)
			r.must(os.Chtimes(name, time.Time{}, written))
		}
		r.write("app.log", "last\n")
		r.wantAll(append(want, "last")...)
	}
}

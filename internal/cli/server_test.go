package cli

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

func TestTheServerLogIsBoundedAndCanBeFollowed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.log")
	synctest.Test(t, func(t *testing.T) {
		log := &serverLog{path: path, limit: 100}
		var written, followed bytes.Buffer
		out := io.MultiWriter(log, &written)
		fmt.Fprintln(out, "first")
		ctx, stop := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- copyLog(ctx, &followed, path, true) }()
		for n := range 200 {
			time.Sleep(33 * time.Millisecond)
			synctest.Wait()
			fmt.Fprintln(out, "line", n)
		}
		time.Sleep(time.Second)
		if stop(); <-done != nil || followed.String() != written.String() {
			t.Errorf("followed:\n%s", &followed)
		}
		older, _ := os.ReadFile(path + olderLogSuffix)
		newer, _ := os.ReadFile(path)
		if len(older) < 90 || max(len(older), len(newer)) > 100 || !strings.HasSuffix(written.String(), string(older)+string(newer)) {
			t.Errorf("kept %q and %q", older, newer)
		}
	})
}

func TestOnlyAWholeArchivePassesForABackup(t *testing.T) {
	var plain bytes.Buffer
	archive := tar.NewWriter(&plain)
	if err := archive.AddFS(fstest.MapFS{"a": {Data: []byte("one")}, "b": {Data: make([]byte, 1024)}}); err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	zip := func(content []byte) []byte {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		if _, err := w.Write(content); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		return zipped.Bytes()
	}
	whole := zip(plain.Bytes())
	if err := checkArchive(bytes.NewReader(whole)); err != nil {
		t.Fatal(err)
	}
	bad := map[string][]byte{"a page": []byte("<html>Please log in</html>"), "no files": zip(make([]byte, 1024))}
	for n := range whole {
		bad[fmt.Sprint("gzip cut at ", n)] = whole[:n]
	}
	for n := 0; n < plain.Len(); n += 128 {
		bad[fmt.Sprint("tar cut at ", n)] = zip(plain.Bytes()[:n])
	}
	for name, content := range bad {
		if checkArchive(bytes.NewReader(content)) == nil {
			t.Errorf("%s passes", name)
		}
	}
}

func TestLocalhostTakesBothFamiliesAndAStopEndsStreamingReplies(t *testing.T) {
	hosts := []string{"127.0.0.1"}
	if probe, err := net.Listen("tcp", "[::1]:0"); err == nil {
		hosts = append(hosts, "::1")
		probe.Close()
	}
	front, err := listen("localhost", 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	front.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		fmt.Fprint(w, "last")
	}), slog.New(slog.DiscardHandler))
	var replies []io.Reader
	for _, host := range hosts {
		response, err := http.Get("http://" + net.JoinHostPort(host, portOf(front.listeners[0])))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		reply := bufio.NewReader(response.Body)
		if line, err := reply.ReadString('\n'); line != "first\n" {
			t.Fatalf("%s: %q, %v", host, line, err)
		}
		replies = append(replies, reply)
	}
	front.stop()
	for _, reply := range replies {
		if rest, err := io.ReadAll(reply); string(rest) != "last" || err != nil {
			t.Errorf("the reply ended with %q, %v", rest, err)
		}
	}
}

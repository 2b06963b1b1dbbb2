package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/weir/weir/internal/engine"
)

// A console is a run's log on standard error, with a line of progress below it on a terminal.
type console struct {
	*screen
	attrs []slog.Attr
}

type screen struct {
	mask  func(string) string
	level slog.Level
	live  bool

	mu    sync.Mutex
	shown bool // the cursor is at the end of a line of progress
	taken bool // records go to the terminal, and show progress enough
}

func newConsole(mask func(string) string, quiet bool) *console {
	s := &screen{mask: mask, live: !quiet && isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"}
	if quiet {
		s.level = slog.LevelWarn
	}
	return &console{screen: s}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (c *console) Enabled(_ context.Context, level slog.Level) bool { return level >= c.level }
func (c *console) WithGroup(string) slog.Handler                    { return c }

func (c *console) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &console{c.screen, slices.Concat(c.attrs, attrs)}
}

func (c *console) Handle(_ context.Context, record slog.Record) error {
	line := record.Message
	record.AddAttrs(c.attrs...)
	for attr := range record.Attrs {
		if attr.Key == "app" {
			line = attr.Value.String() + ": " + line
		} else {
			line += " " + attr.String()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	_, err := fmt.Fprintln(os.Stderr, "weir:", oneLine(c.mask(line)))
	return err
}

// show replaces the line of progress.
func (s *screen) show(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.erase(); line == "" || s.taken {
		return
	}
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 2 {
		line = shorten(line, width-1)
	}
	fmt.Fprint(os.Stderr, line)
	s.shown = true
}

func (s *screen) erase() {
	if s.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		s.shown = false
	}
}

// stdout returns standard output, which must not run into the line of progress.
func (s *screen) stdout() io.Writer {
	if !s.live {
		return os.Stdout
	}
	// What goes into a pipe often comes out on this terminal.
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
		return os.Stdout
	}
	return s
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	s.erase()
	s.taken = true
	s.mu.Unlock()
	return os.Stdout.Write(p)
}

func progress(stats engine.Stats, elapsed time.Duration, stopping bool) string {
	if stats.Read == 0 && !stopping {
		return ""
	}
	line := fmt.Sprintf("%s read  %s written  %s/s", humanize.Comma(stats.Read), humanize.Comma(stats.Written),
		humanize.Comma(int64(float64(stats.Read)/elapsed.Seconds())))
	if stats.Dead > 0 {
		line += "  " + count(stats.Dead, "dead letter")
	}
	switch done := float64(stats.DoneBytes) / float64(stats.TotalBytes); {
	case stopping:
		return "stopping; Ctrl-C again to hurry  " + line
	case done > 0 && done < 1:
		const width = 20
		filled := int(done * width)
		return fmt.Sprintf("%s%s %2.0f%%  %s", strings.Repeat("█", filled), strings.Repeat("░", width-filled), 100*done, line)
	}
	return line
}

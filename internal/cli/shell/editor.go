package shell

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// maxTyped is how many characters the line editor takes. It drops any more without a word.
const maxTyped = 4096

// ErrCutOff says that a line was too long for the editor, and must not be run.
var ErrCutOff = fmt.Errorf("a typed line must have fewer than %d characters; put a longer command in a file for `script`", maxTyped)

// keys turns what the line editor does not know into what it does. Ctrl-C, which would end it, clears the line.
var keys = strings.NewReplacer("\x03", "\x05\x15", "\x1b[1~", "\x01", "\x1bOH", "\x01", "\x1b[4~", "\x05", "\x1bOF", "\x05",
	"\x1bb", "\x1b[1;3D", "\x1b[1;5D", "\x1b[1;3D", "\x1bf", "\x1b[1;3C", "\x1b[1;5C", "\x1b[1;3C")

type console struct {
	io.Reader
	io.Writer
}

// A keyboard reads standard input through keys.
type keyboard struct{ waiting strings.Reader }

func (k *keyboard) Read(p []byte) (int, error) {
	if k.waiting.Len() == 0 {
		n, err := os.Stdin.Read(p)
		if n == 0 {
			return 0, err
		}
		k.waiting.Reset(keys.Replace(string(p[:n])))
	}
	return k.waiting.Read(p)
}

// An Editor reads commands from the terminal on standard input. It draws on standard error.
type Editor struct{ terminal *term.Terminal }

// NewEditor returns an editor that completes at a tab.
func NewEditor(prompt string, history *History, completer Completer) *Editor {
	t := term.NewTerminal(console{new(keyboard), os.Stderr}, prompt)
	t.History = history
	t.AutoCompleteCallback = func(line string, cursor int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		completed, choices := completer.complete(line[:cursor])
		if choices != nil {
			fmt.Fprint(t, prompt, line, "\n", list(choices, width()))
		}
		return completed + line[cursor:], len(completed), true
	}
	return &Editor{t}
}

// ReadLine returns io.EOF for Ctrl-D on an empty line.
func (e *Editor) ReadLine() (string, error) {
	line, err := raw(func() (string, error) {
		if err := e.terminal.SetSize(width(), 0); err != nil {
			return "", err
		}
		return e.terminal.ReadLine()
	})
	if utf8.RuneCountInString(line) >= maxTyped {
		return "", ErrCutOff
	}
	return line, err
}

// Ask reads one answer from the terminal, without showing it if it is hidden. Ctrl-C gives an empty one.
func Ask(question string, hidden bool) (string, error) {
	t := term.NewTerminal(console{os.Stdin, os.Stderr}, question)
	read := t.ReadLine
	if hidden {
		read = func() (string, error) { return t.ReadPassword(question) }
	}
	answer, err := raw(read)
	if errors.Is(err, io.EOF) {
		_, err = fmt.Fprintln(os.Stderr)
	}
	return answer, err
}

// raw has the terminal pass on each key while read runs.
func raw(read func() (string, error)) (string, error) {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	line, err := read()
	return line, errors.Join(err, term.Restore(fd, before))
}

func width() int {
	if columns, _, err := term.GetSize(int(os.Stdin.Fd())); err == nil && columns > 0 {
		return columns
	}
	return 80
}

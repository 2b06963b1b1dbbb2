package shell

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"strings"
)

// maxCommand leaves room for the longest definition, with its escapes.
const maxCommand = 1 << 20

var errTooLong = errors.New("the command is longer than the limit of 1 MiB")

// A Command is the text of one command in a file, and the number of its first line.
type Command struct {
	Text string
	Line int
}

// IsComment reports whether a line holds no command.
func IsComment(line string) bool {
	line = strings.TrimLeft(line, space)
	return line == "" || line[0] == '#' || line[0] == ';' || strings.HasPrefix(line, "//")
}

// Commands yields the commands of a file, each as soon as it is read. A line that ends with a backslash goes on in
// the next, after a space. Comments are left out, also those between /* at the start of a line and */.
func Commands(file io.Reader) iter.Seq2[Command, error] {
	return func(yield func(Command, error) bool) {
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, maxCommand)
		var command Command
		var inComment, continued bool
		for number := 1; lines.Scan(); number++ {
			line := strings.Trim(strings.TrimPrefix(lines.Text(), "\ufeff"), space)
			if !continued && !inComment {
				command = Command{Line: number}
				line, inComment = strings.CutPrefix(line, "/*")
			}
			if inComment {
				_, after, closed := strings.Cut(line, "*/")
				line, inComment = strings.TrimLeft(after, space), !closed
			}
			if !continued && IsComment(line) {
				continue
			}
			line, continued = strings.CutSuffix(line, `\`)
			if command.Text += strings.TrimRight(line, space); len(command.Text) > maxCommand {
				yield(command, errTooLong)
				return
			}
			if continued {
				command.Text += " "
			} else if !yield(command, nil) {
				return
			} else {
				command = Command{Line: number + 1}
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(command, errTooLong)
		case err != nil:
			yield(command, err)
		case inComment:
			yield(command, errors.New("this comment lacks its closing */"))
		case continued:
			yield(command, errors.New("the file ends after a backslash, in the middle of this command"))
		}
	}
}

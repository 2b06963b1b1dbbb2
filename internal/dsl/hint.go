package dsl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const missingSink = "end the stream with a sink, as in `| log`, or with a destination, as in `> :name`"

// maxHintValue bounds how much text a hint repeats.
const maxHintValue = 1000

// afterValue matches what is likely to follow a value: an option, the next app, a destination or the end.
var afterValue = regexp.MustCompile(`^(\s+--\w|\s+\|\s+\w|\s*\|\s*(\w[\w$-]*(\s*($|\|[^|]|>\s*:)|:\s|\s+-)|$)|\s*>\s*(:|$)|\s*$)`)

// addQuotingHint shows the option before err with its value quoted, if err seems to lie inside that value.
func addQuotingHint(err *Error, tokens []token) {
	for i, value := range slices.Backward(tokens) {
		name, ok := optionBefore(tokens[:i])
		if !ok || value.pos > err.Pos {
			continue
		}
		until := intendedEnd(err.Text, value.end)
		if value.end <= err.Pos && err.Pos < until && until-value.pos <= maxHintValue && err.Code != codeOwn {
			if err.Hint != "" {
				err.Hint += "; or, "
			}
			err.Hint += fmt.Sprintf("if this is part of the value, quote it: --%s=%s", name, Quote(err.Text[value.pos:until]))
		}
		return
	}
}

// optionBefore returns the option's name if tokens end with `--name=`.
func optionBefore(tokens []token) (string, bool) {
	last := len(tokens) - 1
	if last < 0 || tokens[last].kind != "=" {
		return "", false
	}
	first := last
	for first > 0 && (tokens[first-1].kind == word || tokens[first-1].kind == ".") {
		first--
	}
	var name strings.Builder
	for _, t := range tokens[first:last] {
		name.WriteString(t.value)
	}
	return name.String(), first > 0 && first < last && tokens[first-1].kind == "--"
}

// intendedEnd guesses where the writer meant a value to end, given that it reaches at least to from.
func intendedEnd(text string, from int) int {
	limit := min(len(text), from+maxHintValue)
	for i := from; i < limit; i++ {
		if afterValue.MatchString(text[i:min(len(text), limit+maxHintValue)]) {
			return i
		}
		if oneOf(text[i], quotes) {
			i += strings.IndexByte(text[i+1:limit], text[i]) + 1
		} else if strings.HasPrefix(text[i:], "||") {
			i++
		}
	}
	return limit
}

// lookalikeHint names the cure for characters that word processors and web pages put in place of plain ones.
func lookalikeHint(r rune) string {
	switch {
	case unicode.In(r, unicode.Pi, unicode.Pf):
		return `use plain quotes: ' or "`
	case unicode.Is(unicode.Pd, r):
		return "an option starts with two plain dashes: --name=value"
	case unicode.In(r, unicode.Zs, unicode.Cf):
		return "this character is invisible; delete it, or replace it with a plain space"
	case r == '$':
		return "a placeholder can stand only inside an option's value"
	}
	return ""
}

func (p *parser) noApp() *Error {
	err := p.expected(codeNoApp, "an app's name")
	switch {
	case p.at(end) && p.next == 0:
		return err.withHint("a stream joins a source to a sink, as in `time | log`")
	case p.at(end):
		return err.withHint(missingSink)
	case p.at(":"):
		return err.withHint("a destination is joined with \">\", as in `:in > log` and `time > :out`")
	}
	return err
}

func (p *parser) noDestination() *Error {
	err := p.expected(codeNoDestination, `a destination after ">"`)
	switch name := p.peek().value; {
	case p.at(end):
		return err.withHint(missingSink)
	case p.at(word) && IsStreamName(name):
		return err.withHint("a destination starts with a colon, as in `> :%s`, and apps are joined with \"|\"", name)
	}
	return err
}

func (p *parser) leftOver(s *Stream) *Error {
	err := p.errorHere(codeLeftOver, "unexpected %s after a complete stream", p.peek().describe())
	switch {
	case p.at("\n"):
		err.Message = "unexpected line break"
		return err.withHint("write the definition on one line")
	case p.at("|") && s.To != nil:
		return err.withHint("a destination ends a stream; read it from another, as in `:%s > log`", s.To.Name)
	case p.at("#"):
		return err.withHint("a definition cannot hold comments")
	case p.at(":"):
		return err.withHint("a label touches its colon, as in `out: file`, and a destination follows \">\"")
	case p.at(word) && len(s.Apps[len(s.Apps)-1].Options) == 0:
		return err.withHint(`apps are joined with "|", and options are written --name=value`)
	}
	return err
}

// freeLabel proposes an unused label for the app at index i.
func (s *Stream) freeLabel(i int) string {
	taken := make(map[string]bool, len(s.Apps))
	for _, app := range s.Apps {
		taken[app.Label] = true
	}
	if s.typeAt(i) == Sink && !taken["out"] {
		return "out"
	}
	for n := 2; ; n++ {
		if label := s.Apps[i].Label + strconv.Itoa(n); !taken[label] {
			return label
		}
	}
}

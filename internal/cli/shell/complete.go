package shell

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Choice is one way to complete an argument. Its Text is the whole argument.
type Choice struct {
	Text, Explanation string
	Kind              Kind
}

// A Kind says what may follow a choice.
type Kind int

// The kinds of choice.
const (
	Whole  Kind = iota // the next argument
	Stem               // more of the same word, as after a directory
	Phrase             // more words of the same argument, which therefore needs quotes
)

// A Completer returns the choices for the last of a command's arguments, which may be empty.
type Completer func(args []string) []Choice

// complete extends line as far as all choices agree. If that adds nothing, it returns them.
func (c Completer) complete(line string) (string, []Choice) {
	words := scan(line)
	if len(words) == 0 || words[len(words)-1].end < len(line) {
		words = append(words, word{start: len(line), end: len(line)})
	}
	last := words[len(words)-1]
	if flag := flagPrefix().FindString(line[last.start:]); flag != "" {
		last.text, last.start = last.text[len(flag):], last.start+len(flag)
		words = append(words[:len(words)-1], word{text: strings.TrimSuffix(flag, "=")}, last)
	}
	if last.open == 0 && line[last.start:] != last.text {
		return line, nil // its quote is closed
	}
	var args []string
	for _, w := range words {
		args = append(args, w.text)
	}
	choices := slices.DeleteFunc(c(args), func(choice Choice) bool { return !strings.HasPrefix(choice.Text, last.text) })
	if len(choices) == 0 {
		return line, nil
	}
	common := commonPrefix(choices)
	added, quote := common[len(last.text):], last.open
	if quote != 0 {
		line += escaped(added, quote)
	} else if choices[0].Kind == Phrase || strings.ContainsAny(common, space+`'"`) {
		quote = '"'
		line = line[:last.start] + `"` + escaped(common, quote)
	} else {
		line += added
	}
	switch kind := choices[0].Kind; {
	case len(choices) > 1 && added == "":
		return line, choices
	case len(choices) > 1, kind == Stem, kind == Phrase && strings.TrimRight(common, "=: ") != common:
		return line, nil
	case kind == Phrase, quote == 0:
		return line + " ", nil
	}
	return line + string(quote) + " ", nil
}

func commonPrefix(choices []Choice) string {
	common := choices[0].Text
	for _, choice := range choices {
		for !strings.HasPrefix(choice.Text, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	return common
}

// list shows one choice a line, without the words that all have in common.
func list(choices []Choice, width int) string {
	skip := strings.LastIndexAny(commonPrefix(choices), " |>") + 1
	var column int
	for _, choice := range choices {
		column = max(column, len(choice.Text)-skip)
	}
	var b strings.Builder
	for _, choice := range choices {
		row := fmt.Sprintf("  %-*s  %s", column, choice.Text[skip:], choice.Explanation)
		fmt.Fprintf(&b, "%.*s\n", width-1, strings.TrimRight(row, " "))
	}
	return b.String()
}

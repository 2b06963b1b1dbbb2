package manifest

import (
	"errors"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/token"
)

const quoteOrBlock = "quote the whole value, or put it on the next line below a `|`"

// layout says where a file's YAML tokens are. The library's own positions drift after trailing spaces, tabs and
// scalars of several lines, so they serve only where it could not make a token.
type layout struct {
	*source
	spans map[*token.Token]span
}

type span struct {
	start int // Of the token, with its quote.
	text  text
}

// newLayout follows the tokens through src, and refuses what the parser would be slow on or would misread.
func newLayout(src *source, tokens token.Tokens) (*layout, error) {
	l := &layout{source: src, spans: make(map[*token.Token]span, len(tokens))}
	var depth nesting
	offset := 0
	for i, t := range tokens {
		if t.Type == token.InvalidType {
			break
		}
		rest := strings.TrimLeft(src.content[offset:], blanks)
		start := place{src, len(src.content) - len(rest)}
		offset = l.add(t, start)
		switch {
		case i == maxTokens:
			return nil, start.errorf("the file has more than the limit of %d keys, values and symbols", maxTokens)
		case depth.after(t) > maxDepth:
			return nil, tooDeep(start)
		case isKey(t) && len(t.Value) > maxKeyLength:
			return nil, start.errorf("this key is longer than the limit of %d bytes", maxKeyLength)
		}
		if err := checkScalar(t, start, offset); err != nil {
			return nil, err
		}
	}
	return l, l.checkOneDocument(tokens)
}

// add records that t begins at start, and returns the offset of its end.
func (l *layout) add(t *token.Token, start place) int {
	q, quote := unescaped, 0
	switch t.Type {
	case token.CommentType:
		comment, _, _ := strings.Cut(l.content[start.offset:], "\n")
		return start.offset + len(comment)
	case token.SingleQuoteType:
		q, quote = doubledQuotes, 1
	case token.DoubleQuoteType:
		q, quote = backslashes, 1
	}
	inside := place{l.source, min(start.offset+quote, len(l.content))}
	value := written(t.Value, inside, q)
	l.spans[t] = span{start.offset, value}
	end := value.at(len(t.Value)).offset
	if quote > 0 {
		end += strings.IndexAny(l.content[end:], `'"`) + 1
	}
	return end
}

func isKey(t *token.Token) bool {
	return t.NextType() == token.MappingValueType || t.PreviousType() == token.MappingKeyType
}

// nesting follows how deep a run of tokens goes.
type nesting struct {
	columns  []int // Of the open blocks.
	brackets int
}

func (n *nesting) after(t *token.Token) int {
	switch {
	case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
		n.brackets++
	case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
		n.brackets = max(n.brackets-1, 0)
	case n.brackets == 0 && (t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType || isKey(t)):
		for len(n.columns) > 0 && n.columns[len(n.columns)-1] >= t.Position.Column {
			n.columns = n.columns[:len(n.columns)-1]
		}
		n.columns = append(n.columns, t.Position.Column)
	}
	return len(n.columns) + n.brackets
}

func tooDeep(at place) error {
	return at.errorf("this is nested deeper than the limit of %d levels", maxDepth)
}

func (l *layout) place(t *token.Token) place {
	if s, ok := l.spans[t]; ok {
		return place{l.source, s.start}
	}
	if t == nil {
		return place{l.source, 0}
	}
	line, column := 1, 1
	for i, r := range l.content {
		if line == t.Position.Line && (column >= t.Position.Column || r == '\n') {
			return place{l.source, i}
		}
		if column++; r == '\n' {
			line, column = line+1, 1
		}
	}
	return place{l.source, len(l.content)}
}

// text returns the value of a scalar's token.
func (l *layout) text(t *token.Token) text {
	if s, ok := l.spans[t]; ok {
		return s.text
	}
	return written(t.Value, l.place(t), unescaped)
}

var tabIndent = regexp.MustCompile(`^ *\t`)

// syntaxError restates the parser's error, with the cure for the slips that definitions invite.
func (l *layout) syntaxError(err error) error {
	cause, ok := errors.AsType[yaml.Error](err)
	if !ok {
		return place{l.source, 0}.errorf("invalid YAML: %v", err)
	}
	at := l.place(cause.GetToken())
	lineStart := strings.LastIndexByte(l.content[:at.offset], '\n') + 1
	line, _, _ := strings.Cut(l.content[lineStart:], "\n")
	if indent := tabIndent.FindString(line); indent != "" {
		return place{l.source, lineStart + len(indent) - 1}.errorf("this line is indented with a tab").
			hint("YAML is indented with spaces only")
	}
	if i := strings.LastIndex(l.content[:lineStart+len(line)], ":\u00a0"); i >= 0 {
		return place{l.source, i + 1}.errorf("invalid YAML: a no-break space follows this colon").hint("use a plain space")
	}
	if t := cause.GetToken(); t != nil && t.NextType() == token.MappingValueType && strings.ContainsAny(t.Value, blanks) {
		return l.place(t.Next).errorf(`invalid YAML: ": " cannot stand in an unquoted value`).
			hint("%s; if a new key is meant, line it up with the others", quoteOrBlock)
	}
	return at.errorf("invalid YAML: %s", cause.GetMessage())
}

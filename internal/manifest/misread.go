package manifest

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// This file guards against the input that the YAML library misreads.

var leadingDash = regexp.MustCompile(`(?m)^( +)-(\S)`)

// tokenize hides from the library each dash that starts a line as text, as an option's does. It would read the
// rest of a plain scalar as a folded block, and then refuse a line with less indentation.
func tokenize(content string) token.Tokens {
	const standIn = "\uFDD0" // Unicode sets it aside for a program's internal use.
	tokens := lexer.Tokenize(leadingDash.ReplaceAllString(content, "${1}"+standIn+"${2}"))
	for _, t := range tokens {
		t.Value = strings.ReplaceAll(t.Value, standIn, "-")
	}
	return tokens
}

var (
	tabOrComment = regexp.MustCompile(`\t|\s#`)
	validEscapes = regexp.MustCompile(`^(?s)([^\\]|\\([^xuU]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}))*`)
)

// checkScalar looks at the token that is written from start to end. In a plain scalar the library drops tabs and,
// after a line that starts with "- ", takes comments for text. It reads the \u of "C:\users" as an escape.
func checkScalar(t *token.Token, start place, end int) error {
	raw := start.content[start.offset:end]
	at := func(i int) place { return place{start.source, start.offset + i} }
	if t.Type == token.DoubleQuoteType {
		if valid := len(validEscapes.FindString(raw)); valid < len(raw) {
			return at(valid).errorf("invalid YAML: this escape lacks its hexadecimal digits").
				hint(`write a backslash as \\, or use single quotes`)
		}
	}
	switch match := tabOrComment.FindStringIndex(raw); {
	case match == nil || !isPlain(t):
		return nil
	case raw[match[1]-1] == '#':
		return at(match[1]-1).errorf("a comment cannot stand in this unquoted value").
			hint("move it above the key, or %s", quoteOrBlock)
	default:
		return at(match[0]).errorf("there is a tab inside this unquoted value").hint("use spaces, or %s", quoteOrBlock)
	}
}

// isPlain reports whether t is a scalar with neither quotes nor a block header.
func isPlain(t *token.Token) bool {
	header := t.Prev
	if header != nil && header.Type == token.CommentType {
		header = header.Prev
	}
	return t.Type == token.StringType && (header == nil || header.Type != token.LiteralType && header.Type != token.FoldedType)
}

// checkOneDocument works on tokens because the parser drops all that follows an empty document.
func (l *layout) checkOneDocument(tokens token.Tokens) error {
	var end *token.Token // Of the first document.
	begun, directives := false, false
	for _, t := range tokens {
		switch {
		case t.Type == token.CommentType:
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			if begun && end == nil {
				end = t
			}
			begun = true
		case end != nil:
			return l.place(end).errorf("a second YAML document follows this line").
				hint("put it in a file of its own, and list that under imports")
		case t.Type == token.DirectiveType:
			directives = true
		case !directives:
			begun = true
		}
	}
	return nil
}

package dsl

import (
	"slices"
	"strconv"
)

// parser walks tokens, and holds the rules that do not depend on what the apps are joined into.
type parser struct {
	text   string
	tokens []token
	next   int
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) at(kinds ...kind) bool { return slices.Contains(kinds, p.peek().kind) }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != end {
		p.next++
	}
	return t
}

// touches reports whether another token follows the last one taken with no space between.
func (p *parser) touches() bool { return !p.at(end) && p.tokens[p.next-1].end == p.peek().pos }

// spaced reports whether the next token is of kind k and has space before it.
func (p *parser) spaced(k kind) bool { return p.at(k) && !p.touches() }

func (p *parser) errorAt(pos, code int, format string, args ...any) *Error {
	return newError(p.text, code, pos, format, args...)
}

func (p *parser) errorHere(code int, format string, args ...any) *Error {
	return p.errorAt(p.peek().pos, code, format, args...)
}

// expected reports that the next token is not what is wanted.
func (p *parser) expected(code int, wanted string) *Error {
	if p.at(end) {
		return p.errorHere(codeEndedEarly, "the definition ends where %s should follow", wanted)
	}
	return p.errorHere(code, "expected %s, not %s", wanted, p.peek().describe())
}

func (t token) describe() string {
	switch t.kind {
	case quoted:
		return string(quoted)
	case "\n":
		return "a line break"
	}
	return strconv.Quote(keepStart(t.value, minAfter))
}

func (p *parser) options() ([]Option, *Error) {
	if p.at("--") && p.touches() {
		return nil, p.errorHere(codeOptionTouches, "an option needs a space before it")
	}
	var options []Option
	for p.at("--") {
		option, err := p.option()
		if err != nil {
			return nil, err
		}
		options = append(options, option)
	}
	return options, nil
}

func (p *parser) option() (Option, *Error) {
	pos := p.take().pos
	name, err := p.optionName()
	switch {
	case err != nil:
		return Option{}, err
	case p.spaced("="):
		return Option{}, p.errorHere(codeSpaceBeforeEquals, `no space is allowed before an option's "="`)
	case !p.at("="):
		return Option{}, p.expected(codeUnexpected, `"="`).
			withHint("every option needs a value, as in --%s=%s", name, p.likelyValue())
	}
	p.take()
	switch {
	case p.spaced(word):
		return Option{}, p.errorHere(codeSpaceAfterEquals, `no space is allowed after an option's "="`)
	case !p.at(word, quoted):
		return Option{}, p.expected(codeNoValue, "a value").
			withHint("write --%s='' for an empty value, and quote one that starts with |, ; or >", name)
	}
	value := p.take()
	return Option{Name: name, Value: value.value, Pos: pos, ValuePos: value.pos}, nil
}

func (p *parser) optionName() (string, *Error) {
	const spaceInside = "no space is allowed inside an option's name"
	if p.spaced(word) {
		return "", p.errorHere(codeSpaceAfterDashes, `no space is allowed after "--"`)
	}
	start := p.peek().pos
	for p.at(word) {
		part := p.take()
		if !p.at(".") {
			return p.text[start:part.end], nil
		}
		if !p.touches() {
			return "", p.errorHere(codeSpaceInOptionName, spaceInside)
		}
		if p.take(); p.spaced(word) {
			return "", p.errorHere(codeSpaceInOptionName, spaceInside)
		}
	}
	return "", p.expected(codeUnexpected, "an option's name")
}

// likelyValue guesses what an option with no "=" was meant to be set to: what follows it, or else true.
func (p *parser) likelyValue() string {
	if p.at(word, quoted, "/", ".", "*") {
		rest := p.text[p.peek().pos:]
		n, _, _ := measureValue(rest)
		return rest[:n]
	}
	return "true"
}

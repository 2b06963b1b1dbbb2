package dsl

import (
	"regexp"
	"slices"
	"strings"
)

// MaxLength is the most bytes that a definition may have.
const MaxLength = 256 << 10

const bridge = "bridge"

var (
	streamSymbols = []kind{"--", "||", "|", "=", ">", ":", ".", ";", "&", "*", "/", "#", "\n"}
	oneLine       = dialect{symbols: streamSymbols, space: " \t\r", badCharacter: codeBadCharacter}
	manyLines     = dialect{symbols: streamSymbols, space: " \t\r\n", badCharacter: codeBadCharacter, closeQuotes: true}

	streamName = regexp.MustCompile(`^[\pL_$][\pL\p{Nd}_$-]*$`)
)

// Parse reads a definition with exactly Data Flow's grammar and error codes. The name may be empty, for a stream
// that has none. The error is an *Error.
func Parse(name, text string) (*Stream, error) { return parse(name, text, oneLine) }

// ParseLines is Parse for pipelines that weir runs. Line breaks outside values are white space, and it refuses a
// quote that opens inside a value and never closes, or closes only in another, which Data Flow lets swallow the apps
// that follow.
func ParseLines(name, text string) (*Stream, error) { return parse(name, text, manyLines) }

func parse(name, text string, d dialect) (*Stream, error) {
	if len(text) > MaxLength {
		return nil, newError(text, codeOwn, MaxLength, "the definition is longer than the limit of %d KiB", MaxLength>>10)
	}
	s := &Stream{Name: name, Text: text}
	tokens, err := lex(text, d)
	if err == nil {
		p := parser{text: text, tokens: tokens}
		err = p.stream(s)
	}
	if err != nil {
		addQuotingHint(err, tokens)
		return nil, err
	}
	if err := s.checkNames(); err != nil {
		return nil, err
	}
	s.Derive()
	return s, nil
}

func (p *parser) stream(s *Stream) (err *Error) {
	if p.text == ":" {
		return p.errorHere(codeOnlyColon, "a colon alone is not a stream")
	}
	if len(p.tokens) > 1 && p.tokens[1].kind == "=" {
		if !p.at(word) {
			return p.errorAt(0, codeBadStreamName, "%s is not a valid stream name", p.peek().describe())
		}
		s.InlineName = p.take().value
		p.take()
	}
	if p.at(":") && p.firstOf(">", "|") == ">" {
		if s.From, err = p.destination(); err != nil {
			return err
		}
		if !p.at(">") {
			return p.expected(codeUnexpected, `">"`)
		}
		p.take()
	}
	if s.From != nil && p.at(":") && p.firstOf("|") == end {
		p.next-- // The one ">" of a bridge serves both destinations.
		s.Apps = []App{{Name: bridge, Label: bridge, Pos: p.peek().pos}}
	} else if err := p.apps(s); err != nil {
		return err
	}
	if p.at(">") {
		if s.To, err = p.sinkDestination(); err != nil {
			return err
		}
	}
	if !p.at(end) {
		return p.leftOver(s)
	}
	return nil
}

// firstOf returns whichever of kinds comes first from here on, or end.
func (p *parser) firstOf(kinds ...kind) kind {
	for _, t := range p.tokens[p.next:] {
		if slices.Contains(kinds, t.kind) {
			return t.kind
		}
	}
	return end
}

func (p *parser) apps(s *Stream) *Error {
	const listWithDestination = `a "||" list cannot read or write a destination`
	var joint token
	for {
		app, err := p.app()
		if err != nil {
			return err
		}
		s.Apps = append(s.Apps, app)
		switch {
		case p.at(">") && s.Unbound:
			return p.errorAt(joint.pos, codeListWithDest, listWithDestination)
		case !p.at("|", "||"):
			return nil
		case p.at("||") && s.From != nil:
			return p.errorHere(codeListWithDest, listWithDestination)
		case len(s.Apps) > 1 && !p.at(joint.kind):
			return p.errorHere(codeMixedPipes, `"|" and "||" cannot be mixed`)
		}
		joint = p.take()
		s.Unbound = joint.kind == "||"
	}
}

func (p *parser) app() (App, *Error) {
	// The lexer takes whatever touches the "=" of `name=` for one word.
	if !p.at(word) || !IsIdentifier(p.peek().value) {
		return App{}, p.noApp()
	}
	label := p.take()
	name := label
	if p.at(":") && p.touches() {
		p.take()
		if p.touches() {
			return App{}, p.errorHere(codeLabelTouches, "a label's colon needs a space after it").
				withHint("write a label as in `out: file`, and a tap as in `:stream.label > log`")
		}
		if !p.at(word) {
			return App{}, p.expected(codeUnexpected, "an app's name")
		}
		if name = p.take(); p.at(":") && p.touches() {
			return App{}, p.errorAt(name.pos, codeTwoLabels, "an app can have only one label")
		}
	}
	options, err := p.options()
	return App{Name: name.value, Label: label.value, Options: options, Pos: label.pos}, err
}

func (p *parser) sinkDestination() (*Destination, *Error) {
	p.take()
	if p.at(":") {
		return p.destination()
	}
	return nil, p.noDestination()
}

func (p *parser) destination() (*Destination, *Error) {
	const spaceInside = "no space is allowed inside a destination's name"
	colon := p.take()
	if p.at(end) {
		return nil, p.errorAt(colon.pos, codeEndedEarly, "the definition ends where a destination's name should follow")
	}
	var name strings.Builder
	for {
		if !p.atDestinationPart() {
			return nil, p.expected(codeBadDestination, "a destination's name")
		}
		for more := true; more; more = p.atDestinationPart() && p.touches() {
			name.WriteString(p.take().value)
		}
		if !p.at(".") {
			break
		}
		if !p.touches() {
			return nil, p.errorHere(codeSpaceInDest, spaceInside)
		}
		name.WriteString(p.take().value)
		if !p.touches() && !p.at(end) {
			return nil, p.errorHere(codeSpaceInDest, spaceInside)
		}
	}
	options, err := p.options()
	return &Destination{Name: name.String(), Options: options, Pos: colon.pos}, err
}

func (p *parser) atDestinationPart() bool { return p.at(word, "*", "/", "#") }

func (s *Stream) checkNames() *Error {
	for _, name := range []string{s.InlineName, s.Name} {
		if name != "" && !IsStreamName(name) {
			return newError(s.Text, codeBadStreamName, 0, "%q is not a valid stream name", name).withHint(StreamNameRule)
		}
	}
	labels := make(map[string]bool, len(s.Apps))
	for i, app := range s.Apps {
		if labels[app.Label] {
			return newError(s.Text, codeRepeatedLabel, app.Pos, "two apps are called %q", app.Label).
				withHint("give this one a label of its own, as in `%s: %s`", s.freeLabel(i), app.Name)
		}
		labels[app.Label] = true
	}
	return nil
}

// StreamNameRule tells a user what IsStreamName accepts.
const StreamNameRule = `a stream's name starts with a letter, "_" or "$", and goes on with those, digits or "-"`

// IsStreamName reports whether name can name a stream.
func IsStreamName(name string) bool { return streamName.MatchString(name) }

package javaregex

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A translator rewrites Java's syntax as Go's. After a fault it has nothing left to read.
type translator struct {
	rest  string
	flags []string // in force in each open group
	err   error
}

const maxClassNesting = 16

func translate(pattern string) (string, error) {
	t := translator{rest: pattern, flags: []string{""}}
	var out strings.Builder
	for t.rest != "" {
		out.WriteString(t.term())
	}
	return out.String(), t.err
}

func (t *translator) fail(err error) string {
	if t.rest = ""; t.err == nil {
		t.err = err
	}
	return ""
}

func (t *translator) unsupported(what string) string {
	return t.fail(fmt.Errorf("%s are not supported, because matching must take linear time", what))
}

func (t *translator) next() rune {
	r, n := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[n:]
	return r
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) until(end string) (text string) {
	text, t.rest, _ = strings.Cut(t.rest, end)
	return text
}

func (t *translator) on(flag rune) bool { return strings.ContainsRune(t.flags[len(t.flags)-1], flag) }

func (t *translator) term() string {
	switch r := t.next(); {
	case r == '\\':
		return t.escape()
	case r == '[':
		return t.class(0)
	case r == '(':
		return t.group()
	case r == ')' && len(t.flags) > 1:
		t.flags = t.flags[:len(t.flags)-1]
		return ")"
	case r == '.' && !t.on('s') && !t.on('d'):
		return `[^\n\r\x{85}\x{2028}\x{2029}]`
	case r == '{':
		bounds := t.until("}")
		if bounds == "" || bounds[0] == ',' || strings.Trim(bounds, "0123456789,") != "" {
			return t.fail(errors.New(`"{" must start a count such as {2,5}; write \{ for the character`))
		}
		return t.quantifier("{" + bounds + "}")
	case r == '*', r == '+', r == '?':
		return t.quantifier(string(r))
	case t.on('x') && r == '#':
		t.until("\n")
		return ""
	case t.on('x') && unicode.IsSpace(r):
		return ""
	default:
		return string(r)
	}
}

func (t *translator) quantifier(text string) string {
	if t.accept("+") {
		return t.unsupported("possessive quantifiers")
	}
	return text
}

func (t *translator) group() string {
	outer := t.flags[len(t.flags)-1]
	t.flags = append(t.flags, outer)
	switch {
	case !t.accept("?"):
		return "("
	case t.accept("="), t.accept("!"), t.accept("<="), t.accept("<!"):
		return t.unsupported("lookahead and lookbehind")
	case t.accept(">"):
		return t.unsupported("atomic groups")
	case t.accept("<"):
		return "(?P<" + t.until(">") + ">"
	}
	change := t.rest[:len(t.rest)-len(strings.TrimLeft(t.rest, "idmsuxU-"))]
	t.rest = t.rest[len(change):]
	set, cleared, _ := strings.Cut(change, "-")
	t.flags[len(t.flags)-1] = keep(outer+set, func(r rune) bool { return !strings.ContainsRune(cleared, r) })
	change = strings.TrimSuffix(keep(change, func(r rune) bool { return strings.ContainsRune("ims-", r) }), "-")
	switch {
	case t.accept(":"):
		return "(?" + change + ":"
	case !t.accept(")"):
		return t.fail(errors.New(`unknown kind of group after "(?"`))
	}
	t.flags = append(t.flags[:len(t.flags)-2], t.flags[len(t.flags)-1])
	return "(?" + change + ")"
}

func keep(s string, wanted func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !wanted(r) }), "")
}

// class returns a character class, whose "[" has been read. Go's classes do not nest, so inner ones become ranges.
func (t *translator) class(depth int) string {
	if depth > maxClassNesting {
		return t.fail(errors.New("character classes nest too deeply"))
	}
	negated := t.accept("^")
	var body, excluded string // excluded is what the operands of && so far leave out
	for first := true; first || !t.accept("]"); first = false {
		if t.rest == "" {
			return t.fail(errors.New(`a character class has no closing "]"`))
		}
		switch r := t.next(); {
		case r == '[':
			body += t.ranges(t.class(depth + 1))
		case r == '&' && t.accept("&"):
			body, excluded = "", excluded+t.ranges("[^"+body+"]")
		case r == '\\':
			if escaped := t.escape(); strings.HasPrefix(escaped, "[") {
				body += t.ranges(escaped)
			} else {
				body += escaped
			}
		case r == ']', r == '^':
			body += `\` + string(r)
		case !t.on('x') || !unicode.IsSpace(r):
			body += string(r)
		}
	}
	if excluded != "" {
		body, negated = excluded+t.ranges("[^"+body+"]"), !negated
	}
	if negated {
		return "[^" + body + "]"
	}
	return "[" + body + "]"
}

// ranges spells out a Go character class so that it can stand inside another.
func (t *translator) ranges(class string) string {
	re, err := syntax.Parse(class, syntax.Perl)
	if err != nil {
		return t.fail(err)
	}
	bounds := re.Rune
	switch op := re.Op; {
	case op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0:
		return quoteRune(bounds[0]) + quoteRune(unicode.SimpleFold(bounds[0]))
	case op == syntax.OpLiteral:
		return quoteRune(bounds[0])
	case op == syntax.OpAnyChar:
		bounds = []rune{0, unicode.MaxRune}
	case op == syntax.OpAnyCharNotNL:
		bounds = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	}
	var out strings.Builder
	for i := 0; i < len(bounds); i += 2 {
		out.WriteString(quoteRune(bounds[i]) + "-" + quoteRune(bounds[i+1]))
	}
	return out.String()
}

func quoteRune(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }

var (
	shorthands = map[rune]string{
		'd': `\d`, 'w': `\w`, 's': `\t-\r `, 'v': `\n-\r\x{85}\x{2028}\x{2029}`, 'h': `\t\p{Zs}\x{180e}`,
	}
	unicodeShorthands = map[rune]string{
		'd': `\p{Nd}`, 'w': `\pL\pM\p{Nd}\p{Nl}\p{Pc}`, 's': `\t-\r\x{85}\pZ`,
	}
	properties = map[string]string{
		"Lower": "[:lower:]", "Upper": "[:upper:]", "ASCII": "[:ascii:]", "Alpha": "[:alpha:]", "Digit": "[:digit:]",
		"Alnum": "[:alnum:]", "Punct": "[:punct:]", "Graph": "[:graph:]", "Print": "[:print:]", "Blank": "[:blank:]",
		"Cntrl": "[:cntrl:]", "XDigit": "[:xdigit:]", "Space": "[:space:]",
		"IsAlphabetic": `\pL\p{Nl}`, "IsDigit": `\p{Nd}`, "IsLowercase": `\p{Ll}`, "IsUppercase": `\p{Lu}`,
		"IsWhite_Space": `\t-\r\x{85}\pZ`, "javaLowerCase": `\p{Ll}`, "javaUpperCase": `\p{Lu}`,
		"javaWhitespace": `\t-\r\x1c-\x1f\pZ`, "InCombiningDiacriticalMarks": `\x{300}-\x{36f}`,
	}
	hexEscape = regexp.MustCompile(`^(?:u([dD][89abAB][[:xdigit:]]{2})\\u([[:xdigit:]]{4})|u([[:xdigit:]]{4})|0([0-3]?[0-7]{1,2})|(x\{[[:xdigit:]]+\}))`)
)

// escape returns what follows a backslash. A set of characters comes back in brackets.
func (t *translator) escape() string {
	if t.rest == "" {
		return t.fail(errors.New("it ends with a backslash"))
	}
	if code, ok := t.characterCode(); ok {
		return code
	}
	r := t.next()
	if set, ok := t.characterSet(unicode.ToLower(r)); ok {
		if unicode.IsUpper(r) {
			return "[^" + set + "]"
		}
		return "[" + set + "]"
	}
	switch {
	case '1' <= r && r <= '9', r == 'k':
		return t.unsupported("backreferences")
	case r == 'Q':
		var quoted strings.Builder
		for _, r := range t.until(`\E`) {
			quoted.WriteString(quoteRune(r))
		}
		return quoted.String()
	case r == 'R':
		return `(?:\r\n|[` + shorthands['v'] + `])`
	case r == 'Z':
		return `\z`
	case r == 'e':
		return `\x1b`
	case r == 'c':
		return quoteRune(t.next() ^ 0x40)
	case r >= utf8.RuneSelf || !unicode.IsLetter(r):
		return quoteRune(r)
	}
	return `\` + string(r)
}

func (t *translator) characterCode() (string, bool) {
	match := hexEscape.FindStringSubmatch(t.rest)
	if match == nil {
		return "", false
	}
	t.rest = t.rest[len(match[0]):]
	number := func(digits string, base int) rune {
		n, _ := strconv.ParseInt(digits, base, 32)
		return rune(n)
	}
	switch {
	case match[1] != "":
		return quoteRune(utf16.DecodeRune(number(match[1], 16), number(match[2], 16))), true
	case match[3] != "":
		return quoteRune(number(match[3], 16)), true
	case match[4] != "":
		return quoteRune(number(match[4], 8)), true
	}
	return `\` + match[5], true
}

func (t *translator) characterSet(letter rune) (string, bool) {
	if set, ok := unicodeShorthands[letter]; ok && t.on('U') {
		return set, true
	}
	if letter != 'p' {
		set, ok := shorthands[letter]
		return set, ok
	}
	name := string(t.next())
	if name == "{" {
		name = t.until("}")
	}
	if set, ok := properties[name]; ok {
		return set, true
	}
	name = name[strings.IndexByte(name, '=')+1:]
	return `\p{` + strings.TrimPrefix(name, "Is") + `}`, true
}

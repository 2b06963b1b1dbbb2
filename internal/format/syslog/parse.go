// Package syslog parses the messages of RFC 3164 and RFC 5424, and writes them as JSON.
package syslog

import "bytes"

// A message holds slices of the line that it was parsed from. A field that the line lacks is empty.
type message struct {
	priority int
	version  int // 0 for RFC 3164
	stamp    []byte
	yearless bool // the stamp is not yet in the form of RFC 3339
	host     []byte
	tag      []byte // RFC 3164 only
	text     []byte

	// RFC 5424 only.
	app, procID, msgID []byte
	elements           [][]byte
	params             []param
}

// A param is one name and value of structured data. An element without any has one that is nameless.
type param struct{ element, name, escapedValue []byte }

const maxPriority = 191

// parse fills m, reusing its memory, and reports whether line is a message of either kind.
func (m *message) parse(line []byte) bool {
	*m = message{elements: m.elements[:0], params: m.params[:0]}
	if len(line) == 0 || line[0] != '<' {
		return false
	}
	var ok bool
	if m.priority, line, ok = cutNumber(line[1:], '>'); !ok || m.priority > maxPriority {
		return false
	}
	if version, rest, ok := cutNumber(line, ' '); ok && version > 0 {
		m.version = version
		return m.parse5424(rest)
	}
	return m.parse3164(line)
}

// cutNumber reads one to three digits and the byte after them.
func cutNumber(line []byte, end byte) (n int, rest []byte, ok bool) {
	for i, c := range line {
		if !isDigit(c) || i == 3 {
			return n, line[i+1:], c == end && i > 0
		}
		n = n*10 + int(c-'0')
	}
	return 0, nil, false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutWord returns what stands before and after the first space.
func cutWord(line []byte) (word, rest []byte) {
	word, rest, _ = bytes.Cut(line, []byte(" "))
	return word, rest
}

func (m *message) parse3164(line []byte) bool {
	if n := yearlessLength(line); n > 0 {
		m.stamp, m.yearless, line = line[:n], true, line[n+1:]
	} else if m.stamp, line = cutWord(line); !isRFC3339(m.stamp) {
		return false
	}
	word, rest := cutWord(line)
	// The C library's syslog sends no host name.
	if hasNoHost := bytes.HasSuffix(word, []byte(":")) && !bytes.HasSuffix(word, []byte("::")); !hasNoHost {
		m.host, line = word, rest
	}
	m.tag, m.text = cutTag(line)
	return true
}

// cutTag knows "name: text", "name[1]: text", "name[1]:text" and "name[1] text".
func cutTag(line []byte) (tag, text []byte) {
	word, rest := cutWord(line)
	if len(word) > 1 && word[len(word)-1] == ':' {
		return word[:len(word)-1], rest
	}
	if open, end := bytes.IndexByte(word, '['), bytes.IndexByte(word, ']')+1; 0 < open && open < end {
		if end == len(word) {
			return word, rest
		} else if word[end] == ':' {
			return word[:end], line[end+1:]
		}
	}
	return nil, line
}

func (m *message) parse5424(line []byte) bool {
	for _, field := range [...]*[]byte{&m.stamp, &m.host, &m.app, &m.procID, &m.msgID} {
		if *field, line = cutWord(line); len(*field) == 0 {
			return false
		} else if string(*field) == "-" {
			*field = nil
		}
	}
	if m.stamp != nil && !isRFC3339(m.stamp) {
		return false
	}
	line, ok := bytes.CutPrefix(line, []byte("-"))
	for more := !ok; more; more = ok && bytes.HasPrefix(line, []byte("[")) {
		line, ok = m.cutElement(line)
	}
	if !ok || len(line) > 0 && line[0] != ' ' {
		return false
	}
	if len(line) > 0 {
		m.text = bytes.TrimPrefix(line[1:], []byte("\uFEFF"))
	}
	return true
}

// cutElement reads [id name="value" ...].
func (m *message) cutElement(line []byte) (rest []byte, ok bool) {
	if rest, ok = bytes.CutPrefix(line, []byte("[")); !ok {
		return nil, false
	}
	id, rest := cutName(rest)
	m.params = append(m.params, param{element: id})
	for len(rest) > 0 && rest[0] == ' ' {
		p := param{element: id}
		p.name, rest = cutName(rest[1:])
		if p.escapedValue, rest, ok = cutValue(rest); !ok || len(p.name) == 0 {
			return nil, false
		}
		m.params = append(m.params, p)
	}
	rest, ok = bytes.CutPrefix(rest, []byte("]"))
	m.elements = append(m.elements, line[:len(line)-len(rest)])
	return rest, ok && len(id) > 0
}

func cutName(line []byte) (name, rest []byte) {
	for i, c := range line {
		if c <= ' ' || c > '~' || c == '=' || c == ']' || c == '"' {
			return line[:i], line[i:]
		}
	}
	return line, nil
}

// cutValue reads ="value".
func cutValue(line []byte) (escaped, rest []byte, ok bool) {
	if line, ok = bytes.CutPrefix(line, []byte(`="`)); !ok {
		return nil, nil, false
	}
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '"':
			return line[:i], line[i+1:], true
		}
	}
	return nil, nil, false
}

// appendUnescaped undoes the three escapes of RFC 5424. Any other backslash is text.
func appendUnescaped(dst, escaped []byte) []byte {
	for i := 0; i < len(escaped); i++ {
		if escaped[i] == '\\' && i+1 < len(escaped) && bytes.IndexByte([]byte(`"\]`), escaped[i+1]) >= 0 {
			i++
		}
		dst = append(dst, escaped[i])
	}
	return dst
}

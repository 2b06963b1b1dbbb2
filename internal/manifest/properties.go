package manifest

import (
	"encoding/json/v2"
	"regexp"
	"strings"

	"github.com/magiconair/properties"
)

var (
	// propertyLine matches a key and a value, through any continuation lines.
	propertyLine = regexp.MustCompile(`(?ms)^[ \t\f]*((?:[^\\\s#!]|\\.?)(?:[^\\\n]|\\.?)*)`)
	propertyKey  = regexp.MustCompile(`^(?s)(?:[^\\\s:=]|\\.)+[ \t\f]*[:=]?[ \t\f]*`)
	pairOrEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\.`)
)

// parseProperties reads a Java .properties file. The library keeps no positions, so it gets one entry at a time.
func parseProperties(src *source) (map[string]text, error) {
	library := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	values := map[string]text{}
	for i, match := range propertyLine.FindAllStringSubmatchIndex(src.content, maxTokens+1) {
		start, line := place{src, match[2]}, src.content[match[2]:match[3]]
		key := propertyKey.FindString(line)
		switch {
		case i == maxTokens:
			return nil, start.errorf("the file has more than the limit of %d properties", maxTokens)
		case key == "":
			return nil, start.errorf("this property has no name")
		}
		parsed, err := library.LoadBytes([]byte(pairOrEscape.ReplaceAllStringFunc(line, joinSurrogates)))
		if err != nil {
			_, reason, _ := strings.CutLast(err.Error(), ": ")
			return nil, start.errorf("invalid property: %s", reason).hint(`write a backslash as \\`)
		}
		for name, value := range parsed.Map() {
			values[name] = written(value, place{src, start.offset + len(key)}, backslashes)
		}
	}
	return values, nil
}

// joinSurrogates decodes an escaped UTF-16 pair, of which the library would spoil each half.
func joinSurrogates(sequence string) string {
	var decoded string
	if len(sequence) != len(`\ud83d\ude00`) || json.Unmarshal([]byte(`"`+sequence+`"`), &decoded) != nil {
		return sequence
	}
	return decoded
}

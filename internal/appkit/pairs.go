package appkit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/magiconair/properties"
)

// Pairs is an option that holds lines of name=value, in the syntax of a Java properties file.
// A backslash and an n also end a line, as they do in Data Flow's definitions.
type Pairs []Pair

// A Pair is one line of [Pairs].
type Pair struct{ Name, Value string }

// UnmarshalText parses the lines. Of two with the same name, the last wins.
func (p *Pairs) UnmarshalText(text []byte) error {
	lines := strings.NewReplacer(`\\`, `\\`, `\n`, "\n").Replace(string(text))
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes([]byte(lines))
	if err != nil {
		return fmt.Errorf("want lines of name=value: %w", err)
	}
	if loaded.Len() == 0 {
		return errors.New("want lines of name=value")
	}
	for _, name := range loaded.Keys() {
		value, _ := loaded.Get(name)
		if value = strings.TrimSpace(value); value == "" {
			return fmt.Errorf("want lines of name=value, but %q has no value", name)
		}
		*p = append(*p, Pair{name, value})
	}
	return nil
}

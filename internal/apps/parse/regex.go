package parse

import (
	"fmt"
	"regexp"
	"slices"
)

// A group is the capturing groups of one name, which alternatives may share.
type group struct {
	name    string
	indexes []int
}

func groupsOf(pattern *regexp.Regexp) (groups []group) {
	for index, name := range pattern.SubexpNames() {
		if i := slices.IndexFunc(groups, func(g group) bool { return g.name == name }); i >= 0 {
			groups[i].indexes = append(groups[i].indexes, index)
		} else if name != "" {
			groups = append(groups, group{name, []int{index}})
		}
	}
	return groups
}

func regexParser(pattern *regexp.Regexp) parser {
	groups, errNoMatch := groupsOf(pattern), fmt.Errorf("expected a line that matches the pattern %s", pattern)
	return func(dst, line []byte) ([]byte, error) {
		match, start := pattern.FindSubmatchIndex(line), len(dst)
		if match == nil {
			return nil, errNoMatch
		}
		for _, group := range groups {
			var text []byte
			for _, i := range group.indexes {
				if match[2*i] >= 0 {
					text = line[match[2*i]:match[2*i+1]]
				}
			}
			// A group's name is letters, digits and underscores, so it needs no escapes.
			dst = appendText(append(append(append(dst, `,"`...), group.name...), `":`...), text)
		}
		return closeObject(dst, start), nil
	}
}

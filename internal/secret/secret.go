// Package secret finds values that must not be shown, and masks them.
package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask stands for a secret.
const Mask = "******"

var (
	secretName = lazy(`password|secret|token|credentials|passphrase|jaas|connectionstring|(api|access|account|private)key$`)
	password   = lazy(`://[^/@:\s]*:([^/\s]+)@`)
	parameter  = lazy(`[?&;]([\w.-]+)=([^&;\s'"]+)`)
	option     = lazy(`--([\w.-]+)\s*=\s*(?:'((?:[^']|'')*)|"([^"]*)|([^\s|]+))`)
	separators = strings.NewReplacer("-", "", "_", "", ".", "")
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// IsName reports whether a property or URL parameter, in any spelling, is named like a secret.
func IsName(name string) bool {
	return secretName().MatchString(strings.ToLower(separators.Replace(name)))
}

// InURL returns the passwords and secret parameters of the URLs in text.
func InURL(text string) (secrets []string) {
	if !strings.Contains(text, "://") {
		return nil
	}
	for _, match := range password().FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, match[1])
	}
	for _, match := range parameter().FindAllStringSubmatch(text, -1) {
		if strings.EqualFold(match[1], "sig") || IsName(match[1]) {
			secrets = append(secrets, match[2])
		}
	}
	return secrets
}

// InDefinition guesses the secrets of a definition that cannot be parsed.
func InDefinition(text string) []string {
	secrets := InURL(text)
	for _, match := range option().FindAllStringSubmatch(text, -1) {
		if IsName(match[1]) {
			secrets = append(secrets, match[2]+match[3]+match[4])
		}
	}
	return secrets
}

// Masker returns a function that masks the given secrets, also where a URL or a definition has quoted them.
func Masker(secrets []string) func(string) string {
	var spellings, pairs []string
	for _, s := range secrets {
		if s != "" {
			spellings = append(spellings, s, url.QueryEscape(s), strings.ReplaceAll(s, "'", "''"))
		}
	}
	// A replacer tries its pairs in order, and one secret may begin with another.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, s := range spellings {
		pairs = append(pairs, s, Mask)
	}
	return strings.NewReplacer(pairs...).Replace
}

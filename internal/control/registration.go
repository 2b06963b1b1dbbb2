package control

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/internal/secret"
)

// Limits of the registry.
const (
	MaxApps    = 10_000
	maxAppName = 255
	maxURI     = 4096
)

// AppTypes are the types that an app can be registered under.
var AppTypes = []string{"source", "processor", "sink", "task", "app"}

// complete checks r, and fills in what may be left out.
func (r *registration) complete() error {
	if !slices.Contains(AppTypes, r.Type) {
		return failf(Invalid, "MethodArgumentTypeMismatch", "%.60q is no type of app: want one of %s", r.Type, strings.Join(AppTypes, ", "))
	}
	if !isWord(r.Name) || strings.Contains(r.Name, ":") {
		return failf(Invalid, "InvalidApplicationName", "an app's name has 1 to %d characters, and no colon, slash or space", maxAppName)
	}
	for _, uri := range []string{r.URI, cmp.Or(r.MetadataURI, r.URI)} {
		scheme, rest, _ := strings.Cut(uri, ":")
		switch {
		case len(uri) > maxURI || !utf8.ValidString(uri) || strings.ContainsFunc(uri, unicode.IsControl):
			return failf(Invalid, "IllegalArgument", "a URI is one line of up to %d bytes", maxURI)
		case !slices.Contains([]string{"maven", "http", "https", "file", "docker"}, scheme) || strings.Trim(rest, "/") == "":
			return failf(Invalid, "IllegalArgument", "%.200q is not an app's URI: it starts with maven://, http://, https://, file:// or docker:", maskURL(uri))
		case scheme == "maven" && strings.Count(rest, ":") < 2:
			return failf(Invalid, "IllegalArgument", "%.200q lacks a part of maven://GROUP:ARTIFACT:VERSION", maskURL(uri))
		case strings.Contains(uri, secret.Mask):
			return failf(Invalid, "IllegalArgument", "the URI holds a mask; give the real value")
		}
	}
	if r.Version = cmp.Or(r.Version, versionIn(r.URI)); !isWord(r.Version) || r.Version == BuiltIn {
		return failf(Invalid, "IllegalArgument", "%s needs a version, in its URI as in app-1.0.jar or after its name as in /apps/%s/%[1]s/1.0", r.Name, r.Type)
	}
	if r.BootVersion = cmp.Or(r.BootVersion, "2"); r.BootVersion != "2" && r.BootVersion != "3" {
		return failf(Invalid, "MethodArgumentTypeMismatch", "bootVersion is 2 or 3")
	}
	return nil
}

func isWord(text string) bool {
	return text != "" && len(text) <= maxAppName && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r == '/' || !unicode.IsPrint(r) || r == ' ' })
}

// versionIn finds the version that a URI names, or returns "".
func versionIn(uri string) string {
	scheme, rest, _ := strings.Cut(uri, ":")
	if scheme == "maven" || scheme == "docker" {
		if colon := strings.LastIndexByte(rest, ':'); colon > strings.LastIndexByte(rest, '/') {
			return rest[colon+1:]
		}
		return "latest"
	}
	parsed, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	name := path.Base(cmp.Or(parsed.Path, parsed.Opaque))
	name = strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "-metadata")
	for i := len(name) - 2; i >= 0; i-- {
		if name[i] == '-' && '0' <= name[i+1] && name[i+1] <= '9' {
			return name[i+1:]
		}
	}
	return ""
}

// ParseImport reads lines of the forms type.name=URI, type.name.metadata=URI and type.name.bootVersion=N.
// The last two belong to the app's nearest URI above, or else to the next.
func ParseImport(text string) ([]Registration, error) {
	var apps []Registration
	latest := map[string]int{}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		parts, value := strings.Split(strings.TrimSpace(key), "."), strings.ReplaceAll(strings.TrimSpace(value), `\:`, ":")
		if len(parts) < 2 || value == "" || len(parts) > 3 || len(parts) == 3 && parts[2] != "metadata" && parts[2] != "bootVersion" {
			return nil, failf(Invalid, "IllegalArgument", "line %d is not TYPE.NAME=URI, TYPE.NAME.metadata=URI or TYPE.NAME.bootVersion=N", i+1)
		}
		r := Registration{Type: parts[0], Name: parts[1]}
		at, seen := latest[r.id()]
		if !seen || len(parts) == 2 && apps[at].URI != "" {
			at, apps = len(apps), append(apps, r)
			latest[r.id()] = at
		}
		switch {
		case len(parts) == 2:
			apps[at].URI = value
		case parts[2] == "metadata":
			apps[at].MetadataURI = value
		default:
			apps[at].BootVersion = value
		}
	}
	return apps, nil
}

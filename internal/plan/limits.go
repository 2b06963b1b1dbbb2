package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/manifest"
	"github.com/weir/weir/internal/suggest"
)

const dropOldest = "drop-oldest"

// limitSettings are the limits that were given for a destination. Zero means not given.
type limitSettings struct {
	quota    int64
	overflow string
}

func (b *builder) destinationOptions(s *manifest.Stream) error {
	for _, d := range []*dsl.Destination{s.From, s.To} {
		if d == nil {
			continue
		}
		if err := CheckDestination(d.Name); err != nil {
			return s.Errorf(d.Pos, "%v", err)
		}
		for _, o := range d.Options {
			if d == s.From && strings.EqualFold(o.Name, "group") {
				continue
			}
			if err := b.setLimit(d.Name, o.Name, o.Value); err != nil {
				return s.Errorf(o.Pos, "%v", err)
			}
		}
	}
	return nil
}

// CheckDestination refuses a name that no definition could read.
func CheckDestination(name string) error {
	const maxLength, allowed = 249, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$-./"
	switch {
	case strings.ContainsAny(name, "*#"):
		return fmt.Errorf("the destination %.60q has a wildcard, which the embedded log does not match", name)
	case name == "" || len(name) > maxLength || strings.Trim(name, allowed) != "" || strings.ContainsAny(name[:1], "-.$") ||
		strings.HasSuffix(name, ".") || strings.Contains(name, ".."):
		return fmt.Errorf("%.60q cannot name a destination: use up to %d ASCII letters, digits, '_', '-' and '.'", name, maxLength)
	}
	return nil
}

func (b *builder) setLimit(destination, name, value string) error {
	settings := b.limits[destination]
	if settings == nil {
		settings = new(limitSettings)
		b.limits[destination] = settings
	}
	switch name {
	case "quota":
		return parseQuota(value, &settings.quota)
	case "overflow":
		if settings.overflow = strings.ToLower(value); settings.overflow != "wait" && settings.overflow != dropOldest {
			return errors.New("overflow is wait or drop-oldest")
		}
		return nil
	}
	return fmt.Errorf("a destination takes quota, overflow and, where it is read, group, but not %q%s",
		name, suggest.Hint(name, []string{"quota", "overflow", "group"}))
}

func parseQuota(text string, quota *int64) error {
	var size app.Size
	if err := size.UnmarshalText([]byte(text)); err != nil || size == 0 {
		return errors.New("a quota is a size above zero, such as 500MiB or 20GB")
	}
	*quota = int64(size)
	return nil
}

func (b *builder) resolveLimits() {
	all := cmp.Or(b.limits["*"], new(limitSettings))
	b.limits["*"] = all
	b.Limits = map[string]Limits{}
	for name, own := range b.limits {
		b.Limits[name] = Limits{Quota: cmp.Or(own.quota, all.quota, DefaultQuota), DropOldest: cmp.Or(own.overflow, all.overflow) == dropOldest}
	}
}

package api

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const defaultPageSize, maxPageSize = 20, 2000

// A listed is a resource that comes in lists, under a name that clients know.
type listed interface{ listName() string }

type embedded[T listed] struct {
	Embedded map[string][]T `json:"_embedded,omitzero"`
}

func embed[T listed](items []T) embedded[T] {
	if len(items) == 0 {
		return embedded[T]{}
	}
	return embedded[T]{map[string][]T{items[0].listName(): items}}
}

type page[T listed] struct {
	embedded[T]
	resource
	Page pageInfo `json:"page"`
}

type pageInfo struct {
	Size          int `json:"size"`
	TotalElements int `json:"totalElements"`
	TotalPages    int `json:"totalPages"`
	Number        int `json:"number"`
}

// A window is the part of a list that a request asks for.
type window struct{ number, size int }

func (w window) offset() int { return w.number * w.size }

func (c *call) window() window {
	return window{c.integer("page"), min(cmp.Or(c.integer("size"), defaultPageSize), maxPageSize)}
}

// pageOf describes only the items on the page that is asked for, and leaves out those that have gone meanwhile.
func (c *call) pageOf[I any, T listed](all []I, describe func(I) (T, error)) (page[T], error) {
	w := c.window()
	var items []T
	for _, item := range all[min(w.offset(), len(all)):min(w.offset()+w.size, len(all))] {
		if described, err := describe(item); err == nil {
			items = append(items, described)
		} else if !isNotFound(err) {
			return page[T]{}, err
		}
	}
	return c.page(items, w, len(all)), nil
}

func (c *call) page[T listed](items []T, w window, total int) page[T] {
	p := page[T]{embed(items), c.self(c.r.URL.EscapedPath()), pageInfo{w.size, total, (total + w.size - 1) / w.size, w.number}}
	if c.r.Method == http.MethodPost { // its parameters may hold secrets
		return p
	}
	base, query, last := p.Links["self"].Href, maps.Clone(c.params), p.Page.TotalPages-1
	query.Set("size", strconv.Itoa(w.size))
	for rel, number := range map[string]int{"self": w.number, "first": 0, "prev": w.number - 1, "next": w.number + 1, "last": last} {
		if rel == "self" || last > 0 && 0 <= number && number <= last {
			query.Set("page", strconv.Itoa(number))
			p.Links[rel] = link{Href: base + "?" + query.Encode()}
		}
	}
	return p
}

// A sortKey is one of the fields that a list is sorted by, as its route knows it.
type sortKey[F any] struct {
	field      F
	descending bool
}

// sortKeys reads each sort=FIELD[,FIELD][,ASC|DESC]. A field may be spelled as a column: created_on is createdOn.
func (c *call) sortKeys[F any](fields map[string]F) (keys []sortKey[F], err error) {
	names := slices.Sorted(maps.Keys(fields))
	for _, order := range c.params["sort"] {
		words := strings.Split(order, ",")
		direction := strings.ToUpper(words[len(words)-1])
		if direction == "ASC" || direction == "DESC" || direction == "" {
			words = words[:len(words)-1]
		}
		for _, word := range words {
			i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.ReplaceAll(word, "_", "")) })
			if i < 0 || len(keys) == len(names) {
				return nil, badValuef("cannot sort by %.60q: want FIELD,ASC or FIELD,DESC, each field once, of %s", order, strings.Join(names, ", "))
			}
			keys = append(keys, sortKey[F]{fields[names[i]], direction == "DESC"})
		}
	}
	return keys, nil
}

// sort puts items in the order that is asked for, if any.
func (c *call) sort[T any](items []T, fields map[string]func(T) string) error {
	keys, err := c.sortKeys(fields)
	for _, key := range slices.Backward(keys) {
		slices.SortStableFunc(items, func(a, b T) int {
			if key.descending {
				a, b = b, a
			}
			return cmp.Compare(key.field(a), key.field(b))
		})
	}
	return err
}

// sortNames sorts the names of streams. Any other field would cost a look at each stream.
func (c *call) sortNames(names []string) error {
	itself := func(name string) string { return name }
	return c.sort(names, map[string]func(string) string{"name": itself, "definitionName": itself})
}

// matches reports whether a name has the text that is searched for, in any letter case.
func (c *call) matches(name string) bool {
	return strings.Contains(strings.ToLower(name), strings.ToLower(c.text("search")))
}

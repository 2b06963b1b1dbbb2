// Package complete proposes ways to go on with a half-typed stream definition.
//
// It has no grammar of its own: it puts a probe where the last word stands, and sees what the parser makes of it.
package complete

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/dsl"
	"github.com/weir/weir/internal/plan"
)

// A Proposal is one way to go on. Its Text is the whole line, and starts with what was typed.
type Proposal struct {
	Text        string `json:"text"`
	Explanation string `json:"explanation,omitempty"`
}

const probe = "weir__probe"

// Stream completes the last word of start: an app, an option that is not yet given, one of an option's choices,
// or what may follow an app. It proposes nothing inside quotes or after a mistake.
func Stream(catalogue plan.Catalogue, start string) []Proposal {
	head := start[:strings.LastIndexAny(start, " \t\r\n|>")+1]
	word := start[len(head):]
	words := slices.Concat(apps(catalogue, head), options(catalogue, head, word), destinations(head))
	var proposals []Proposal
	for _, w := range words {
		w.Text = head + w.Text
		if strings.HasPrefix(w.Text, start) && !slices.ContainsFunc(proposals, func(p Proposal) bool { return p.Text == w.Text }) {
			proposals = append(proposals, w)
		}
	}
	return proposals
}

// lastApp parses text, and returns its last app with the declarations that could stand there.
func lastApp(catalogue plan.Catalogue, text string) (*dsl.Stream, dsl.App, plan.Catalogue) {
	s, err := dsl.Parse("stream", text)
	if err != nil || s.To != nil {
		return nil, dsl.App{}, nil
	}
	last := s.Apps[len(s.Apps)-1]
	return s, last, slices.DeleteFunc(slices.Clone(catalogue), func(d *app.Declaration) bool {
		return (d.Type == app.SourceType) != (last.Type == dsl.Standalone)
	})
}

func apps(catalogue plan.Catalogue, head string) (words []Proposal) {
	s, last, fitting := lastApp(catalogue, head+probe)
	if last.Name != probe {
		return nil
	}
	taken := func(label string) bool {
		return slices.ContainsFunc(s.Apps, func(a dsl.App) bool { return a.Label == label })
	}
	for _, d := range fitting {
		word := d.Name
		if last.Label == probe && taken(d.Name) {
			n := 2
			for taken(d.Name + strconv.Itoa(n)) {
				n++
			}
			word = d.Name + strconv.Itoa(n) + ": " + d.Name
		}
		words = append(words, Proposal{word, d.Summary})
	}
	slices.SortStableFunc(words, func(a, b Proposal) int { return cmp.Compare(a.Text, b.Text) })
	return words
}

func options(catalogue plan.Catalogue, head, word string) (words []Proposal) {
	_, last, fitting := lastApp(catalogue, head+"--"+probe+"=x")
	if len(last.Options) == 0 || last.Options[len(last.Options)-1].Name != probe {
		return nil
	}
	name, _, hasValue := strings.Cut(strings.TrimPrefix(word, "--"), "=")
	var writes bool
	for _, d := range fitting.Named(last.Name) {
		writes = writes || d.Type != app.SinkType
		if o := d.Option(name); hasValue && o != nil {
			for _, choice := range choices(o) {
				words = append(words, Proposal{"--" + name + "=" + dsl.Quote(choice), o.Doc})
			}
		}
		for _, o := range d.Options {
			given := slices.ContainsFunc(last.Options, func(given dsl.Option) bool {
				meant := d.Option(given.Name)
				return meant != nil && meant.Name == o.Name
			})
			if !hasValue && !given {
				words = append(words, Proposal{"--" + o.Name + "=", o.Doc})
			}
		}
	}
	if writes {
		words = append(words, Proposal{"| ", "Pass the records to another app."}, Proposal{"> :", "Write the records to a named destination."})
	}
	return words
}

func choices(o *app.Option) []string {
	if o.Type == "boolean" {
		return []string{"true", "false"}
	}
	return o.Enum
}

func destinations(head string) (words []Proposal) {
	if s, err := dsl.Parse("stream", head+":"+probe); err == nil && s.To != nil && s.To.Name == probe {
		return []Proposal{{":", "Write the records to a named destination."}}
	}
	s, err := dsl.Parse("stream", head+"--"+probe+"=x > "+probe)
	if err != nil || s.From == nil || s.Apps[0].Name != probe {
		return nil
	}
	if s.From.Group == "" {
		words = append(words, Proposal{"--group=", "Share the records with the other readers of this group."})
	}
	return append(words, Proposal{"> ", "Pass the destination's records to an app."})
}

package cli

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

// printable spells out the control characters of a text, but for newlines and tabs, so that a record cannot
// drive the terminal.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneLine makes a text fit a line or a table's cell.
func oneLine(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

func shorten(text string, runes int) string {
	if all := []rune(text); len(all) > runes {
		return string(all[:runes-1]) + "…"
	}
	return text
}

// count gives "1 record" or "1,200 records".
func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// brief rounds a duration to about three digits.
func brief(d time.Duration) string {
	unit := time.Millisecond
	for d/unit >= 1000 && unit < time.Second {
		unit *= 10
	}
	if d >= time.Minute {
		unit = time.Second
	}
	return d.Round(unit).String()
}

func perSecond(rate float64) string { return humanize.Comma(int64(rate+0.5)) + "/s" }

// textOf spells a value of unknown type, and nothing for null.
func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func localTime(at time.Time) string {
	if at.IsZero() {
		return "-"
	}
	return at.Local().Format(time.DateTime)
}

// indented lays out a text if it is JSON.
func indented(text string) string {
	if value := jsontext.Value(text); value.Indent(jsontext.WithIndent("  ")) == nil {
		return string(value)
	}
	return text
}

// printFields prints names and values in turn, leaving out those with no value. A value keeps its spaces and lines.
func printFields(out io.Writer, fields ...string) error {
	t := newTable(out)
	for field := range slices.Chunk(fields, 2) {
		if field[1] != "" {
			fmt.Fprintf(t, "%s\t%s\n", field[0], strings.NewReplacer("\t", `\t`, "\n", "\n\t").Replace(printable(field[1])))
		}
	}
	return t.Flush()
}

type table struct{ *tabwriter.Writer }

func newTable(w io.Writer, columns ...string) table {
	t := table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	if columns != nil {
		t.row(columns...)
	}
	return t
}

func (t table) row(cells ...string) {
	for i := range cells {
		cells[i] = oneLine(cells[i])
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

// wrap breaks text into indented lines of a width that reads well.
func wrap(text, indent string) string {
	const width = 100
	var lines []string
	line := indent
	for word := range strings.FieldsSeq(text) {
		if line != indent && len(line)+len(word) > width {
			lines, line = append(lines, strings.TrimRight(line, " ")), indent
		}
		line += word + " "
	}
	return strings.Join(append(lines, strings.TrimRight(line, " ")), "\n")
}

package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/format/cut"
)

// noDelimiter is the delimiter of a table with one column.
const noDelimiter = '\n'

// A Layout is what the top of a table says about its rows.
type Layout struct {
	Delimiter byte     `json:"delimiter"`
	Names     []string `json:"names"`
	// Unnamed counts the columns at the end that come of a trailing delimiter. They show only where they have a value.
	Unnamed int `json:"unnamed,omitzero"`
	// Padded says that spaces follow each delimiter and are no part of a value.
	Padded bool `json:"padded,omitzero"`
}

// cutHeader takes everything above the first row of data, once it has seen enough to be sure of the layout.
func (c *Cutter) cutHeader(data []byte, final, full bool) (cut.Piece, error) {
	if bytes.IndexByte(data[:min(len(data), 2)], 0) >= 0 || bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return cut.Piece{}, errors.New("this is not CSV text: save a workbook as CSV, or for UTF-16 without a byte-order mark give --charset=utf-16le or utf-16be")
	}
	settings, start := c.Settings, 0
	if delimiter, size := excelHint(data); size > 0 {
		if start = size; settings.Delimiter == 0 {
			settings.Delimiter = delimiter
		}
	}
	t, err := settings.findTable(data, start, final)
	switch {
	case !final && !full && !t.sure(err):
		return cut.Piece{}, nil
	case err != nil:
		return cut.Piece{}, err
	case len(t.rows) == 0 && !final && !isBlank(bytes.Trim(data[start:lineEnd(data, start)], ",;|")):
		return cut.Piece{}, fmt.Errorf("the header: %w", cut.ErrTooLarge)
	case len(t.rows) == 0:
		size := max(t.end, nextLine(data, lineEnd(data, 0)))
		return cut.Piece{Size: size, Lines: countLines(data[:size])}, nil
	}
	if c.Layout, err = t.layout(c.Columns); err != nil {
		return cut.Piece{}, err
	}
	head := t.rows[t.header]
	size := head.next
	if c.Columns != nil {
		if size = head.start; size == 0 {
			return c.Cut(data, final)
		}
	}
	piece := cut.Piece{Size: size, Lines: countLines(data[:size])}
	if lineEnd(data, size-1) != size-1 {
		piece.Ending = cut.Broken // the header may go on, and cutting it again repeats no record
	}
	if c.Columns == nil {
		piece.Note = t.note()
	}
	return piece, nil
}

// note tells of lines at the top that were passed over, or that perhaps should have been.
func (t *table) note() string {
	head, body := t.rows[t.header], t.body()
	switch {
	case len(body) > 1 && body[0].cells[0] == "" && body[0].values() == 0 && body[0].filled <= body[1].values():
		return fmt.Sprintf("line %d is read as data but may hold units; to leave it out, give --skip-lines=%[1]d and --columns", body[0].line)
	case t.header > 0:
		return fmt.Sprintf("took line %d as the header and what is above it as a title; if that is wrong, give --skip-lines", head.line)
	}
	return ""
}

// excelHint reads a first line such as sep=; and returns its size, or 0.
func excelHint(data []byte) (delimiter byte, size int) {
	end := lineEnd(data, 0)
	line := bytes.Trim(data[:end], `"`)
	if len(line) < 5 || !bytes.EqualFold(line[:4], []byte("sep=")) || len(bytes.Trim(line[5:], string(line[4:5]))) > 0 {
		return 0, 0
	}
	return line[4], nextLine(data, end)
}

func (t *table) layout(columns []string) (*Layout, error) {
	head, body := t.rows[t.header], t.body()
	layout := &Layout{Delimiter: t.delimiter, Padded: head.padded}
	if columns == nil {
		if head.broken {
			return nil, fmt.Errorf("the header on line %d: %w", head.line, errQuote)
		}
		if columns = head.cells; !utf8.ValidString(strings.Join(columns, ",")) {
			return nil, fmt.Errorf("the header on line %d: %w", head.line, errEncoding)
		}
	} else {
		body = t.rows
	}
	named := len(columns)
	for named > 1 && columns[named-1] == "" && !slices.ContainsFunc(body, func(r row) bool { return r.cell(named-1) != "" }) {
		named--
	}
	// A delimiter may trail each row and not the header. On a few rows only, it is a sign of shifted values.
	width := len(columns)
	if len(body) > 0 && !slices.ContainsFunc(body, func(r row) bool { return len(r.cells) != width+1 || r.cell(width) != "" }) {
		columns = append(slices.Clip(columns), "")
	}
	layout.Names, layout.Unnamed = distinctNames(columns), len(columns)-named
	return layout, nil
}

// distinctNames numbers the names that are empty or repeated, so that no value hides another.
func distinctNames(cells []string) []string {
	names, taken, uses := make([]string, len(cells)), map[string]bool{}, map[string]int{}
	for _, cell := range cells {
		taken[cell] = true
	}
	for i, cell := range cells {
		base := cell
		if base == "" {
			base = "column_" + strconv.Itoa(i+1)
		}
		name := base
		if uses[cell]++; cell == "" || uses[cell] > 1 {
			for n := max(uses[base], 2); taken[name]; n++ {
				name = base + "_" + strconv.Itoa(n)
			}
		}
		names[i], taken[name] = name, true
	}
	return names
}

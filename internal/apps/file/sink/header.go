package sink

import (
	"bufio"
	"bytes"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weir/weir/internal/format/csv"
)

// maxHeader bounds what is read of a file in search of its header.
const maxHeader = 1 << 20

// A header is the first row of a CSV file that exists.
type header struct {
	cells     []string
	delimiter byte
	crlf      bool
}

func (h *header) matches(table *csv.Writer) bool {
	return slices.Equal(csv.NewWriter(h.cells, csv.Style{}).Columns(), table.Columns())
}

// readHeader returns the header of the file with this name and content, or nil if it has no rows or is not CSV.
func (f *formatting) readHeader(name string, content io.ReaderAt, size int64) (*header, error) {
	if size == 0 || f.formatOf(name) != formatCSV {
		return nil, nil
	}
	plain, err := f.compressionOf(name).reader(io.NewSectionReader(content, 0, size))
	if err != nil {
		return nil, fmt.Errorf("read the header of %s: %w", name, err)
	}
	defer plain.Close()
	text := bufio.NewReader(io.LimitReader(f.Charset.decoded(plain), maxHeader))
	line, err := text.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read the header of %s: %w", name, err)
	}
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	h := &header{delimiter: f.delimiterOf(name), crlf: bytes.HasSuffix(line, []byte("\r\n"))}
	if f.Delimiter == 0 {
		h.delimiter = delimiterIn(line, h.delimiter)
	}
	rows := stdcsv.NewReader(io.MultiReader(bytes.NewReader(line), text))
	rows.Comma, rows.LazyQuotes = rune(h.delimiter), true
	if h.cells, err = rows.Read(); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the header of %s: %w", name, err)
	}
	return h, nil
}

// delimiterIn returns the expected delimiter, unless the line has only another of the usual ones outside its quotes.
func delimiterIn(line []byte, expected byte) byte {
	for _, d := range [...]byte{expected, '\t', ';', ','} {
		quoted := false
		for _, c := range line {
			if quoted = quoted != (c == '"'); c == d && !quoted {
				return d
			}
		}
	}
	return expected
}

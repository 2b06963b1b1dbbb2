// Package parquet converts JSON objects to a Parquet file, under a schema that fits all of them.
package parquet

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/weir/weir/internal/format/jsonscan"
)

// rowGroupBytes is how much JSON makes a row group, which is held in memory until it is complete.
const rowGroupBytes = 32 << 20

// Settings shape a Parquet file.
type Settings struct {
	// Columns selects and orders the top-level fields. The default is all, as they first occur.
	Columns []string `json:"columns,omitempty"`
	// Compression is "gzip" or "zstd". The default is Snappy.
	Compression string `json:"compression,omitempty"`
}

func (s Settings) codec() compress.Codec {
	switch s.Compression {
	case "gzip":
		return &parquet.Gzip
	case "zstd":
		return &parquet.Zstd
	}
	return &parquet.Snappy
}

// AppendRow appends a JSON object as a line that [Convert] accepts. With an error, it returns dst as it was.
func AppendRow(dst, object []byte) ([]byte, error) {
	if object = bytes.Trim(object, " \t\r\n"); !bytes.HasPrefix(object, []byte("{")) {
		return dst, errors.New("a Parquet row is made from a JSON object, and the payload is not one")
	}
	if err := jsonscan.Validate(object); err != nil {
		return dst, fmt.Errorf("a Parquet row is made from a JSON object: %w", err)
	}
	if bytes.IndexByte(object, '\n') >= 0 {
		return append(jsonscan.AppendCompact(dst, object), '\n'), nil
	}
	return append(append(dst, object...), '\n'), nil
}

// ConvertFile is [Convert] from one file to a new one, which it removes again if it fails.
func ConvertFile(ctx context.Context, to, from string, s Settings) error {
	lines, err := os.Open(from)
	if err != nil {
		return err
	}
	defer lines.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(Convert(ctx, out, lines, s), out.Close()); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}

// Convert writes lines that [AppendRow] made as Parquet. It reads them twice: for the schema, and for the values.
func Convert(ctx context.Context, to io.Writer, lines io.ReaderAt, s Settings) error {
	schema := newSchema(s.Columns)
	err := eachLine(ctx, lines, func(line []byte) error {
		if err := jsonscan.Validate(line); err != nil {
			return fmt.Errorf("the rows to convert are damaged: %w", err)
		}
		schema.learn(line)
		return nil
	})
	if err != nil {
		return err
	}
	w := parquet.NewGenericWriter[any](to, schema.settle(), parquet.Compression(s.codec()), parquet.CreatedBy("weir", "", ""))
	rows, grouped := newShredder(schema), 0
	err = eachLine(ctx, lines, func(line []byte) error {
		rows.add(line)
		if grouped += len(line) + schema.leaves; rows.full() || grouped >= rowGroupBytes {
			if err := rows.flush(w); err != nil {
				return err
			}
		}
		if grouped < rowGroupBytes {
			return nil
		}
		grouped = 0
		return w.Flush()
	})
	if err == nil {
		err = rows.flush(w)
	}
	if err != nil {
		return err
	}
	return w.Close()
}

func eachLine(ctx context.Context, lines io.ReaderAt, do func(line []byte) error) error {
	scanner := bufio.NewScanner(io.NewSectionReader(lines, 0, math.MaxInt64))
	scanner.Buffer(make([]byte, 256<<10), math.MaxInt)
	for scanner.Scan() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := do(scanner.Bytes()); err != nil {
			return err
		}
	}
	return scanner.Err()
}

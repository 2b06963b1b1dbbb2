package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
)

// An input is a file of generated records. The same input always has the same bytes.
type input struct {
	name    string
	records int
	header  string
	line    func(d dice, i int) []byte
}

var (
	accessInput  = input{name: "access.jsonl", records: 1_000_000, line: accessLine}
	spacedInput  = input{name: "spaced.jsonl", records: 1_000_000, line: spacedLine}
	wideInput    = input{name: "wide.jsonl", records: 200_000, line: wideLine}
	mixedInput   = input{name: "mixed.jsonl", records: 1_000_000, line: mixedLine}
	floatInput   = input{name: "floats.jsonl", records: 350_000, line: floatLine}
	escapedInput = input{name: "escaped.jsonl", records: 500_000, line: messageLine(rawWords, 10, 40)}
	unicodeInput = input{name: "unicode.jsonl", records: 500_000, line: messageLine(worldWords, 10, 40)}
	longInput    = input{name: "long.jsonl", records: 100_000, line: messageLine(words, 200, 600)}

	plainCSVInput  = input{name: "plain.csv", records: 1_000_000, header: csvHeader, line: plainCSVLine}
	quotedCSVInput = input{name: "quoted.csv", records: 1_000_000, header: csvHeader, line: quotedCSVLine}
	syslogInput    = input{name: "syslog.txt", records: 1_000_000, line: syslogLine}
)

func (in input) sized(records int) input {
	in.records = records
	return in
}

// fewRecords is the size up to which an input is not scaled.
const fewRecords = 10

func (in input) scaled(by float64) input {
	if in.records <= fewRecords {
		return in
	}
	return in.sized(max(fewRecords, int(float64(in.records)*by)))
}

func (in input) write(ctx context.Context, to io.Writer) error {
	w := bufio.NewWriterSize(to, 1<<20) // It keeps its first error for Flush.
	if in.header != "" {
		_, _ = w.WriteString(in.header + "\n")
	}
	d := newDice()
	for i := range in.records {
		_, err := w.Write(append(in.line(d, i), '\n'))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return w.Flush()
}

// file returns the path of the input in dir, and writes it first if it is not there.
// The name holds a hash of the first records, so a changed generator does not find its old output.
func (in input) file(ctx context.Context, dir string) (string, error) {
	sample := sha256.New()
	if err := in.sized(1000).write(ctx, sample); err != nil {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("%x-%d-%s", sample.Sum(nil)[:4], in.records, in.name))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}

	log.Printf("writing %s", path)
	f, err := os.CreateTemp(dir, "partial-")
	if err != nil {
		return "", err
	}
	if err := errors.Join(in.write(ctx, f), f.Sync(), f.Close()); err != nil {
		return "", errors.Join(err, os.Remove(f.Name()))
	}
	return path, os.Rename(f.Name(), path)
}

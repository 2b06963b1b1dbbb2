package main

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
)

// An essence reduces a line of output to what the programs must agree on.
type essence func(line []byte) ([]byte, error)

// wholeRecord ignores only the order of keys, white space and the spelling of strings and fractions.
func wholeRecord(line []byte) ([]byte, error) {
	record := jsontext.Value(bytes.Clone(line))
	err := record.Canonicalize(jsontext.CanonicalizeRawInts(false)) // Long integers keep every digit.
	return record, err
}

func newLineScanner(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), 16<<20)
	return lines
}

func compareFiles(wantPath, gotPath string, reduce essence, unordered bool) error {
	want, err := os.Open(wantPath)
	if err != nil {
		return err
	}
	defer want.Close()
	got, err := os.Open(gotPath)
	if err != nil {
		return err
	}
	defer got.Close()
	return compare(want, got, reduce, unordered)
}

// compare returns an error unless got and want hold the same records, and at least one. It uses little memory.
func compare(want, got io.Reader, reduce essence, unordered bool) error {
	wants, gots := newLineScanner(want), newLineScanner(got)
	seed := maphash.MakeSeed()
	var balance uint64 // the sum of the hashes of one side's records, less that of the other's
	for n := 1; ; n++ {
		moreWanted, moreGot := wants.Scan(), gots.Scan()
		switch err := errors.Join(wants.Err(), gots.Err()); {
		case err != nil:
			return err
		case moreWanted && !moreGot:
			return fmt.Errorf("it ends early, after %d records", n-1)
		case moreGot && !moreWanted:
			return fmt.Errorf("it has more than the expected %d records", n-1)
		case !moreGot && n == 1:
			return errors.New("both are empty")
		case !moreGot && balance != 0:
			return errors.New("the records differ, in any order")
		case !moreGot:
			return nil
		case bytes.Equal(wants.Bytes(), gots.Bytes()):
			continue
		}

		wanted, wantErr := reduce(wants.Bytes())
		found, gotErr := reduce(gots.Bytes())
		if err := errors.Join(wantErr, gotErr); err != nil {
			return fmt.Errorf("record %d: %w\n  %s\n  %s", n, err, gots.Bytes(), wants.Bytes())
		}
		if !unordered && !bytes.Equal(wanted, found) {
			return fmt.Errorf("record %d differs:\n  %s\n  %s", n, gots.Bytes(), wants.Bytes())
		}
		balance += maphash.Bytes(seed, wanted) - maphash.Bytes(seed, found)
	}
}

package sink

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/vfs"
)

// knownExtensions are moved behind the stamp. Any other dot may be part of a name, such as a host's.
var knownExtensions = []string{".log", ".txt", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xml", ".parquet"}

// nameIn returns the path of a series' file, with the stamp before the extensions, and the file's compression.
func (s *rolling) nameIn(series string, stamp int64) (string, compression, error) {
	o, format := s.options, s.options.formatOf(series)
	stem, named := cutCompression(series)
	c := cmp.Or(o.Compress, o.compressionOf(series))
	packed := cmp.Or(c, named).extension()
	if format == formatParquet {
		packed = "" // its pages are compressed, within the file
	}
	extension := path.Ext(stem)
	if o.Suffix != "" || slices.Contains(knownExtensions, strings.ToLower(extension)) {
		stem = strings.TrimSuffix(stem, extension)
	} else if extension = ""; !o.Binary {
		extension = map[string]string{formatLines: ".log", formatCSV: ".csv", formatParquet: ".parquet"}[format]
	}
	when := time.UnixMicro(stamp).UTC().Format("20060102T150405.000000Z")
	name := fmt.Sprintf("%s-%s-%s%s%s", stem, when, s.writer, extension, packed)
	return name, c, checkSteps(vfs.TempName(path.Base(name)))
}

// withStem replaces what precedes the stamp in a rolling file's name. The stamp and the writer keep it unique.
func withStem(stem, name string) string {
	return regexp.MustCompile(`(?s)^.*(-\d{8}T\d{6}\.\d{6}Z-)`).ReplaceAllString(name, stem+"$1")
}

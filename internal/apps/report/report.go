// Package report holds the sinks that tell a person what passes.
package report

import (
	"fmt"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/app"
)

// Apps are this package's declarations.
var Apps = []*app.Declaration{logSink, throughput}

// appendPrefix starts a log line, up to where its message goes.
func appendPrefix(line []byte, level, name string) []byte {
	line = time.Now().AppendFormat(line, "2006-01-02T15:04:05.000Z07:00")
	return append(appendPrintable(fmt.Appendf(line, " %5s ", level), []byte(name)), " : "...)
}

// appendPrintable appends text with an escape for whatever could end the line, command a terminal or reorder what it shows.
func appendPrintable(dst, text []byte) []byte {
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; ' ' <= c && c <= '~' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			var buffer [16]byte
			quoted := strconv.AppendQuote(buffer[:0], string(text[i:i+size]))
			dst = append(append(dst, text[copied:i]...), quoted[1:len(quoted)-1]...)
			copied = i + size
		}
		i += size
	}
	return append(dst, text[copied:]...)
}

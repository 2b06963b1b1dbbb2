package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	names  = strings.Fields("ada bo chen dmitri élodie farah gus hana ines joão kai lena")
	words  = strings.Fields("cart search item order login price stock user basket invoice ship track")
	agents = []string{
		"Mozilla/5.0 (X11; Linux x86_64) Firefox/131.0",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 14_6) Safari/605.1.15",
		`curl/8.9.1 "probe"`,
	}
	worldWords = strings.Fields("корзина поиск заказ 商品 検索する 注文 가격 παραγγελία größe livraison à 📦 طلب")
	rawWords   = append(strings.Fields(`"quoted" C:\temp\logs {"inner":"json"}`), "line\n", "\tat", "error", "\x1b[0m")
)

// dice draws the parts of records.
type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(1, 1))} }

func (d dice) pick(from ...string) string { return from[d.IntN(len(from))] }

// some picks between least and most times.
func (d dice) some(from []string, least, most int) []string {
	picked := make([]string, least+d.IntN(most-least+1))
	for i := range picked {
		picked[i] = d.pick(from...)
	}
	return picked
}

func (d dice) text(from []string, least, most int) string {
	return strings.Join(d.some(from, least, most), " ")
}

func (d dice) status() int {
	switch n := d.IntN(100); {
	case n < 80:
		return 200
	case n < 88:
		return 304
	case n < 97:
		return 404
	default:
		return 500
	}
}

// clock is the time of day of record i, at a thousand records a second.
func clock(i int) string { return fmt.Sprintf("%02d:%02d:%02d", i/3600000%24, i/60000%60, i/1000%60) }

// object is a JSON object that keeps its order.
type object []member

type member struct {
	name  string
	value any
}

func (o object) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, m := range o {
		if err := enc.WriteToken(jsontext.String(m.name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, m.value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

func (o object) encode(options ...json.Options) []byte {
	line, err := json.Marshal(o, options...)
	if err != nil {
		panic(err) // The generators make only plain values.
	}
	return line
}

// access is a web server's log record with any extra members. Every JSON input has these members, so one query suits them all.
func (d dice) access(i int, extra ...member) object {
	return append(object{
		{"ts", fmt.Sprintf("2031-03-04T%s.%03dZ", clock(i), i%1000)},
		{"id", d.Uint64() >> 2},
		{"host", fmt.Sprint("web-", d.IntN(40))},
		{"user", object{{"id", d.IntN(1_000_000)}, {"name", d.pick(names...)}, {"tier", d.pick("free", "pro")}}},
		{"method", d.pick("GET", "GET", "GET", "POST")},
		{"path", "/api/" + strings.Join(d.some(words, 1, 3), "/")},
		{"agent", d.pick(agents...)},
		{"status", d.status()},
		{"latency_ms", int(d.ExpFloat64() * 230)},
		{"bytes", d.IntN(200_000)},
		{"tags", d.some(words, 2, 2)},
	}, extra...)
}

func accessLine(d dice, i int) []byte { return d.access(i).encode() }

// spacedLine is what Python's json.dumps writes by default: spaces after colons and commas, and ASCII only.
func spacedLine(d dice, i int) (line []byte) {
	for _, r := range string(d.access(i).encode(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))) {
		if r < utf8.RuneSelf {
			line = append(line, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	return line
}

// wideLine has about 75 values, among them nested objects and an array of objects.
func wideLine(d dice, i int) []byte {
	items := make([]object, 1+d.IntN(4))
	for n := range items {
		items[n] = object{{"sku", d.pick(words...)}, {"quantity", 1 + d.IntN(5)}, {"price", float64(d.IntN(9999)) / 100}}
	}
	pod := object{{"name", d.pick(words...)}, {"labels", object{{"app.kubernetes.io/name", d.pick(words...)}, {"canary", d.IntN(9) == 0}}}}
	record := d.access(i, member{"items", items}, member{"kubernetes", object{{"namespace", d.pick(words...)}, {"pod", pod}}})
	for _, w := range words {
		record = append(record, member{w + "_count", d.IntN(500)}, member{w + "_owner", d.pick(names...)},
			member{"is_" + w, d.IntN(2) == 0}, member{"last_" + w + "_error_code", nil})
	}
	return record.encode()
}

// mixedLine is unlike the line before: it has one of several orders of keys, and optional members anywhere.
func mixedLine(d dice, i int) []byte {
	record := d.access(i)
	order := rand.New(rand.NewPCG(d.Uint64N(6), 1))
	order.Shuffle(len(record), func(a, b int) { record[a], record[b] = record[b], record[a] })
	for _, w := range words {
		if d.IntN(6) == 0 {
			values := []any{d.IntN(1000), d.pick(names...), nil, true, object{{d.pick(words...), 1}}, d.some(words, 0, 3)}
			record = slices.Insert(record, d.IntN(len(record)), member{"x_" + w, values[d.IntN(len(values))]})
		}
	}
	return record.encode()
}

func floatLine(d dice, i int) []byte {
	readings := make([]float64, 24)
	for n := range readings {
		readings[n] = d.NormFloat64() * math.Pow10(d.IntN(12)-7)
	}
	return d.access(i, member{"lat", d.Float64()*180 - 90}, member{"lon", d.Float64()*360 - 180}, member{"readings", readings}).encode()
}

// messageLine makes lines that have a message of so many words.
func messageLine(from []string, least, most int) func(dice, int) []byte {
	return func(d dice, i int) []byte { return d.access(i, member{"message", d.text(from, least, most)}).encode() }
}

const csvHeader = "ts,id,host,user,method,path,status,bytes,note"

func csvRow(d dice, i int, note string) []string {
	return []string{
		fmt.Sprintf("2031-03-04T%s.%03dZ", clock(i), i%1000), fmt.Sprint(d.Uint64() >> 2), fmt.Sprint("web-", d.IntN(40)),
		d.pick(names...), d.pick("GET", "POST"), "/api/" + strings.Join(d.some(words, 1, 3), "/"),
		fmt.Sprint(d.status()), fmt.Sprint(d.IntN(200_000)), note,
	}
}

func plainCSVLine(d dice, i int) []byte {
	return []byte(strings.Join(csvRow(d, i, d.text(words, 2, 8)), ","))
}

// quotedCSVLine quotes every field, and has commas, quotes and line breaks inside the last.
func quotedCSVLine(d dice, i int) []byte {
	note := d.text(words, 1, 4) + d.pick(", ", ` "and" `, "\n") + d.text(words, 1, 4)
	row := csvRow(d, i, strings.ReplaceAll(note, `"`, `""`))
	return []byte(`"` + strings.Join(row, `","`) + `"`)
}

// syslogLine follows RFC 3164.
func syslogLine(d dice, i int) []byte {
	return fmt.Appendf(nil, "<%d>Mar  4 %s web-%d %s[%d]: seq=%d %s", d.IntN(184), clock(i), d.IntN(40),
		d.pick("sshd", "cron", "nginx", "kernel"), d.IntN(30000), i, d.text(words, 8, 24))
}

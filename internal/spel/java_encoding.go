package spel

import (
	"crypto"
	_ "crypto/md5" // MessageDigest offers these by name
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
	"uuid"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

func encodingClasses() []*class {
	standard := map[string]Value{}
	for _, name := range []string{"UTF-8", "UTF-16", "UTF-16BE", "UTF-16LE", "ISO-8859-1", "US-ASCII"} {
		standard[strings.ReplaceAll(name, "-", "_")] = objectValue(kindCharset, stringValue(name).toCharset())
	}
	return []*class{
		{name: "java.nio.charset.StandardCharsets", fields: standard},
		{
			name: classNames[kindCharset], kinds: []kind{kindCharset}, methods: methods{"name/0": toText},
			statics: methods{
				"forName/1":        func(_ *Machine, _ Value, a []Value) Value { return objectValue(kindCharset, a[0].toCharset()) },
				"defaultCharset/0": always(standard["UTF_8"]),
			},
		},
		{name: classNames[kindBase64], kinds: []kind{kindBase64}, methods: base64Methods, statics: base64Statics},
		{
			name: classNames[kindHex], kinds: []kind{kindHex}, methods: hexMethods,
			statics: methods{
				"of/0":          always(stringValue("").as(kindHex)),
				"ofDelimiter/1": func(_ *Machine, _ Value, a []Value) Value { return stringValue(a[0].toString()).as(kindHex) },
			},
		},
		{name: "java.net.URLEncoder", statics: methods{"encode/1-2": urlEncode}},
		{name: "java.net.URLDecoder", statics: methods{"decode/1-2": func(_ *Machine, _ Value, a []Value) Value {
			return stringValue(charsetArgument(a, 1).decode(bytesOf(must(url.QueryUnescape(a[0].toString())))))
		}}},
		{
			name: classNames[kindDigest], kinds: []kind{kindDigest}, statics: methods{"getInstance/1": digestNamed},
			methods: methods{"digest/1": func(_ *Machine, v Value, a []Value) Value {
				return bytesValue(digest(crypto.Hash(v.bits), a[0].toBytes()))
			}},
		},
		{name: "org.springframework.util.DigestUtils", statics: methods{"md5DigestAsHex/1": func(_ *Machine, _ Value, a []Value) Value {
			return stringValue(hex.EncodeToString(digest(crypto.MD5, a[0].toBytes())))
		}}},
		{name: classNames[kindUUID], kinds: []kind{kindUUID}, methods: uuidMethods, statics: uuidStatics},
	}
}

type charset struct {
	name     string
	encoding encoding.Encoding
}

var (
	utf8Charset = &charset{"UTF-8", unicode.UTF8}
	charsets    = cache[*charset]{compile: findCharset}
)

func findCharset(name string) (*charset, error) {
	javaSpellings := strings.NewReplacer("UTF8", "UTF-8", "UTF16", "UTF-16", "ISO8859_", "ISO-8859-", "ISO8859-", "ISO-8859-", "CP125", "WINDOWS-125")
	spelled := javaSpellings.Replace(strings.ToUpper(name))
	if spelled == "ASCII" {
		spelled = "US-ASCII"
	}
	found, err := ianaindex.MIME.Encoding(spelled)
	if err != nil || found == nil {
		return nil, fmt.Errorf("unknown charset %s", excerpt(name))
	}
	name, err = ianaindex.MIME.Name(found)
	return &charset{name, found}, err
}

func (v Value) toCharset() *charset {
	if v.kind == kindCharset {
		return v.object[charset]()
	}
	return must(charsets.get(v.toString()))
}

func charsetArgument(args []Value, i int) *charset {
	if i < len(args) {
		return args[i].toCharset()
	}
	return utf8Charset
}

// encode writes "?" for a character that the charset lacks, as Java does.
func (c *charset) encode(s string) []byte {
	if c.name == utf8Charset.name {
		return bytesOf(s)
	}
	encoder := c.encoding.NewEncoder()
	if b, err := encoder.Bytes(bytesOf(s)); err == nil {
		return b
	}
	return must(encoder.Bytes(bytesOf(strings.Map(func(r rune) rune {
		if _, err := encoder.String(string(r)); err != nil {
			return '?'
		}
		return r
	}, s))))
}

func (c *charset) decode(b []byte) string {
	if c.name == utf8Charset.name && utf8.Valid(b) {
		return view(b)
	}
	return view(must(c.encoding.NewDecoder().Bytes(b)))
}

// A Base64 encoder or decoder is a set of these options.
const (
	base64URL = 1 << iota
	base64MIME
	base64Unpadded
)

func base64With(options uint64) Value { return Value{kind: kindBase64, bits: options} }

var base64Statics = methods{
	"getEncoder/0": always(base64With(0)), "getUrlEncoder/0": always(base64With(base64URL)), "getMimeEncoder/0": always(base64With(base64MIME)),
	"getDecoder/0": always(base64With(0)), "getUrlDecoder/0": always(base64With(base64URL)), "getMimeDecoder/0": always(base64With(base64MIME)),
}

var base64Methods = methods{
	"withoutPadding/0": func(_ *Machine, v Value, _ []Value) Value { return base64With(v.bits | base64Unpadded) },
	"encodeToString/1": base64Encode,
	"encode/1":         func(m *Machine, v Value, a []Value) Value { return bytesValue(base64Encode(m, v, a).bytes()) },
	"decode/1": func(m *Machine, v Value, a []Value) Value {
		text := strings.TrimRight(view(a[0].toBytes()), "=\r\n")
		b, err := base64Alphabet(v.bits|base64Unpadded).AppendDecode(m.begin(), bytesOf(text))
		return m.finish(must(b, err)).as(kindBytes)
	},
}

func base64Alphabet(options uint64) *base64.Encoding {
	switch options &^ base64MIME {
	case base64URL:
		return base64.URLEncoding
	case base64Unpadded:
		return base64.RawStdEncoding
	case base64URL | base64Unpadded:
		return base64.RawURLEncoding
	}
	return base64.StdEncoding
}

func base64Encode(m *Machine, v Value, args []Value) Value {
	const bytesPerLine = 57
	b, rest, alphabet := m.begin(), args[0].toBytes(), base64Alphabet(v.bits)
	for ; v.bits&base64MIME != 0 && len(rest) > bytesPerLine; rest = rest[bytesPerLine:] {
		b = append(alphabet.AppendEncode(b, rest[:bytesPerLine]), "\r\n"...)
	}
	return m.finish(alphabet.AppendEncode(b, rest))
}

// A HexFormat is its delimiter, with bits set for upper case.
var hexMethods = methods{
	"withUpperCase/0": func(_ *Machine, v Value, _ []Value) Value { v.bits = 1; return v },
	"withLowerCase/0": func(_ *Machine, v Value, _ []Value) Value { v.bits = 0; return v },
	"formatHex/1": func(m *Machine, v Value, a []Value) Value {
		data, digits := a[0].toBytes(), [...]string{"0123456789abcdef", "0123456789ABCDEF"}[v.bits]
		m.afford(len(data) * (2 + len(v.str())))
		b := m.begin()
		for i, c := range data {
			if i > 0 {
				b = append(b, v.str()...)
			}
			b = append(b, digits[c>>4], digits[c&15])
		}
		return m.finish(b)
	},
	"parseHex/1": func(_ *Machine, v Value, a []Value) Value {
		b, err := hex.DecodeString(strings.ReplaceAll(a[0].toString(), v.str(), ""))
		if err != nil {
			panic(mismatch("pairs of hexadecimal digits", a[0]))
		}
		return bytesValue(b)
	},
}

// urlSpellings turns Go's choice of characters to escape into Java's.
var urlSpellings = strings.NewReplacer("~", "%7E", "%2A", "*")

func urlEncode(m *Machine, _ Value, args []Value) Value {
	escaped := urlSpellings.Replace(url.QueryEscape(view(charsetArgument(args, 1).encode(args[0].toString()))))
	m.charge(len(escaped))
	return stringValue(escaped)
}

func digestNamed(_ *Machine, _ Value, args []Value) Value {
	name := strings.ReplaceAll(args[0].toString(), "-", "")
	for _, h := range []crypto.Hash{crypto.MD5, crypto.SHA1, crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512} {
		if strings.EqualFold(name, strings.ReplaceAll(h.String(), "-", "")) {
			return Value{kind: kindDigest, bits: uint64(h)}
		}
	}
	panic(mismatch("MD5, SHA-1, SHA-224, SHA-256, SHA-384 or SHA-512", args[0]))
}

func digest(algorithm crypto.Hash, data []byte) []byte {
	h := algorithm.New()
	h.Write(data)
	return h.Sum(nil)
}

var uuidStatics = methods{
	"randomUUID/0!": func(*Machine, Value, []Value) Value { return objectValue(kindUUID, new(uuid.NewV4())) },
	"fromString/1": func(_ *Machine, _ Value, a []Value) Value {
		id, err := uuid.Parse(a[0].toString())
		if err != nil {
			panic(mismatch("a UUID", a[0]))
		}
		return objectValue(kindUUID, &id)
	},
	"nameUUIDFromBytes/1": func(_ *Machine, _ Value, a []Value) Value {
		id := uuid.UUID(digest(crypto.MD5, a[0].toBytes()))
		id[6], id[8] = id[6]&0x0f|0x30, id[8]&0x3f|0x80
		return objectValue(kindUUID, &id)
	},
	"new/2": func(_ *Machine, _ Value, a []Value) Value {
		var id uuid.UUID
		binary.BigEndian.PutUint64(id[:8], uint64(a[0].toLong()))
		binary.BigEndian.PutUint64(id[8:], uint64(a[1].toLong()))
		return objectValue(kindUUID, &id)
	},
}

var uuidMethods = methods{
	"version/0":                 func(_ *Machine, v Value, _ []Value) Value { return intValue(int(v.object[uuid.UUID]()[6] >> 4)) },
	"getMostSignificantBits/0":  func(_ *Machine, v Value, _ []Value) Value { return longValue(uuidHalf(v, 0)) },
	"getLeastSignificantBits/0": func(_ *Machine, v Value, _ []Value) Value { return longValue(uuidHalf(v, 1)) },
}

func uuidHalf(v Value, half int) int64 {
	return int64(binary.BigEndian.Uint64(v.object[uuid.UUID]()[8*half:]))
}

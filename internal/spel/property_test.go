package spel

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	_ "github.com/weir/weir/internal/seeded"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC // the zone in which the cases were recorded
	os.Exit(m.Run())
}

func TestIntegerArithmeticIsExactOrFails(t *testing.T) {
	operations := map[string]func(z, x, y *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	}
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.Int64().Draw(t, "x"), rapid.Int64().Filter(func(n int64) bool { return n != 0 }).Draw(t, "y")
		for op, exact := range operations {
			want := exact(new(big.Int), big.NewInt(x), big.NewInt(y))
			v, err := evaluate("payload.x"+op+"payload.y", text(fmt.Sprintf(`{"x":%d,"y":%d}`, x, y)))
			if (err == nil) != want.IsInt64() || err == nil && v.String() != want.String() {
				t.Fatalf("%d %s %d = %v, %v; want %v", x, op, y, v, err, want)
			}
		}
	})
}

func TestStringsCountUTF16Units(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.String().Draw(t, "a"), rapid.String().Draw(t, "b")
		x, y := utf16.Encode([]rune(a)), utf16.Encode([]rune(b))
		payload, _ := json.Marshal(map[string]string{"a": a, "b": b})
		v, err := evaluate("{payload.a.length(), payload.a < payload.b, (payload.a + payload.b).substring(payload.a.length())}", text(string(payload)))
		var got []any
		_ = json.Unmarshal(v.AppendJSON(nil), &got)
		if want := []any{float64(len(x)), slices.Compare(x, y) < 0, b}; err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", v, err, want)
		}
	})
}

func jsonValues(depth int) *rapid.Generator[string] {
	scalars := rapid.SampledFrom([]string{"null", "true", "1", "-2.50", `"s"`, `"\n"`, `"{\"a\":7}"`})
	if depth == 0 {
		return scalars
	}
	inner := jsonValues(depth - 1)
	members := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{`"a":`, `"b" : `, `"\u0061":`, `"empty":`}).Draw(t, "key") + inner.Draw(t, "value")
	})
	enclosed := func(brackets string, items *rapid.Generator[string]) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(items, 0, 4), func(s []string) string { return brackets[:1] + strings.Join(s, ",") + brackets[1:] })
	}
	return rapid.OneOf(enclosed("{}", members), enclosed("[]", inner), scalars)
}

// The Scope's scan is only a short cut. It must agree with taking each step in turn, whatever happens to the
// Machine, the Memo and the Scopes in between.
func TestScannedFieldsAgreeWithSteps(t *testing.T) {
	steps := rapid.SliceOfN(rapid.SampledFrom([]string{".a", ".b", "?.a", "['a']", "[0]", "[1]", "[-1]", ".empty"}), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		var m Machine
		scopes, memo := []*Scope{NewScope(), NewScope()}, new(Memo)
		payloads := rapid.SliceOfN(rapid.Map(jsonValues(3), func(s string) []byte { return []byte(s) }), 1, 3).Draw(t, "payloads")
		for range 30 {
			path := strings.Join(steps.Draw(t, "steps"), "")
			msg := &Message{Payload: rapid.SampledFrom(payloads).Draw(t, "payload"), Kind: PayloadKind(rapid.IntRange(0, 2).Draw(t, "kind")), Memo: memo}
			if rapid.IntRange(0, 9).Draw(t, "reset") == 0 {
				m.Reset()
			}
			e, _ := rapid.SampledFrom(scopes).Draw(t, "scope").Compile("payload" + path)
			got, err := e.Eval(&m, msg)
			want, wantErr := evaluate("(true ? payload : 0)"+path, &Message{Payload: msg.Payload, Kind: msg.Kind})
			if fmt.Sprint(got.Type(), got, err) != fmt.Sprint(want.Type(), want, wantErr) {
				t.Fatalf("payload%s of %s = %v, %v; want %v, %v", path, msg.Payload, got, err, want, wantErr)
			}
		}
	})
}

// Values are read through unsafe pointers, so a method that forgot to check an argument's kind would crash.
func TestEveryMethodCopesWithEveryKindOfArgument(t *testing.T) {
	samples := []Value{{}}
	for src := range strings.SplitSeq(`true;0;2;-1;2147483647;9223372036854775807L;1.5f;0/0.0;-2.5;'';'é😀';'2';'UTC';'a'.charAt(0);'ab'.bytes;
		'a'.bytes[0];new StringBuilder('a');{};{1,'a'};'a,b'.split(',');{a:1};T(Map).entry(1,2);#jsonPath('[1.0,{}]','$');#jsonPath('{"a":[]}','$');
		new BigDecimal('1.5');new BigInteger('7');new Date(0);T(Instant).EPOCH;T(LocalDate).of(2024,1,31);T(LocalTime).of(1,2);
		T(LocalDateTime).of(2024,1,2,3,4);T(Instant).EPOCH.atZone('Asia/Tokyo');T(Instant).EPOCH.atOffset('+01:00');T(Duration).ofDays(-1);
		T(ZoneOffset).UTC;T(DateTimeFormatter).ISO_INSTANT;new SimpleDateFormat('y');new DecimalFormat('0.0');T(MathContext).DECIMAL32;
		T(ChronoUnit).MONTHS;T(RoundingMode).UP;new UUID(1,2);T(StandardCharsets).UTF_16;T(Locale).US;T(Pattern).compile('a');
		T(Pattern).compile('a').matcher('a');T(Base64).encoder;T(HexFormat).of();T(MessageDigest).getInstance('MD5');new Random();T(String)`, ";") {
		v, err := evaluate(src, text(""))
		if err != nil {
			t.Fatal(src, err)
		}
		samples = append(samples, v)
	}
	for _, k := range kindRange(kindNull, kindCount-1) {
		if !slices.ContainsFunc(samples, func(v Value) bool { return v.kind == k }) {
			t.Errorf("no sample is a %s", k)
		}
	}
	var m Machine
	try := func(name string, f method, receiver Value) {
		// Every pair of samples fills the arguments, the second of the two in all places but the first.
		for count := f.least; count <= min(f.most, f.least+2); count++ {
			for _, first := range samples[:1+(len(samples)-1)*min(count, 1)] {
				for _, other := range samples[:1+(len(samples)-1)*min(count/2, 1)] {
					args := append([]Value{first}, slices.Repeat([]Value{other}, count)...)[:count]
					m.Reset()
					m.spent = MaxBuilt - 1<<16
					v, err := m.run(func(m *Machine) Value { return f.call(m, receiver, args) })
					if b := jsontext.Value(v.AppendJSON(nil)); err == nil && !b.IsValid() {
						t.Fatalf("%v.%s%v gave %s", receiver, name, args, b)
					}
				}
			}
		}
	}
	for _, statics := range library().static {
		for name, overloads := range statics {
			for _, f := range overloads {
				try(name, f, Value{})
			}
		}
	}
	for name, overloads := range library().instance {
		for _, f := range overloads {
			for _, receiver := range samples {
				if f.owner.holds(receiver) {
					try(name, f, receiver)
				}
			}
		}
	}
}

func FuzzEval(f *testing.F) {
	for _, c := range append(readCases(f, "testdata/spel.jsonl"), readCases(f, "testdata/library.jsonl")...) {
		msg := c.message(f)
		f.Add(c.Expr, msg.Payload, uint8(msg.Kind))
	}
	f.Fuzz(func(t *testing.T, src string, payload []byte, kind uint8) {
		v, err := evaluate(src, &Message{Payload: payload, Kind: PayloadKind(kind % 3), Headers: headerMap{"n": int64(2)}})
		if fault, ok := errors.AsType[*Error](err); ok && (fault.Pos < 0 || fault.Pos > len(src)) {
			t.Fatalf("%v is at %d", err, fault.Pos)
		}
		if b := jsontext.Value(v.AppendJSON(nil)); !b.IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("the result %s is not JSON", b)
		}
		v.Go()
	})
}

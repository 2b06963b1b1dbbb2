package spel

import (
	"fmt"
	"testing"
)

// commonExpressions must not allocate. The expressions of one workload share a Scope and see the same record.
var commonExpressions = []struct {
	name    string
	sources []string
}{
	{"one-field", []string{"payload.status"}},
	{"filter", []string{"payload.status >= 400 || payload.latency_ms > 500"}},
	{"filter-transform", []string{
		"payload.status >= 400 || payload.latency_ms > 500",
		"{ts: payload.ts, user: payload.user.name.toUpperCase(), path: payload.path, status: payload.status, kb: payload.bytes / 1024}",
	}},
	{"jsonPath", []string{"#jsonPath(payload, '$.user.tier') == 'pro' and #jsonPath(payload, '$.status') < 300"}},
	{"jsonPath-wildcard", []string{"#jsonPath(payload, '$.tags[*]')"}},
	{"concatenation", []string{"headers.region + '/' + payload.host + ':' + payload.status + ' ' + payload.bytes * 0.5"}},
	{"strings", []string{"payload.path.startsWith('/api') ? payload.path.substring(5).replace('/', '.') : payload.host.trim()"}},
	{"split", []string{"payload.path.split('/')[2]"}},
	{"projection", []string{"payload.tags.?[#this != 'b'].![#this.length()]"}},
	{"absent-field", []string{"payload.trace?.id ?: payload.user.email ?: 'none'"}},
	{"membership", []string{"{'PUT', 'POST'}.contains(payload.method)"}},
	{"format", []string{"T(String).format('%s-%05d', payload.host, payload.status)"}},
}

// workload returns a function that puts one more record through the expressions.
func workload(t testing.TB, sources []string) func() {
	var exprs []*Expr
	scope := NewScope()
	for _, src := range sources {
		exprs = append(exprs, compile(t, scope, src))
	}
	records := make([][]byte, 900)
	for i := range records {
		records[i] = fmt.Appendf(nil, `{"ts":"2031-03-04T00:00:%02d.%03dZ","id":%d,"host":"web-%d","user":{"id":%d,"name":%q,"tier":"pro"},`+
			`"method":"GET","path":"/api/orders/%d","agent":"Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0","status":%d,"latency_ms":%d,"bytes":%d,"tags":["a","b","cc"]}`,
			i%60, i, 1<<61+i, i%40, i*997, []string{"ada", "grace", "inès"}[i%3], i, 200+i%7*50, i*37%700, i*113)
	}
	var m Machine
	var out []byte
	next, memo := 0, new(Memo)
	msg := Message{Headers: headerMap{"region": "eu"}, Memo: memo}
	return func() {
		if next == len(records) {
			m.Reset()
			next, out = 0, out[:0]
		}
		msg.Payload, *memo = records[next], 0
		next++
		for _, e := range exprs {
			v, err := e.Eval(&m, &msg)
			if err != nil {
				t.Fatal(err)
			}
			out = v.AppendPayload(out)
		}
	}
}

func TestCommonExpressionsDoNotAllocate(t *testing.T) {
	for _, c := range commonExpressions {
		run := workload(t, c.sources)
		if n := testing.AllocsPerRun(3000, run); n > 0 {
			t.Errorf("%s allocates %v times a record", c.name, n)
		}
	}
}

func BenchmarkEval(b *testing.B) {
	for _, c := range commonExpressions {
		b.Run(c.name, func(b *testing.B) {
			run := workload(b, c.sources)
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
